"""Average slopes, overall and by a covariate."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from partitioned import cut, watched
from scipy.special import expit

import cldrf

PLAIN = {"terms": ["t"], "adjust": "linear", "clusters": 1}


def table(n=1500, seed=0, effect="t"):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    data = pd.DataFrame({"a": a, "b": 0.6 * a + 0.8 * b, "t": 1 + 0.5 * a + rng.normal(size=n)})
    data = data.assign(kind=rng.choice(["p", "q", "r"], n), school=np.arange(n) // 25, year=rng.integers(0, 12, n))
    return data.assign(y=data.eval(effect) + a + rng.normal(size=n), w=rng.uniform(0.5, 2, n))


def fit(data, **options):
    return cldrf.fit(data, **{"outcome": "y", "dose": "t", "covariates": ["a", "b"], "clusters": 1} | options)


def words(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize(
    "options",
    [{}, {"weights": "w"}, {"correlated_within": ["school", "year"]}, {"fixed_effects": ["school", "year"]}],
    ids=str,
)
def test_a_straight_lines_average_slope_is_its_coefficient(options):
    result = fit(table(), **PLAIN, **options)
    columns = ["estimate", "se", "lower", "upper"]
    coefficient = result.coefficients().query("term == 't'")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(result.average_slope()[columns], coefficient, rtol=1e-6)


def test_a_logits_average_slope_is_its_average_marginal_effect():
    data = table()
    data["y"] = 1 * (np.random.default_rng(1).random(len(data)) < expit(data.t + data.a - 2))
    theirs = smf.logit("y ~ t + a + b", data).fit(disp=0, cov_type="HC0").get_margeff().summary_frame().loc["t"]
    ours = fit(data, link="logit", **PLAIN).average_slope().iloc[0]
    assert ours.estimate == pytest.approx(theirs["dy/dx"], rel=1e-5)
    assert theirs["Std. Err."] < ours.se < 1.1 * theirs["Std. Err."]  # theirs takes the rows as fixed


@pytest.mark.parametrize("within", [None, "school"])
def test_the_error_holds_that_of_sampling_the_doses(within):
    data = table().assign(t=lambda rows: rows.t + np.sin(rows.school)).eval("y = y + 5 * t * t")
    theirs = smf.ols("y ~ t + I(t * t) + a + b", data).fit()
    slopes = theirs.params["t"] + 2 * theirs.params["I(t * t)"] * data.t
    means = slopes.groupby(data.school).mean() if within else slopes
    ours = fit(data, terms=["t", "t^2"], adjust="linear", correlated_within=within).average_slope().iloc[0]
    assert ours.estimate == pytest.approx(slopes.mean())
    assert ours.se == pytest.approx(means.sem(), rel=0.02)


def test_the_slope_is_each_rows_own_and_not_the_curves():
    """A row with a high dose has a high `a` and so a steep slope, which the curve averages away."""
    found = fit(table(8000, effect="0.5 * t * t * (1 + a)")).average_slope().iloc[0]
    assert found.lower < 1.5 < found.upper and found.se < 0.05  # the curve's slope averages 1


def test_among_a_few_doses_it_averages_the_slopes_to_the_next():
    data = table().assign(t=lambda rows: rows.t.round().clip(0, 3)).eval("y = y + t * t")
    result = fit(data, adjust="linear")
    expected = result.slopes([0, 1, 2, 3]).estimate @ data.t.value_counts(normalize=True).sort_index().to_numpy()
    assert result.average_slope().estimate[0] == pytest.approx(expected)


def test_a_few_extreme_doses_do_not_move_it():
    data = table(effect="t - 0.2 * t * t")
    data.loc[:3, "t"] = 500
    assert fit(data).average_slope().estimate[0] == pytest.approx(0.6, abs=0.1)


def test_each_cluster_has_its_own_and_the_summary_lists_them():
    data = table().assign(y=lambda rows: rows.y + (rows.index % 2) * (8 + 2 * rows.t))
    result = fit(data, clusters=2)
    np.testing.assert_allclose(result.average_slope().estimate, [1, 3], atol=0.15)
    for estimate in (*result.average_slope().estimate, *result.pooled.average_slope().estimate):
        assert f" {estimate:.3g} " in repr(result).split("average slope")[1]
    by_b = result.average_slope("b", [-1, 1])
    np.testing.assert_allclose(by_b.estimate, [1, 1, 3, 3], atol=0.25)


@pytest.mark.parametrize("estimator", [cldrf.independence_weights, cldrf.hirano_imbens])
def test_without_a_model_of_the_rows_it_averages_the_curves_slope(estimator):
    data = table(400, effect="t + 0.3 * t * t")
    result = estimator(data, outcome="y", dose="t", covariates=["a"])
    assert result.average_slope().estimate[0] == pytest.approx(result.slopes(data.t).estimate.mean(), rel=0.03)
    with pytest.raises(cldrf.InputError, match="model"):
        result.average_slope("a")


def test_a_plain_fit_by_a_number_is_least_squares_with_their_product():
    data = table(effect="t + 0.5 * a * t")
    theirs = smf.ols("y ~ t * a + b", data).fit(cov_type="HC2").t_test("t - t:a, t + 2 * t:a")
    ours = fit(data, **PLAIN).average_slope("a", [-1, 2])
    np.testing.assert_allclose([ours.estimate, ours.se], [theirs.effect, theirs.sd], rtol=1e-5)


@pytest.mark.parametrize("covariates", [["a", "kind"], "a + C(kind, Treatment('q'))"])
def test_a_plain_fit_by_a_category_is_least_squares_with_a_slope_for_each_level(covariates):
    data = table(effect="t")
    theirs = smf.ols("y ~ a + kind + kind:t", data).fit(cov_type="HC2")
    ours = fit(data, covariates=covariates, **PLAIN).average_slope("kind")
    assert ours.value.tolist() == ["p", "q", "r"]
    np.testing.assert_allclose([ours.estimate, ours.se], [theirs.params[-3:], theirs.bse[-3:]], rtol=1e-5)


def test_a_bend_in_the_slope_is_followed():
    found = fit(table(8000, effect="t * abs(a) ** 1.5")).average_slope("a", [-1.5, 0, 1.5])
    np.testing.assert_allclose(found.estimate, [1.84, 0, 1.84], atol=0.2)


def test_a_level_that_a_group_lacks_is_left_out_with_a_warning():
    data = table().assign(side=lambda rows: rows.index % 2).query("side == 0 or kind != 'q'")
    with pytest.warns(cldrf.DataWarning, match="Left out 1"):
        found = fit(data, covariates=["a", "kind"], groups="side", clusters="auto").average_slope("kind")
    assert sorted(found.value) == ["p", "p", "q", "r", "r"]
    np.testing.assert_allclose(found.estimate, 1, atol=0.25)


@pytest.mark.parametrize(
    ("effect", "said"),
    [
        ("t + 0.5 * a * t", "varies with a (the slope rises with it). See average_slope(by='a')"),
        ("t - 0.5 * b * t", "varies with b (the slope falls with it)."),
        ("t * a * a", "varies with a."),
        ("t + t * (kind == 'q')", "varies with kind."),
    ],
)
def test_the_summary_names_the_covariate_that_the_effect_varies_with(effect, said):
    assert said in words(fit(table(effect=effect), covariates=["b", "a", "kind"]))


@pytest.mark.parametrize("effect", ["t", "0 * t", "t * t", "sin(2 * t) + a * a + a * b"])
def test_the_summary_names_none_where_the_effect_is_the_same_for_all(effect):
    assert not any("varies with" in words(fit(table(800, seed, effect))) for seed in range(10))


def test_a_saved_fit_has_its_slopes_and_asks_for_rows_to_split_them(tmp_path):
    data = table(effect="t + 0.5 * a * t")
    (result := fit(data)).save(tmp_path / "fit.cldrf")
    loaded = cldrf.load(tmp_path / "fit.cldrf")
    pd.testing.assert_frame_equal(loaded.average_slope(), result.average_slope())
    assert repr(loaded) == repr(result)
    with pytest.raises(cldrf.InputError, match="data="):
        loaded.average_slope("a")
    pd.testing.assert_frame_equal(loaded.average_slope("a", data=data), result.average_slope("a"))


@pytest.mark.parametrize(
    "options", [{}, {"correlated_within": "school", "strata": "kind"}, {"fixed_effects": "year"}], ids=str
)
def test_partitions_give_the_slopes_and_the_sensitivity_of_one_machine(options):
    data = table(600, effect="t + 0.5 * a * t")
    ours, theirs = fit(cut(data, 100, 350), **options), fit(data, **options)
    for ask in (cldrf.Fit.average_slope, lambda each: each.average_slope("a"), cldrf.Fit.sensitivity):
        pd.testing.assert_frame_equal(ask(ours), ask(theirs), atol=1e-5)


def test_the_average_slope_reads_each_partition_once_however_often_it_is_shown():
    reads = []
    result = fit(watched(cut(table(600), 100, 350), lambda: reads.append(1)))
    reads.clear()
    assert f"slope is {result.average_slope().estimate[0]:.3g}" in words(result) and len(reads) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "t"}, "one of the fit's covariates"),
        ({"by": ["a"]}, "one of the fit's covariates"),
        ({"at": [1]}, "needs its name"),
        ({"by": "a", "at": [100]}, "near those"),
        ({"by": "a", "at": [np.nan]}, "near those"),
        ({"by": "a", "at": "low"}, "must be numbers"),
        ({"by": "kind", "at": ["z"]}, "levels of 'kind'"),
        ({"level": 95}, "level"),
    ],
)
def test_a_question_with_no_answer_is_refused(arguments, message):
    with pytest.raises(cldrf.InputError, match=message):
        fit(table(300), covariates=["a", "kind"]).average_slope(**arguments)
