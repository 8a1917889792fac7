"""Doses as they really come, and where they support a curve."""

import re

import numpy as np
import pandas as pd
import pytest
from causaldata import nhefs_complete
from crossing import fit, heights, study
from matplotlib.figure import Figure
from partitioned import assert_same_curves, cut, watched

import cldrf

# From a normal score: the dose, and its true curve.
DOSES = {
    "heavy tails": (lambda z, rng: z / np.sqrt(rng.chisquare(2, len(z)) / 2), np.tanh),
    "skewed": (lambda z, rng: np.exp(1.5 * z), np.log),
    "a mass at zero": (lambda z, rng: np.where(z < -0.2, 0, 3 * z + 0.6), lambda t: 2 * (t > 0) + 0.3 * t),
    "mostly zero": (lambda z, rng: np.where(z < 1, 0, 10 * z), lambda t: 2 * (t > 0) + 0.1 * t),
    "a top code": (lambda z, rng: np.minimum(2 * z, 1.125), lambda t: t / 2 + (t == 1.125)),
    "few values": (lambda z, rng: 5 * 2.0 ** z.round().clip(-2, 2), lambda t: 1.0 * (t == 5) + np.log(t)),
    "shared values": (lambda z, rng: (4 * z).round() / 4, np.sin),
    "far from zero": (lambda z, rng: 2000 + z / 10, lambda t: 10 * (t - 2000)),
}


def dosed(kind, n=3000):
    data, (dose, truth) = study(n), DOSES[kind]
    rng = np.random.default_rng(1)
    t = dose(data["t"].to_numpy() - 0.5, rng)
    return data.assign(t=t, y=truth(t) + 0.8 * (data["a"] - data["a"].mean()) + 0.5 * rng.normal(size=n)), truth


