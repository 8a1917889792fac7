import numpy as np
import pytest
import statsmodels.api as sm
from independence_twin import confounded
from numpy.testing import assert_allclose, assert_array_equal
from published import INDEPENDENCE_WEIGHTS, nhefs, standardised

from cldrf import InputError
from cldrf.r import reference

DOSES = np.array([-1.0, 0, 1])


def study(n, seed=0):
    """Outcome, dose and covariates. The true curve is t + t^2 / 2."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 2))
    t = 0.4 * x.sum(axis=1) + rng.normal(size=n)
    return t + t**2 / 2 + x.sum(axis=1) + 0.5 * t * x[:, 0] + rng.normal(size=n), t, x


def test_the_default_curve_is_that_of_the_published_package(core):
    case = INDEPENDENCE_WEIGHTS["all_rows_lambda_1"]
    outcome, dose, covariates = nhefs()
    weights = core.independence_weights(standardised(dose), standardised(covariates), penalty=1).weights
    curve = core.local_curve(outcome, dose, covariates, weights, case["doses"])
    assert_allclose(curve.estimates, case["curve"], rtol=0, atol=1e-5)


@pytest.mark.parametrize(("degree", "fraction"), [(1, 0.3), (2, 0.7), (3, 1)])
def test_levels_and_slopes_are_those_of_lm_in_r(core, r, degree, fraction):
    y, t, x = study(700)
    weights = np.exp(x[:, 0])
    curve = core.local_curve(y, t, x, weights, DOSES, degree=degree, fraction=fraction)
    expected = reference.local_curve(r, y, t, weights, doses=DOSES, degree=degree, fraction=fraction)
    assert_allclose([curve.estimates, curve.slopes], expected, atol=1e-10)


def test_without_covariates_the_covariance_is_hc3(core):
    y, t, x = study(700)
    weights = np.exp(x[:, 0]) * (1 - np.minimum(abs(t) / np.sort(abs(t))[349], 1) ** 3) ** 3
    root = np.sqrt(weights)
    expected = sm.OLS(root * y, root[:, None] * sm.add_constant(t)).fit(cov_type="HC3").cov_params()
    curve = core.local_curve(y, t, x[:, :0], np.exp(x[:, 0]), [0, 0], degree=1, fraction=0.5)
    assert_allclose(curve.covariance, np.kron(expected, np.ones((2, 2))), rtol=1e-8)


def test_intervals_cover_levels_slopes_and_a_contrast(core):
    combinations = np.vstack([np.eye(6), [-1, 0, 1, 0, 0, 0]])
    truth = np.r_[DOSES + DOSES**2 / 2, 1 + DOSES]
    scores = []
    for seed in range(300):
        y, t, x = study(400, seed)
        weights = core.independence_weights(standardised(t), standardised(x)).weights
        curve = core.local_curve(y, t, x, weights, DOSES)
        errors = combinations @ (np.r_[curve.estimates, curve.slopes] - truth)
        scores.append(errors / np.sqrt(np.diag(combinations @ curve.covariance @ combinations.T)))
    assert np.mean(np.abs(scores) < 1.96, axis=0).min() > 0.92
    assert np.sqrt(np.mean(np.square(scores), axis=0)).min() > 0.8


def test_threads_and_rows_of_no_base_weight_change_nothing(core):
    y, t, x = study(3000)
    kept, weights = x[:, 0] > 0, np.ones(3000)
    whole = core.local_curve(y, t, x, weights, DOSES, base=1.0 * kept, threads=3)
    part = core.local_curve(y[kept], t[kept], x[kept], weights[kept], DOSES)
    assert_array_equal(whole.estimates, part.estimates)
    assert_array_equal(whole.covariance, part.covariance)


def test_a_dose_with_a_point_mass_still_gives_the_curve(core):
    t, x = confounded(500, 1)
    t = np.maximum(t.round(), 1) - 1
    curve = core.local_curve(1 + t**2, t, np.column_stack([x, x, np.ones(500)]), np.ones(500), [0, 1])
    assert_allclose(curve.estimates, [1, 2])
    assert np.isfinite(curve.covariance).all()


@pytest.mark.parametrize(
    ("options", "cause"), [({}, "distinct"), ({"degree": 0}, "degree"), ({"fraction": 0}, "fraction")]
)
def test_bad_input_is_refused_by_name(core, options, cause):
    y, t, x = study(50)
    with pytest.raises(InputError, match=cause):
        core.local_curve(y, np.sign(t), x, np.ones(50), DOSES, **options)
