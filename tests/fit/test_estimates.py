import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from crossing import DOSES, assert_true, fit, heights, study
from scipy import stats
from stacked_twin import Cluster, coefficients, named_design

import cldrf
from cldrf.core import core as compiled
from cldrf.examples import BIKES

TERMS = [["t"], ["gps"], ["t^2"], ["t", "t^3", "gps^3"], ["t*gps"], ["t", "t^2", "gps", "gps^2", "t*gps"]]


def in_odd_units(data):
    return data.assign(y=300 + 40 * data["y"], t=20 + 5 * data["t"], a=data["a"] / 100 - 3, b=7 * data["b"] + 50)


def test_the_default_finds_the_true_clusters_and_curves(core):
    data = study()
    result = fit(data)
    assert_true(result)
    assert result.converged and np.mean(result.labels == data["kind"]) > 0.98
    np.testing.assert_allclose(result.membership.sum(axis=1), 1)
    np.testing.assert_array_equal(result.membership.argmax(axis=1), result.labels)


@pytest.mark.parametrize("terms", TERMS, ids=" ".join)
@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_known_groups_with_fixed_terms_are_statsmodels_regressions(method, terms):
    data = in_odd_units(study())
    adjust = {"adjust": "linear"} if method == "mixture" else {}
    result, doses = fit(data, groups="kind", terms=terms, method=method, weights="w", **adjust), 20 + 5 * DOSES
    for cluster, rows in data.assign(intercept=1.0).groupby("kind"):
        dose = sm.WLS(rows["t"], rows[["intercept", "a", "b"]], rows["w"]).fit()
        density = stats.norm(dose.fittedvalues, np.sqrt(dose.ssr / rows["w"].sum()))
        np.testing.assert_allclose(coefficients(result, cluster, "dose"), [*dose.params, density.std()[0]], rtol=1e-7)
        np.testing.assert_allclose(result.gps[rows.index], density.pdf(rows["t"]), rtol=1e-7)

        ours = coefficients(result, cluster, "outcome")
        assert {name for name in ours.index if not {"a", "b"} & set(name)} == {"intercept", *terms}
        assert ({"a", "b"} <= set(ours.index)) == (method == "mixture")

        def design(t, rows=rows, density=density, names=ours.index):
            return named_design(names, rows.assign(t=t, gps=density.pdf(t)))

        outcome = sm.WLS(rows["y"], design(rows["t"]), rows["w"]).fit(method="qr")
        np.testing.assert_allclose(ours, outcome.params, rtol=1e-5)
        curve = [np.average(outcome.predict(design(t)), weights=rows["w"]) for t in doses]
        np.testing.assert_allclose(heights(result, doses)[cluster], curve, rtol=1e-8)


def test_without_the_gps_the_errors_are_statsmodels_hc2():
    data = in_odd_units(study())
    result = fit(data, clusters=1, terms=["t", "t^2"], method="paper")
    theirs = sm.OLS(data["y"], np.vander(data["t"], 3, increasing=True)).fit(cov_type="HC2")
    np.testing.assert_allclose(coefficients(result, 0, "outcome", "se"), theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(coefficients(result, 0, "outcome", "lower"), theirs.conf_int()[0], rtol=1e-6)


@pytest.mark.parametrize("terms", TERMS, ids=" ".join)
def test_flexible_adjustment_keeps_the_fixed_terms_in_dose_and_gps(terms):
    names = coefficients(fit(study().eval("y = y + a * a"), groups="kind", terms=terms), 0, "outcome").index
    assert {name for name in names if not {"a", "b", "x"} & set(name)} == {"intercept", *terms}


def test_the_coefficients_of_a_smooth_give_its_predictions_in_the_user_s_units():
    data = in_odd_units(study(4000).query("kind == 0").eval("y = y + 2 * sin(2 * t) + a * a + t * a + sin(3 * b)"))
    result = fit(data, clusters=1)
    alpha = coefficients(result, 0, "outcome")
    smooth = alpha.index.str.startswith("s(")
    assert {"s(t).1", "s(b).1", "a"} <= set(alpha.index)

    model, rows = result._model, result._handle.arrays
    design = compiled.penalised_regression(rows, model.settings, np.empty(0)).designs[0]
    columns = design[:, [max(term.first.feature, term.second.feature) >= 0 for term in model.clusters[0].model.terms]]
    plain = named_design(alpha.index[~smooth], data.assign(intercept=1.0, gps=result.gps))
    np.testing.assert_allclose(plain @ alpha[~smooth] + columns @ alpha[smooth], result.predict(data)["expected"])


def test_a_mixture_s_curves_are_regressions_weighted_by_membership():
    data = study(gap=3)
    result = fit(data, clusters=2, terms=["t", "gps"], adjust="linear", weights="w")
    for cluster, share in enumerate(result.membership.T):
        twin = Cluster(data, coefficients(result, cluster, "outcome").index, DOSES)
        np.testing.assert_allclose(heights(result)[cluster], twin.solve(share * data["w"].to_numpy())[-3:], atol=1e-5)


def test_lines_that_cross_with_little_noise_are_not_taken_for_two_that_touch():
    for seed in range(20):
        effects = fit(study(400, seed, gap=1.5, noise=0.2), clusters=2).contrast(0, 1)["estimate"]
        np.testing.assert_allclose(np.sort(effects), [-1, 2], atol=0.3)


def test_ready_made_indicators_give_one_fit_whichever_level_is_their_reference():
    days = pd.read_csv(BIKES)
    indicators = pd.get_dummies(days["weather"], dtype=float)
    roles = {"outcome": "casual_share", "dose": "temperature", "clusters": 1}
    first, last = (
        cldrf.fit(days.join(indicators), covariates=["humidity", *kept], **roles).curves()["estimate"]
        for kept in (indicators.columns[1:], indicators.columns[:-1])
    )
    np.testing.assert_allclose(first, last, atol=1e-6)


def test_a_mild_s_is_not_taken_for_a_straight_line_with_a_short_interval():
    effects = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        t = rng.uniform(-5, 5, 2000)
        effects.append(
            cldrf.fit(outcome=np.tanh(t / 5) + rng.normal(size=2000), dose=t, clusters=1).contrast(-2.5, 2.5)
        )
    assert np.mean([each["lower"][0] <= 2 * np.tanh(0.5) <= each["upper"][0] for each in effects]) > 0.9
