"""Doses against one dose, as differences or ratios, and the covariance of the curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cldrf.data.checks import warn
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.options import one_of
from cldrf.result import intervals
from cldrf.result.curves import Curves, Linear
from cldrf.result.headline import number
from cldrf.result.tables import Columns, by_cluster, drawn_doses, with_marks

if TYPE_CHECKING:
    import pandas as pd

SCALES = ("difference", "ratio", "odds_ratio")
_MOST_COVARIED = 5000  # estimates, whose matrix then takes 200 MB
_LARGEST_LOG = 700


def contrast_table(curves: Curves, a: float, b: ArrayLike, scale: str, level: float) -> pd.DataFrame:
    one_of("scale", scale, SCALES)
    reference, doses = curves.grid([a] if a is None else a), curves.grid([b] if b is None else b)
    if len(reference) > 1:
        raise InputError("a is the one dose that the others are compared with. Give several doses as b.")
    parts = [contrasts(curves, c, reference[0], doses, scale, level) for c in range(curves.n_clusters)]
    table = by_cluster(parts, curves.groups)
    return table if np.ndim(b) else table.drop(columns=["dose", "band_lower", "band_upper", "supported"])


def contrasts(curves: Curves, cluster: int, a: float, doses: Floats, scale: str, level: float) -> Columns:
    """A ratio's interval is found on the log scale."""
    both = np.r_[a, doses]
    heights = curves.curve(cluster, both)
    if scale != "difference":
        heights = _logarithm(curves, heights, both, odds=scale == "odds_ratio")
    found = curves.estimates((heights[1:] - heights[:1]).over(np.where(doses == a, np.inf, 1)))  # a's own is exact
    table = intervals.banded(doses, *found, level)
    table["p_value"] = intervals.p_values(*found)
    table["supported"] = curves.supported(cluster, doses) & curves.supported(cluster, both[:1])
    if scale != "difference":
        for name in ("estimate", "lower", "upper", "band_lower", "band_upper"):
            table[name] = np.exp(table[name].clip(-_LARGEST_LOG, _LARGEST_LOG))
        table["se"] = table["se"] * table["estimate"]
    return table


def drawn_contrast(curves: Curves, reference: Any, scale: str, level: float) -> tuple[pd.DataFrame, str]:
    """A figure's table and the name of its axis. By default it is against the largest cluster's median dose."""
    reference = curves.percentile(curves.largest, 50) if reference is None else reference
    doses = drawn_doses(curves, curves.grid(reference))
    table = with_marks(curves, contrast_table(curves, reference, doses, scale, level), doses, points=True)
    measure = {"difference": "change in", "ratio": f"{ratio_name(curves)} of", "odds_ratio": "odds ratio of"}[scale]
    against = f"against a dose of {number(curves.grid(reference)[0])}"
    return table, f"{measure.capitalize()} {curves.schema.outcome}, {against}"


def ratio_name(curves: Curves) -> str:
    """What the field calls the ratio of two of the curve's heights."""
    return "rate ratio" if curves.schema.person_time else "risk ratio" if curves.settings.yes_no else "ratio"


def in_ratios_range(curves: Curves, heights: Floats, odds: bool = False) -> NDArray[np.bool_]:
    share = _shares(curves, heights)
    return (share > 0) & ((share < 1) | (not odds))


def _shares(curves: Curves, heights: Floats) -> Floats:
    """Of the event, where the outcome was two other numbers than 0 and 1."""
    low, high = curves.schema.outcome_ends
    return (heights - low) / (high - low)


def _logarithm(curves: Curves, heights: Linear, doses: Floats, odds: bool) -> Linear:
    if odds and curves.schema.person_time:
        raise InputError('With person_time the curves are rates, which have no odds. Use scale="ratio".')
    if not (inside := in_ratios_range(curves, heights.estimate, odds)).all():
        at = inside.argmin()
        needs = "An odds ratio needs a curve between 0 and 1" if odds else "A ratio needs a curve above zero"
        raise InputError(
            f"{needs}, and that of {curves.schema.outcome!r} is {heights.estimate[at]:.3g} at the dose {doses[at]:g}. "
            f'Use scale="difference", or fit with link="{"logit" if odds else "log"}".'
        )
    share, (low, high) = _shares(curves, heights.estimate), curves.schema.outcome_ends
    rest = 1 - share if odds else 1
    return Linear(np.log(share / rest), heights.over(share * rest * (high - low)).gradients)


def covariance_table(curves: Curves, doses: Floats) -> pd.DataFrame:
    import pandas as pd

    count = curves.n_clusters
    if count * len(doses) > _MOST_COVARIED:
        raise InputError(f"Give at most {_MOST_COVARIED // count:,} doses for a covariance, not {len(doses):,}.")
    heights = [curves.curve(c, doses) for c in range(count)]
    clusters = np.repeat(np.arange(count), len(doses))
    if curves.jointly_known:
        errors = curves.errors(Linear.stacked(heights))
        matrix = errors @ errors.T
    else:
        warn("These clusters share rows or units, and their covariance with each other is unknown. It is given as NaN.")
        matrix = np.full((len(clusters), len(clusters)), np.nan)
        for c, errors in enumerate(map(curves.errors, heights)):
            matrix[np.ix_(clusters == c, clusters == c)] = errors @ errors.T
    index = pd.MultiIndex.from_arrays([clusters, np.tile(doses, count)], names=["cluster", "dose"])
    return pd.DataFrame(matrix, index, index)
