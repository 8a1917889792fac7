"""On Dask's local scheduler, a partitioned frame gives what the same rows in memory give."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from crossing import fit, study
from partitioned import assert_same_curves, cut, watched

import cldrf

CUTS = (0, 1, 170, 170, 420)
pytestmark = pytest.mark.filterwarnings("ignore::cldrf.DataWarning")


@pytest.fixture(scope="module")
def table():
    """Sorted by cluster and level, so that partitions lack some. The second has no complete row."""
    table = study().assign(region=lambda rows: np.array(["west", "east", "north"])[rows.unit % 3])
    table = table.assign(size=table.unit % 4, count=np.round(np.exp(table.t)), money=np.exp(table.t / 2))
    table = table.sort_values(["kind", "region"]).set_axis(pd.Index(np.arange(len(table)) * 3 + 7))
    table.loc[table.index[[0, 200]], "a"] = np.nan
    table.loc[table.index[300:305], "w"] = 0
    return table


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "paper", "clusters": 2},
        {"groups": "region"},
        {"weights": "w"},
        {"trim": 0.05},
        {"trim": (0, 0.9), "weights": "w"},
        {"covariates": ()},
        {"covariates": ["a", "region"]},
        {"covariates": "a + I(b**2) + C(size) + C(region, Treatment('north'))"},
        {"dose": "money", "dose_model": "gamma", "clusters": 2},
    ],
    ids=str,
)
def test_each_option_gives_the_curves_rows_and_checks_of_one_machine(table, options):
    ours, theirs = fit(cut(table, *CUTS), **options), fit(table, **options)
    assert_same_curves(ours, theirs, (0.7, 1.5))
    assert_same_curves(ours.pooled, theirs.pooled, (0.7, 1.5))
    np.testing.assert_array_equal(ours.labels.compute(), theirs.labels)
    np.testing.assert_allclose(ours.membership.compute(), theirs.membership, atol=1e-6)
    np.testing.assert_allclose(ours.gps.compute(), theirs.gps, rtol=1e-5)
    for name in ("balance", "profiles", "overlap", "coefficients"):
        pd.testing.assert_frame_equal(getattr(ours, name)(), getattr(theirs, name)(), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"groups": "kind"}, {"dose": "count", "dose_model": "poisson", "trim": 0.1}])
def test_hirano_imbens_gives_the_curves_of_one_machine(table, options):
    options = {"outcome": "y", "dose": "t", "covariates": ["a", "region"]} | options
    assert_same_curves(*(cldrf.hirano_imbens(rows, **options) for rows in (cut(table, *CUTS), table)), (1, 2))


def test_a_category_s_declared_order_holds_and_one_that_differs_by_partition_does_not(table):
    declared = table.astype({"region": pd.CategoricalDtype(["west", "unused", "north", "east"])})
    for frame, whole in ((cut(declared, *CUTS), declared), (cut(table, *CUTS).astype({"region": "category"}), table)):
        ours, theirs = (fit(rows, covariates=["region"], clusters=1).coefficients() for rows in (frame, whole))
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-6)


def test_text_is_read_as_numbers_or_labels_by_all_its_rows(table):
    table = table.assign(b=table.b.astype(str), code=np.where(np.arange(len(table)) < 170, "7", table.region))
    options = {"covariates": ["b", "code"], "clusters": 1}
    pd.testing.assert_frame_equal(*(fit(rows, **options).coefficients() for rows in (cut(table, *CUTS), table)))


def test_results_for_each_row_read_nothing_until_asked_and_join_the_frame(table):
    reads = []
    frame = watched(cut(table, *CUTS), lambda: reads.append(1))
    result = fit(frame)
    reads.clear()
    lazy = [result.labels, result.membership, result.gps, result.predict(frame)]
    assert not reads and {each.npartitions for each in lazy} == {frame.npartitions}
    joined = frame.assign(cluster=result.labels).compute()
    pd.testing.assert_index_equal(joined.index, table.index)
    np.testing.assert_array_equal(joined["cluster"], fit(table).labels)


@pytest.mark.parametrize(
    ("options", "absent", "doses"),
    [({}, [], None), ({}, ["y", "t"], [0, 1]), ({"groups": "size"}, ["y"], None), ({"covariates": ()}, [], [1])],
)
def test_predictions_are_those_of_one_machine_under_the_frame_s_index(table, options, absent, doses):
    result, new = fit(table, **options), table.assign(y=table.y.where(table.b > 0)).drop(columns=absent)
    expected = result.predict(new, doses)
    expected = expected.set_index(new.index[expected.pop("row")])
    if "group" in expected:
        expected = expected.astype({"group": "Int64"})
    pd.testing.assert_frame_equal(result.predict(cut(new, *CUTS), doses).compute(), expected)


@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_a_saved_fit_takes_a_frame_as_its_rows(table, method, tmp_path):
    fit(cut(table, *CUTS), method=method, clusters=2, trim=0.02).save(tmp_path / "fit")
    ours, theirs = (cldrf.load(tmp_path / "fit", rows) for rows in (cut(table, 300), table))
    np.testing.assert_array_equal(ours.labels.compute(), theirs.labels)
    pd.testing.assert_frame_equal(ours.balance(), theirs.balance())


def test_the_test_for_clusters_is_that_of_one_machine(table):
    ours, theirs = (fit(rows).test_clusters(19) for rows in (cut(table, *CUTS), table))
    assert ours.p_value == theirs.p_value == 0.05 and ours.statistic == pytest.approx(theirs.statistic)


def test_the_paper_s_labels_survive_dask_s_joining_of_small_files(tmp_path):
    table = study(3000, gap=2).assign(**{f"unused_{number}": np.arange(3000.0) for number in range(12)})
    dd.from_pandas(table, npartitions=9).to_parquet(tmp_path)
    ours, theirs = (fit(rows, method="paper", clusters=3, max_iter=6) for rows in (tmp_path, table))
    assert theirs.n_iter > 3
    np.testing.assert_array_equal(ours.labels.compute(), theirs.labels)
    frame = dd.read_parquet(tmp_path)
    joined = frame.assign(cluster=fit(frame, method="paper", clusters=3, max_iter=6).labels).compute()
    np.testing.assert_array_equal(joined["cluster"], theirs.labels)


def test_a_folder_split_by_a_column_has_that_column_as_a_category(table, tmp_path):
    table.to_parquet(tmp_path, partition_cols=["region"], index=False)
    assert_same_curves(*(fit(rows, covariates=["a", "region"], clusters=2) for rows in (tmp_path, table)))
