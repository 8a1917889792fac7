"""The shell's options for effects, imputed tables and tables of fits."""

import numpy as np
import pandas as pd
import pytest
from crossing import assert_identical, fit, study

import cldrf
from cldrf.cli import main

DATA = (
    study(300)
    .round(5)
    .assign(ill=lambda table: 1 * (table.y > 5), side=lambda table: np.where(table.b > 0, "in", "out"))
)
ROLES = "--outcome y --dose t --covariates a b"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)
    return tmp_path


def run(line):
    return main(line.split())


def assert_written(name, expected):
    pd.testing.assert_frame_equal(pd.read_csv(f"out/{name}.csv")[expected.columns], expected, check_dtype=False)


def test_out_gets_the_summary_s_effects_the_slopes_and_the_balance():
    assert run(f"fit data.csv {ROLES} --out out") == 0
    result, effects = fit(DATA), pd.read_csv("out/effects.csv")
    assert_written("slopes", result.slopes()), assert_written("average_slopes", result.average_slope())
    assert_written("balance", result.balance())
    for line in effects.itertuples():
        assert line.estimate == pytest.approx(result.contrast(line.reference, line.dose).estimate[line.cluster])
    assert len(effects) == 2 and all(f"{estimate:.3g}" in str(result) for estimate in effects.estimate)


def test_ratios_slopes_by_a_covariate_and_sensitivity_are_printed_and_written(capsys):
    asked = "--reference 0 --doses -1 1 --scale odds_ratio --level 0.9 --by side --at out --sensitivity 2"
    assert run(f"fit data.csv --outcome ill --dose t --covariates a side {asked} --out out") == 0
    result, printed = fit(DATA, outcome="ill", covariates=["a", "side"]), capsys.readouterr().out
    assert_written("effects", ratios := result.contrast(0, [-1, 1], 0.9, scale="odds_ratio"))
    assert_written("slopes_by", result.average_slope("side", ["out"], 0.9))
    assert_written("sensitivity", result.sensitivity(2, level=0.9))
    assert_written("curves", result.curves([-1, 1], 0.9))
    assert f"{ratios.upper[1]:.4g}" in printed and "robustness" in printed


def test_person_time_expressions_and_a_learner_reach_the_fit():
    assert run("fit data.csv --outcome ill --dose exp(t) --covariates a --person-time w --out out") == 0
    expected = fit(DATA, outcome="ill", dose="exp(t)", covariates=["a"], person_time="w")
    assert_identical(cldrf.load("out/fit.cldrf"), expected)
    assert run(f"fit data.csv {ROLES} --adjust boosting --clusters 1 --threads 1 --out out") == 0
    assert_identical(cldrf.load("out/fit.cldrf"), fit(DATA, adjust="boosting", clusters=1, threads=1))


def test_several_files_are_imputed_tables(capsys):
    tables = [DATA.assign(a=DATA.a.mask(DATA.index < 30, value), b=DATA.b.mask(DATA.index == 0)) for value in (0, 1)]
    for name, table in zip("pq", tables, strict=True):
        table.to_csv(f"{name}.csv", index=False)
    assert run(f"fit p.csv q.csv {ROLES} --out out") == 0 and capsys.readouterr().err.count("\n") == 1
    with pytest.warns(cldrf.DataWarning):
        assert_identical(cldrf.load("out/fit.cldrf"), expected := fit(tables))
    np.testing.assert_array_equal(pd.read_csv("out/labels.csv").cluster, expected.labels)


def test_saved_fits_make_a_table(folder):
    fits = {"one": fit(DATA, clusters=1), "two": fit(DATA)}
    (folder / "two").mkdir(), fits["one"].save("one.cldrf"), fits["two"].save("two/fit.cldrf")
    assert run("table one.cldrf two --doses 0 1 --out table.tex") == 0
    assert (folder / "table.tex").read_text(encoding="utf-8") == cldrf.table(fits, [0, 1]).to_latex()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"fit data.csv {ROLES} --at 1", "--by"),
        (f"fit data.csv {ROLES} --by c --out out", "'c'"),
        (f"fit data.csv {ROLES} --scale odds_ratio --out out", "between 0 and 1"),
        (f"fit data.csv {ROLES} --level 95", "level"),
        (f"fit data.csv data.csv {ROLES} --scheduler none", "--scheduler"),
        ("table a.cldrf --out data.csv", ".tex"),
        ("table a.cldrf b.cldrf --names A", "--names"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(line, cause, capsys, folder):
    assert run(line) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and cause in printed.err and [path.name for path in folder.iterdir()] == ["data.csv"]


def test_a_table_that_an_earlier_run_left_in_the_folder_is_named_and_kept(capsys, folder):
    assert run(f"fit data.csv {ROLES} --clusters 1 --sensitivity --out out") == 0
    assert "Not of this fit" not in capsys.readouterr().out
    assert run(f"fit data.csv {ROLES} --clusters 1 --out out") == 0
    assert capsys.readouterr().out.endswith("as they were: sensitivity.csv\n")
    assert (folder / "out" / "sensitivity.csv").exists()
