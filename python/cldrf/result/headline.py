"""The effect that a summary leads with, and the doses that it compares."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cldrf.result.curves import Curves
from cldrf.result.tables import effect


class Headline(NamedTuple):
    """A cluster's share, and its effect when the dose rises from `low` to `high`."""

    share: float
    low: float
    high: float
    estimate: float
    lower: float
    upper: float

    @property
    def doses(self) -> str:
        return doses_text(self.low, self.high)


def doses_text(low: float, high: float) -> str:
    return " to ".join(_dose_text(dose if abs(dose) > 1e-9 * (high - low) else 0, high - low) for dose in (low, high))


def headline_effects(curves: Curves) -> list[Headline]:
    total, headlines = sum(curves.cluster_weights), []
    for c, weight in enumerate(curves.cluster_weights):
        low, high = compared_doses(curves, c)
        columns = effect(curves, c, low, high)
        change = [float(columns[name][0]) for name in ("estimate", "lower", "upper")]
        low, high = (dose if abs(dose) > 1e-9 * curves.dose.scale else 0 for dose in (low, high))
        headlines.append(Headline(weight / total, low, high, *change))
    return headlines


def compared_doses(curves: Curves, cluster: int) -> tuple[float, float]:
    """The quartiles. If they are one dose, that and the median of the others on the side that has more."""
    if not _quartiles_tie(curves, cluster):
        return curves.percentile(cluster, 25), curves.percentile(cluster, 75)
    usual, rounding = curves.percentile(cluster, 50), 1e-9 * curves.dose.scale
    for doses in ([curves.percentile(cluster, percent) for percent in range(1, 100)], curves.settings.dose_values):
        above, below = [d for d in doses if d > usual + rounding], [d for d in doses if d < usual - rounding]
        if others := max(above, below, key=len):
            other = others[len(others) // 2]
            return min(usual, other), max(usual, other)
    return usual, usual


def explanation(curves: Curves) -> str:
    schema = curves.schema
    opening = f"The effect is the change in {curves.measure} when {schema.dose} rises between the doses shown"
    ties = [_quartiles_tie(curves, c) for c in range(curves.n_clusters)]
    tied = "the dose that most rows share, and a typical other one"
    if all(ties):
        return f"{opening}: {tied}."
    whose = "the cluster's" if len(ties) > 1 else "its"
    return f"{opening}: {whose} quartiles{f', or else {tied}' * any(ties)}."


def listed(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def some_of(names: Iterable[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if distinct[most:] else "")


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def _quartiles_tie(curves: Curves, cluster: int) -> bool:
    return curves.percentile(cluster, 75) - curves.percentile(cluster, 25) < 1e-9 * curves.dose.scale


def _dose_text(dose: float, rise: float) -> str:
    """With as many digits as it takes to give the rise within 1%, and all of a value that has few."""
    if not (dose and rise):
        return number(dose)
    needed = math.ceil(math.log10(abs(dose) / rise)) + 2
    whole = len(f"{abs(dose):.0f}") * (abs(dose) < 1e12)
    digits = 4 if abs(float(f"{dose:.4g}") - dose) < 1e-9 * rise else 3
    return number(dose) if 1e4 <= abs(dose) < 1e12 and rise > 100 else f"{dose:.{max(digits, needed, whole)}g}"
