from itertools import product

import numpy as np
import pytest
from crossing import DOSES, fit, heights, study
from scipy import stats

from cldrf.result import intervals


@pytest.fixture(scope="module")
def wavy():
    return fit(study(2000).eval("y = y + sin(2 * t)"), groups="kind")


def test_slopes_are_the_curves_derivatives_in_the_user_s_units():
    result = fit(study(2000).eval("y = 50 * (y + sin(2 * t))").eval("t = t / 1000"), groups="kind")
    for dose in DOSES / 1000:
        rise, slope = result.contrast(dose - 1e-7, dose + 1e-7), result.slopes(dose)
        np.testing.assert_allclose(slope[["estimate", "se"]], rise[["estimate", "se"]] / 2e-7, rtol=1e-4)
        truth = 50_000 * (np.array([2, -1]) + 2 * np.cos(2000 * dose))
        assert (np.abs(slope["estimate"] - truth) < 4 * slope["se"]).all()


def test_a_contrast_is_a_difference_of_heights_with_a_normal_interval(wavy):
    table = wavy.contrast(1.0, 0.2, level=0.8)
    assert list(table) == ["cluster", "estimate", "se", "lower", "upper", "p_value", "group"]
    np.testing.assert_allclose(table["estimate"], np.diff(heights(wavy, [1.0, 0.2])).ravel())
    np.testing.assert_allclose(table[["lower", "upper"]].T, stats.norm.interval(0.8, table["estimate"], table["se"]))
    np.testing.assert_allclose(table["p_value"], 2 * stats.norm.sf(table["estimate"].abs() / table["se"]))


def test_a_dose_against_itself_has_no_effect(wavy):
    assert wavy.contrast(1, 1)[["estimate", "se", "p_value"]].to_numpy().tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize(("quantity", "level"), list(product(["curve", "slope"], [0.9, 0.95, 0.99])))
def test_a_band_holds_its_share_of_simulated_curves(quantity, level, wavy):
    table, model = getattr(wavy, quantity + "s")(level=level).query("cluster == 0"), wavy._model
    root = model.errors(getattr(model, quantity)(0, table["dose"].to_numpy()))
    drawn = table["estimate"].to_numpy() + np.random.default_rng(0).normal(size=(60_000, root.shape[1])) @ root.T
    outside = (drawn < table["band_lower"].to_numpy()) | (drawn > table["band_upper"].to_numpy())
    assert 0.8 < outside.any(axis=1).mean() / (1 - level) < 1.1


def test_a_band_from_few_units_holds_its_share_of_student_curves():
    rng, root = np.random.default_rng(0), np.vander(np.linspace(-2, 2, 50), 3)
    scores = rng.normal(size=(60_000, 3)) @ root.T / np.linalg.norm(root, axis=1)
    largest = np.abs(scores).max(axis=1) / np.sqrt(rng.chisquare(15, len(scores)) / 15)
    assert 0.04 < np.mean(largest > intervals.band_value(root, 0.95, 15)) < 0.055


def test_a_band_at_one_dose_is_the_interval_and_ignores_the_order_of_doses(wavy):
    np.testing.assert_allclose(heights(wavy, [0.3], "band_upper"), heights(wavy, [0.3], "upper"))
    doses, order = np.linspace(-1, 2, 20), np.random.default_rng(0).permutation(20)
    np.testing.assert_allclose(heights(wavy, doses[order], "band_upper"), heights(wavy, doses, "band_upper")[:, order])


def test_the_gap_between_independent_groups_adds_their_variances(wavy):
    gap = wavy.compare(0, 1, DOSES).gap
    np.testing.assert_allclose(gap["estimate"], np.diff(heights(wavy), axis=0).ravel())
    np.testing.assert_allclose(gap["se"], np.hypot(*heights(wavy, column="se")))


@pytest.mark.parametrize(
    ("change", "levels_differ", "shapes_differ"),
    [("0", False, False), ("1", True, False), ("t - 0.5", False, True), ("t + 1", True, True)],
)
def test_a_comparison_tells_a_shift_from_a_change_of_shape(change, levels_differ, shapes_differ):
    data = study().eval(f"y = y - kind * (9 - 3 * t) + kind * ({change})").replace({"kind": {0: "old", 1: "new"}})
    comparison = fit(data, groups="kind").compare("old", "new", DOSES)
    assert (comparison.level_p_value < 0.01, comparison.shape_p_value < 0.01) == (levels_differ, shapes_differ)
    assert repr(comparison).startswith("'new' minus 'old'")


def test_curves_are_compared_where_both_groups_have_rows():
    data = study().eval("t = t + 2 * kind")
    gap = fit(data, groups="kind").compare(0, 1).gap
    ends = data.groupby("kind")["t"].quantile([0.01, 0.99])
    np.testing.assert_allclose(gap["dose"].iloc[[0, -1]], [ends[1, 0.01], ends[0, 0.99]], atol=0.15)
    assert gap["supported"].all()
