import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from crossing import DOSES, assert_identical, fit, heights, refusal, study
from partitioned import assert_same_curves, cut
from published_curves import PUBLISHED_DESIGNS
from scipy.special import expit
from stacked_twin import coefficients
from statsmodels.stats.proportion import proportion_confint

import cldrf
from cldrf.cli import main

FAMILIES = {"identity": sm.families.Gaussian(), "log": sm.families.Poisson(), "logit": sm.families.Binomial()}
RANGES = {"log": (0, np.inf), "logit": (0, 1)}
LIMITS = ["estimate", "lower", "upper", "band_lower", "band_upper"]
EXACT = {"terms": ["t"], "adjust": "linear", "clusters": 1}


def mean_of(link, t, a, level=0.0):
    return FAMILIES[link].link.inverse(level + 0.7 * t - 0.6 * a)


def linked(link, n=1500, seed=0, level=0.0):
    data, rng = study(n, seed), np.random.default_rng(seed + 100)
    mean = mean_of(link, data["t"], data["a"], level)
    draws = {"identity": rng.normal, "log": rng.poisson, "logit": lambda chance: rng.random(n) < chance}
    return data.assign(y=draws[link](mean).astype(float))


YES_NO = linked("logit")


@pytest.mark.parametrize("link", FAMILIES)
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_straight_dose_with_linear_adjustment_is_statsmodels_glm(link, weights):
    data = linked(link).eval("a = 50 + 10 * a")
    result, design = fit(data, link=link, weights=weights, **EXACT), sm.add_constant(data[["t", "a", "b"]])
    w = data["w"] if weights else np.ones(len(data))
    theirs = sm.GLM(data["y"], design, FAMILIES[link], var_weights=w).fit(tol=1e-13)
    ours = coefficients(result, 0, "outcome")
    assert ours.index.tolist() == ["intercept", "t", "a", "b"]
    np.testing.assert_allclose(ours, theirs.params, rtol=1e-6, atol=1e-8)
    np.testing.assert_allclose(result.predict(data)["expected"], theirs.fittedvalues, rtol=1e-6, atol=1e-7)
    curve = [np.average(theirs.predict(design.assign(t=dose)), weights=w) for dose in DOSES]
    np.testing.assert_allclose(heights(result)[0], curve, rtol=1e-5)

    root = np.sqrt(w * FAMILIES[link].weights(theirs.fittedvalues))
    pearson = root * FAMILIES[link].link.deriv(theirs.fittedvalues) * theirs.resid_response
    hc2 = sm.OLS(pearson, design.mul(root, axis=0)).fit(cov_type="HC2")
    np.testing.assert_allclose(coefficients(result, 0, "outcome", "se"), hc2.bse, rtol=1e-3)


def test_linear_adjustment_takes_a_formula_as_written_and_adds_nothing():
    data = study().eval("y = y + 3 * a**2 + a * b")
    result = fit(data, covariates="a + I(b**2) + C(kind)", **EXACT)
    theirs = sm.OLS.from_formula("y ~ t + a + I(b**2) + C(kind)", data).fit(cov_type="HC2")
    effect = result.contrast(0, 1)
    np.testing.assert_allclose(effect[["estimate", "se"]].iloc[0], [theirs.params["t"], theirs.bse["t"]], rtol=1e-7)


def test_linear_adjustment_still_lets_the_dose_bend():
    data = study(2000).query("kind == 0").eval("y = y + 2 * sin(2 * t)")
    result = fit(data, adjust="linear", clusters=1)
    np.testing.assert_allclose(heights(result)[0], 2 * DOSES + 2 * np.sin(2 * DOSES), atol=0.2)
    names = coefficients(result, 0, "outcome").index
    assert [name for name in names if {"a", "b", "x", "g"} & set(name)] == ["a", "b"]


@pytest.mark.parametrize("link", RANGES)
def test_the_intervals_of_a_link_cover_the_true_curve(link):
    truth = [mean_of(link, dose, np.random.default_rng(0).normal(size=10**5)).mean() for dose in DOSES]
    tables = [fit(linked(link, 800, seed), link=link, clusters=1).curves(DOSES) for seed in range(40)]
    assert np.mean([(table["lower"] < truth) & (truth < table["upper"]) for table in tables]) > 0.88


