"""What the input path guards against, through every estimator and interface."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from crossing import assert_identical, fit, refusal, study
from partitioned import assert_same_curves, cut

import cldrf
from cldrf.cli import main

DATA = study(400).query("kind == 0").reset_index(drop=True).eval("arm = t > 0.5")
CURVE = {"outcome": "y", "dose": "t", "covariates": ["a", "b"]}
EFFECT = {"outcome": "y", "treatment": "arm"}
CURVES = {
    "fit": partial(cldrf.fit, **CURVE),
    "dask": lambda data, **options: cldrf.fit(cut(data, 2, 90), **CURVE | options),
    "hirano_imbens": partial(cldrf.hirano_imbens, **CURVE),
    "independence_weights": partial(cldrf.independence_weights, **CURVE),
}
EFFECTS = {
    "ate": partial(cldrf.binary.ate, **EFFECT, covariates="a", propensity_covariates="b"),
    "gp_matching": partial(cldrf.binary.gp_matching, **EFFECT, covariates="a", draws=100),
    "three_stage": partial(cldrf.binary.three_stage, **EFFECT, features="b", clusters=1),
}


def estimates(result):
    if isinstance(result, cldrf.Fit):
        return result.curves([0, 1]).estimate
    return result.effects.estimate if hasattr(result, "effects") else result.estimate


@pytest.mark.parametrize("name", CURVES | EFFECTS)
def test_a_code_is_refused_until_it_is_named_and_then_is_missing(name):
    estimator, coded = (CURVES | EFFECTS)[name], DATA.assign(y=DATA.y.mask(DATA.index < 6, -99))
    assert "missing=[-99]" in refusal(estimator, coded)
    with pytest.warns(cldrf.DataWarning):
        found = estimator(coded, missing=[-99])
    np.testing.assert_allclose(estimates(found), estimates(estimator(DATA[6:])), atol=1e-4)


def test_codes_work_in_the_shell_and_stay_with_a_saved_fit(tmp_path):
    coded = DATA.assign(a=DATA.a.mask(DATA.index < 6, -99))
    coded.to_csv(path := tmp_path / "coded.csv")
    for codes in (["-99"], ["a=-99,-98", "y="]):
        roles = ["--outcome", "y", "--dose", "t", "--covariates", "a", "b"]
        assert main(["fit", str(path), *roles, "--missing", *codes, "--out", str(tmp_path / "out")]) == 0
        loaded = cldrf.load(tmp_path / "out" / "fit.cldrf")
        assert_same_curves(loaded, fit(DATA.assign(a=DATA.a.mask(DATA.index < 6))))
        assert loaded.predict(coded[:8]).dropna().row.tolist() == [6, 7]


@pytest.mark.parametrize("name", EFFECTS)
def test_the_alphabet_does_not_choose_the_treated(name):
    estimator, expected = EFFECTS[name], estimates(EFFECTS[name](DATA))
    plain, other = (DATA.assign(arm=np.where(DATA.arm, *pair)) for pair in (("treated", "untreated"), ("A", "B")))
    np.testing.assert_array_equal(estimates(estimator(plain)), expected)
    assert "treated=" in refusal(estimator, other)
    np.testing.assert_array_equal(estimates(estimator(other, treated="A")), expected)


FIXING = {
    "its logarithm": lambda d: d.assign(t=np.exp(d.t), b=d.t),
    "its rounded logarithm": lambda d: d.assign(t=np.exp(d.t), b=d.t.round(4)),
    "its rank": lambda d: d.assign(b=d.t.rank()),
    "a square": lambda d: d.assign(t=d.b**2),
    "brackets": lambda d: d.assign(t=np.floor(d.b * 2)),
    "a sum": lambda d: d.assign(t=d.a - 2 * d.b),
    "a ratio": lambda d: d.assign(a=np.exp(d.a), b=np.exp(d.b)).eval("t = a / b"),
    "a category": lambda d: d.assign(t=np.sin(d.index % 9), b=(d.index % 9).map("school {}".format)),
}


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("how", FIXING)
def test_covariates_that_fix_the_dose_are_refused(how, name):
    assert "determine the dose" in refusal(CURVES[name], FIXING[how](DATA))


@pytest.mark.parametrize(
    "nearly",
    [
        lambda d: d.assign(b=d.t + 0.05 * d.b),
        lambda d: d.assign(b=np.floor(4 * d.t)).sort_values("t"),
        lambda d: d.assign(t=np.sin(d.index % 7), a=np.cos(d.index % 7), b=(d.index % 7) ** 2),
        lambda d: d.assign(t=d.t.mask(d.index == 0, 1e7), b=d.b.mask(d.index == 0, 1e7)),
        lambda d: d.assign(t=d.index + 2 * d.b, b=d.index),
        lambda d: d.assign(t=d.index, b=d.index // 4),
    ],
    ids=["close", "its bins", "seven schools", "one wild row", "a trend", "quarters in years"],
)
def test_covariates_that_leave_the_dose_some_freedom_are_not(nearly):
    assert cldrf.data.read_sample(nearly(DATA), **CURVE).n_rows == len(DATA)


@pytest.mark.parametrize("method", ["regression", "interacted", "aipw"])
def test_a_copy_of_the_outcome_leaves_a_treatment_no_effect_to_be_sure_of(method):
    found = cldrf.binary.ate(
        study(5000).eval("arm = t > 0.5").eval("b = 3 * y + 100"), **EFFECT, covariates="b", method=method
    )
    assert abs(found.estimate) < 1e-9 and found.p_value > 0.9


@pytest.mark.parametrize("command", ["fit", "independence-weights", "ate"])
@pytest.mark.parametrize("through_a_link", [False, True])
def test_the_shell_replaces_no_input_and_then_writes_nothing(through_a_link, command, tmp_path, capsys):
    name = {"fit": "labels.csv", "independence-weights": "weights.csv", "ate": "overlap.csv"}[command]
    DATA.to_csv(path := tmp_path / ("data.csv" if through_a_link else name))
    if through_a_link:
        (tmp_path / name).symlink_to(path)
    before, dose = path.read_bytes(), ["--treatment", "arm"] if command == "ate" else ["--dose", "t"]
    assert main([command, str(path), "--outcome", "y", *dose, "--out", str(tmp_path)]) == 2
    assert "holds the input" in capsys.readouterr().err
    assert path.read_bytes() == before and {each.name for each in tmp_path.iterdir()} == {name, path.name}


def test_nor_does_a_saved_fit_a_report_or_a_folder_of_labels(tmp_path):
    DATA.to_csv(path := tmp_path / "data.csv")
    result, before = fit(path), path.read_bytes()
    assert "holds the input" in refusal(result.save, path) and "holds the input" in refusal(result.report, path)
    cut(DATA, 90).to_parquet(folder := tmp_path / "labels.parquet")
    assert main(["fit", str(folder), "--outcome", "y", "--dose", "t", "--out", str(tmp_path)]) == 2
    assert path.read_bytes() == before and list(pd.read_parquet(folder)) == list(DATA)


def test_edits_after_a_fit_change_nothing():
    data, clean = DATA.copy(), fit(DATA, clusters=2)
    result = fit(data, clusters=2)
    data["y"].array[:] = 0
    np.testing.assert_array_equal(result.membership, clean.membership)
    assert_identical(result.pooled, clean.pooled)


def test_python_exits_cleanly_during_a_fit_in_a_daemon_thread():
    """The process lingers after Python has ended, so that the thread surely runs on."""
    script = """
import ctypes, threading, time, cldrf
data, roles = cldrf.simulate("paper-3", n=20_000).data, {"outcome": "y", "dose": "t", "covariates": ["x1", "x2"]}
cldrf.fit(data[:300], **roles)
threading.Thread(target=lambda: [cldrf.fit(data, **roles, threads=2) for _ in range(1000)], daemon=True).start()
time.sleep(0.1)
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(300_000), None)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
