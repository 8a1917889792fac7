"""How strong an omitted confounder must be to explain an effect away.

The bounds are Cinelli and Hazlett's (2020), which Chernozhukov and others (2026) show to hold for a flexible model too.
The E-value is VanderWeele and Ding's (2017).
"""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.result.contrasts import contrasts, in_ratios_range
from cldrf.result.curves import Curves, Strengths
from cldrf.result.headline import compared_doses
from cldrf.result.tables import Columns, by_cluster, tested

if TYPE_CHECKING:
    import pandas as pd

_STEP = 1e-6


def sensitivity_table(curves: Curves, times: Any, doses: Any, level: float) -> pd.DataFrame:
    if doses is not None and len(doses := curves.grid(doses)) != 2:
        raise InputError("doses must be the two that the E-value's ratio compares, as in (0, 10).")
    parts = [sensitivity_columns(curves, c, times, doses, level) for c in range(curves.n_clusters)]
    return by_cluster(parts, curves.groups)


def sensitivity_columns(
    curves: Curves, cluster: int, times: Any = 1, doses: Any = None, level: float = 0.95
) -> Columns:
    """A line for each covariate, the one that would bias most first. With none, one line for no confounder."""
    if not (isinstance(times, Real) and 0 < float(times) < math.inf):
        raise InputError(f"times must be a number above zero, such as 2, not {times!r}.")
    strengths, slope = curves.strengths(cluster), tested(curves.average_slope(cluster), level)
    estimate, reach = slope["estimate"][0], slope["upper"][0] - slope["estimate"][0]
    whole = {
        "estimate": estimate,
        "robustness": robustness(strengths, abs(estimate)),
        "robustness_interval": robustness(strengths, max(abs(estimate) - reach, 0)),
    }
    if doses is not None or curves.suits_ratios:
        whole |= _e_values(curves, cluster, doses, level)
    names = np.array(strengths.covariates or [""], object)
    shares = np.array([strengths.dose_shares, strengths.outcome_shares]) if strengths.covariates else np.zeros((2, 1))
    of_dose, of_outcome = _bounds(shares, float(times))
    moved = bias(strengths, of_dose, of_outcome)
    adjusted, finite = estimate - math.copysign(1, estimate) * moved, np.isfinite(moved)
    reaches = np.where(finite, reach * _widening(shares, float(times)), 0)
    lower, upper = np.where(finite, adjusted - reaches, -np.inf), np.where(finite, adjusted + reaches, np.inf)
    own = {"covariate": names, "dose_share": of_dose, "outcome_share": of_outcome, "adjusted": adjusted}
    order = np.argsort(-moved, kind="stable")
    own = {name: values[order] for name, values in (own | {"lower": lower, "upper": upper}).items()}
    return {name: np.full(len(names), value) for name, value in whole.items()} | own


def bias(strengths: Strengths, of_dose: Floats, of_outcome: Floats) -> Floats:
    """The most that a confounder with these partial R² can move the average slope."""
    return np.where(of_dose < 1, _unit(strengths) * _bias_factor(of_dose, of_outcome), np.inf)


def _bias_factor(of_dose: Floats, of_outcome: Floats) -> Floats:
    return np.sqrt(of_outcome * of_dose / np.maximum(1 - of_dose, 1e-12))


def _widening(shares: Floats, times: float) -> Floats:
    """Of an interval, as a covariate's strength is only estimated.

    In the units of the bias factor, the slope's error is 1 / √n and a partial correlation's (1 - r²) / √n. The
    slope's and the covariate's coefficient are correlated as dose and covariate are, and the worse sign is taken.
    """
    roots, factor = np.sqrt(shares), _bias_factor(*_bounds(shares, times))
    moved = [_bias_factor(*_bounds((roots + _STEP * (1 - shares) * one[:, None]) ** 2, times)) for one in np.eye(2)]
    by_dose, by_outcome = (np.array(moved) - factor) / _STEP
    return np.asarray(np.sqrt(1 + by_dose**2 + by_outcome**2 + 2 * roots[0] * by_outcome))


def robustness(strengths: Strengths, size: float) -> float:
    """The partial R², with both the dose and the outcome, at which the bias is `size`."""
    return 2 * size / (size + math.hypot(size, 2 * _unit(strengths))) if size else 0.0


def _unit(strengths: Strengths) -> float:
    return math.sqrt(max(strengths.outcome_variance, 0) / max(strengths.dose_variance, 1e-300))


def _bounds(shares: Floats, times: float) -> tuple[Floats, Floats]:
    """A confounder's partial R², were it `times` as strong as each covariate. They reach one where it cannot be."""
    dose, outcome = shares.clip(0, 1 - 1e-12)
    of_dose = np.minimum(times * dose / (1 - dose), 1)
    overlap = np.minimum(dose * of_dose / np.maximum(1 - times * dose, 1e-12), 1 - 1e-12)
    of_outcome = (math.sqrt(times) + np.sqrt(overlap)) ** 2 / (1 - overlap) * outcome / (1 - outcome)
    return of_dose, np.minimum(of_outcome, 1)


def _e_values(curves: Curves, cluster: int, doses: Any, level: float) -> dict[str, float]:
    """NaN where a straight line through a yes/no outcome has fallen below zero, and so has no ratio."""
    pair = np.array(compared_doses(curves, cluster)) if doses is None else doses
    ratio = lower = upper = math.nan
    if doses is not None or in_ratios_range(curves, curves.curve(cluster, pair).estimate).all():
        found = contrasts(curves, cluster, pair[0], pair[1:], "ratio", level)
        ratio, lower, upper = (float(found[name][0]) for name in ("estimate", "lower", "upper"))
    nearest = float(np.clip(1, lower, upper))
    return {"ratio": ratio, "e_value": e_value(ratio), "e_value_interval": e_value(nearest)}


def e_value(ratio: float) -> float:
    away = max(ratio, 1 / ratio)
    return away + math.sqrt(away) * math.sqrt(away - 1)
