"""Simulated studies with known answers. Each gives every row's outcome at any dose, so its truth needs no algebra."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.stats import poisson

type Array = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """What an outcome may depend on, beside the dose."""

    x: Array  # covariates × rows
    cluster: Array
    noise: Array
    chance: Array  # uniform


def normal(rng: Generator, n: int) -> Array:
    return rng.normal(size=n)


def lines(*pairs: tuple[float, float]) -> Callable[[Array, Rows], Array]:
    """An intercept and a slope for each cluster."""
    intercepts, slopes = np.array(pairs).T
    return lambda t, rows: intercepts[rows.cluster] + slopes[rows.cluster] * t


def confounders(rows: Rows) -> Array:
    return 0.8 * rows.x[0] - 0.6 * rows.x[1] + 0.4 * rows.x[2]


def additive(curve: Callable[[Array, Rows], Array], extra: Callable[[Array, Rows], Array] | None = None) -> Any:
    return lambda t, rows: curve(t, rows) + confounders(rows) + rows.noise + (extra(t, rows) if extra else 0)


@dataclass(frozen=True, eq=False)
class Design:
    outcome: Callable[[Array, Rows], Array]
    shares: Sequence[float] = (1.0,)
    apart: float = 0.0  # between neighbouring clusters' means of the first covariate
    covariates: Callable[[Generator, int], Array] = lambda rng, n: rng.normal(size=(3, n))
    dose: Callable[[Generator, Rows], Array] = lambda rng, rows: (
        0.6 * rows.x[0] - 0.3 * rows.x[1] + normal(rng, len(rows.noise))
    )
    noise: Callable[[Generator, int], Array] = normal
    least_rows: int = 200  # below which the clusters cannot be found
    bounded: bool = False  # the data only bound the curves, so intervals are meant to cover more than 95%
    sampling: Callable[[Rows, Array], Array] | None = field(default=None)  # a row's chance of being observed
    unit_size: int = 1  # rows that share half of their noise and of their dose's
    parallel: bool = False  # the curves differ in level only, so they are kept apart only on request

    @property
    def clusters(self) -> int:
        """The number that the default should report."""
        return 1 if self.parallel else len(self.shares)

    def draw(self, rng: Generator, n: int) -> tuple[Rows, Array]:
        cluster = rng.choice(len(self.shares), n, p=self.shares)
        x = self.covariates(rng, n)
        x[0] += self.apart * (cluster - (len(self.shares) - 1) / 2)
        rows = Rows(x, cluster, self.noise(rng, n), rng.random(n))
        t = self.dose(rng, rows)
        if self.unit_size == 1:
            return rows, t
        shared = rng.normal(size=(2, n // self.unit_size + 1))[:, np.arange(n) // self.unit_size]
        return replace(rows, noise=(rows.noise + shared[0]) / np.sqrt(2)), (t + shared[1]) / np.sqrt(2)

    def study(self, rng: Generator, n: int) -> tuple[dict[str, Any], Array]:
        """The arguments of `cldrf.fit`, and each row's true cluster."""
        rows, t = self.draw(rng, n if self.sampling is None else 6 * n)
        names = [f"x{j + 1}" for j in range(len(rows.x))]
        data = pd.DataFrame({"y": self.outcome(t, rows), "t": t, **dict(zip(names, rows.x, strict=True))})
        arguments: dict[str, Any] = {"outcome": "y", "dose": "t", "covariates": names}
        if self.unit_size > 1:
            data["unit"], arguments["correlated_within"] = np.arange(n) // self.unit_size, "unit"
        if self.sampling is not None:
            chance = self.sampling(rows, data["y"].to_numpy())
            data["weight"], arguments["weights"] = 1 / chance, "weight"
            data = data[rng.random(len(data)) < chance].head(n)
        return arguments | {"data": data}, rows.cluster[data.index]