@pytest.mark.parametrize(("link", "level"), [("logit", -5), ("logit", 4), ("log", -4)])
def test_everything_stays_in_range_where_events_are_rare(link, level):
    data, doses = linked(link, 500, level=level), [-50, -3, -1, 0, 2, 50]
    result = fit(data, link=link, clusters=1)
    tables = [result.curves()[LIMITS], result.curves(doses)[LIMITS], result.predict(data, doses)[["expected"]]]
    for table in (*tables, result.bootstrap(10, doses).curves[LIMITS[:3]]):
        assert np.isfinite(table).all(axis=None) and table.stack().between(*RANGES[link]).all()
    assert (tables[0]["upper"] > tables[0]["lower"]).all()


@pytest.mark.parametrize("link", RANGES)
def test_one_far_dose_leaves_a_link_s_curve_alone(link):
    data = linked(link)
    result, plain = (fit(rows, link=link, clusters=1) for rows in (data.assign(t=np.r_[1e5, data["t"][1:]]), data[1:]))
    assert (np.abs(heights(result) - heights(plain)) < 0.5 * heights(plain, column="se")).all()
    np.testing.assert_allclose(heights(result, column="se"), heights(plain, column="se"), rtol=0.2)


@pytest.mark.parametrize("outcome", [0, 1])
def test_a_group_with_one_outcome_has_wilson_s_interval_and_a_caution(outcome):
    data = YES_NO.assign(y=YES_NO["y"].where(YES_NO["kind"] == 1, outcome))
    result, rows = fit(data, groups="kind"), (data["kind"] == 0).sum()
    table = result.curves(DOSES).query("group == 0")
    wilson = proportion_confint(outcome * rows, rows, method="wilson")
    np.testing.assert_allclose(table[["lower", "upper"]], [wilson] * 3, atol=1e-6)
    assert any("in group 0 reaches an end of its range" in caution for caution in result.cautions)
    assert "e-1" not in str(result).split("%")[2]  # the mean outcome, which is exact


@pytest.mark.parametrize("options", [{}, {"link": "logit"} | EXACT], ids=["smooth", "glm"])
def test_a_dose_that_separates_the_outcome_gives_a_step_and_a_caution(options):
    result = fit(YES_NO.assign(y=YES_NO["t"] > 0.5), **options)
    table = result.curves([-0.5, 1.5])
    np.testing.assert_allclose(table["estimate"], [0, 1], atol=1e-6)
    assert (table["upper"] - table["lower"]).between(2 / len(YES_NO), 0.1).all()
    assert "reaches an end of its range" in str(result) and "reaches an end" not in str(fit(YES_NO, **options))


def test_a_covariate_that_separates_the_outcome_leaves_a_flat_curve():
    data = YES_NO.assign(y=YES_NO["a"] > 0)
    np.testing.assert_allclose(heights(fit(data))[0], data["y"].mean(), atol=0.02)


def test_counts_with_extra_zeros_have_their_mean_as_the_curve():
    data = linked("log", 6000, level=1.5)
    data["y"] *= np.random.default_rng(1).random(len(data)) < 0.3
    table = fit(data, link="log", clusters=1).curves(DOSES)
    truth = [0.3 * mean_of("log", dose, data["a"], 1.5).mean() for dose in DOSES]
    assert ((table["estimate"] - truth).abs() < 3 * table["se"]).all() and (table["se"] < 0.1 * np.array(truth)).all()


def widened(link, rows, columns=0, levels=1, seed=0):
    """The fit with idle covariates: numbers, and a category with rare levels."""
    rng = np.random.default_rng(seed + 200)
    extra = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    if levels > 1:
        extra["place"] = pd.Categorical(rng.zipf(1.6, rows).clip(max=levels))
    return fit(linked(link, rows, seed).join(extra), covariates=["a", "b", *extra], link=link, clusters=1)


@pytest.mark.parametrize("link", FAMILIES)
@pytest.mark.parametrize("shape", [(40,), (100, 15), (600, 0, 40)], ids=["small", "wide", "rare levels"])
def test_bands_cover_in_awkward_tables(link, shape):
    truth = [mean_of(link, dose, np.random.default_rng(0).normal(size=10**5)).mean() for dose in DOSES]
    tables = [widened(link, *shape, seed=seed).curves(DOSES) for seed in range(20)]
    assert sum(((table["band_lower"] < truth) & (truth < table["band_upper"])).all() for table in tables) >= 17


