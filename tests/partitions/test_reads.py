"""How often a fit reads a frame, and that sharing a read changes no answer."""

import threading

import dask
import dask.dataframe as dd
import numpy as np
import pytest
from crossing import fit, study
from dask.dataframe.dask_expr.io.parquet import ParquetFunctionWrapper
from partitioned import assert_same_curves, cut, watched

import cldrf

ROWS, FILES = 120_000, 9


@pytest.fixture(scope="module")
def table():
    return study(ROWS)


@pytest.fixture
def opened(monkeypatch):
    """Grows by one each time that Dask reads a Parquet file."""
    files, read = [], ParquetFunctionWrapper.__call__
    monkeypatch.setattr(ParquetFunctionWrapper, "__call__", lambda *given: (files.append(1), read(*given))[1])
    return files


@pytest.mark.parametrize(("options", "unused", "reads"), [({}, 0, 5), ({"seed": 7}, 20, 5), ({"clusters": 1}, 0, 4)])
def test_a_fit_reads_parquet_files_five_times_and_its_summary_once(table, options, unused, reads, opened, tmp_path):
    """With unused columns, Dask joins the files into fewer partitions."""
    wide = table.assign(**{f"unused_{number}": 0.0 for number in range(unused)})
    dd.from_pandas(wide, npartitions=FILES).to_parquet(tmp_path)
    ours, theirs = fit(tmp_path, **options), fit(table, **options)
    assert len(opened) == reads * FILES
    assert str(ours) == str(theirs)
    assert_same_curves(ours, theirs)
    assert_same_curves(ours.pooled, theirs.pooled)
    assert len(opened) == (reads + 1) * FILES


@pytest.mark.filterwarnings("ignore::cldrf.DataWarning")
def test_a_row_set_aside_costs_one_more_read_and_the_sample_is_still_that_of_one_machine(table, opened, tmp_path):
    table = table.assign(a=table.a.mask(table.index == 50_000))
    dd.from_pandas(table, npartitions=FILES).to_parquet(tmp_path)
    assert_same_curves(fit(tmp_path), fit(table))
    assert len(opened) == 6 * FILES


def test_partitions_of_unknown_length_cost_one_more_read(table):
    reads = []
    assert fit(watched(cut(table, 50_000), lambda: reads.append(1))).n_clusters == 2
    assert len(reads) == 6 * 2


def test_a_rare_event_and_a_wild_value_are_seen_though_the_first_read_s_sample_misses_them(table):
    rare = table.assign(y=np.where(table.index == 1, "yes", "no"))
    wild = table.assign(a=table.a.mask(table.index == 1, 1e200))
    for rows in (rare, wild):
        with pytest.raises(cldrf.InputError) as theirs:
            fit(rows, clusters=2)
        with pytest.raises(cldrf.InputError) as ours:
            fit(dd.from_pandas(rows, npartitions=3), clusters=2)
        assert str(ours.value) == str(theirs.value)


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_shared_read_that_fails_ends_the_fit_and_its_threads(failure):
    reads = []

    def visit():
        reads.append(1)
        if len(reads) == 4:  # after the scan, the sample and the clusters' sizes
            raise failure

    before = threading.active_count()
    with pytest.raises(failure), dask.config.set(scheduler="sync"):
        fit(watched(cut(study()), visit))
    assert threading.active_count() == before
