from dataclasses import asdict
from itertools import product

import numpy as np
import numpy_twin as twin
import pytest
from crossing import DOSES, fit, heights, study
from stacked_twin import coefficients, stack

SAMPLING = [
    {name: column for name, column, used in [("weights", "w", weighted), ("correlated_within", "unit", within)] if used}
    for weighted, within in product([False, True], repeat=2)
]
# The core spreads the sampling error of the average over rows on a few knots, and the twin has it exactly.
OF_AVERAGING = 0.01


def sampled(data, options):
    weights = data["w"].to_numpy() if "weights" in options else np.ones(len(data))
    return {"weights": weights, "units": data["unit"].to_numpy() if "correlated_within" in options else None}


def with_unit_shocks(data):
    return data.assign(y=data["y"] + np.random.default_rng(1).normal(0, 0.4, data["unit"].max() + 1)[data["unit"]])


def known_groups(data, method="mixture", **options):
    result = fit(data, groups="kind", method=method, **options, **{"adjust": "linear"} if method == "mixture" else {})
    return result, *stack(result, data, DOSES, lambda _: np.eye(2)[data["kind"]], **sampled(data, options))


def assert_errors(result, covariance, places, of_coefficients, of_curves):
    for cluster, place in enumerate(places):
        expected = np.sqrt(covariance.diagonal()[place])
        errors = np.r_[*(coefficients(result, cluster, model, "se") for model in ("dose", "outcome"))]
        np.testing.assert_allclose(errors, expected[: -len(DOSES)], rtol=of_coefficients)
        np.testing.assert_allclose(heights(result, column="se")[cluster], expected[-len(DOSES) :], rtol=of_curves)


@pytest.mark.parametrize("sampling", SAMPLING, ids=str)
@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_known_groups_have_the_errors_of_a_stacked_m_estimator(method, sampling, core):
    data = with_unit_shocks(study())
    result, _, covariance, places = known_groups(data, method=method, terms=["t", "t^2", "gps", "t*gps"], **sampling)
    assert_errors(result, covariance, places, of_coefficients=1e-4, of_curves=OF_AVERAGING * (1 + (method == "paper")))


def test_contrasts_and_gaps_use_the_covariance_between_doses_and_between_groups():
    data = with_unit_shocks(study())
    result, at, covariance, (first, second) = known_groups(data, terms=["t", "gps"], correlated_within="unit")

    def assert_difference(table, plus, minus):
        variance = covariance[plus, plus] + covariance[minus, minus] - 2 * covariance[plus, minus]
        np.testing.assert_allclose(table["estimate"], at[plus] - at[minus], rtol=1e-6)
        np.testing.assert_allclose(table["se"], np.sqrt(variance), rtol=OF_AVERAGING)

    assert_difference(result.contrast(DOSES[0], DOSES[-1]), [first[-1], second[-1]], [first[-3], second[-3]])
    assert_difference(result.compare(0, 1, DOSES).gap, second[-3:], first[-3:])


@pytest.mark.parametrize("sampling", [SAMPLING[0], SAMPLING[-1]], ids=str)
def test_a_mixture_s_errors_carry_the_uncertainty_of_its_assignment(sampling, core):
    data = study(800, gap=2.5, noise=0.8)
    result = fit(data, start="kind", terms=["t", "gps"], adjust="linear", tol=1e-12, max_iter=2000, **sampling)
    summary = asdict(result._model.summary)
    record, merge = summary["assignment"]["mixture"], np.eye(2)[summary["assignment"]["cluster_of"]]
    variables = twin.standardised(data["y"], data["t"], [data["a"], data["b"]], summary["scaling"])
    mixture = twin.Mixture(record["form"], variables)
    memberships = mixture.at(record["parameters"]).posterior @ merge
    np.testing.assert_allclose(result.membership, memberships, atol=1e-9)

    _, covariance, places = stack(
        result,
        data,
        DOSES,
        shares=lambda at: mixture.at(at).posterior @ merge,
        start=record["parameters"],
        scores=lambda at: twin.derivative(lambda near: mixture.at(near).log_likelihoods, at),
        **sampled(data, sampling),
    )
    assert_errors(result, covariance, places, of_coefficients=0.02, of_curves=0.02)
    _, as_if_known, places = stack(result, data, DOSES, lambda _: memberships, **sampled(data, sampling))
    assert (heights(result, column="se")[0] / np.sqrt(as_if_known.diagonal()[places[0][-3:]])).max() > 1.15


@pytest.mark.parametrize("options", [{"groups": "kind"}, {"start": "kind", "weights": "w"}], ids=str)
def test_errors_from_thinned_rows_are_within_three_percent_of_the_exact_ones(options):
    """A unit for each row asks for the same errors, and is never thinned."""
    data = study(250_000, gap=4)
    rng = np.random.default_rng(1)
    data = data.assign(y=data["y"] + 0.3 * rng.standard_t(3, len(data)), b=rng.random(len(data)) < 2e-4)
    thinned = fit(data, **options)
    exact = fit(data, correlated_within=np.arange(len(data)), **options)
    assert not np.allclose(heights(thinned, column="se"), heights(exact, column="se"), rtol=1e-4, atol=0)
    np.testing.assert_allclose(heights(thinned, column="se"), heights(exact, column="se"), rtol=0.03)
    unpenalised = "term in ['intercept', 't', 'a', 'b', 'sigma']"  # Units move the penalties a little.
    np.testing.assert_allclose(*(each.coefficients().query(unpenalised)["se"] for each in (thinned, exact)), rtol=0.03)