@pytest.mark.parametrize("link", RANGES)
@pytest.mark.parametrize(("shape", "caution"), [((20,), "intervals are rough"), ((100, 40), "for each coefficient")])
def test_a_link_with_too_few_rows_is_finite_and_says_that_it_is_rough(link, shape, caution):
    result = widened(link, *shape)
    assert np.isfinite(result.curves()[LIMITS]).all(axis=None) and caution in " ".join(result.cautions)
    assert caution not in " ".join(widened(link, 600, *shape[1:]).cautions)


def test_a_handful_of_events_is_too_few_however_many_the_rows():
    assert "rarer outcome" in " ".join(fit(YES_NO.assign(y=YES_NO.index < 5)).cautions)


@pytest.mark.parametrize("link", RANGES)
def test_means_without_noise_give_the_exact_curve(link):
    data = study()
    result = fit(data.assign(y=mean_of(link, data["t"], data["a"])), link=link, clusters=1)
    truth = [mean_of(link, dose, data["a"]).mean() for dose in DOSES]
    np.testing.assert_allclose(heights(result)[0], truth, rtol=1e-4)


def test_a_yes_no_outcome_gets_the_logit_and_one_cluster():
    result = fit(YES_NO)
    assert_identical(result, fit(YES_NO, link="logit", clusters=1))
    assert result.n_clusters == 1 and "yes/no outcome" in str(result) and "logit link" in str(result)
    assert "two values" in refusal(fit, YES_NO, clusters=2)


def test_with_fixed_terms_a_yes_no_outcome_keeps_the_identity():
    assert_identical(fit(YES_NO, terms=["t"]), fit(YES_NO, terms=["t"], link="identity"))


@pytest.mark.parametrize(
    "labels", [("no", "yes"), ("unemployed", "employed"), ("alive", "dead"), ("pear", "plum"), (False, True)], ids=str
)
def test_two_labels_are_the_same_as_zero_and_one(labels, tmp_path):
    data = YES_NO.assign(y=np.array(labels)[YES_NO["y"].astype(int)])
    result = fit(data)
    assert_identical(result, fit(YES_NO))
    assert labels[1] is True or f"the event is {labels[1]!r}" in str(result)
    result.save(tmp_path / "fit")
    loaded = cldrf.load(tmp_path / "fit", data)
    pd.testing.assert_frame_equal(loaded.predict(data.head()), fit(YES_NO).predict(YES_NO.head()))
    pd.testing.assert_frame_equal(loaded.balance(), result.balance())


@pytest.mark.parametrize("baseline", [cldrf.hirano_imbens, cldrf.independence_weights])
def test_a_baseline_takes_two_labels_and_names_the_event(baseline):
    data, roles = YES_NO.head(200), {"outcome": "y", "dose": "t", "covariates": ["a"]}
    result = baseline(data.assign(y=np.where(data["y"], "dead", "alive")), **roles)
    assert_identical(result, baseline(data, **roles))
    assert "event is 'dead'" in " ".join(str(result).split())


def test_two_other_numbers_keep_their_own_scale():
    data = YES_NO.eval("y = 1 + 4 * y")
    result, plain = fit(data), fit(YES_NO)
    np.testing.assert_allclose(result.curves()[LIMITS], 1 + 4 * plain.curves()[LIMITS])
    np.testing.assert_allclose(result.predict(data)["expected"], 1 + 4 * plain.predict(YES_NO)["expected"])


def test_shares_take_the_logit_too():
    data = study(1500)
    data["y"] = np.random.default_rng(1).binomial(20, expit(0.7 * data["t"] - 0.6 * data["a"])) / 20
    truth = [mean_of("logit", dose, data["a"]).mean() for dose in DOSES]
    np.testing.assert_allclose(heights(fit(data, link="logit", clusters=1))[0], truth, atol=0.015)


def test_slopes_under_a_link_are_the_curve_s_own():
    result = fit(YES_NO)
    rise = (heights(result, DOSES + 1e-3) - heights(result, DOSES - 1e-3))[0] / 2e-3
    np.testing.assert_allclose(result.slopes(DOSES)["estimate"], rise, rtol=1e-3)


