import numpy as np
import pytest
from independence_twin import best_weights, confounded, criterion
from numpy.testing import assert_allclose, assert_array_equal
from published import INDEPENDENCE_WEIGHTS, nhefs, standardised

from cldrf import InputError
from cldrf.core import core as compiled
from cldrf.r import reference

SOLVERS = pytest.mark.parametrize("exact_up_to", [10_000, 0], ids=["exact", "approximate"])
SHAPES = {
    "plain": lambda t, x: (t, x),
    "one covariate": lambda t, x: (t, x[:, :1]),
    "one indicator": lambda t, x: (t, standardised(x[:, :1] > 0)),
    "many equal rows": lambda t, x: (t.round(), x.round()),
    "nearly equal rows": lambda t, x: (t.round() + 1e-9 * t, x.round() + 1e-9 * x),
    "long tails": lambda t, x: (standardised(np.exp(2 * t)), standardised(x**3)),
    "no overlap": lambda t, x: (standardised(x[:, 0] + 0.01 * t), x),
}


@pytest.mark.parametrize("case", INDEPENDENCE_WEIGHTS.values(), ids=INDEPENDENCE_WEIGHTS)
def test_weights_are_those_of_the_published_package(core, case):
    outcome, dose, covariates = nhefs(rows=case["rows"])
    fit = core.independence_weights(standardised(dose), standardised(covariates), penalty=case["penalty"])
    # The package's own solver stops 0.11 short of the optimum's ess where the criterion is flat.
    flat = case["rows"] > 300 and case["penalty"] == 0
    assert fit.criterion == pytest.approx(case["criterion"], abs=2e-9)
    assert fit.ess == pytest.approx(case["ess"], abs=0.12 if flat else 5e-4)
    assert np.mean(fit.weights * outcome) == pytest.approx(case["mean_outcome"], abs=1e-2 if flat else 1e-5)
    first = case.get("first_weights", [])
    assert_allclose(fit.weights[: len(first)], first, rtol=0, atol=1e-5)


def test_weights_are_those_of_osqp_in_r(core, r):
    data = confounded(300, 3)
    expected = reference.independence_weights(r, *data, penalty=0.5)
    assert_allclose(core.independence_weights(*data, penalty=0.5).weights, expected.weights, atol=1e-5)


@pytest.mark.parametrize("penalty", [0, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_exact_solver_reaches_the_minimum(core, shape, penalty):
    data = SHAPES[shape](*confounded(400, 2))
    fit, best = core.independence_weights(*data, penalty=penalty), best_weights(*data, penalty)
    assert fit.exact and fit.gap <= 1e-9 and fit.weights.min() >= 0
    assert fit.weights.mean() == pytest.approx(1)
    assert fit.criterion == pytest.approx(criterion(*data, fit.weights), abs=1e-12)
    assert fit.criterion == pytest.approx(criterion(*data, best), abs=1e-9)


@pytest.mark.parametrize("penalty", [0, 2])
def test_the_exact_solver_reaches_the_minimum_where_categories_make_many_rows_alike(core, penalty):
    dose, covariates = confounded(600, 7)
    data = dose, standardised(covariates > 0.8)
    fit, best = core.independence_weights(*data, penalty=penalty), best_weights(*data, penalty)
    assert fit.gap <= 1e-9 and fit.criterion == pytest.approx(criterion(*data, best), abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_approximation_comes_within_a_fifth_of_the_minimum(core, shape):
    data = SHAPES[shape](*confounded(2000, 3))
    fit = core.independence_weights(*data, exact_up_to=0)
    reached = criterion(*data, fit.weights)
    assert not fit.exact
    assert reached == pytest.approx(core.independence_weights(*data).criterion, rel=0.2)
    assert fit.criterion == pytest.approx(reached, rel=0.2)


@pytest.mark.parametrize("shape", ["many equal rows", "nearly equal rows"])
def test_the_approximation_settles_where_many_rows_share_each_value(shape):
    dose, covariates = confounded(60_000, 3)
    fit = compiled.independence_weights(*SHAPES[shape](dose, covariates), exact_up_to=0)
    best = compiled.independence_weights(*SHAPES["many equal rows"](dose, covariates))
    assert best.exact and fit.criterion == pytest.approx(best.criterion, rel=0.3)


@SOLVERS
def test_threads_do_not_change_the_weights(core, exact_up_to):
    one, three = (core.independence_weights(*confounded(700, 2), exact_up_to=exact_up_to, threads=k) for k in (1, 3))
    assert_array_equal(one.weights, three.weights)


@SOLVERS
def test_base_weights_of_zero_and_a_constant_select_rows(core, exact_up_to):
    dose, covariates = confounded(400, 2)
    kept = np.arange(400) % 2 == 0
    whole = core.independence_weights(dose, covariates, base=7.0 * kept, penalty=1, exact_up_to=exact_up_to)
    part = core.independence_weights(dose[kept], covariates[kept], penalty=1, exact_up_to=exact_up_to)
    assert_allclose(whole.weights[kept], 2 * part.weights)
    assert not whole.weights[~kept].any()


@SOLVERS
def test_uneven_base_weights_set_the_target_and_carry_over(core, exact_up_to):
    dose, covariates = confounded(1000, 2)
    light = np.arange(1000) % 2 == 0
    base = np.where(light, 0.2, 1) * np.exp(covariates[:, 0] / 2)
    fit = core.independence_weights(dose, covariates, base=base, exact_up_to=exact_up_to)
    assert criterion(dose, covariates, fit.weights, base) < 0.1 * criterion(dose, covariates, base, base)
    assert fit.weights[light].sum() / fit.weights[~light].sum() == pytest.approx(0.2, abs=0.05)


def test_without_covariates_the_weights_are_the_base_weights(core):
    fit = core.independence_weights(np.arange(3.0), np.empty((3, 0)), base=np.array([1.0, 2, 3]))
    assert_allclose(fit.weights, [0.5, 1, 1.5])


def test_an_interrupt_stops_the_solver(core):
    def interrupt(stage):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.independence_weights(*confounded(300_000, 2), threads=2, progress=interrupt)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dose": np.array([0, np.nan, 1])}, "finite"),
        ({"dose": np.zeros(2)}, "same number"),
        ({"dose": np.zeros(0)}, "no rows"),
        ({"base": np.zeros(3)}, "not all zero"),
        ({"base": np.array([1.0, -1, 1])}, "not negative"),
        ({"penalty": -1}, "penalty"),
    ],
)
def test_bad_input_is_refused_by_name(core, change, cause):
    with pytest.raises(InputError, match=cause):
        core.independence_weights(**{"dose": np.arange(3.0), "covariates": np.eye(3)} | change)
