"""The fit on a real cluster: two worker processes on loopback."""

import io
import os
import socket
import sys
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from crossing import assert_identical, fit, refusal, study
from distributed import Client
from out_of_core import on_loopback
from partitioned import assert_same_curves, cut

import cldrf
from cldrf.cli import main

pytestmark = pytest.mark.unsanitized
ROWS = 120_000  # enough for the search to take a sample, and for the intervals to thin the rows
COLUMNS = ["--outcome", "y", "--dose", "t", "--covariates", "a", "b"]


@pytest.fixture(scope="module")
def cluster():
    # Dask would otherwise give up a dead worker's place while its successor is starting.
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}), on_loopback(2) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


@pytest.fixture(scope="module")
def table():
    return study(ROWS, gap=4).sort_values("kind", ignore_index=True)


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    dd.from_pandas(table, npartitions=10).to_parquet(folder, write_index=False, compute_kwargs={"scheduler": "sync"})
    return folder


@pytest.mark.parametrize("options", [{}, {"method": "paper", "clusters": 2, "max_iter": 3}], ids=["mixture", "paper"])
def test_the_curves_are_those_of_one_machine_however_the_rows_are_cut(client, table, folder, options):
    expected = fit(table, **options)
    for frame in (dd.read_parquet(folder), cut(table, 0, 7, 50_001, 50_001), cut(table).persist()):
        result = fit(frame, **options)
        assert_same_curves(result, expected)
        np.testing.assert_array_equal(result.labels.compute(), expected.labels)


def test_a_shuffled_frame_gives_curves_within_a_tenth_of_a_standard_error(client, table, folder):
    ours = fit(dd.read_parquet(folder).shuffle("unit", npartitions=3)).curves([0, 1])
    theirs = fit(table).curves([0, 1])
    assert ((ours["estimate"] - theirs["estimate"]).abs() < 0.1 * theirs["se"]).all()


@pytest.mark.parametrize("options", [{}, {"method": "paper", "clusters": 2, "max_iter": 3}], ids=["mixture", "paper"])
def test_a_worker_that_dies_in_mid_fit_changes_nothing(client, folder, tmp_path, options):
    def read_or_die(part, log):
        with Path(log, "reads").open("a") as reads:
            reads.write(".")
        if Path(log, "reads").stat().st_size >= 4 * frame.npartitions + 2 and not Path(log, "died").exists():
            Path(log, "died").touch()
            os._exit(1)  # in the fifth pass, by when the paper's loop has left a state on this worker
        return part

    frame, before = dd.read_parquet(folder), set(client.run(os.getpid).values())
    (spared := tmp_path / "spared").mkdir()
    (spared / "died").touch()
    calm, shaken = (
        fit(frame.map_partitions(read_or_die, str(log), meta=frame._meta), **options) for log in (spared, tmp_path)
    )
    client.wait_for_workers(2, timeout=60)
    assert before - set(client.run(os.getpid).values())
    assert_identical(shaken, calm)
    pd.testing.assert_series_equal(shaken.labels.compute(), calm.labels.compute())


def test_bad_input_on_a_worker_is_the_same_input_error(client):
    table = study()
    table.loc[450, "a"] = np.inf
    assert refusal(fit, cut(table, 200, 400)) == refusal(fit, table)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        ("import cldrf; cldrf.__version__ = '0.0.1'", "has cldrf 0.0.1"),
        ("sys.modules['cldrf'] = None", "cannot import cldrf"),
    ],
)
def test_a_worker_with_another_version_or_none_is_named(client, spoil, words):
    worker = next(iter(client.nthreads()))
    client.run(exec, f"import sys, cldrf; sys.saved = cldrf, cldrf.__version__; {spoil}", workers=[worker])
    try:
        message = refusal(fit, cut(study(), 300))
    finally:
        mend = "import sys; sys.modules['cldrf'], sys.saved[0].__version__ = sys.saved"
        client.run(exec, mend, workers=[worker])
    assert words in message and worker in message and cldrf.__version__ in message


@pytest.mark.parametrize("on_cluster", [True, False])
def test_the_command_fits_a_folder_with_progress_and_writes_parquet(
    cluster, table, folder, tmp_path, monkeypatch, on_cluster
):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(sys.modules["cldrf.core.progress"], "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    (stale := tmp_path / "labels.parquet").mkdir()
    (stale / "part-9999999.parquet").touch()
    tasks = cluster.scheduler.n_tasks
    where = ["--scheduler", cluster.scheduler_address] if on_cluster else []
    assert main(["fit", str(folder), *COLUMNS, "--out", str(tmp_path), *where]) == 0
    assert (cluster.scheduler.n_tasks > tasks) == on_cluster and "over the partitions" in terminal.getvalue()
    assert {path.name for path in tmp_path.iterdir()} == {
        *(f"{name}.csv" for name in ("curves", "pooled", "effects", "slopes", "average_slopes", "balance")),
        "labels.parquet",
        "fit.cldrf",
        "report.html",
    }
    labels, expected = pd.read_parquet(tmp_path / "labels.parquet"), fit(table)
    np.testing.assert_array_equal(labels[["row", "cluster"]], np.column_stack([np.arange(ROWS) + 1, expected.labels]))
    np.testing.assert_allclose(labels[["membership_0", "membership_1"]], expected.membership, atol=1e-6)
    assert_same_curves(cldrf.load(tmp_path / "fit.cldrf"), expected)


def test_a_scheduler_that_does_not_answer_is_refused_in_one_line(folder, capsys):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        assert main(["fit", str(folder), *COLUMNS, "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"]) == 2
    assert capsys.readouterr().err.startswith("cldrf: No Dask scheduler answers")
