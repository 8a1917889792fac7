"""Intervals where rows come in units: few of them, two kinds of them, and strata."""

import few_units
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from crossing import DOSES, assert_identical, fit, heights, refusal, study
from numpy.testing import assert_allclose
from scipy import stats
from stacked_twin import inverse_root

import cldrf

LINE = {"covariates": ["a"], "terms": ["t"], "adjust": "linear", "clusters": 1}
SVYGLM = """function(y, t, a, w, stratum, unit) {
  options(survey.lonely.psu = "adjust")
  design <- survey::svydesign(~unit, strata = ~stratum, weights = ~w, nest = TRUE,
                              data = data.frame(y, t, a, w, stratum, unit))
  model <- survey::svyglm(y ~ t + a, design)
  list(estimate = unname(coef(model)), se = unname(survey::SE(model)), freedom = as.numeric(survey::degf(design)))
}"""


def line(table, **options):
    """The intercept's, the dose's and the covariate's rows of the coefficients."""
    rows = fit(table, **LINE | options).coefficients().query("model == 'outcome'").set_index("term")
    return rows.loc[["intercept", "t", "a"]]


def critical(row):
    return (row["upper"] - row["estimate"]) / row["se"]


def bell_mccaffrey(design, outcome, units, contrast):
    """The standard error and the degrees of freedom, from the whole hat matrix."""
    solver = np.linalg.pinv(design)
    maker = np.eye(len(design)) - design @ solver
    by_unit = np.column_stack(
        [
            maker[:, rows] @ inverse_root(maker[np.ix_(rows, rows)]) @ (contrast @ solver)[rows]
            for rows in (units == unit for unit in np.unique(units))
        ]
    )
    products = by_unit.T @ by_unit
    return np.linalg.norm(outcome @ by_unit), products.trace() ** 2 / (products**2).sum()


@pytest.mark.parametrize(("units", "dosed"), [(3, False), (12, False), (7, True), (25, True)])
def test_a_line_has_bell_and_mccaffrey_s_error_and_degrees_of_freedom(units, dosed):
    table = few_units.in_units(np.random.default_rng(1), units, True, dosed).sample(frac=1, random_state=0)
    design = np.column_stack([np.ones(len(table)), table["t"], table["a"]])
    se, freedom = bell_mccaffrey(design, table["y"].to_numpy(), table["u"].to_numpy(), np.array([0, 1, 0]))
    slope = line(table, correlated_within="u").loc["t"]
    assert_allclose([slope["se"], critical(slope)], [se, stats.t(freedom).ppf(0.975)], rtol=1e-4)


def test_two_waves_with_a_dummy_for_each_unit_have_the_error_of_first_differences():
    table = few_units.crossed(np.random.default_rng(0), 100, 2, 0.5)
    changes = table.groupby("u")[["y", "t", "a"]].diff().dropna()
    theirs = smf.ols("y ~ 0 + t + a", changes).fit(cov_type="HC2")
    ours = line(table, covariates="a + C(u)", correlated_within="u")
    assert_allclose(ours.loc[["t", "a"], "se"], theirs.bse, rtol=1e-5)


def test_a_group_s_intervals_rest_on_its_own_units():
    table = few_units.in_units(np.random.default_rng(0), 40).eval("few = u < 3")
    options = LINE | {"clusters": "auto", "correlated_within": "u"}
    together = fit(table, groups="few", **options)
    alone = fit(table.query("few"), **options).contrast(0, 1)
    columns = ["estimate", "se", "lower", "upper", "p_value"]
    assert_allclose(together.contrast(0, 1).query("group")[columns], alone[columns], rtol=1e-4)
    assert any("Few units carry the effect in group True" in caution for caution in together.cautions)


def test_a_dose_that_few_units_have_gets_few_degrees_of_freedom():
    table = few_units.in_units(np.random.default_rng(0), 60, dosed=True)
    table["t"] = np.where(table["u"] < 3, 2, table["u"] % 2)
    result = fit(table, **LINE | {"terms": ["t", "t^2"]}, correlated_within="u")
    common, rare = (critical(result.contrast(0, dose).iloc[0]) for dose in (1, 2))
    assert common < 2.15 and 3.3 < rare < 4.4


