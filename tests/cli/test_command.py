import os
import pty
import select
import signal
import subprocess
import sys

import geopandas
import numpy as np
import pandas as pd
import pytest
from crossing import assert_identical, fit, study
from shapely import box

import cldrf
from cldrf.cli import main

DATA = study(300).round(5)
ROLES = ["--outcome", "y", "--dose", "t", "--covariates", "a", "b"]
COMMAND = [sys.executable, "-m", "cldrf"]
OPTIONS = {
    "--clusters 3": {"clusters": 3},
    "--clusters 3-4": {"clusters": [3, 4]},
    "--clusters auto --threads 1": {},
    "--groups kind --terms t t*gps": {"groups": "kind", "terms": ["t", "t*gps"]},
    "--method paper --clusters 5 --seed 4": {"method": "paper", "clusters": 5, "seed": 4},
    "--trim 0.1": {"trim": 0.1},
    "--trim 0 0.9": {"trim": (0, 0.9)},
    "--weights w --correlated-within unit": {"weights": "w", "correlated_within": "unit"},
    "--correlated-within unit kind --clusters 1": {"correlated_within": ["unit", "kind"], "clusters": 1},
    "--strata kind --clusters 1": {"strata": "kind", "clusters": 1},
    "--fixed-effects unit kind": {"fixed_effects": ["unit", "kind"]},
    "--unit unit --clusters 2": {"unit": "unit", "clusters": 2},
    "--start kind --max-iter 2 --tol 0": {"start": "kind", "max_iter": 2, "tol": 0},
    "--covariates a+I(b**2) --encoding latin-1": {"covariates": "a+I(b**2)"},
}
REFUSED = {
    "fit data.csv --outcome y": "--dose",
    "fit data.csv --outcome y --dose tt": "'tt'",
    "fit data.csv --outcome y --dose kind": "binary",
    "fit data.csv --outcome y --dose t --clusters many": "clusters",
    "fit data.csv --outcome y --dose t --clusters 5-2": "clusters",
    "hirano-imbens data.csv --outcome y --dose t --fixed-effects unit": "--fixed-effects",
    "independence-weights data.csv --outcome y --dose t --strata kind": "--strata",
    "fit data.csv --outcome y --dose t --seed x": "--seed",
    "fit data.csv --outcome y --dose t --out data.csv/results": "folder",
    "fit data.csv --outcome y --dose t --regions unit --out results": "--boundaries",
    "fit data.csv --outcome y --dose t --boundaries absent.gpkg --out results": "absent.gpkg",
    "fit absent.csv --outcome y --dose t": "absent.csv",
    "fly": "fly",
    "": "COMMAND",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)
    return tmp_path


def run(*options):
    return main(["fit", "data.csv", *ROLES, *options])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_prints_and_writes_what_python_returns(capsys):
    assert run("--trim", "0.01", "--out", "new/results") == 0
    expected, printed = fit(DATA, trim=0.01), capsys.readouterr()
    assert printed.out.startswith(str(expected)) and printed.err == ""
    pd.testing.assert_frame_equal(pd.read_csv("new/results/curves.csv"), expected.curves())
    pd.testing.assert_frame_equal(pd.read_csv("new/results/pooled.csv"), expected.pooled.curves())
    labels = pd.read_csv("new/results/labels.csv")
    np.testing.assert_array_equal(labels["cluster"], expected.labels)
    np.testing.assert_allclose(labels.filter(like="membership"), expected.membership)


@pytest.mark.parametrize("options", OPTIONS)
def test_each_option_reaches_the_fit(options):
    assert run(*options.split(), "--out", "results") == 0
    assert_identical(cldrf.load("results/fit.cldrf"), fit(DATA, **OPTIONS[options]))


@pytest.mark.parametrize("line", REFUSED)
def test_a_refusal_exits_2_with_one_line(line, capsys):
    assert main(line.split()) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1 and REFUSED[line] in printed.err


def test_a_warning_is_one_line_and_gives_way_to_a_refusal(capsys):
    DATA.mask(DATA["a"][0] == DATA).to_csv("data.csv", index=False)
    assert run() == 0 and "missing" in capsys.readouterr().err
    assert run("--dose", "kind") == 2 and capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError("disk full"), 2), (KeyboardInterrupt(), 130), (MemoryError(), 1)]
)
def test_no_result_is_replaced_unless_all_are_complete(failure, status, folder, monkeypatch, capsys):
    def fail(*_):
        raise failure

    run("--out", "results")
    before = contents(folder / "results")
    monkeypatch.setattr(cldrf.Fit, "save", fail)
    assert run("--clusters", "1", "--out", "results") == status
    assert contents(folder / "results") == before and capsys.readouterr().err.count("\n") == 1


def test_a_refused_run_makes_no_folder(folder):
    assert run("--dose", "kind", "--out", "results") == 2 and not (folder / "results").exists()


def test_group_names_stay_text_in_a_spreadsheet():
    DATA.assign(kind=np.where(DATA["kind"], "=1+1", "@home")).to_csv("data.csv", index=False)
    run("--groups", "kind", "--out", "results")
    assert set(pd.read_csv("results/curves.csv")["group"]) == {"'=1+1", "'@home"}


def test_the_demo_runs_as_a_program_and_is_silent_on_standard_error():
    done = subprocess.run([*COMMAND, "demo"], capture_output=True, text=True, check=True)
    assert "cluster" in done.stdout and done.stderr == ""


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(
        [*COMMAND, "fit", "data.csv", *ROLES], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == 128 + signal.SIGPIPE


def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_stops_it(folder):
    screen, terminal = pty.openpty()
    endless = ["--start", "kind", "--tol", "0", "--max-iter", str(10**9), "--out", "results"]
    environment = os.environ | {"TERM": "xterm"}
    child = subprocess.Popen([*COMMAND, "fit", "data.csv", *ROLES, *endless], stderr=terminal, env=environment)
    os.close(terminal)
    try:
        read_until(screen, b" s)")
        child.send_signal(signal.SIGINT)
        assert b"Traceback" not in read_until(screen, b"Stopped.")
        assert child.wait(60) == 130 and not (folder / "results").exists()
    finally:
        child.kill()
        os.close(screen)


def read_until(screen, words):
    shown = b""
    while words not in shown:
        assert select.select([screen], [], [], 60)[0], shown
        shown += os.read(screen, 4096)
    return shown


def test_the_report_s_map_is_python_s_and_keeps_leading_zeros(tmp_path):
    codes = [f"{number:03}" for number in range(10)]
    shapes = geopandas.GeoDataFrame({"code": codes}, geometry=[box(i, 0, i + 1, 4) for i in range(10)], crs=3857)
    shapes.to_file("shapes.gpkg")
    (table := DATA.assign(county=np.resize(codes, len(DATA)))).to_csv("data.csv")
    assert main(["fit", "data.csv", *ROLES, "--boundaries", "shapes.gpkg", "--regions", "county", "--out", "out"]) == 0
    fit("data.csv").report("python.html", boundaries=shapes, regions=table["county"])
    assert (tmp_path / "out" / "report.html").read_bytes() == (tmp_path / "python.html").read_bytes()