@cache
def truth(design: Design, rows: int) -> list[tuple[Array, Array]]:
    """Each cluster's doses from its 5% to its 95% point, and its curve there, from a population of `rows`."""
    chunk = 100_000
    first, t = design.draw(np.random.default_rng(0), chunk)
    clusters = range(len(design.shares))
    doses = np.array([np.quantile(t[first.cluster == c], np.linspace(0.05, 0.95, 9)) for c in clusters])
    sums, counts = np.zeros_like(doses), np.zeros(len(doses))
    for part in range(rows // chunk):
        population, _ = design.draw(np.random.default_rng([1, part]), chunk)
        counts += np.bincount(population.cluster)
        for j, dose in enumerate(doses.T):
            sums[:, j] += np.bincount(population.cluster, design.outcome(dose[population.cluster], population))
    return list(zip(doses, sums / counts[:, None], strict=True))


def recorded(design: Design, record: Callable[[Array, Array, Rows], Array], **changes: Any) -> Design:
    return replace(design, outcome=lambda t, rows: record(design.outcome(t, rows), t, rows), **changes)


def zeros(*shares: float) -> Callable[[Array, Array, Rows], Array]:
    return lambda y, t, rows: (10 + y) * (rows.chance > np.array(shares)[rows.cluster])


def counts(log_mean: Callable[[Array, Rows], Array], confounding: float) -> Callable[[Array, Rows], Array]:
    return lambda t, rows: poisson.ppf(rows.chance, np.exp(log_mean(t, rows) + confounding * confounders(rows)))


def mixed_types(rng: Generator, n: int) -> Array:
    level = rng.integers(5, size=n)
    return np.array([rng.exponential(size=n), rng.integers(2, size=n), rng.poisson(2, n), *(level == [[1], [2], [3]])])


def thirty(rng: Generator, n: int) -> Array:
    return 0.9 * rng.normal(size=(30, n)) + 0.4 * normal(rng, n)


def skewed(rng: Generator, n: int) -> Array:
    return rng.exponential(size=n) - 1


def lognormal_dose(rng: Generator, rows: Rows) -> Array:
    return np.exp(0.4 * rows.x[0] + 0.7 * normal(rng, len(rows.noise)))


LINE = lines((1, 1))
ONE = Design(additive(LINE))
TWO = Design(additive(lines((0, 1.4), (0, -1.4))), (0.5, 0.5), apart=1)
APART = Design(additive(lines((0, 1), (5, -0.5))), (0.5, 0.5))

# A name that starts with "one" has one cluster.
DESIGNS: dict[str, Design] = {
    "one-plain": ONE,
    "one-uniform-noise": replace(ONE, noise=lambda rng, n: rng.uniform(-2, 2, n)),
    "one-exponential-noise": replace(ONE, noise=skewed),
    "one-long-tail": replace(ONE, noise=lambda rng, n: rng.lognormal(0, 1, n)),
    "one-heavy-tails": replace(ONE, noise=lambda rng, n: rng.standard_t(3, n)),
    "one-contaminated": replace(ONE, noise=lambda rng, n: normal(rng, n) * np.where(rng.random(n) < 0.05, 6, 1)),
    "one-bow-tie": Design(lambda t, rows: t + confounders(rows) + (0.4 + 0.7 * np.abs(t)) * rows.noise),
    "one-skewed-fan": Design(
        lambda t, rows: t + confounders(rows) + (0.3 + t) * rows.noise, dose=lognormal_dose, noise=skewed
    ),
    "one-multiplicative": Design(lambda t, rows: np.exp(0.4 * t + 0.3 * confounders(rows) + 0.6 * rows.noise)),
    "one-counts": Design(lambda t, rows: np.floor(np.exp(0.8 + 0.3 * t + 0.3 * confounders(rows) + 0.5 * rows.noise))),
    "one-poisson": Design(counts(lines((1, 0.3)), 0.3)),
    "one-five-points": recorded(ONE, lambda y, t, rows: np.clip(np.round(2 + y / 2), 1, 5)),
    "one-censored": recorded(ONE, lambda y, t, rows: np.maximum(y, 0)),
    "one-top-coded": recorded(ONE, lambda y, t, rows: np.minimum(y, 3)),
    "one-heaped": recorded(ONE, lambda y, t, rows: np.where(rows.chance < 0.4, 2 * np.round(y / 2), y)),
    "one-zeros-by-dose": recorded(ONE, lambda y, t, rows: (10 + y) * (rows.chance > 0.6 / (1 + t**2))),
    "one-threshold": Design(additive(lambda t, rows: 4 / (1 + np.exp(-6 * t)))),
    "one-wave": Design(additive(lambda t, rows: 1.5 * np.sin(2 * t))),
    "one-bent-confounder": Design(additive(LINE, lambda t, rows: 2 * np.sin(1.5 * rows.x[0]) + np.abs(rows.x[1]))),
    "one-products": Design(additive(LINE, lambda t, rows: 1.2 * rows.x[0] * rows.x[1])),
    "one-modified": Design(additive(LINE, lambda t, rows: t * np.tanh(1.5 * rows.x[2]))),
    "one-mixed-types": replace(ONE, covariates=mixed_types),
    "one-thirty-covariates": replace(ONE, covariates=thirty),
    "one-few-doses": replace(ONE, dose=lambda rng, rows: rng.binomial(4, 1 / (1 + np.exp(-rows.x[0]))).astype(float)),
    "one-many-undosed": replace(ONE, dose=lambda rng, rows: np.maximum(rows.x[0] + normal(rng, len(rows.noise)), 0)),
    "one-strongly-confounded": replace(ONE, dose=lambda rng, rows: rows.x[0] + 0.45 * normal(rng, len(rows.noise))),
    "one-weighted": replace(ONE, sampling=lambda rows, y: np.where(y > 2, 0.6, 0.15)),
    "one-correlated": replace(ONE, unit_size=10),
    "crossing": replace(TWO, apart=0),
    "crossing-apart": TWO,
    "crossing-gently": replace(TWO, outcome=additive(lines((0, 0.8), (0, -0.8))), least_rows=800),
    "crossing-gently-skewed": replace(TWO, outcome=additive(lines((0, 0.8), (0, -0.8))), noise=skewed, least_rows=800),
    "crossing-skewed": replace(TWO, noise=skewed),
    "crossing-long-tail": replace(TWO, noise=lambda rng, n: rng.lognormal(0, 0.8, n), least_rows=800),
    "crossing-heavy-tails": replace(TWO, noise=lambda rng, n: rng.standard_t(3, n), least_rows=800),
    "crossing-rounded": recorded(TWO, lambda y, t, rows: np.round(y)),
    "crossing-mixed-types": replace(TWO, covariates=mixed_types, least_rows=800),
    "crossing-thirty-covariates": replace(TWO, covariates=thirty, least_rows=800),
    "crossing-weighted": replace(TWO, sampling=lambda rows, y: np.where(y > 1, 0.6, 0.2), least_rows=800),
    "crossing-correlated": replace(TWO, unit_size=10, least_rows=800),
    "responders": Design(additive(lines((0, 0), (0, 2))), (0.6, 0.4), dose=lognormal_dose, least_rows=800),
    "unequal-noise": Design(
        lambda t, rows: lines((0, 1), (3, -1))(t, rows) + confounders(rows) + (0.4 + 1.2 * rows.cluster) * rows.noise,
        (0.5, 0.5),
    ),
    "own-confounding": replace(APART, outcome=additive(lines((0, 1), (4, -1)), lambda t, r: 2 * r.cluster * r.x[1])),
    "two-multiplicative": Design(
        lambda t, rows: np.exp(lines((0, 0.5), (1.5, -0.3))(t, rows) + 0.2 * confounders(rows) + 0.3 * rows.noise),
        (0.5, 0.5),
    ),
    "two-poisson": Design(counts(lines((1.5, 0.3), (3.2, -0.2)), 0.15), (0.5, 0.5)),
    "two-saturating": replace(
        APART, outcome=additive(lambda t, rows: (4 * rows.cluster - 2) * np.tanh(t)), apart=1, least_rows=800
    ),
    "parallel": Design(additive(lines((0, 1), (4.5, 1))), (0.6, 0.4), parallel=True),
    "parallel-narrowly": Design(additive(lines((0, 1), (3.5, 1))), (0.5, 0.5), least_rows=800, parallel=True),
    "doses-apart": replace(
        APART, dose=lambda rng, rows: 0.6 * rows.x[0] - 3 * rows.cluster + normal(rng, len(rows.noise))
    ),
    "rare": Design(additive(lines((0, 1), (6, -1.5))), (0.95, 0.05), least_rows=800),
    "three-fanning": Design(additive(lines((0, 2), (3, 0), (6, -2))), (0.5, 0.3, 0.2), apart=1, least_rows=800),
    "six": Design(
        additive(lines((0, 1), (7, -1), (14, 0), (21, 2), (28, -2), (35, 0.5))), [1 / 6] * 6, apart=0.5, least_rows=400
    ),
    "top-coded": recorded(APART, lambda y, t, rows: np.minimum(y, 6)),
    "floored": recorded(APART, lambda y, t, rows: np.maximum(y, -0.5)),
    "floored-skewed": recorded(replace(APART, noise=skewed), lambda y, t, rows: np.maximum(y, -1), least_rows=800),
    "crossing-floored": recorded(TWO, lambda y, t, rows: np.maximum(y, -2), least_rows=800),
    "zeros-adjoining": recorded(
        APART, lambda y, t, rows: np.abs(3 + y) * (rows.chance > 0.5 / (1 + np.exp(2 * rows.x[0]))), bounded=True
    ),
    "equal-zeros": recorded(APART, zeros(0.3, 0.3), bounded=True),
    "unequal-zeros": recorded(APART, zeros(0.5, 0.05), bounded=True),
    "unequal-zeros-apart": recorded(APART, zeros(0.5, 0.05), apart=2.5, bounded=True),
}
