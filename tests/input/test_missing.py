"""Codes for a missing value: those that are given, and those that are refused."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from cldrf import DataWarning
from cldrf.data import reread_sample

CODED = [3, 9, 40]


def coded(table, name, code):
    return table.assign(**{name: table[name].mask(table.index.isin(CODED), code)})


@pytest.mark.parametrize("code", [-99, 9999, 999.9, -9998, 1e20, -32768, 9.969209968386869e36])
@pytest.mark.parametrize("name", ["y", "t", "a"])
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_pile_of_a_code_is_refused_with_a_cure_that_works(precision, name, code, table, read, refusal):
    table = coded(table, name, code).astype({name: precision})
    cure = refusal(table).split("missing=[")[1].split("]")[0]
    for missing in ([float(cure)], [code]):
        with pytest.warns(DataWarning):
            assert np.flatnonzero(~read(table, missing=missing).kept).tolist() == CODED


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(21), 98, 99], "98, 99"),
        ([0, 1, 9], "9"),
        ([1, 2, 7, 9], "7, 9"),
        ([0, 20_000, 500_000, -9], "-9"),
        ([0, 30_000, 600_000, 999_999], "999999"),
    ],
)
def test_a_survey_s_codes_are_refused_in_any_role(values, codes, table, refusal):
    table["x"] = np.resize(values, 60)
    for role in ({"covariates": "x"}, {"covariates": "I(x**2)"}, {"dose": "I(x + 1)"}):
        assert f"missing=[{codes}]" in refusal(table, **role)


def test_a_code_among_the_weights_is_refused(table, refusal):
    assert "missing=[9999]" in refusal(table, weights=np.resize([0.5, 2, 9999], 60))


@pytest.mark.parametrize(
    "values",
    [
        [18, 50, 90, 99],
        [0, 1, 3, 9],
        [0, 1, 10, 100, 1000],
        [0, 99],
        [7, 8, 9],
        [5, 6, 7, 8, 9],
        [0, 1, 8],
        [92, 95, 99],
        [0, 3e6, 1e7],
        [-99, -60, 0, 60, 99],
    ],
)
def test_real_values_that_look_like_codes_are_kept(values, table, read):
    assert read(table.assign(age=np.resize(values, 60))).n_rows == 60


def test_one_wild_value_is_no_pile_and_a_category_s_code_is_a_level(table, read):
    assert read(table.assign(y=table.y.mask(table.index == 0, 999))).n_rows == 60
    assert read(table.assign(g=np.resize([1, 2, -99], 60)), covariates="C(g)").n_rows == 60


def test_a_column_that_is_covered_is_not_refused_for_another_code(table, read, refusal):
    table = coded(table, "age", 999).assign(y=table.y.mask(table.index < 2, -99))
    assert "'age' has 999" in refusal(table[2:], missing={"y": [-99]})
    assert read(table, missing=[]).n_rows == 60
    for missing in ({"Y": -99, "age": []}, [-99]):
        with pytest.warns(DataWarning, match="2 of 60"):
            assert read(table, missing=missing).covariates[1].values.max() == 999


@pytest.mark.parametrize("form", ["frame", "text", "nullable", "categories", "csv", "commas", "xlsx"])
def test_codes_are_missing_in_numbers_labels_and_ids_of_any_container(form, table, tmp_path, read, assert_holds):
    data = table.assign(id=table.index // 2)
    data.loc[3, "y"], data.loc[9, "age"], data.loc[40, "region"], data.loc[41, "id"] = -99, -99, "refused", -99
    writers = {
        "csv": lambda: data.to_csv(path := tmp_path / "a.csv") or path,
        "commas": lambda: data.to_csv(path := tmp_path / "a.csv", decimal=",", float_format="%.4f") or path,
        "xlsx": lambda: data.to_excel(path := tmp_path / "a.xlsx") or path,
        "frame": lambda: data,
        "text": lambda: data.astype(str),
        "nullable": data.convert_dtypes,
        "categories": lambda: data.astype({"region": "category", "id": "category"}),
    }
    with pytest.warns(DataWarning, match="4 of 60"):
        sample = read(writers[form](), missing=[-99, "refused"], correlated_within="id")
    assert_holds(sample, table.drop([3, 9, 40, 41]))
    with pytest.warns(DataWarning, match="4 of 60"):
        assert_holds(reread_sample(data, sample.schema), table.drop([3, 9, 40, 41]))


def test_a_word_that_is_a_code_leaves_a_column_of_numbers(table, read, design):
    answers = table.a.astype(object).where(table.index < 20, "declined")
    with pytest.warns(DataWarning):
        np.testing.assert_array_equal(
            design(read(table, covariates={"a": answers}, missing="declined"))[:, 0], table.a[:20]
        )


@pytest.mark.parametrize("code", [-1, "Refused"])
def test_a_labelled_code_goes_by_its_number_or_its_label(code, table, tmp_path, read):
    labels = {"g": {-1: "Refused", 1: "town", 2: "farm"}}
    pyreadstat.write_dta(table.assign(g=np.resize([1, 2, -1], 60)), tmp_path / "a.dta", variable_value_labels=labels)
    with pytest.warns(DataWarning, match="20 of 60"):
        assert read(tmp_path / "a.dta", covariates="g", missing=[code]).schema.columns == ("g=farm",)


def test_codes_apply_to_arrays_by_their_role_or_their_name(table, read):
    data = coded(table, "y", -99)
    for outcome, name in ((data.y.to_numpy(), "outcome"), (pd.Series(data.y, name="pay"), "pay")):
        with pytest.warns(DataWarning):
            assert read(None, outcome=outcome, dose=data.t, covariates=(), missing={name: [-99]}).n_rows == 57


@pytest.mark.parametrize("day", ["1900-01-01", "9999-12-31"])
@pytest.mark.parametrize("form", [str, "datetime64[s]"])
def test_a_date_may_be_a_code(form, day, table, read, refusal):
    table["day"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(table.age, "D")).astype(str)
    table = coded(table, "day", day).astype({"day": form})
    assert "missing=" in refusal(table, covariates="day")
    with pytest.warns(DataWarning):
        assert np.flatnonzero(~read(table, covariates="day", missing=[day]).kept).tolist() == CODED


def test_a_mistake_in_the_option_is_refused(table, refusal):
    assert "Did you mean 'age'? It is named in missing=" in refusal(table, missing={"agee": [99]})
    assert "numbers or words" in refusal(table, missing=[[99]])
