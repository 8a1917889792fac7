"""Unbalanced panels with unit and year effects, whose doses and noise are serially correlated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from designs import Array
from numpy.random import Generator

_KEPT = 0.8  # of the rows, beyond the two that every unit has


@dataclass(frozen=True)
class Panel:
    """Both effects move the dose and the outcome. With more waves than n / 40, it has 40 units, and so more rows."""

    waves: int
    curve: Callable[[Array], Array] = lambda t: t
    persistence: float = 0.7  # the correlation of neighbouring waves
    slopes: float = 0.0  # the deviation of the units' own
    shares = (1.0,)
    clusters = 1
    least_rows = 200
    bounded = parallel = False

    def draw(self, rng: Generator, n: int) -> pd.DataFrame:
        units = max(round(n / (2 + _KEPT * (self.waves - 2))), 40)
        series = rng.normal(size=(self.waves, 3, units))
        for wave in range(1, self.waves):
            series[wave] = self.persistence * series[wave - 1] + np.sqrt(1 - self.persistence**2) * series[wave]
        a, of_dose, noise = series.transpose(1, 2, 0)
        lasting, slope = rng.normal(size=(2, units, 1))
        trend = np.linspace(-0.5, 0.5, self.waves)
        t = 0.6 * lasting + trend + 0.5 * a + of_dose
        y = self.curve(t) + self.slopes * slope * t + a + 2 * lasting + 2 * trend + noise
        unit, year = np.indices(t.shape)
        seen = (rng.random(t.shape) < _KEPT) | (rng.random(t.shape).argsort(axis=1) < 2)
        return pd.DataFrame({"y": y[seen], "t": t[seen], "a": a[seen], "unit": unit[seen], "year": year[seen]})

    def study(self, rng: Generator, n: int) -> tuple[dict[str, Any], Array]:
        """As `Design.study`."""
        data = self.draw(rng, n)
        roles = {"outcome": "y", "dose": "t", "covariates": ["a"], "correlated_within": "unit"}
        return roles | {"data": data, "fixed_effects": ["unit", "year"]}, np.zeros(len(data), int)

    @cached_property
    def truth(self) -> list[tuple[Array, Array]]:
        """As `designs.truth`. All but the dose's own term average to zero."""
        doses = np.quantile(self.draw(np.random.default_rng(0), 100_000)["t"], np.linspace(0.05, 0.95, 9))
        return [(doses, self.curve(doses))]


def saturating(t: Array) -> Array:
    return 2 * np.tanh(t)


PANELS = {
    "panel-2": Panel(2),
    "panel-2-curved": Panel(2, saturating),
    "panel-5": Panel(5),
    "panel-5-lasting": Panel(5, persistence=0.95),
    "panel-10-curved": Panel(10, saturating),
    "panel-10-own-slopes": Panel(10, slopes=0.4),
    "panel-50": Panel(50),
    "panel-50-curved": Panel(50, saturating, persistence=0.9),
}
