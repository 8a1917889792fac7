"""Ratios, contrasts with one dose, and the covariance of the curves."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import cldrf

PLAIN = {"terms": ["t"], "adjust": "linear", "clusters": 1}


def table(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=n)
    t = 1 + 0.5 * a + rng.normal(size=n)
    side = rng.random(n) < 0.5
    return pd.DataFrame(
        {
            "t": t,
            "a": a,
            "side": side,
            "y": 20 + np.where(side, 3 + 2 * t, -t) + a + rng.normal(size=n),
            "ill": rng.random(n) < expit(-2 + 0.8 * t + 0.5 * a),
            "count": rng.poisson(np.exp(0.4 * t + 0.3 * a)),
        }
    )


def fit(outcome="y", data=None, **options):
    return cldrf.fit(
        table() if data is None else data, **{"outcome": outcome, "dose": "t", "covariates": ["a"]} | options
    )


@pytest.fixture(scope="module")
def two():
    return fit(clusters=2)


def test_a_plain_ratio_under_the_log_link_is_poisson_regressions():
    theirs = smf.poisson("count ~ t + a", table()).fit(disp=0, cov_type="HC0")
    ours = fit("count", link="log", **PLAIN).contrast(0, 1, scale="ratio").iloc[0]
    expected = np.exp([theirs.params["t"], *theirs.conf_int().loc["t"]])
    np.testing.assert_allclose([ours.estimate, ours.lower, ours.upper], expected, rtol=1e-3)
    assert ours.se == pytest.approx(expected[0] * theirs.bse["t"], rel=0.02)


def test_without_covariates_a_plain_odds_ratio_is_logistic_regressions():
    theirs = smf.logit("ill ~ t", table().astype({"ill": int})).fit(disp=0, cov_type="HC0")
    ours = fit("ill", covariates=[], link="logit", **PLAIN).contrast(0, 1, scale="odds_ratio").iloc[0]
    expected = np.exp([theirs.params["t"], *theirs.conf_int().loc["t"]])
    np.testing.assert_allclose([ours.estimate, ours.lower, ours.upper], expected, rtol=1e-3)


def test_an_outcome_coded_one_and_two_has_the_risk_ratio_of_its_event():
    coded = fit("ill", table().eval("ill = ill + 1")).contrast(0, [1, 2], scale="ratio")
    pd.testing.assert_frame_equal(coded, fit("ill").contrast(0, [1, 2], scale="ratio"), rtol=1e-6)


@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_a_list_has_each_doses_own_line_and_a_wider_band(two, scale):
    lines = two.contrast(1, [0, 1, 2, 2.5], scale=scale)
    alone = two.contrast(1, 2, scale=scale)
    assert list(alone) == ["cluster", "estimate", "se", "lower", "upper", "p_value"]
    pd.testing.assert_frame_equal(lines.query("dose == 2")[list(alone)].reset_index(drop=True), alone)
    others, own = lines.query("dose != 1"), lines.query("dose == 1")
    assert (others.band_lower < others.lower).all() and (others.upper < others.band_upper).all()
    assert (own[["estimate", "band_lower", "band_upper"]] == (scale == "ratio")).all(axis=None)


def test_the_band_of_a_straight_lines_contrasts_is_their_interval():
    lines = fit(**PLAIN).contrast(1, [-1, 0, 1, 2, 3])
    np.testing.assert_allclose(lines.band_upper, lines.upper, atol=1e-6)


def test_the_covariance_gives_the_errors_of_curves_contrasts_and_gaps(two):
    matrix = two.covariance([0, 2])
    assert matrix.index.tolist() == [(0, 0), (0, 2), (1, 0), (1, 2)]
    weights = np.array([*np.eye(4), [-1, 1, 0, 0], [-1, 0, 1, 0]])
    expected = [*two.curves([0, 2]).se, two.contrast(0, 2).se[0], two.compare(0, 1, [0]).gap.se[0]]
    np.testing.assert_allclose(np.sqrt(np.diag(weights @ matrix.to_numpy() @ weights.T)), expected, rtol=1e-6)
    assert matrix.iloc[0, 2] != 0


def test_independence_weights_have_ratios_and_a_covariance():
    weighted = cldrf.independence_weights(table(300), outcome="y", dose="t", covariates=["a"], groups="side")
    heights = weighted.curves([0, 1, 2])
    expected = heights.estimate.to_numpy().reshape(2, 3)
    ratios = weighted.contrast(0, [1, 2], scale="ratio").estimate
    np.testing.assert_allclose(ratios, (expected[:, 1:] / expected[:, :1]).ravel())
    np.testing.assert_allclose(np.diag(weighted.covariance([0, 1, 2])), heights.se**2)


def test_a_covariance_that_is_unknown_is_said_to_be():
    roles = {"outcome": "y", "dose": "t", "covariates": ["a"]}
    weighted = cldrf.independence_weights(table(300), **roles, groups=fit(data=table(300), clusters=2))
    with pytest.warns(cldrf.DataWarning, match="unknown"):
        matrix = weighted.covariance([1]).to_numpy()
    np.testing.assert_allclose(np.diag(matrix), weighted.curves([1]).se ** 2)
    assert np.isnan(matrix[0, 1])


@pytest.mark.parametrize(
    ("arguments", "scale", "message"),
    [
        ((0, 1), "risk", "scale must be one of"),
        ((0, 1), "odds_ratio", "between 0 and 1"),
        ((0, 100), "ratio", "above zero"),
        (([0, 1], 2), "difference", "one dose"),
        ((0, None), "difference", "finite"),
    ],
)
def test_a_contrast_that_has_no_meaning_is_refused(two, arguments, scale, message):
    with pytest.raises(cldrf.InputError, match=message):
        two.contrast(*arguments, scale=scale)


def test_ratios_are_drawn_on_a_log_axis():
    from matplotlib.figure import Figure

    ax, result = Figure().add_subplot(), fit("ill")
    result.plot("contrast", ax, reference=1, scale="ratio")
    doses, drawn = ax.lines[2].get_data()
    np.testing.assert_allclose(drawn, result.contrast(1, doses, scale="ratio").estimate)
    assert ax.get_yscale() == "log" and ax.get_ylabel().startswith("Risk ratio of ill")
