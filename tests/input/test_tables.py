import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cldrf import DataWarning
from cldrf.data import has_two_values, read_sample

KINDS = {
    "pandas": lambda table: table,
    "nullable": lambda table: table.convert_dtypes(),
    "arrow-backed": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda table: table.astype(object),
    "text": lambda table: table.astype("string"),
    "categorical": lambda table: table.astype({"region": "category", "age": "int8"}),
    "decimals": lambda table: table.assign(y=[Decimal(str(value)) for value in table.y]),
    "repeated index": lambda table: table.set_axis(np.arange(60)[::-1] // 2),
    "polars": pl.from_pandas,
    "polars categorical": lambda table: pl.from_pandas(table).cast({"region": pl.Categorical}),
    "arrow": pa.table,
    "arrow chunks": lambda table: pa.concat_tables([pa.table(table)[:7], pa.table(table)[7:]]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_table_gives_the_same_numbers(kind, table, read, assert_holds):
    sample = read(KINDS[kind](table))
    assert_holds(sample, table)
    assert sample.schema.columns == ("a", "age", "region=north", "region=south")
    assert (sample.kept, sample.n_rows, sample.n_dropped) == (None, 60, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_rows_with_a_missing_value_are_set_aside_and_counted_once(kind, table, read, assert_holds):
    table.loc[[3, 40], "a"] = np.nan
    table.loc[[3, 9], "region"] = None
    with pytest.warns(DataWarning, match="3 of 60 rows") as caught:
        sample = read(KINDS[kind](table))
    assert len(caught) == 1
    assert np.flatnonzero(~sample.kept).tolist() == [3, 9, 40]
    assert_holds(sample, table.dropna())


@pytest.mark.parametrize(
    "form", [np.array, pd.DataFrame, np.ndarray.tolist, lambda x: list(x.T), lambda x: dict(enumerate(x.T))]
)
def test_arrays_need_no_table(form, table, design):
    x = table[["a", "age"]].to_numpy()
    sample = read_sample(None, outcome=table.y.tolist(), dose=table.t, covariates=form(x))
    np.testing.assert_array_equal(design(sample), x)
    assert (sample.schema.outcome, sample.schema.dose) == ("outcome", "t")
    assert all(column.values.flags.c_contiguous for column in sample.covariates)


def test_masked_values_are_missing(table):
    with pytest.warns(DataWarning):
        sample = read_sample(None, outcome=np.ma.masked_greater(table.y.to_numpy(), 1), dose=table.t)
    np.testing.assert_array_equal(sample.kept, table.y <= 1)


def test_indicators_share_their_codes(table, read):
    sample = read(table)
    assert sample.covariates[-1].values is sample.covariates[-2].values


def test_the_table_is_not_changed(table, read):
    table.loc[0, "a"] = np.nan
    before = table.copy()
    with pytest.warns(DataWarning):
        read(table, covariates="center(a) + region", trim=0.1, weights="age")
    pd.testing.assert_frame_equal(table, before)


def test_the_first_declared_category_in_use_is_the_reference(table, read):
    table["region"] = pd.Categorical(table.region, ["west", "south", "east", "north"])
    assert read(table, covariates="region").schema.columns == ("region=east", "region=north")


def test_binned_values_keep_their_names(table, read):
    assert read(table, groups=pd.cut(table.age, [0, 50, 90])).schema.group_names == ("(0, 50]", "(50, 90]")


def test_labels_are_tidied_but_not_merged_by_case(table, read):
    table["region"] = np.resize(["é", " e\u0301", "NA", "na"], 60)
    with pytest.warns(DataWarning, match="both 'NA' and 'na'"):
        assert read(table).schema.variables[-1].levels == ("NA", "na", "é")


@pytest.mark.parametrize("values", [["b", "a"], [7, -2], [True, False], [2.5, 0.5]])
def test_groups_are_sorted_and_keep_their_type(values, table, read):
    sample = read(table, groups=np.resize(values, 60))
    assert sample.schema.group_names == (values[1], values[0])
    assert type(sample.schema.group_names[0]) is type(values[0])
    assert sample.groups.dtype == np.int32 and sample.groups.tolist() == [1, 0] * 30


def test_units_are_numbered_without_gaps(table, read):
    unit = 2**60 + np.arange(60) // 2
    sample = read(table, correlated_within=unit, weights=np.arange(60) >= 2)
    assert sample.units.tolist() == (np.arange(58) // 2).tolist()
    assert sample.n_dropped == 2


@pytest.mark.parametrize(("trim", "low", "high"), [(0.05, 3, 57), (0.04, 2, 58), ((0, 0.9), 0, 54), (0, 0, 60)])
def test_trimming_drops_at_most_the_stated_share_of_each_tail(trim, low, high, table, read):
    np.testing.assert_array_equal(np.sort(read(table, trim=trim).dose), np.sort(table.t)[low:high])


def test_trimming_counts_weights_as_repeated_rows(table, read):
    repeated = table.loc[table.index.repeat(table.age)]
    assert set(read(table, weights="age", trim=0.2).dose) == set(read(repeated, trim=0.2).dose)


def test_a_treatment_may_be_two_labels_or_booleans(table, read, refusal):
    treated = table.t > 0
    labelled = table.assign(t=np.where(treated, "treated", "control"))
    sample = read(labelled, labelled_dose=True)
    assert sample.schema.dose_levels == ("control", "treated")
    np.testing.assert_array_equal(sample.dose, treated)
    np.testing.assert_array_equal(read(table.assign(t=treated)).dose, treated)
    assert "two labels" in refusal(table.assign(t=table.region), labelled_dose=True)


@pytest.mark.parametrize("tail", [[], [0], [1], [1, 1, 0], [1, 2]])
def test_two_values_are_recognised_wherever_they_lie(tail):
    values = np.r_[np.zeros(50_000), tail]
    assert has_two_values(values) == (len(np.unique(values)) == 2)


def test_importing_the_input_path_loads_no_table_library():
    heavy = "{'pandas', 'narwhals', 'formulaic', 'pyarrow'}"
    subprocess.run([sys.executable, "-c", f"import sys, cldrf.data; assert not {heavy} & set(sys.modules)"], check=True)


@pytest.mark.parametrize("order", "CF")
def test_a_tall_matrix_gives_its_columns(order, design):
    x = np.asarray(np.random.default_rng(0).normal(size=(30_001, 3)), order=order)
    np.testing.assert_array_equal(design(read_sample(None, outcome=x[:, 0], dose=x[::-1, 1], covariates=x)), x)


@pytest.mark.parametrize("ids", [[7, 8, 7, 9], [0.0, 0.5, -0.0, 2.0], [0.0, 1.0, -0.0, 2.0], ["a", "b", " a", "c"]])
def test_units_that_are_one_however_written_share_a_code(ids):
    sample = read_sample(None, outcome=[1, 2, 3, 4], dose=[1, 2, 4, 8], correlated_within=ids)
    assert sample.units.tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow", "arrays"])
def test_no_edit_reaches_a_sample(library, table, read):
    lent, before = table.y.to_numpy(copy=True), table.y.to_numpy(copy=True)
    columns = {"y": lent, "t": table.t.to_numpy(copy=True)}
    if library == "arrays":
        sample = read(None, outcome=pd.Series(lent, copy=False), dose=columns["t"], covariates=())
    else:
        make = {"pandas": lambda each: pd.DataFrame(each, copy=False), "polars": pl.DataFrame, "arrow": pa.table}
        sample = read(data := make[library](columns), covariates=())
    lent[:30] = 0
    if library == "pandas":
        data["y"].array[30:] = 0
    np.testing.assert_array_equal(sample.outcome, before)


@pytest.mark.parametrize(
    ("yes", "no"),
    [("Yes", "No"), ("treated", "untreated"), ("exposed", "not exposed"), ("case", "control"), ("T", "F"), (1, 0)],
)
@pytest.mark.parametrize("declared", [False, True])
def test_a_plain_pair_says_which_arm_is_treated_whatever_its_order(declared, yes, no, table, read):
    arms = np.where(table.t > 0, yes, no)
    sample = read(table.assign(t=pd.Categorical(arms, [yes, no]) if declared else arms), labelled_dose=True)
    np.testing.assert_array_equal(sample.dose, table.t > 0)


@pytest.mark.parametrize(("yes", "no"), [("drug", "placebo"), ("B", "A"), ("new", "old")])
def test_other_labels_need_the_treated_one_named(yes, no, table, read, refusal):
    data = table.assign(t=np.where(table.t > 0, yes, no))
    assert "treated=" in refusal(data, labelled_dose=True)
    assert "treated=" in refusal(data.astype({"t": "category"}), labelled_dose=True)
    np.testing.assert_array_equal(read(data, labelled_dose=True, treated=yes).dose, table.t > 0)


@pytest.mark.parametrize(("values", "treated"), [((1, 2), 1), ((1, 2), "1"), ((0, 1), 0.0), ((True, False), "1")])
def test_either_of_two_numbers_may_be_named_as_treated(values, treated, table, read):
    sample = read(table.assign(t=np.where(table.t > 0, *values)), labelled_dose=True, treated=treated)
    np.testing.assert_array_equal(sample.dose, table.t > 0)


def test_stata_s_0_and_1_say_which_arm_is_treated_unless_their_labels_disagree(table, tmp_path, read, refusal):
    def written(labels):
        table.assign(t=(table.t > 0).astype("int8")).to_stata(tmp_path / "a.dta", value_labels={"t": labels})
        return tmp_path / "a.dta"

    np.testing.assert_array_equal(read(written({0: "placebo", 1: "drug"}), labelled_dose=True).dose, table.t > 0)
    assert "treated=" in refusal(written({0: "yes", 1: "no"}), labelled_dose=True)
