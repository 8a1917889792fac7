"""Studies with a cornered confounder, with missing values or with person-time, each with its true curve."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

COVARIATES = ["a", "b", "c", "d", "e"]
_IN_CORNER = 0.6**3


@dataclass(frozen=True)
class Study:
    table: pd.DataFrame
    curve: Callable[[float], float]


def _rows(rng: np.random.Generator, n: int) -> tuple[pd.DataFrame, np.ndarray]:
    x = rng.uniform(-1, 1, (n, len(COVARIATES)))
    return pd.DataFrame(x, columns=COVARIATES), (x[:, :3] > -0.2).all(axis=1) * 1.0


def corner(rng: np.random.Generator, n: int) -> Study:
    """Rows that are high in three covariates at once get more of the dose and of the outcome."""
    table, inside = _rows(rng, n)
    t = 2 * inside + rng.normal(size=n)
    return Study(table.assign(t=t, y=t + 4 * inside + rng.normal(size=n)), lambda t: t + 4 * _IN_CORNER)


def bent(rng: np.random.Generator, n: int) -> Study:
    """The curve bends, and in the corner the dose varies more and does more."""
    table, inside = _rows(rng, n)
    t = 1.5 * inside + (1 + inside / 2) * rng.normal(size=n)
    y = np.sin(t) + (2 + t / 2) * inside + table["d"] + rng.normal(size=n)
    return Study(table.assign(t=t, y=y), lambda t: np.sin(t) + (2 + t / 2) * _IN_CORNER)


def risk(rng: np.random.Generator, n: int) -> Study:
    def chance(t, inside):
        return expit(-1.5 + 0.6 * t + 2 * inside)

    table, inside = _rows(rng, n)
    t = 1.5 * inside + rng.normal(size=n)
    table = table.assign(t=t, y=rng.random(n) < chance(t, inside))
    return Study(table, lambda t: _IN_CORNER * chance(t, 1) + (1 - _IN_CORNER) * chance(t, 0))


def kinds(rng: np.random.Generator, n: int) -> Study:
    """Two hidden clusters, with the corner in both. The curve is that of the lower."""
    study, upper = corner(rng, n), rng.random(n) < 0.4
    return Study(study.table.assign(y=study.table["y"] + upper * (12 - 2 * study.table["t"])), study.curve)


def smooth(rng: np.random.Generator, n: int) -> Study:
    """No learner is needed."""
    table, _ = _rows(rng, n)
    t = table["a"] + table["b"] / 2 + rng.normal(size=n)
    return Study(table.assign(t=t, y=t + 2 * table["a"] + np.sin(2 * table["b"]) + rng.normal(size=n)), lambda t: t)


def imputed(table: pd.DataFrame, column: str, given: list[str], count: int, rng: np.random.Generator) -> list:
    """Draws from the posterior of a normal regression, as mice's method "norm" does."""
    gaps, design = table[column].isna().to_numpy(), np.column_stack([np.ones(len(table)), table[given]])
    seen, values = design[~gaps], table[column].to_numpy()[~gaps]
    coefficients, (squares,), *_ = np.linalg.lstsq(seen, values)
    root, tables = np.linalg.cholesky(np.linalg.inv(seen.T @ seen)), []
    for _ in range(count):
        spread = np.sqrt(squares / rng.chisquare(len(seen) - len(coefficients)))
        drawn = coefficients + spread * root @ rng.normal(size=len(coefficients))
        tables.append(table.copy())
        tables[-1].loc[gaps, column] = design[gaps] @ drawn + spread * rng.normal(size=gaps.sum())
    return tables


def with_gaps(rng: np.random.Generator, n: int, column: str = "a") -> Study:
    """The true curve is the dose itself. A third of `column` is missing, mostly where the outcome is high."""
    a = rng.normal(size=n)
    t = a / 2 + rng.normal(size=n)
    table = pd.DataFrame({"y": t + a + rng.normal(size=n), "t": t, "a": a})
    table.loc[rng.random(n) < expit(table["y"] - 1.2), column] = np.nan
    return Study(table, lambda t: t)


def counted(rng: np.random.Generator, n: int, follow_up: bool = False) -> Study:
    """Overdispersed counts in very unequal times, or first events. The curve is the rate over the rows' person-time."""
    a, years = rng.normal(size=n), rng.lognormal(0, 1, n)
    t = a / 2 + rng.normal(size=n)
    rate = np.exp(-1 + t / 2 + 0.4 * a)
    if follow_up:
        waited = rng.exponential(1 / rate)
        y, years = waited < years, np.minimum(waited, years)
    else:
        y = rng.poisson(years * rate * rng.gamma(4, 1 / 4, n))
    table = pd.DataFrame({"y": y, "t": t, "a": a, "years": years})
    return Study(table, lambda t: np.exp(-1 + t / 2) * np.average(np.exp(0.4 * a), weights=years))