def headline(result):
    """The doses, the effect and its interval."""
    line = str(result).split("95% interval\n")[1].splitlines()[0].replace(",", "")
    return [float(number) for number in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", line)[-5:]]


def drawn(result, kind="curves"):
    result.plot(kind, ax := Figure().add_subplot())
    return ax


@pytest.mark.parametrize("kind", DOSES)
def test_the_default_curve_is_right_wherever_it_is_supported(kind):
    data, truth = dosed(kind)
    table = fit(data, clusters=1).curves().query("supported")
    error = (table["estimate"] - truth(table["dose"])).abs()
    assert len(table) >= 5 and error.mean() < 0.1 and error.max() < 0.5


@pytest.mark.parametrize("kind", DOSES)
def test_the_summary_s_effect_is_the_true_one_between_the_doses_that_it_names(kind):
    data, truth = dosed(kind)
    result = fit(data, clusters=1)
    low, high, effect, lower, upper = headline(result)
    assert low < high and abs(effect - (truth(high) - truth(low))) < max(upper - lower, 0.02) < 0.5
    assert effect == pytest.approx(result.contrast(low, high)["estimate"][0], rel=0.02)
    assert ("quartiles" in str(result)) == (kind != "mostly zero")


def test_where_most_doses_are_zero_the_effect_is_of_a_typical_other_one():
    data, _ = dosed("mostly zero")
    assert headline(fit(data, clusters=1))[:2] == [0, pytest.approx(data["t"][data["t"] > 0].median(), rel=0.05)]


def test_the_default_grid_follows_a_skewed_dose_and_is_even_otherwise():
    data, _ = dosed("skewed")
    grid = fit(data, clusters=1).curves()["dose"]
    assert len(grid) == 50 and np.histogram(data["t"], grid)[0].max() < 0.06 * len(data)
    assert np.ptp(np.diff(fit(study(), clusters=1).curves()["dose"])) < 1e-9


def test_a_few_doses_get_their_own_values_and_nothing_wild_between():
    data, _ = dosed("few values")
    result, values = fit(data, clusters=1), np.unique(data["t"])
    table = result.curves()
    assert table["dose"].tolist() == values.tolist()
    between = result.curves(np.linspace(values[0], values[-1], 40))
    np.testing.assert_allclose(between["estimate"], np.interp(between["dose"], values, table["estimate"]), atol=1e-3)
    assert not result.curves([7.5, 15])["supported"].any()
    secants = np.diff(table["estimate"]) / np.diff(values)
    np.testing.assert_allclose(result.slopes()["estimate"], [*secants, secants[-1]])
    np.testing.assert_allclose(drawn(result).collections[-2].get_offsets(), table[["dose", "estimate"]])


@pytest.mark.parametrize("dose_model", ["normal", "sqrt"])
def test_a_jump_at_zero_is_a_point_in_the_figure_and_no_part_of_a_slope(dose_model):
    result = fit(dosed("a mass at zero")[0], clusters=1, dose_model=dose_model)
    assert result.curves()["dose"][0] == 0
    np.testing.assert_allclose(result.slopes([0, 0.1, 2])["estimate"], 0.3, atol=0.2)
    ax = drawn(result)
    np.testing.assert_allclose(ax.collections[-2].get_offsets(), [[0, 0]], atol=0.1)
    assert min(np.nanmin(line.get_ydata()) for line in ax.lines) > 1.8


@pytest.mark.parametrize("kind", ["skewed", "a mass at zero", "few values"])
def test_partitions_and_a_saved_fit_give_the_same_doses_and_summary(kind, tmp_path):
    data = dosed(kind)[0].sort_values("t")
    result, parted = fit(data, clusters=1, weights="w"), fit(cut(data, 200, 1700), clusters=1, weights="w")
    assert_same_curves(parted, result, result.curves()["dose"])
    result.save(tmp_path / "fit")
    for other in (parted, cldrf.load(tmp_path / "fit")):
        pd.testing.assert_frame_equal(other.curves()[["dose", "supported"]], result.curves()[["dose", "supported"]])
        assert str(other) == str(result)


def test_on_nhefs_a_cut_that_few_could_make_is_not_supported():
    covariates = ["sex", "race", "age", "smokeintensity", "smokeyrs", "wt71"]
    result = cldrf.fit(
        nhefs_complete.load_pandas().data, outcome="wt82_71", dose="smkintensity82_71", covariates=covariates
    )
    assert result.curves([-40, -10, 0, 10])["supported"].tolist() == [False, True, True, True]


def test_a_random_dose_is_supported_from_its_first_to_its_last_percentile():
    data = study(2000).assign(t=np.random.default_rng(1).normal(size=2000))
    result = fit(data, clusters=1)
    assert result.curves()["supported"].all() and not result.curves([-2.7, 2.7])["supported"].any()


def test_among_a_few_doses_one_that_a_single_row_had_is_unsupported():
    doses = np.r_[np.zeros(170), np.ones(24), 10:70:10]
    result = fit(study(200).assign(t=doses), clusters=1)
    assert result.curves()["supported"].tolist() == [True, True] + [False] * 6


def test_a_gap_between_the_doses_is_unsupported_and_no_solid_line_crosses_it():
    result = fit(study().eval("t = t + 12 * kind"), clusters=1)
    assert result.curves([0.5, 6.5, 12.5])["supported"].tolist() == [True, False, True]
    doses, solid = drawn(result).lines[0].get_data()
    assert np.isnan(np.asarray(solid)[np.abs(doses - 6.5) < 1]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["curves", "slopes"])
def test_where_covariates_all_but_fix_the_dose_the_summary_says_so_and_the_figure_shows_the_curve(kind):
    result = fit(study().eval("t = a + 0.1 * t"), groups="kind")
    table = getattr(result, kind)()
    assert not table["supported"].any()
    assert "Overlap is poor" in str(result) and "The effect in groups 0 and 1 is extrapolated" in str(result)
    low, high = drawn(result, kind).get_ylim()
    assert low < heights(result, [0]).min() or kind == "slopes"
    assert low < table["estimate"].median() < high


def test_the_summary_of_a_large_dask_fit_has_the_checks_and_reads_no_partition():
    data, reads = study(30_000).eval("t = a + 0.1 * t"), []
    result = fit(watched(cut(data, 9000), lambda: reads.append(1)), groups="kind", adjust="linear")
    reads.clear()
    assert any("Overlap is poor" in caution for caution in result.cautions) and not reads
    assert result.cautions == fit(data, groups="kind", adjust="linear").cautions
