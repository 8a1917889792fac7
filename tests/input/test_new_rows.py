import json
from dataclasses import replace

import numpy as np
import pytest

from cldrf import InputError
from cldrf.data import reread_sample
from cldrf.data.new_rows import read_new_rows
from cldrf.saving.document import DATA

COVARIATES = [
    ["a", "age", "region"],
    "scale(a) + poly(age, 2) + region + C(age // 30)",
    "bs(a, df=5) + cr(age, df=3) + C(region, Treatment('south')):a",
]


@pytest.mark.parametrize("covariates", COVARIATES)
def test_a_schema_saved_as_json_codes_a_few_rows_as_the_whole_was_coded(covariates, table, read, design):
    sample = read(table, covariates=covariates, groups=table.a > 0, weights="age")
    schema = DATA.read(json.loads(json.dumps(DATA.write(sample.schema, {}))), {})
    assert schema == sample.schema
    rows = reread_sample(table.loc[[1, 4], ["region", "age", "a"]], schema)
    np.testing.assert_allclose(design(rows), design(sample)[[1, 4]])
    assert rows.schema == schema
    assert (rows.outcome, rows.dose, rows.groups) == (None, None, None)


def test_new_rows_keep_their_roles_and_are_trimmed_only_on_request(table, read):
    schema = read(table, covariates=["a"], groups="region", trim=0.1).schema
    rows = reread_sample(table[:1], schema)
    assert (rows.dose.tolist(), rows.groups.tolist()) == ([table.t[0]], [2])
    assert reread_sample(table, schema).n_rows == 60
    assert reread_sample(table, schema, trim=0.1).n_rows == 48


@pytest.mark.parametrize(
    ("covariates", "change", "level"),
    [(["region"], {"region": "west"}, "west"), ("a + region", {"region": "west"}, "west"), ("C(age)", {"age": 7}, "7")],
)
def test_an_unseen_category_is_refused_by_name(covariates, change, level, table, read):
    with pytest.raises(InputError, match="has not seen") as caught:
        reread_sample(table.assign(**change), read(table, covariates=covariates).schema)
    assert level in str(caught.value)


def test_labels_that_look_like_numbers_are_matched_in_a_new_file(table, tmp_path, read, design):
    schema = read(table.assign(region=np.resize(["00", "01", "2A", "2B", "2C"], 60)), covariates="region").schema
    (tmp_path / "new.csv").write_text("region\n01\n")
    assert design(reread_sample(tmp_path / "new.csv", schema)).tolist() == [[1, 0, 0, 0]]


def test_a_bare_array_holds_the_covariates_in_order(table, read, design):
    x = table[["a", "age"]].to_numpy()
    schema = read(table, covariates=x).schema
    np.testing.assert_array_equal(design(reread_sample(x[:3], schema)), x[:3])
    with pytest.raises(InputError, match="2 covariates"):
        reread_sample(x[:, :1], schema)


def test_a_schema_holds_no_unit_ids(table, read):
    schema = read(table.assign(who=[f"person{row}" for row in range(60)]), correlated_within="who").schema
    assert "person" not in json.dumps(DATA.write(schema, {}))


def test_a_loaded_formula_is_vetted_before_it_runs(table, read):
    schema = replace(read(table, covariates="I(a)").schema, formula="print(a)")
    with pytest.raises(InputError, match="cannot use"):
        reread_sample(table, schema)


def test_a_transformed_series_is_not_mistaken_for_the_column_it_is_named_after(table, read):
    schema = read(table, outcome=np.exp(table.y), covariates=[table.a, table.a**2]).schema
    rows = reread_sample(table.assign(x1=1, x2=1), schema)
    assert (schema.columns, rows.outcome) == (("x1", "x2"), None)
    assert reread_sample(table.assign(x1=1, x2=1, outcome=7), schema).outcome[0] == 7


@pytest.mark.parametrize("reader", [reread_sample, read_new_rows])
def test_rows_with_none_of_the_columns_of_a_fit_without_covariates_are_refused(table, read, reader):
    with pytest.raises(InputError, match="none of the fit's columns"):
        reader(table[["region"]], read(table, covariates=()).schema)
