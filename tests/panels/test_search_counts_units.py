"""With correlated_within, the search for clusters of rows counts units."""

import numpy as np
import pandas as pd
import pytest
from panelled import agreement

import cldrf


def fit(data, **options):
    return cldrf.fit(data, outcome="y", dose="t", covariates=["a"], **{"correlated_within": "unit", **options})


def lasting(seed, units=40, waves=25, share=0.95):
    """One cluster. Most of the noise, the dose and the covariate last from wave to wave."""
    rng, unit = np.random.default_rng(seed), np.arange(units).repeat(waves)
    a, t, y = np.sqrt(share) * rng.normal(size=(3, units))[:, unit] + np.sqrt(1 - share) * rng.normal(
        size=(3, len(unit))
    )
    return pd.DataFrame({"y": y + t + a, "t": t + 0.5 * a, "a": a, "unit": unit})


def two_lines(seed, rows, gap):
    rng = np.random.default_rng(seed)
    (a, t, noise), upper = rng.normal(size=(3, rows)), rng.random(rows) < 0.5
    return pd.DataFrame(
        {"y": a + noise + upper * gap * (2 + t), "t": t, "a": a, "unit": np.arange(rows), "upper": upper}
    )


def test_lasting_noise_is_no_cluster():
    tables = [lasting(seed) for seed in range(10)]
    assert sum(fit(data, correlated_within=None).n_clusters > 1 for data in tables) >= 3
    assert [fit(data).n_clusters for data in tables] == [1] * 10
    assert min(fit(data).test_clusters(19).p_value for data in tables[:3]) > 0.05


@pytest.mark.parametrize("gap", [0, 3])
def test_declared_copies_add_no_evidence(gap):
    data = two_lines(0, 300, gap)
    once, copied = fit(data), fit(data.loc[data.index.repeat(8)])
    assert once.n_clusters == copied.n_clusters == (2 if gap else 1)
    np.testing.assert_allclose(*(each.selection.query("chosen").criterion for each in (once, copied)), atol=0.5)


def test_a_few_rows_with_many_copies_are_no_point_masses():
    data = two_lines(1, 300, 3)
    result = fit(data.loc[data.index.repeat(np.where(data.index < 3, 30, 1))])
    assert result.n_clusters == 2 and not [caution for caution in result.cautions if "exactly" in caution]


def test_a_mild_shock_for_each_of_a_few_schools_hides_no_cluster():
    data = two_lines(2, 2000, 2).assign(unit=np.arange(10).repeat(200))
    result = fit(data.assign(y=data.y + 0.5 * np.random.default_rng(0).normal(size=10)[data.unit]))
    assert result.n_clusters == 2 and agreement(result.labels, data.upper) > 0.85


def test_clusters_that_are_asked_for_are_delivered_from_few_units():
    assert fit(lasting(0, units=20), clusters=2).n_clusters == 2


def test_with_fixed_effects_the_test_needs_units():
    with pytest.raises(cldrf.InputError, match="unit="):
        fit(lasting(0), fixed_effects=["unit"]).test_clusters()