def coverage(units, unequal, dosed, runs, **options):
    tables = (few_units.in_units(np.random.default_rng([1, run]), units, unequal, dosed) for run in range(runs))
    return np.mean([few_units.curve_covers(cldrf.fit, table, **options) for table in tables], axis=0)


@pytest.mark.parametrize("design", [(3, False, False), (5, True, False), (10, True, True), (50, True, True)], ids=str)
def test_the_default_curve_s_intervals_and_band_cover(design):
    assert coverage(*design, runs=200, clusters=1).min() >= 0.9


@pytest.mark.parametrize("dosed", [False, True])
def test_the_correction_does_not_pad_a_line_s_intervals_among_many_units(dosed):
    effect, curve, _ = coverage(100, True, dosed, runs=1000, **few_units.LINE, clusters=1)
    assert 0.93 <= effect <= 0.97 and 0.93 <= curve <= 0.97


def test_one_unit_in_a_group_or_with_a_dose_of_its_own_is_refused():
    table = few_units.in_units(np.random.default_rng(0), 20).eval("first = u == 0")
    roles = {"outcome": "y", "dose": "t", "covariates": ["a"], "correlated_within": "u"}
    for estimator in (cldrf.fit, cldrf.hirano_imbens, cldrf.independence_weights):
        assert "only one unit in group True" in refusal(estimator, table, groups="first", **roles)
    assert "one unit's own noise" in refusal(fit, table.eval("t = t * first"), **LINE, correlated_within="u")


@pytest.mark.parametrize("method", ["difference", "regression", "interacted", "ipw", "ipw_normalised", "aipw"])
def test_one_unit_in_an_arm_is_refused(method):
    roles = {"outcome": "y", "treatment": "t", "correlated_within": "u", "method": method}
    for count, arm in [(1, "treated"), (19, "controls")]:
        table = few_units.treated(np.random.default_rng(0), count, 20, False)
        assert f"The {arm} are all in one unit" in refusal(cldrf.binary.ate, table, **roles)


def test_a_difference_in_means_has_bell_and_mccaffrey_s_interval():
    table = few_units.treated(np.random.default_rng(0), 3, 15, True)
    design = np.column_stack([np.ones(len(table)), table["t"]])
    se, freedom = bell_mccaffrey(design, table["y"].to_numpy(), table["u"].to_numpy(), np.array([0, 1]))
    ours = cldrf.binary.ate(table, outcome="y", treatment="t", method="difference", correlated_within="u")
    assert_allclose([ours.se, critical(vars(ours))], [se, stats.t(freedom).ppf(0.975)], rtol=1e-5)


def test_two_kinds_of_unit_give_the_errors_of_statsmodels_in_either_order():
    table = few_units.crossed(np.random.default_rng(0), 300, 120, 0.5).sample(frac=0.7, random_state=0)
    table = pd.concat([table, table.iloc[:5000]], ignore_index=True)  # so that some cells have two rows
    theirs = smf.ols("y ~ t + a", table).fit(cov_type="cluster", cov_kwds={"groups": table[["u", "wave"]].to_numpy()})
    ours, swapped = (line(table, correlated_within=ways) for ways in (["u", "wave"], ["wave", "u"]))
    assert_allclose(ours["se"][:2], theirs.bse[:2], rtol=0.015)
    assert_allclose(ours["se"], swapped["se"], rtol=1e-12)
    assert ours.loc["t", "se"] > 1.3 * line(table, correlated_within="u").loc["t", "se"]
    effect = fit(table, **LINE, correlated_within=["u", "wave"]).contrast(0, 1)
    assert_allclose(effect["se"], ours.loc["t", "se"], rtol=1e-6)


def test_a_second_kind_of_unit_never_narrows_an_interval():
    for seed in range(10):
        table = few_units.crossed(np.random.default_rng(seed), 20, 4, 0)
        one, two = (fit(table, **LINE, correlated_within=ways) for ways in ("u", ["u", "wave"]))
        assert (heights(two, column="se") >= heights(one, column="se") * (1 - 1e-9)).all()


