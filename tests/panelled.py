"""Panels whose units have slopes of their own."""

import numpy as np
import pandas as pd

import cldrf


def panel(rng, slopes, waves=12, *, levels=0, bend=0, shifts=0, years=0, noise=None):
    """`slopes` has one for each unit, and so may `levels` and the doses' `shifts`. `years` scales each wave's shock."""
    count = len(slopes)
    unit, wave = np.repeat(np.arange(count), waves), np.tile(np.arange(waves), count)
    a, shock = rng.normal(size=len(unit)), years * rng.normal(size=waves)[wave]
    t = (shifts + rng.normal(size=count))[unit] + 0.5 * (a + shock) + rng.normal(size=len(unit))
    y = np.broadcast_to(levels, count)[unit] + np.asarray(slopes)[unit] * t + bend * t**2 + a + 2 * shock
    y += rng.normal(size=len(unit)) if noise is None else noise(len(unit))
    return pd.DataFrame({"y": y, "t": t, "a": a, "unit": [f"unit-{u:04}" for u in unit], "wave": wave})


def two_slopes(seed, units=120, waves=12, **options):
    """Each unit's level is normal and its slope 0.2 or 1.7. `steep` is the truth."""
    rng = np.random.default_rng(seed)
    steep = rng.random(units) < 0.4
    data = panel(rng, np.where(steep, 1.7, 0.2), waves, **{"levels": rng.normal(size=units), **options})
    return data.assign(steep=steep.repeat(waves))


def fit(data, **options):
    return cldrf.fit(data, **{"outcome": "y", "dose": "t", "covariates": ["a"], "unit": "unit", **options})


def agreement(labels, truth):
    """Of two clusters, however they are numbered."""
    return max(share := np.mean(np.asarray(labels) == np.asarray(truth)), 1 - share)
