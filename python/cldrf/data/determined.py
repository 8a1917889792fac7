"""Refuses covariates that fix the dose. No two like rows then have different doses, so no effect can be told."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cldrf.data.sample import Column, Floats, Rows
from cldrf.errors import InputError

_GLANCE, _SECOND_LOOK = 200, 20_000  # rows
_MOST_BENT = 30  # covariates, beyond which they are only taken as they are
_LEAST_VALUES = 20  # of one covariate, or the dose could follow it by chance
_ROUNDING = 1e-3  # of the dose's spread


def refuse_determined_dose(rows: Rows) -> None:
    """A few rows clear nearly any table. Only a suspect gets a second look."""
    if not rows.covariates:
        return
    for count in (_GLANCE + 2 * len(rows.covariates), _SECOND_LOOK):
        if not (cause := _cause(rows, count)):
            return
    raise InputError(
        f"The covariates determine the dose {rows.schema.dose!r}: {cause}. As it does not vary among like rows, its "
        "effect cannot be told from theirs. Leave out any covariate that is its source, or its copy."
    )


def _cause(rows: Rows, count: int) -> str | None:
    assert rows.dose is not None
    picked = np.random.default_rng(0).choice(rows.n_rows, min(count, rows.n_rows), replace=False)
    doses, ranks = np.unique(rows.dose[picked], return_inverse=True)
    if len(doses) < 3:
        return None
    x = _matrix(rows.covariates, picked)
    numeric = [j for j, column in enumerate(rows.covariates) if column.level is None]
    first = slice(_GLANCE if count < _SECOND_LOOK else None)
    if (alone := _followed(ranks[first], x[numeric, first])) is not None:
        return f"it follows from {rows.schema.columns[numeric[alone]]!r}"
    if len(numeric) <= _MOST_BENT and len(doses) > 2 * (len(x) + 2 * len(numeric) + 1):
        x = np.vstack([x, _standardised(x[numeric]) ** 2, np.log(x[x.min(axis=1) > 0])])
    scales = [doses, *([np.sqrt(doses)] if doses[0] >= 0 else []), *([np.log(doses)] if doses[0] > 0 else [])]
    return "together they give it" if _fits_exactly(np.array(scales), ranks, x) else None


def _matrix(columns: Sequence[Column], picked: NDArray[np.intp]) -> Floats:
    return np.array([c.values[picked] if c.level is None else c.values[picked] == c.level for c in columns], float)


def _followed(ranks: NDArray[np.intp], x: Floats) -> int | None:
    """The covariate along which the dose only rises or falls, with at most two turns. Ties are in random order."""
    order = x.argsort(axis=1)
    travel = np.abs(np.diff(ranks[order])).sum(axis=1)
    for j in np.flatnonzero((travel <= 3 * ranks.max()) & (10 * travel < np.abs(np.diff(ranks)).sum())):
        _, places, counts = np.unique(x[j], return_inverse=True, return_counts=True)
        steps = np.sign(np.diff(np.bincount(places, ranks) / counts))
        # Bins of the dose leave it free within them.
        is_fine = len(counts) >= max(_LEAST_VALUES, 0.6 * len(np.unique(ranks)))
        if is_fine and np.count_nonzero(np.diff(steps[steps != 0])) <= 2:
            return int(j)
    return None


def _fits_exactly(scales: Floats, ranks: NDArray[np.intp], x: Floats) -> bool:
    """Whether a regression leaves every row only rounding, on any of the scales of the distinct doses."""
    if len(ranks) < 2 * (len(x) + 1):
        return False
    x, targets = _standardised(x), scales[:, ranks]
    targets -= targets.mean(axis=1, keepdims=True)
    slopes = np.linalg.solve(x @ x.T + 1e-9 * np.eye(len(x)), x @ targets.T)
    quartile = scales.shape[1] // 4
    spreads = scales[:, -1 - quartile] - scales[:, quartile]
    return bool((np.abs(targets - slopes.T @ x).max(axis=1) < _ROUNDING * spreads).any())


def _standardised(x: Floats) -> Floats:
    x = x - x.mean(axis=1, keepdims=True)
    return np.asarray(x / (np.abs(x).max(axis=1, keepdims=True) + 1e-300))