def test_of_two_nested_kinds_of_unit_the_larger_counts():
    table = study().eval("school = unit // 3")
    assert_identical(*(fit(table, clusters=1, correlated_within=ways) for ways in (["unit", "school"], "school")))


def survey(lonely=0):
    """Units are numbered anew in each stratum. Strata have two to four, and the first `lonely` have one."""
    rng = np.random.default_rng(0)
    counts = np.r_[np.ones(lonely, int), rng.integers(2, 5, 150 - lonely)]
    stratum, unit = np.repeat(np.arange(150), counts), np.concatenate(list(map(np.arange, counts)))
    table = few_units.in_units(rng, counts.sum())
    table = table.assign(stratum=stratum[table["u"]], unit=unit[table["u"]], w=rng.uniform(1, 4, len(table)))
    table["y"] += rng.normal(size=150)[table["stratum"]] * (1 + table["t"])
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize(("lonely", "in_units"), [(0, True), (30, True), (0, False)])
def test_strata_give_the_errors_of_r_s_survey_package(r, lonely, in_units):
    table = survey(lonely)
    units = table["unit"] if in_units else np.arange(len(table))
    theirs = r.call(SVYGLM, *(table[name] for name in ["y", "t", "a", "w", "stratum"]), units)
    options = {"weights": "w", "correlated_within": "unit" if in_units else None}
    ours = line(table, strata="stratum", **options)
    assert_allclose(ours["estimate"], theirs["estimate"], rtol=1e-9)
    assert_allclose(ours["se"], theirs["se"], rtol=0.005)
    assert_allclose(critical(ours), stats.t(theirs["freedom"][0]).ppf(0.975), rtol=0.002)
    assert (
        ours.loc["t", "se"]
        < 0.95 * line(table, **options | {"correlated_within": "u" if in_units else None}).loc["t", "se"]
    )


@pytest.mark.parametrize("lonely", [0, 30])
def test_a_bootstrap_within_strata_matches_the_sandwich(lonely):
    result = fit(survey(lonely), **LINE, weights="w", strata="stratum", correlated_within="unit")
    assert_allclose(result.bootstrap(300, DOSES).curves["se"], result.curves(DOSES)["se"], rtol=0.12)
    assert any("only one unit in 30 of the 150 strata" in caution for caution in result.cautions) == bool(lonely)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"correlated_within": ["unit", "wave"]}, "correlated within unit and within wave"),
        ({"correlated_within": "unit", "strata": "wave"}, "stratified by wave; correlated within unit"),
        ({"strata": "wave"}, "stratified by wave"),
    ],
)
@pytest.mark.parametrize("estimator", [cldrf.fit, cldrf.hirano_imbens])
def test_a_design_is_named_saved_and_the_same_on_any_threads(tmp_path, estimator, options, words):
    table = study(9000).assign(wave=np.arange(9000) // 500)
    roles = {"outcome": "y", "dose": "t", "covariates": ["a"]} | options
    result = estimator(table, **roles, threads=1)
    assert words in " ".join(str(result).split())
    assert_identical(result, estimator(table, **roles, threads=3))
    result.save(tmp_path / "fit.cldrf")
    assert_identical(result, cldrf.load(tmp_path / "fit.cldrf"))


def test_what_cannot_allow_for_a_design_refuses_it_by_name():
    table = study().assign(wave=np.arange(600) % 7, half=np.arange(600) % 2)
    ways = {"correlated_within": ["unit", "wave"]}
    assert "strata" in refusal(fit, table, strata="half", **ways)
    assert "correlated_within" in refusal(fit(table, clusters=1, **ways).bootstrap)
    assert "one column" in refusal(cldrf.independence_weights, table, outcome="y", dose="t", covariates=["a"], **ways)
    assert "one column" in refusal(cldrf.binary.ate, table, outcome="y", treatment="half", **ways)
    assert "one column" in refusal(
        cldrf.binary.three_stage, table, outcome="y", treatment="half", features=["a"], **ways
    )
