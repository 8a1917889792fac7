"""Intervals, simultaneous bands and p-values, from estimates and a square root of their covariance."""

import math
from collections.abc import Callable
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cldrf.data.sample import Floats
from cldrf.errors import InputError

_NODES, _WEIGHTS = 0.5 + np.array([-1, 0, 1]) * math.sqrt(0.15), np.array([5, 8, 5]) / 18  # Gauss-Legendre on [0, 1]


# From estimates, their standard errors and a critical value, which may be one for each.
type Limits = Callable[[Floats, Floats, Any], tuple[Floats, Floats]]
# Degrees of freedom of Student's t, for all estimates or for each. None is the normal distribution.
type Degrees = float | Floats | None


def symmetric(estimate: Floats, se: Floats, critical: Any) -> tuple[Floats, Floats]:
    return estimate - critical * se, estimate + critical * se


def with_rounding(covariance: Floats) -> Floats:
    """Of standardised parameters. If a covariate copies the outcome, the residuals are smaller than their rounding."""
    return covariance + 1e-23 * np.eye(len(covariance))


def root_of(covariance: Floats) -> Floats:
    scale = np.sqrt(np.abs(covariance.diagonal())) + 1e-150
    values, vectors = np.linalg.eigh(covariance / scale / scale[:, None])
    return np.asarray(scale[:, None] * vectors * np.sqrt(np.maximum(values, 0)))


def standard_errors(errors: Floats) -> Floats:
    """By the slower `hypot` only where a square would overflow or vanish."""
    squares = np.einsum("ij,ij->i", errors, errors)
    return np.asarray(
        np.sqrt(squares) if 1e-290 < squares.min() <= squares.max() < 1e290 else np.hypot.reduce(errors, 1)
    )


def with_second_way(errors: Floats, gradient: Floats, second: Floats) -> Floats:
    """A second way of correlation can only add to a variance. Clipping its matrix instead would pad them all."""
    added, directions = np.vecdot(gradient @ second, gradient).clip(0), gradient @ root_of(second)
    return np.hstack([errors, directions * (np.sqrt(added) / (standard_errors(directions) + 1e-300))[:, None]])


def critical_value(level: float, freedom: Degrees) -> Any:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    if freedom is None:
        return -NormalDist().inv_cdf((1 - level) / 2)
    from scipy.special import stdtrit

    value = -stdtrit(freedom, (1 - level) / 2)
    return value if np.ndim(value) else float(value)


def p_value(score: float, freedom: Degrees) -> float:
    """Two-sided."""
    if freedom is None:
        return math.erfc(abs(score) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(np.min(freedom), -abs(score)))


def p_values(estimate: Floats, errors: Floats, freedom: Degrees) -> Floats:
    """Each estimate's own."""
    each = np.broadcast_to(np.array(freedom), estimate.shape)
    return np.array(list(map(p_value, _scores(estimate, errors), each, strict=True)))


def _scores(estimate: Floats, errors: Floats) -> Floats:
    return np.asarray(np.abs(estimate) / np.maximum(standard_errors(errors), 1e-12 * np.abs(estimate) + 1e-300))


def _typical(freedom: Degrees) -> float | None:
    return None if freedom is None else float(1 / np.mean(np.divide(1, freedom)))


def _as_rare(score: Any, given: Degrees, wanted: Degrees) -> Any:
    """The score that is as rare with the `wanted` degrees of freedom as this one is with the `given`."""
    if not (isinstance(given, np.ndarray) or isinstance(wanted, np.ndarray)):
        return score
    from scipy.special import stdtr, stdtrit

    return -stdtrit(wanted, np.maximum(stdtr(given, -score), 1e-100))


def p_all_zero(estimate: Floats, errors: Floats, freedom: Degrees) -> float:
    """By the rarest of the standard scores, for rows in the order of their doses."""
    typical = _typical(freedom)
    return min(1.0, exceedance(errors, typical)(float(_as_rare(_scores(estimate, errors), freedom, typical).max())))


def exceedance(errors: Floats, freedom: float | None) -> Callable[[float], float]:
    """The chance that any of a curve's standard scores exceeds a value, for rows in the order of their doses.

    Either the first score exceeds it, or a later one does when its neighbour did not. The expected number of such
    crossings is Hunter's (1976) and Worsley's (1982), and they are taken as rare and independent. For a smooth curve
    this is nearly exact, and it needs no simulation.
    """
    directions = errors / (standard_errors(errors)[:, None] + 1e-300)
    half_angles = np.arccos(np.minimum(np.abs(np.vecdot(directions[1:], directions[:-1])), 1))[:, None] / 2
    stretch, weights = np.cos(half_angles * _NODES).ravel() ** -2, (half_angles * _WEIGHTS).ravel()

    def chance(value: float) -> float:
        square = value * value
        beyond = (
            np.exp(-square / 2 * stretch) if freedom is None else (1 + square / freedom * stretch) ** (-freedom / 2)
        )
        first, crossings = p_value(value, freedom), 2 / math.pi * float(weights.dot(beyond))
        return first - (1 - first) * math.expm1(-crossings)

    return chance


def band_value(errors: Floats, level: float, freedom: float | None) -> float:
    """The multiple of the standard errors that covers all estimates at once, by the secant method."""
    chance, last = exceedance(errors, freedom), float(critical_value(level, freedom))
    value, missed = 1.2 * last, math.log(chance(last) / (1 - level))
    if missed < 1e-9:
        return last
    for _ in range(50):
        if abs(miss := math.log(chance(value) / (1 - level))) < 1e-9:
            break
        value, last, missed = value - miss * (value - last) / (miss - missed), value, miss
    return value


def pointwise(
    estimate: Floats, se: Floats, level: float, freedom: Degrees, limits: Limits = symmetric
) -> dict[str, Floats]:
    lower, upper = limits(estimate, se, critical_value(level, freedom))
    return {"estimate": estimate, "se": se, "lower": lower, "upper": upper}


def from_draws(draws: ArrayLike, level: float) -> dict[str, Any]:
    """The standard error and the percentile interval, from a bootstrap's or a posterior's draws on the first axis."""
    draws = np.asarray(draws)
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    found = {"se": draws.std(axis=0, ddof=1), "lower": lower, "upper": upper}
    return {name: float(value) for name, value in found.items()} if draws.ndim == 1 else found


def banded(
    doses: Floats, estimate: Floats, errors: Floats, freedom: Degrees, level: float, limits: Limits = symmetric
) -> dict[str, Floats]:
    """The columns of a curve table, from `dose` to `band_upper`."""
    se = standard_errors(errors)
    typical = _typical(freedom)
    order = doses.argsort()
    order = order[se[order] > 0] if se.any() else order  # an exact value, as of a dose against itself, cannot miss
    critical = _as_rare(band_value(errors[order], level, typical), typical, freedom)
    lower, upper = limits(estimate, se, critical)
    return (
        {"dose": doses} | pointwise(estimate, se, level, freedom, limits) | {"band_lower": lower, "band_upper": upper}
    )
