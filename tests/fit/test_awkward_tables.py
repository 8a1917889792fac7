"""Tables of the kinds that users report against other packages."""

import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, assert_alike, assert_identical, assert_true, fit, heights, study

import cldrf

DATA = study()


@pytest.mark.parametrize("options", [{"groups": "kind"}, {}], ids=str)
def test_a_covariate_may_be_constant_within_a_cluster(options):
    assert_true(fit(DATA.assign(b=DATA["b"].abs().where(DATA["kind"] == 1, 0)), **options))


@pytest.mark.parametrize("extra", [0.0, "north", True, 3 - DATA["a"], DATA["a"] + DATA["b"] / 7], ids=type)
def test_a_constant_or_repeated_covariate_changes_nothing(extra):
    with pytest.warns(cldrf.DataWarning, match="extra"):
        assert_alike(fit(DATA.assign(extra=extra), covariates=["a", "b", "extra"]), fit(DATA))


def test_covariates_may_all_be_categories():
    data = DATA.assign(y=DATA["y"] - 0.8 * DATA["a"], a=pd.cut(DATA["a"], 3).astype(str), b=DATA["b"] > 1)
    assert_true(fit(data))


def test_a_category_may_have_a_level_with_one_row():
    assert_true(fit(DATA.assign(b=np.where(DATA.index == 4, "atoll", np.where(DATA["b"] > 0, "city", "coast")))))


def test_columns_may_have_any_names():
    names = {"y": "Δ wage (%)", "t": "gps", "a": "t^2", "b": "intercept"}
    result = fit(DATA.rename(columns=names), outcome=names["y"], dose="gps", covariates=["t^2", "intercept"])
    assert_identical(result, fit(DATA))
    np.testing.assert_array_equal(result.coefficients()["estimate"], fit(DATA).coefficients()["estimate"])


@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_results_for_rows_stay_in_place_around_missing_values(method):
    holes = DATA.set_axis(DATA.index[::-1] % 7).copy()
    holes.iloc[0, 0] = holes.iloc[256, 1] = holes.iloc[599, 3] = np.nan
    kept = holes.notna().all(axis=1).to_numpy()
    with pytest.warns(cldrf.DataWarning, match="3"):
        result = fit(holes, method=method)
    whole = fit(DATA[kept], method=method)
    assert result.n_dropped == 3 and (result.labels[~kept] == -1).all() and np.isnan(result.gps[~kept]).all()
    for name in ("labels", "membership", "gps"):
        np.testing.assert_array_equal(getattr(result, name)[kept], getattr(whole, name))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "Int16", "float32"])
def test_small_types_give_the_fit_of_large_ones(dtype):
    data = DATA.assign(b=(60 + 12 * DATA["b"]).round())
    assert_identical(*(fit(rows, covariates="a + b + I(b**3)") for rows in (data.astype({"b": dtype}), data)))


def test_a_large_offset_costs_only_the_digits_that_it_hides():
    moved = fit(DATA.assign(t=DATA["t"] + 1e8, a=DATA["a"] - 1e9))
    np.testing.assert_allclose(heights(moved, DOSES + 1e8), heights(fit(DATA)), atol=1e-4)


@pytest.mark.parametrize(("formula", "slope"), [("2 * b", 0), ("3 * t - a", 3)])
def test_an_outcome_without_noise_has_one_exact_curve(formula, slope):
    result = fit(DATA.eval(f"y = {formula}"))
    np.testing.assert_allclose(result.slopes(DOSES)[["estimate", "se"]], [[slope, 0]] * 3, atol=1e-6)


@pytest.mark.parametrize("wild", [999, -1e6, 1e12])
def test_one_mistyped_outcome_neither_makes_a_cluster_nor_hides_one(wild):
    result = fit(DATA.assign(y=DATA["y"].mask(DATA.index == 17, wild)))
    assert result.n_clusters == 2 and abs(np.corrcoef(result.labels, DATA["kind"])[0, 1]) > 0.95


@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_more_clusters_than_the_rows_hold_are_finite_or_refused(method):
    refused = []
    for n in range(20, 120, 14):
        try:
            assert np.isfinite(fit(DATA.head(n), clusters=6, method=method).curves().to_numpy(float)).all()
        except cldrf.InputError as error:
            assert "rows" in str(error)
            refused.append(n)
    assert 20 in refused and 118 not in refused


def test_the_names_of_a_category_s_levels_do_not_matter():
    data = study(80).assign(b=np.array(["A", "B", "C"])[np.arange(80) % 3])
    assert_alike(fit(data, clusters=1), fit(data.replace({"b": {"A": "Z"}}), clusters=1))
