"""`make windows`: where Windows differs from POSIX. Files that are open, the code page, paths and Ctrl-C."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from crossing import assert_identical, assert_true, fit, study
from vector_levels import core  # noqa: F401

import cldrf
from cldrf.cli import main

DATA = study(300).round(5)
FIT = ["fit", "data.csv", "--outcome", "y", "--dose", "t", "--covariates", "a", "b"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    assert sys.platform == "win32"
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_result_that_is_open_elsewhere_is_named_and_no_other_is_replaced(capsys):
    assert main([*FIT, "--out", "results"]) == 0
    before = contents("results")
    with Path("results/curves.csv").open():
        assert main([*FIT, "--clusters", "1", "--out", "results"]) == 2
    assert "curves.csv" in capsys.readouterr().err
    assert contents("results") == before


def test_the_input_is_not_replaced_under_another_case():
    with pytest.raises(cldrf.InputError, match="holds the input"):
        fit("data.csv").save("DATA.CSV")


def test_a_name_outside_the_code_page_reaches_a_redirected_output():
    DATA.rename(columns={"y": "收入"}).to_csv("data.csv", index=False)
    command = [sys.executable, "-X", "utf8=0", "-m", "cldrf", *FIT, "--outcome", "收入"]
    assert "收入" in subprocess.check_output(command, encoding="utf-8")


# Excel's reader needs bcryptprimitives.dll, which Wine 8 lacks.
@pytest.mark.parametrize(
    ("suffix", "write"),
    [("csv", "to_csv"), ("csv.gz", "to_csv"), ("parquet", "to_parquet"), ("dta", "to_stata")],
)
def test_any_path_is_read_and_written_and_no_file_is_held_open(suffix, write):
    folder = Path("Données de Łukasz [数据]").absolute()
    folder.mkdir()
    getattr(DATA, write)(folder / f"data.{suffix}")
    result = fit(str(folder / f"data.{suffix}"))
    assert_true(result)
    result.save(folder / "fit.cldrf")
    loaded = cldrf.load(folder / "fit.cldrf")
    loaded.save(folder / "fit.cldrf")
    assert_identical(loaded, result)
    for path in folder.iterdir():
        path.unlink()


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_long_work_and_leaves_the_core_usable(core, threads):  # noqa: F811
    result = fit(DATA, threads=threads)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        result.bootstrap(100_000)
    assert_identical(fit(DATA, threads=1), result)
