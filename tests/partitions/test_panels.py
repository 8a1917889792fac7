"""Units, strata and fixed effects in a partitioned frame give what they give in memory, or are refused."""

import numpy as np
import pandas as pd
import pytest
from panelled import two_slopes
from partitioned import assert_same_curves, cut

import cldrf

WAVES = 8
CUTS = tuple(WAVES * unit for unit in (0, 4, 40, 40, 88))
ROLES = {"outcome": "y", "dose": "t", "covariates": ["a"]}
pytestmark = pytest.mark.filterwarnings("ignore::cldrf.DataWarning")


def fit(data, **options):
    return cldrf.fit(data, **ROLES | options)


def refusal(work, *arguments, **options):
    with pytest.raises(cldrf.InputError) as caught:
        work(*arguments, **options)
    return str(caught.value)


@pytest.fixture(scope="module")
def table():
    """Each partition holds whole regions, its rows in no order. The second lacks a wave."""
    rng, table = np.random.default_rng(0), two_slopes(0, waves=WAVES, years=0.5)
    number = np.arange(len(table)) // WAVES
    table = table.assign(region=number // 4, stratum=number % 5, psu=number // 5, w=rng.uniform(0.5, 2, len(table)))
    table.loc[(number < 4) & (table.wave == 0), "a"] = np.nan
    return table.iloc[np.lexsort([rng.random(len(table)), table.region])].reset_index(drop=True)


@pytest.mark.parametrize(
    "options",
    [
        {"correlated_within": "unit", "clusters": 1},
        {"correlated_within": ["wave", "unit"], "clusters": 1},
        {"correlated_within": ["unit", "region"], "clusters": 1},
        {"correlated_within": "psu", "strata": "stratum", "weights": "w", "clusters": 1},
        {"strata": "stratum", "clusters": 1},
        {"fixed_effects": "unit"},
        {"fixed_effects": ["unit", "wave"], "correlated_within": "region", "weights": "w"},
        {"fixed_effects": ["wave"], "correlated_within": "unit", "groups": "steep"},
        {"unit": "unit"},
        {"unit": "unit", "fixed_effects": ["unit", "wave"]},
        {"unit": "unit", "method": "paper", "clusters": 2},
    ],
    ids=str,
)
def test_each_option_gives_the_curves_rows_and_checks_of_one_machine(table, options):
    ours, theirs = fit(cut(table, *CUTS), **options), fit(table, **options)
    assert_same_curves(ours, theirs)
    np.testing.assert_allclose(ours.membership.compute(), theirs.membership, atol=1e-5)
    for name in ("balance", "overlap", "coefficients"):
        pd.testing.assert_frame_equal(getattr(ours, name)(), getattr(theirs, name)(), atol=1e-4)


def test_hirano_imbens_has_the_errors_of_one_machine(table):
    options = ROLES | {"correlated_within": "psu", "strata": "stratum"}
    assert_same_curves(*(cldrf.hirano_imbens(rows, **options) for rows in (cut(table, *CUTS), table)))


def test_the_subsample_of_many_rows_is_that_of_one_machine():
    table = two_slopes(1, units=6000, waves=4, bend=0.3)
    halves = [half.sample(frac=1, random_state=0) for half in (table[:10_000], table[10_000:])]
    table, options = pd.concat(halves, ignore_index=True), {"fixed_effects": ["unit", "wave"]}
    assert_same_curves(fit(cut(table, 10_000), **options), fit(table, **options))


def test_an_effect_of_few_levels_may_lie_in_any_partitions(table):
    by_wave, options = table.sort_values("wave"), {"fixed_effects": ["unit", "wave"], "terms": "t", "adjust": "linear"}
    assert_same_curves(fit(cut(by_wave, 300, 700), **options), fit(by_wave, **options))


def test_singletons_are_followed_from_one_partition_into_another(table):
    """Wave 91 is alone, which leaves unit p alone, and so in turn wave 92 and unit q."""
    chain = table[100:104].assign(unit=["p", "p", "q", "q"], wave=[91, 92, 92, 1])
    table, options = pd.concat([chain[:2], table, chain[2:]], ignore_index=True), {"fixed_effects": ["unit", "wave"]}
    with pytest.warns(cldrf.DataWarning, match="4 singletons"):
        ours = fit(cut(table, 2 + CUTS[2]), **options)
    assert_same_curves(ours, fit(table, **options))
    assert "4 as singletons" in repr(ours) and (ours.labels.compute().iloc[[0, 1, -2, -1]] == -1).all()


@pytest.mark.parametrize(
    ("options", "column"),
    [
        ({"correlated_within": "unit"}, "unit"),
        ({"unit": "unit"}, "unit"),
        ({"correlated_within": ["unit", "wave"]}, "unit"),
        ({"correlated_within": "psu", "strata": "stratum"}, "psu"),
    ],
    ids=str,
)
def test_a_unit_in_two_partitions_is_refused_with_a_cure_that_works(table, options, column):
    frame, options = cut(table, *CUTS, len(table) - 1), options | {"clusters": 1}
    message = refusal(fit, frame, **options)
    assert f"{column!r} has rows in several partitions" in message and f"shuffle({column!r})" in message
    assert_same_curves(fit(frame.shuffle(column).persist(), **options), fit(table, **options))


def test_what_holds_the_units_must_be_whole_too(table):
    frame = cut(table, *CUTS)
    assert "'stratum' has rows in several" in refusal(fit, frame, unit="unit", correlated_within="stratum")
    assert "'stratum' has rows in several" in refusal(fit, frame, correlated_within=["unit", "stratum"])
    assert "several groups" in refusal(fit, cut(table.assign(late=table.wave > 3), *CUTS), unit="unit", groups="late")


def test_an_effect_of_many_levels_that_is_not_whole_is_refused():
    table = two_slopes(0, units=10_100, waves=2).sort_values("wave")
    assert "shuffle('unit')" in refusal(fit, cut(table, 10_100), fixed_effects="unit")


def test_new_units_are_placed_whole_or_refused(table):
    result = fit(table, unit="unit", clusters=2)
    np.testing.assert_allclose(result.predict(cut(table, *CUTS)).compute()["expected"], result.predict(table).expected)
    assert "several partitions" in refusal(result.predict, cut(table, 3))
    crossed = fit(table, unit="unit", fixed_effects=["unit", "wave"], clusters=2)
    assert "compute()" in refusal(crossed.predict, cut(table, *CUTS))
    assert "compute()" in refusal(crossed.balance, data=cut(table, *CUTS))
