import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import cldrf

STRAIGHT = {"terms": ["t"], "adjust": "linear"}


def panel(seed, units=120, waves=6, kept=0.8, curve=lambda t: t):
    """Units, waves and firms all confound. Rows come in no order."""
    rng = np.random.default_rng(seed)
    unit, wave = np.divmod(np.arange(units * waves), waves)
    firm = np.where(rng.random(len(unit)) < 0.6, unit // 3, rng.integers(units // 3, size=len(unit)))
    lasting = rng.normal(size=units)[unit] + 0.3 * (wave - wave.mean()) + 0.5 * np.sin(firm)
    a = rng.normal(size=len(unit))
    t = lasting + 0.5 * a + rng.normal(size=len(unit))
    y = curve(t) + 2 * lasting + a + rng.normal(size=len(unit))
    data = pd.DataFrame({"y": y, "t": t, "a": a, "unit": unit, "wave": wave, "firm": firm, "region": unit // 4})
    data = data.assign(w=rng.uniform(0.5, 2, len(unit))).sample(frac=kept, random_state=seed)
    return data[data.groupby("unit")["y"].transform("size") > 1]


def fit(data, **options):
    return cldrf.fit(data, **{"outcome": "y", "dose": "t", "covariates": ["a"], **options})


def slope(result):
    return result.contrast(0, 1).iloc[0]


def dummies(data, effects, weights=None):
    formula = "y ~ t + a + " + " + ".join(f"C({name})" for name in effects)
    return smf.wls(formula, data, weights=data[weights] if weights else 1)


@pytest.mark.parametrize("effects", [["unit"], ["wave"], ["unit", "wave"], ["firm", "wave", "unit"]])
@pytest.mark.parametrize("within", [None, "unit", "region", "firm"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_straight_line_is_least_squares_with_dummies(effects, within, weights):
    data = panel(0)
    ours = fit(data, fixed_effects=effects, correlated_within=within, weights=weights, **STRAIGHT)
    np.testing.assert_allclose(slope(ours).estimate, dummies(data, effects, weights).fit().params["t"], rtol=1e-7)


def test_the_curve_is_at_the_average_effect():
    data = panel(1)
    theirs = dummies(data, ["unit", "wave"]).fit().predict(data.assign(t=2)).mean()
    ours = fit(data, fixed_effects=["unit", "wave"], **STRAIGHT)
    np.testing.assert_allclose(ours.curves([2])["estimate"], theirs, rtol=1e-7)
    np.testing.assert_allclose(ours.predict(data[["a"]].assign(t=2))["expected"].mean(), theirs, rtol=1e-7)


@pytest.mark.parametrize(("effects", "rtol"), [(["unit"], 1e-3), (["unit", "wave"], 0.01)])
def test_the_error_of_independent_rows_is_hc2_with_dummies(effects, rtol):
    data = panel(2)
    theirs = dummies(data, effects).fit(cov_type="HC2").bse["t"]
    np.testing.assert_allclose(slope(fit(data, fixed_effects=effects, **STRAIGHT)).se, theirs, rtol=rtol)


def test_the_error_by_unit_is_that_of_the_demeaned_regression():
    data = panel(3, units=600, waves=2, kept=1)
    centred = data[["y", "t", "a"]] - data.groupby("unit")[["y", "t", "a"]].transform("mean")
    theirs = smf.ols("y ~ t + a", centred).fit(cov_type="cluster", cov_kwds={"groups": data["unit"]}).bse["t"]
    ours = fit(data, fixed_effects="unit", correlated_within="unit", **STRAIGHT)
    np.testing.assert_allclose(slope(ours).se, theirs, rtol=0.01)


def test_each_group_has_its_own_effects():
    data = panel(4).eval("g = unit % 2")
    ours = fit(data, groups="g", fixed_effects=["unit", "wave"], **STRAIGHT).contrast(0, 1)["estimate"]
    theirs = [dummies(part, ["unit", "wave"]).fit().params["t"] for _, part in data.groupby("g")]
    np.testing.assert_allclose(ours, theirs, rtol=1e-7)


def test_the_default_curve_covers_a_bend():
    doses, covered = np.linspace(-2, 2, 9), []
    for seed in range(40):
        data = panel(seed, curve=np.sin)
        curve = fit(data, fixed_effects=["unit", "wave", "firm"], correlated_within="unit").curves(doses)
        covered.append((curve["lower"] <= np.sin(doses)) & (np.sin(doses) <= curve["upper"]))
        assert curve["se"].max() < 0.4
    assert np.mean(covered) > 0.9


def test_many_rows_give_the_same_for_any_threads():
    data = panel(5, units=4000, waves=7, curve=np.sin)
    one, two = (fit(data, fixed_effects=["unit", "wave", "firm"], threads=count) for count in (1, 2))
    pd.testing.assert_frame_equal(one.curves(), two.curves(), check_exact=True)
    assert abs(slope(one).estimate - np.sin(1)) < 0.06


def test_singletons_are_set_aside_and_counted():
    data = panel(6)
    # The last row is alone in its unit. Without it, the one before is alone in its wave.
    extra = pd.DataFrame({"y": [50, -50], "t": [1, 2], "a": 0, "unit": [0, 999], "wave": 99})
    with pytest.warns(cldrf.DataWarning, match="2 singletons"):
        ours = fit(pd.concat([data, extra]), fixed_effects=["unit", "wave"])
    assert ours.n_dropped == 2
    pd.testing.assert_frame_equal(ours.curves(), fit(data, fixed_effects=["unit", "wave"]).curves())


def test_covariates_that_the_effects_absorb_change_nothing():
    data = panel(7).eval("b = sin(unit)").eval("c = wave ** 2 + b")
    options = {"fixed_effects": ["unit", "wave"], "correlated_within": "unit"}
    exact = [slope(fit(data, covariates=names, **options, **STRAIGHT)) for names in (["a"], ["a", "b", "c"])]
    np.testing.assert_allclose(exact[0][["estimate", "se"]], exact[1][["estimate", "se"]], rtol=1e-6)
    flexible = fit(data, covariates=["a", "b", "c"], **options).curves([0, 1])
    assert flexible["se"].max() < 0.4 and abs(flexible["estimate"].diff().iloc[1] - 1) < 0.25


def test_a_saved_fit_holds_no_level_and_opens_with_its_rows(tmp_path):
    data = panel(8)
    data["unit"] = "secret" + data["unit"].astype(str)
    ours = fit(data, fixed_effects=["unit", "wave"], correlated_within="unit")
    ours.save(path := tmp_path / "fit.cldrf")
    assert b"secret" not in zipfile.ZipFile(path).read("fit.json")
    again = cldrf.load(path, data=data)
    pd.testing.assert_frame_equal(again.curves(), ours.curves())
    pd.testing.assert_frame_equal(again.bootstrap(draws=5).curves, ours.bootstrap(draws=5).curves)
    with pytest.raises(cldrf.InputError, match="lacks 'wave'"):
        cldrf.load(path, data=data.drop(columns="wave"))


def test_no_clusters_are_sought_without_units():
    result = fit(panel(9), fixed_effects="unit")
    assert result.n_clusters == 1 and "unit=" in str(result)


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ("t = sin(unit)", {}, "dose does not vary.*fixed effects"),
        ("t = sin(unit) + wave + a", {}, "dose does not vary.*fixed effects"),
        ("y = exp(y / 9)", {"link": "log"}, 'link="log"'),
        ("y = y > 0", {"link": "logit"}, 'link="logit"'),
        ("y = y", {"method": "paper"}, "GPS"),
        ("y = y", {"terms": ["t", "gps"]}, "GPS"),
        ("y = y", {"clusters": 2}, "unit="),
        ("unit = t", {}, "each is alone"),
    ],
)
def test_what_cannot_be_absorbed_is_refused_by_name(change, options, words):
    with pytest.raises(cldrf.InputError, match=words):
        fit(panel(10).eval(change), fixed_effects=["unit", "wave"], **options)


def test_a_yes_no_outcome_keeps_the_identity():
    data = panel(11).eval("y = (y > 0) * 1.0")
    ours = fit(data, fixed_effects="unit", **STRAIGHT)
    np.testing.assert_allclose(slope(ours).estimate, dummies(data, ["unit"]).fit().params["t"], rtol=1e-7)
    assert "logit" not in str(fit(data, fixed_effects="unit"))


def test_a_category_with_too_many_levels_points_to_fixed_effects():
    with pytest.raises(cldrf.InputError, match="fixed_effects"):
        fit(panel(12, units=600), covariates="a + C(unit)")
