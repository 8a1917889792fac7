"""Under fixed effects, the checks and the words are about what the effects leave."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import norm

import cldrf

EFFECTS = ["unit", "wave"]


def panel(units=150, waves=6, link=0.4):
    """Between units `a` all but fixes the dose. Within them it moves it by `link`. `size` never changes."""
    rng = np.random.default_rng(0)
    unit, wave = np.divmod(np.arange(units * waves), waves)
    lasting, change = 5 * rng.normal(size=units)[unit] + wave, rng.normal(size=len(unit))
    t = lasting + link * change + rng.normal(size=len(unit))
    data = pd.DataFrame({"t": t, "a": lasting + change, "size": np.sin(unit), "unit": unit, "wave": wave})
    data = data.assign(y=t + data.a + lasting + rng.normal(size=len(t)), w=rng.uniform(0.5, 2, len(t)), odd=unit % 2)
    return data.sample(frac=0.9, random_state=0)


def fit(data, **options):
    return cldrf.fit(data, **{"outcome": "y", "dose": "t", "covariates": ["a"], "fixed_effects": EFFECTS, **options})


def left(data, effects):
    dummies = " + ".join(f"C({name})" for name in effects)
    return [smf.wls(f"{name} ~ {dummies}", data, weights=data.w).fit().resid for name in ("t", "a")]


def correlation(t, a, weights):
    covariance = np.cov(t, a, aweights=weights)
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])


@pytest.mark.parametrize("effects", [["unit"], EFFECTS])
@pytest.mark.parametrize("within", [None, "wave"])
def test_balance_is_that_of_the_residuals_from_dummies(effects, within):
    data = panel()
    ours = fit(data, fixed_effects=effects, weights="w", correlated_within=within).balance().iloc[0]
    t, a = left(data, effects)
    dose_model = sm.WLS(t, sm.add_constant(a), weights=data.w).fit()
    spread = np.sqrt(np.average(dose_model.resid**2, weights=data.w))
    densities = norm.pdf(t.to_numpy()[:, None], dose_model.fittedvalues, spread)
    stabilised = np.average(densities, axis=1, weights=data.w) / densities.diagonal()
    assert ours.before == pytest.approx(correlation(t, a, data.w), abs=1e-6)
    assert ours.after == pytest.approx(correlation(t, a, data.w * stabilised), abs=1e-4)


def test_each_group_has_effects_of_its_own_in_the_checks():
    data = panel()
    theirs = [correlation(*left(rows, EFFECTS), rows.w) for _, rows in data.groupby("odd")]
    np.testing.assert_allclose(fit(data, groups="odd", weights="w").balance().before, theirs, atol=1e-6)


def test_overlap_is_judged_within_units():
    pooled, within = fit(panel(), fixed_effects=(), clusters=1), fit(panel())
    assert pooled.overlap().common_support.item() < 0.2 and "Overlap is poor" in repr(pooled)
    assert within.overlap().common_support.item() > 0.85 and "Overlap is poor" not in repr(within)
    assert "does not balance" not in repr(within)


def test_poor_overlap_within_units_is_seen_though_their_levels_hide_it():
    data = panel(link=8)
    data["t"] += 40 * np.cos(data.unit)
    assert "Overlap is poor" in repr(fit(data))
    assert "Overlap is poor" not in repr(fit(data, fixed_effects=(), clusters=1))


def test_profiles_are_of_the_columns_as_given():
    data = panel()
    ours = fit(data, covariates=["a", "size"]).profiles()
    np.testing.assert_allclose(ours["sd"], data[["a", "size", "t"]].std(ddof=0))


@pytest.mark.parametrize("options", [{}, {"terms": ["t"], "adjust": "linear"}])
def test_an_absorbed_covariate_is_named_and_has_no_coefficient(options, tmp_path):
    data = panel().eval("age = wave + unit % 7")
    fit(data, covariates=["size", "a", "age"], **options).save(tmp_path / "fit.cldrf")
    result = cldrf.load(tmp_path / "fit.cldrf")
    table = result.coefficients()
    assert "The fixed effects absorb size, age:" in " ".join(result.cautions)
    assert {"t", "a"} <= set(table.term) and not {"size", "age"} & set(table.term)
    assert (table.se > 0).all() and set(table.model) == {"outcome"}
    assert "absorb" not in repr(fit(data, **options))


def test_there_is_no_gps():
    with pytest.raises(cldrf.InputError, match="fixed_effects"):
        _ = fit(panel()).gps


def test_the_report_names_the_effects_and_the_singletons_and_its_call_repeats_the_fit(tmp_path):
    data = panel()
    data.iloc[:3, data.columns.get_loc("unit")] = [901, 902, 903]
    with pytest.warns(cldrf.DataWarning, match="3 singletons"):
        fit(data, correlated_within=EFFECTS).save(tmp_path / "fit.cldrf")
        (result := cldrf.load(tmp_path / "fit.cldrf", data)).report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text(encoding="utf-8").replace("&#39;", "'")
        exec(re.search('id="call">(.*?)</pre>', page, re.DOTALL)[1], scope := {"data": data})
    methods = " ".join(page.split('id="methods"')[1].split())
    assert "Fixed effects of unit and wave were absorbed" in methods and "set aside: there were 3." in methods
    assert "propensity score" not in methods
    pd.testing.assert_frame_equal(scope["fit"].curves(), result.curves())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hirano_imbens", ["unit", "fixed_effects"]),
        *(
            (name, ["unit", "fixed_effects", "strata"])
            for name in ("independence_weights", "binary.ate", "binary.three_stage", "binary.gp_matching")
        ),
    ],
)
def test_other_estimators_refuse_by_name_what_they_do_not_take(name, options):
    estimator = getattr(cldrf.binary if "." in name else cldrf, name.split(".")[-1])
    for option in options:
        with pytest.raises(cldrf.InputError, match=f"{estimator.__name__} does not take {option}"):
            estimator(panel(), outcome="y", **{option: "unit"})
