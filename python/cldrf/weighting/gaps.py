"""Where no row has a dose, a local polynomial is free to swing. The curve there is a straight line."""

from collections.abc import Callable

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records.independence import LocalCurve


def bridged(curve: Callable[[Floats], LocalCurve], doses: Floats, starts: Floats, ends: Floats) -> LocalCurve:
    """The gaps are in rising order. From each one's start, the slope is that of its line."""
    gap = np.searchsorted(starts, doses, "right") - 1
    inside = (gap >= 0) & (doses <= ends[gap]) if len(starts) else np.zeros(len(doses), bool)
    if not inside.any():
        return curve(doses)
    lows, highs = np.where(inside, starts[gap], doses), np.where(inside, ends[gap], doses)
    nodes = np.unique([lows, highs])
    low, high = (np.equal.outer(each, nodes) * 1.0 for each in (lows, highs))
    rise = (high - low) / np.where(inside, highs - lows, 1)[:, None]
    weights = np.block([[low + rise * (doses - lows)[:, None], 0 * low], [rise, low * ~inside[:, None]]])
    found = curve(nodes)
    estimates, slopes = np.split(weights @ np.r_[found.estimates, found.slopes], 2)
    return LocalCurve(estimates, slopes, weights @ found.covariance @ weights.T)
