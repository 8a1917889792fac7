import numpy as np
import pytest
import statsmodels.api as sm
from crossing import refusal
from dosed import DOSES, MODELS, arrays, dosed, estimates
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import cldrf


def two_clusters(model, n=800):
    """Rows and their kinds. The true curves are t / 2 and 40 - t / 2."""
    y, t, x = dosed(model, n)
    kind = np.arange(n) % 2
    return arrays(y + kind * (40 - t), t, x), kind


@pytest.mark.parametrize("model", MODELS)
def test_the_default_method_finds_the_curves(model):
    fit = cldrf.fit(**two_clusters(model)[0], dose_model=model)
    assert_allclose(fit.curves(DOSES).estimate, np.r_[DOSES / 2, 40 - DOSES / 2], atol=0.4)
    assert_allclose(fit.slopes(DOSES).estimate, np.repeat([0.5, -0.5], 3), atol=0.2)


@pytest.mark.parametrize("model", MODELS)
def test_the_papers_loop_uses_the_dose_model_of_each_cluster(model):
    rows, kind = two_clusters(model)
    fit = cldrf.fit(**rows, dose_model=model, method="paper", clusters=2)
    assert_array_equal(fit.labels, kind)
    design = np.column_stack([np.ones(800), rows["dose"], fit.gps])
    squares = sum(np.linalg.lstsq(design[kind == c], rows["outcome"][kind == c])[1].item() for c in (0, 1))
    assert fit._model.summary.run.objective * fit._model.outcome.scale**2 == pytest.approx(squares, rel=1e-8)


def test_a_poissons_coefficients_and_errors_are_those_of_statsmodels():
    y, t, x = dosed("negative_binomial", 500)
    table = cldrf.hirano_imbens(**arrays(y, t, x), dose_model="poisson").coefficients().query("model == 'dose'")
    expected = sm.GLM(t, sm.add_constant(x), sm.families.Poisson()).fit(cov_type="HC0", tol=1e-12)
    assert_allclose(table[["estimate", "se"]].T, [expected.params, expected.bse], rtol=1e-5)


@pytest.mark.parametrize(("shape", "mean"), [(0.7, 1e-6), (5000, 1e9)])
def test_a_gammas_score_is_scipys_whatever_the_shape_and_units(shape, mean):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    t = rng.gamma(shape, mean * np.exp(x) / shape)
    fit = cldrf.hirano_imbens(**arrays(x + rng.normal(size=500), t, x), dose_model="gamma")
    intercept, slope, found = estimates(fit, "dose")
    assert_allclose([slope, found], [1, shape], rtol=0.15)
    assert_allclose(fit.gps, stats.gamma.pdf(t, found, scale=np.exp(intercept + slope * x) / found), rtol=1e-7)


@pytest.mark.parametrize("mean", [3, 100, 1e5])
def test_a_negative_binomials_score_is_scipys_for_small_and_large_counts(mean):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000) / 4
    t = rng.negative_binomial(30, 30 / (30 + mean * np.exp(x)))
    fit = cldrf.hirano_imbens(**arrays(x + rng.normal(size=2000), t, x), dose_model="negative_binomial")
    intercept, slope, theta = estimates(fit, "dose")
    assert slope == pytest.approx(1, abs=0.15)
    assert_allclose(fit.gps, stats.nbinom.pmf(t, theta, theta / (theta + np.exp(intercept + slope * x))), rtol=1e-7)


def test_counts_that_are_not_overdispersed_get_the_poisson():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    rows = arrays(x + rng.normal(size=500), rng.binomial(10, stats.norm.cdf(x / 3)), x)
    loose, strict = (cldrf.hirano_imbens(**rows, dose_model=model) for model in ("negative_binomial", "poisson"))
    assert_allclose(loose.curves()[["estimate", "se"]], strict.curves()[["estimate", "se"]], rtol=1e-6)
    assert "theta" not in set(loose.coefficients().term)


@pytest.mark.parametrize("model", ["sqrt", "poisson", "negative_binomial"])
def test_a_level_whose_doses_are_all_zero_leaves_everything_finite(model):
    y, t, x = dosed(model, 600)
    never = np.arange(600) < 60
    fit = cldrf.fit(**arrays(y - never * t / 2, t * ~never, np.c_[x, never]), dose_model=model, clusters=1)
    assert fit.curves().dose.min() == 0
    for table in (fit.curves(), fit.slopes()):
        assert np.isfinite(table[["estimate", "se", "band_upper"]]).all(axis=None)
    assert_allclose(fit.curves(DOSES).estimate, DOSES / 2, atol=0.4)


def test_a_count_has_a_grid_of_whole_numbers_and_the_slope_of_one_more():
    fit = cldrf.hirano_imbens(**arrays(*dosed("poisson", 500)), dose_model="poisson")
    assert_array_equal(np.diff(fit.curves().dose), 1)
    assert_allclose(fit.slopes([0])[["estimate", "se"]], fit.contrast(0, 1)[["estimate", "se"]])


@pytest.mark.parametrize("model", MODELS)
def test_weights_are_repeated_rows_and_a_saved_fit_keeps_its_model(model, tmp_path):
    y, t, x = dosed(model, 400)
    copies, options = 1 + (x[:, 1] > 0), {"dose_model": model, "method": "paper", "clusters": 1}
    cldrf.fit(**arrays(y, t, x), weights=copies, **options).save(tmp_path / "fit")
    repeated = cldrf.fit(**arrays(*(np.repeat(values, copies, axis=0) for values in (y, t, x))), **options)
    assert_allclose(cldrf.load(tmp_path / "fit").curves(DOSES).estimate, repeated.curves(DOSES).estimate, atol=1e-7)


@pytest.mark.parametrize("estimator", [cldrf.fit, cldrf.hirano_imbens])
@pytest.mark.parametrize(
    ("model", "dose", "cause"),
    [
        ("lognormal", 0, "positive"),
        ("gamma", -1, "positive"),
        ("gamma", 1e-20, "as good as zero"),
        ("sqrt", -1, "zero or more"),
        ("poisson", 1.5, "whole numbers"),
        ("negative_binomial", -1, "zero or more"),
        ("weibull", 1, "one of normal"),
    ],
)
def test_a_dose_outside_the_models_range_is_refused_by_name(estimator, model, dose, cause):
    y, t, x = dosed("poisson", 100)
    message = refusal(estimator, **arrays(y, np.r_[dose, t[1:] + 1], x), dose_model=model)
    assert cause in message and model in message


def test_a_dose_asked_outside_the_models_range_is_refused():
    fit = cldrf.hirano_imbens(**arrays(*dosed("gamma", 200)), dose_model="gamma")
    for message in (refusal(fit.curves, [0, 1]), refusal(fit.slopes, [-1]), refusal(fit.contrast, 0, 1)):
        assert "positive" in message