@pytest.mark.parametrize("source", ["groups", "memberships"])
def test_each_cluster_s_glm_is_weighted_by_membership(source):
    data = study(gap=3).assign(event=YES_NO["y"].head(600))
    earlier = fit(data, groups="kind") if source == "groups" else fit(data, clusters=2)
    result = fit(data, outcome="event", groups=earlier, link="logit", terms=["t"], adjust="linear")
    design = sm.add_constant(data[["t", "a", "b"]])
    for cluster, share in enumerate(earlier.membership.T):
        theirs = sm.GLM(data["event"], design, FAMILIES["logit"], var_weights=share).fit(tol=1e-13)
        curve = [np.average(theirs.predict(design.assign(t=dose)), weights=share) for dose in DOSES]
        np.testing.assert_allclose(heights(result)[cluster], curve, rtol=1e-4)


def test_hidden_clusters_take_the_log_link():
    data = study(2000)
    means = np.exp(np.where(data["kind"], 5 - 0.3 * data["t"], 2 + 0.4 * data["t"]))
    result = fit(data.assign(y=np.random.default_rng(1).gamma(50, means / 50)), link="log")
    np.testing.assert_allclose(heights(result), np.exp([2 + 0.4 * DOSES, 5 - 0.3 * DOSES]), rtol=0.04)


@pytest.mark.parametrize("link", RANGES)
def test_a_link_s_curve_does_not_depend_on_threads(link):
    data = linked(link, 30_000)
    assert_identical(*(fit(data, link=link, groups="kind", weights="w", threads=count) for count in (1, 3)))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (YES_NO, {"weights": "w"}),
        (YES_NO.assign(y=np.where(YES_NO["y"], "yes", "no")).sort_values("y"), {"groups": "kind"}),
        (YES_NO.eval("y = 1 + y").sort_values("y"), {}),
        (linked("log"), {"link": "log", "adjust": "linear", "clusters": 1}),
    ],
    ids=["weights", "labels", "two numbers", "counts"],
)
def test_partitions_give_the_curve_of_a_link_that_memory_gives(data, options):
    result, whole = fit(cut(data, 300, 300, 1100), **options), fit(data, **options)
    assert_same_curves(result, whole)
    assert str(result) == str(whole)


@pytest.mark.parametrize("link", FAMILIES)
def test_among_many_rows_partitions_draw_the_rows_that_memory_draws(link):
    data = linked(link, 300_000)
    data.loc[::7, "a"] = np.nan
    with pytest.warns(cldrf.DataWarning):
        result, whole = (fit(rows, link=link, clusters=1, trim=0.01) for rows in (cut(data, 1001, 170_003), data))
    assert_same_curves(result, whole)
    truth = [mean_of(link, dose, data["a"][whole.labels == 0]).mean() for dose in DOSES]
    assert (np.abs(heights(whole) - truth) < 4 * heights(whole, column="se")).all()


def test_the_shell_takes_link_and_adjust(tmp_path):
    (data := linked("log")).to_csv(path := tmp_path / "counts.csv", index=False)
    options = "--outcome y --dose t --covariates a b --link log --adjust linear --terms t --clusters 1"
    assert main(["fit", str(path), *options.split(), "--out", str(tmp_path)]) == 0
    np.testing.assert_allclose(heights(cldrf.load(tmp_path / "fit.cldrf")), heights(fit(data, link="log", **EXACT)))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (study(), {"link": "probit"}, "auto, identity, log, logit"),
        (study(), {"adjust": "none"}, "flexible, linear"),
        (study(), {"link": "log"}, "zero or more"),
        (linked("log"), {"link": "logit"}, "from 0 to 1"),
        (study(), {"method": "paper", "adjust": "linear"}, "Leave adjust out"),
        (study().assign(y=np.resize(["low", "middle", "high"], 600)), {}, "numbers or two labels"),
    ],
)
def test_what_a_link_cannot_fit_is_refused_with_the_cause(data, options, cause):
    assert cause in refusal(fit, data, **options)


@pytest.mark.parametrize("flipped", [False, True])
def test_intervals_hold_a_risk_that_falls_to_next_to_nothing_or_rises_to_next_to_one(flipped):
    design = PUBLISHED_DESIGNS["kennedy"]
    doses, risks = design.truth()
    far = risks < 1e-5
    truth, held = np.abs(flipped - risks[far]), []
    for seed in range(10):
        y, t, x = design.draw(np.random.default_rng(seed), 1000)
        table = cldrf.fit(outcome=np.abs(flipped - y), dose=t, covariates=x).curves(doses[far])
        held.append((table["lower"] <= truth) & (truth <= table["upper"]))
        assert (table["upper"] - table["lower"]).median() < 0.05
    assert far.sum() >= 5 and np.mean(held) >= 0.95
