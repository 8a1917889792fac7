"""The simulation designs of Cerqua, Di Stefano and Mattera (arXiv 2409.08773), with their true clusters and curves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from cldrf.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Simulation:
    data: pd.DataFrame  # y, t, x1, x2
    labels: NDArray[np.int64]  # each row's true cluster, numbered in the paper's order from 0
    curves: tuple[Callable[[Any], Any], ...]  # each cluster's mean outcome at given doses

    @property
    def covariates(self) -> list[str]:
        return ["x1", "x2"]


@dataclass(frozen=True)
class _Cluster:
    """Covariates are uniform on their ranges. Dose and outcome have standard normal noise."""

    x1: tuple[float, float]
    x2: tuple[float, float]
    dose: tuple[float, float, float]  # on 1, x1, x2
    outcome: tuple[float, ...]  # on 1, t, t^2


# Section 5 and Appendix B. The appendix prints the last range as [0.9, 0.1], and the first x2 range as [0, 0.4];
# Section 5's [0, 0.5] is used throughout, so that the designs nest.
_LINEAR = (
    _Cluster(x1=(0.0, 0.4), x2=(0.0, 0.5), dose=(0, 1.7, 2.0), outcome=(5, 1)),
    _Cluster(x1=(0.2, 0.6), x2=(0.3, 0.6), dose=(0, 1.2, 1.2), outcome=(15, -2)),
    _Cluster(x1=(0.5, 0.8), x2=(0.5, 0.9), dose=(0, 0.7, 0.5), outcome=(-5, -0.01)),
    _Cluster(x1=(0.7, 1.0), x2=(0.7, 1.0), dose=(0, 0.5, 0.2), outcome=(25, 2)),
    _Cluster(x1=(0.9, 1.0), x2=(0.9, 1.0), dose=(0, 0.4, 0.1), outcome=(-20, -10)),
)
# Section 2.
_MOTIVATING = (
    _Cluster(x1=(0.0, 0.4), x2=(0.0, 0.4), dose=(3, 1.5, 1.2), outcome=(5, 2, 1.6)),
    _Cluster(x1=(0.2, 0.6), x2=(0.3, 0.6), dose=(3, 1.8, 1.5), outcome=(15, -1, -1.6)),
    _Cluster(x1=(0.5, 0.8), x2=(0.5, 0.9), dose=(3, 2.0, 1.8), outcome=(-5, 2)),
    _Cluster(x1=(0.7, 1.0), x2=(0.7, 1.0), dose=(3, 2.2, 2.0), outcome=(25, -1)),
)
DESIGNS = {
    "paper-3": _LINEAR[:3],
    "paper-4": _LINEAR[:4],
    "paper-5": _LINEAR,
    "paper-random-dose": tuple(replace(cluster, dose=(1, 0, 0)) for cluster in _LINEAR[:4]),  # Appendix C
    "paper-motivating": _MOTIVATING,
}


def simulate(name: str, n: int = 800, seed: int = 0) -> Simulation:
    """Draw `n` rows from one of the paper's designs, in equal clusters and in random order."""
    import pandas as pd

    if name not in DESIGNS:
        raise InputError(f"There is no design {name!r}. Choose one of {', '.join(DESIGNS)}.")
    clusters = DESIGNS[name]
    if not isinstance(n, int | np.integer) or n < len(clusters):
        raise InputError(f"n must be a whole number of rows, at least {len(clusters)} for {name}, not {n!r}.")
    try:
        rng = np.random.default_rng(seed)
    except TypeError, ValueError:
        raise InputError(f"seed must be a whole number that is zero or more, not {seed!r}.") from None
    labels = rng.permutation(n) % len(clusters)
    columns = np.empty((4, n))
    for label, cluster in enumerate(clusters):
        rows = np.flatnonzero(labels == label)
        columns[:, rows] = _draw(cluster, len(rows), rng)
    data = pd.DataFrame(columns.T, columns=["y", "t", "x1", "x2"], copy=False)
    return Simulation(data, labels, tuple(Polynomial(cluster.outcome) for cluster in clusters))


def _draw(cluster: _Cluster, n: int, rng: np.random.Generator) -> list[NDArray[np.float64]]:
    x1, x2 = rng.uniform(*cluster.x1, n), rng.uniform(*cluster.x2, n)
    intercept, on_x1, on_x2 = cluster.dose
    t = rng.normal(intercept + on_x1 * x1 + on_x2 * x2)
    return [rng.normal(Polynomial(cluster.outcome)(t)), t, x1, x2]
