"""Quick, seeded runs of benchmarks/scorecard.py: do the intervals cover the truth?"""

from functools import cache

import numpy as np
import pytest
from designs import DESIGNS, truth
from scorecard import EVERY, holds, score, slack, too_wide

import cldrf

RUNS = 60
NAMES = [
    "one-plain",
    "one-zeros-by-dose",
    "one-wave",
    "one-weighted",
    "one-correlated",
    "crossing-apart",
    "crossing-skewed",
    "crossing-weighted",
    "crossing-correlated",
    "unequal-zeros",
    "unequal-zeros-apart",
    "panel-2",
    "panel-10-curved",
]


@cache
def scores_of(name):
    return score(name, 800, RUNS)


@pytest.mark.parametrize("name", NAMES)
def test_intervals_and_bands_cover_the_truth(name):
    scores = scores_of(name)
    assert holds(name, scores, RUNS) and scores["band"] > 0.85, scores


def test_over_those_designs_together_intervals_are_not_too_wide():
    """The runs of one design are too few to show it."""
    shares = [scores_of(name)["pointwise"] for name in NAMES if not EVERY[name].bounded]
    assert np.mean(shares) <= 0.97 + slack(RUNS * len(shares)) < 1, shares


@pytest.mark.parametrize("name", ["modified-correlated", "faintly-modified", "risks", "omitted-confounder"])
def test_intervals_of_slopes_ratios_and_bounds_cover_the_truth(name):
    scores = score(name, 800, 40)
    assert holds(name, scores, 40), scores


def test_the_scorecard_fails_intervals_that_are_too_short_and_too_wide():
    scores = {"too_few": 0, "too_many": 0}
    assert not holds("one-plain", scores | {"pointwise": 0.87}, RUNS)
    assert [too_wide("one-plain", scores | {"pointwise": share}, 400) for share in (0.97, 0.995)] == [False, True]


@pytest.mark.parametrize(("name", "option"), [("one-weighted", "weights"), ("one-correlated", "correlated_within")])
def test_those_designs_do_fail_without_their_option(name, option):
    doses, curve = truth(DESIGNS[name], 400_000)[0]
    covered = []
    for run in range(30):
        arguments, _ = DESIGNS[name].study(np.random.default_rng(run), 800)
        table = cldrf.fit(**arguments | {option: None}, clusters=1).curves(doses)
        covered.append((table["lower"] <= curve) & (curve <= table["upper"]))
    assert np.mean(covered) < 0.85


def test_intervals_narrow_where_covariates_show_whose_the_zeros_are():
    assert score("unequal-zeros-apart", 800, 5)["se"] < score("unequal-zeros", 800, 5)["se"] / 3


@pytest.mark.parametrize("name", ["one-threshold", "crossing-apart"])
def test_errors_keep_falling_past_the_search_sample(name):
    few, many = score(name, 5_000, 4), score(name, 200_000, 2)
    assert many["error"] < few["error"] / 3 and many["error"] < 2 * many["se"]


@pytest.mark.parametrize("name", ["top-coded", "floored", "crossing-floored", "one-censored", "zeros-adjoining"])
def test_point_masses_leave_no_error_beyond_the_intervals_among_many_rows(name):
    scores = score(name, 20_000, 4)
    assert scores["too_few"] + scores["too_many"] == 0 and scores["error"] < 1.5 * scores["se"], scores
