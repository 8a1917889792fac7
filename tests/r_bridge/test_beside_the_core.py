import numpy as np
import pytest
from crossing import study
from dosed import dosed
from numpy.testing import assert_allclose
from published import nhefs
from real_r import R_ENV

import cldrf
from cldrf.cli import main
from cldrf.r import checks, reference

DATA = {"NHEFS": lambda: nhefs(rows=600), "generated": lambda: dosed("gamma", 500)}


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    "compare",
    [
        checks.penalised_regression,
        checks.hirano_imbens,
        checks.independence_weights,
        checks.paper_algorithm,
        checks.mixture,
    ],
)
def test_the_core_gives_what_r_gives(r, compare, data):
    found = list(compare(r, *DATA[data]()))
    assert found and [check for check in found if not check.agrees] == []


OUTCOMES = {
    "identity": lambda rng, signal: signal + rng.normal(size=len(signal)),
    "log": lambda rng, signal: rng.poisson(np.exp(signal / 2)),
    "logit": lambda rng, signal: rng.random(len(signal)) < 1 / (1 + np.exp(-signal)),
}


@pytest.mark.parametrize("link", OUTCOMES)
@pytest.mark.parametrize("doses", ["continuous", "a mass at zero", "few"])
def test_at_fixed_variances_the_curve_and_its_errors_are_mgcv_s(r, link, doses):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 2))
    t = 0.6 * x[:, 0] + rng.normal(size=600)
    signal = 3 * np.exp(-((t - 0.6 * x[:, 0]) ** 2) / 2) - 2  # which only the GPS follows
    t = {"continuous": t, "a mass at zero": t.clip(0), "few": t.round().clip(-2, 2)}[doses]
    y = OUTCOMES[link](rng, signal + np.sin(t) + 0.5 * x[:, 0] + np.abs(x[:, 1])).astype(float)
    found = list(checks.penalised_regression(r, y, t, x, link))
    assert found and [check for check in found if not check.agrees] == []


def test_from_the_same_start_the_mixture_reaches_the_likelihood_of_flexmix(r):
    data = study(2000, gap=1.5).eval("y = y - 0.8 * a")
    fit, dose = cldrf.fit(data, outcome="y", dose="t", start="kind", tol=1e-12), data[["t"]].to_numpy()
    theirs = reference.gated_mixture(r, data.y.to_numpy(), dose, dose, start=data.kind)
    ours = fit._model.summary.run.objective - 2000 * np.log(fit._model.outcome.scale)
    # Our gate has a ridge and our variances shrink, and flexmix corrects its own for the coefficients.
    assert ours == pytest.approx(theirs.log_likelihood, abs=0.02)
    assert_allclose(np.sort(fit.membership), np.sort(theirs.membership), atol=0.005)


@pytest.fixture
def r_home(monkeypatch):
    monkeypatch.setenv("R_HOME", str(R_ENV / "lib" / "R"))


def test_validate_agrees_on_the_demo(r_home, capsys):
    assert main(["validate"]) == 0
    assert "15 of 15 quantities agree" in capsys.readouterr().out


def test_validate_takes_a_file_with_text_and_repeated_covariates(r_home, tmp_path, capsys):
    data = study(300).assign(t=lambda d: np.exp(d.t / 2), area=lambda d: np.where(d.b > 0, "town", "farm"), one=1)
    data.eval("twice = 2 * a").to_csv(path := tmp_path / "study.csv", index=False)
    roles = ["--outcome", "y", "--dose", "t", "--covariates", "a", "area", "one", "twice"]
    assert main(["validate", str(path), *roles, "--dose-model", "gamma"]) == 0
    assert "15 of 15 quantities agree" in capsys.readouterr().out


def test_validate_agrees_on_a_yes_no_outcome(r_home, tmp_path, capsys):
    study(300).assign(y=lambda d: np.where(d.y > 5, "yes", "no")).to_csv(path := tmp_path / "study.csv", index=False)
    assert main(["validate", str(path), "--outcome", "y", "--dose", "t", "--covariates", "a"]) == 0
    assert "12 of 12 quantities agree" in capsys.readouterr().out


def test_validate_fails_when_r_gives_other_numbers(r_home, monkeypatch, capsys):
    true_curve = reference.local_curve
    monkeypatch.setattr(reference, "local_curve", lambda r, y, *rest, **named: true_curve(r, y + 0.1, *rest, **named))
    assert main(["validate"]) == 1
    assert capsys.readouterr().out.count("DIFFERS") == 1


def test_validate_without_r_says_how_to_get_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    assert main(["validate"]) == 2
    assert "Install R" in capsys.readouterr().err
