"""The gap between two clusters' curves."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.errors import InputError
from cldrf.result import intervals
from cldrf.result.curves import Curves

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Comparison:
    """The second curve minus the first."""

    first: Level
    second: Level
    gap: pd.DataFrame  # the columns of `Fit.curves`, without the cluster
    level_p_value: float  # is the average gap over the doses zero?
    shape_p_value: float  # is the gap the same at every dose?

    def __repr__(self) -> str:
        doses, gap = self.gap["dose"], self.gap["estimate"]
        return (
            f"{self.second!r} minus {self.first!r}, at doses from {doses.min():.4g} to {doses.max():.4g}\n"
            f"  Gap:          {gap.mean():.4g} on average, from {gap.min():.4g} to {gap.max():.4g}\n"
            f"  Equal level:  p = {self.level_p_value:.3g}\n"
            f"  Equal shape:  p = {self.shape_p_value:.3g}"
        )


def compare(curves: Curves, first: Level, second: Level, doses: ArrayLike | None, level: float) -> Comparison:
    import pandas as pd

    a, b = cluster_named(curves, first), cluster_named(curves, second)
    if a == b:
        raise InputError(f"first and second are both {first!r}. Name two different ones.")
    grid = common_doses(curves, a, b) if doses is None else curves.grid(doses)
    gap = curves.curve(b, grid) - curves.curve(a, grid)
    columns = intervals.banded(grid, *curves.estimates(gap), level)
    table = pd.DataFrame(columns | {"supported": curves.supported(a, grid) & curves.supported(b, grid)})
    return Comparison(
        first, second, table, intervals.p_all_zero(*curves.estimates(gap.mean())), shape_p_value(curves, a, b, grid)
    )


def common_doses(curves: Curves, a: int, b: int) -> Floats:
    """Where both clusters have rows, or else the stretch between them."""
    (low_a, high_a), (low_b, high_b) = curves.support(a), curves.support(b)
    grid = curves.grid()
    if curves.settings.dose_values and (both := curves.in_range(a, grid) & curves.in_range(b, grid)).sum() > 1:
        return np.asarray(grid[both])
    return np.sort(np.linspace(max(low_a, low_b), min(high_a, high_b), len(grid)))


def shape_p_value(curves: Curves, a: int, b: int, doses: Floats) -> float:
    doses = np.unique(doses)
    gap = curves.curve(b, doses) - curves.curve(a, doses)
    return intervals.p_all_zero(*curves.estimates(gap - gap.mean()))


def cluster_named(curves: Curves, name: Level) -> int:
    """A group's name comes first, where a number could be either."""
    if name in curves.groups:
        return curves.groups.index(name)
    if isinstance(name, Integral) and 0 <= name < curves.n_clusters:
        return int(name)
    choices = curves.groups or range(curves.n_clusters)
    raise InputError(f"There is no {'group' if curves.groups else 'cluster'} {name!r}. Choose from {list(choices)}.")
