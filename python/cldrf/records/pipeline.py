"""What an analysis takes and gives: cpp/pipeline and cpp/analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cldrf.data.sample import Floats
from cldrf.records.clustering import Assignment, PaperModel
from cldrf.records.columns import Factor, Family, Scaling
from cldrf.records.curves import Adjustment, Cluster, Covariance, Link

type Ending = Literal["converged", "max_iter", "cycled", "collapsed"]


@dataclass(frozen=True, eq=False)
class Limits:
    max_iter: int = 200
    tol: float | None = None


@dataclass(frozen=True, eq=False)
class Run:
    iterations: int
    ending: Ending
    objective: float


@dataclass(frozen=True, eq=False)
class Tried:
    clusters: int
    criterion: float
    components: int
    distinct: bool


@dataclass(frozen=True, eq=False)
class Division:
    clusters: Sequence[Cluster]
    covariance: Covariance


@dataclass(frozen=True, eq=False)
class Summary:
    scaling: Scaling
    assignment: Assignment
    paper: PaperModel | None
    selection: Sequence[Tried]
    run: Run
    clusters: Sequence[Cluster]
    covariance: Covariance
    pooled: Division | None = None
    levels: Division | None = None


@dataclass(frozen=True, eq=False)
class Options:
    clusterer: str
    estimator: str
    allowed: Sequence[int] = ()
    groups: Sequence[str] = ()
    start: int = 0
    powers: Sequence[tuple[int, int]] | None = None
    adjustment: Adjustment = "flexible"
    link: Link = "identity"
    limits: Limits = Limits()
    seed: int = 0
    family: Family = "normal"
    earlier: Summary | None = None
    modifiers: Sequence[Factor] = ()


@dataclass(frozen=True, eq=False)
class Draw:
    clusters: int
    overlap: Floats
    curves: Floats


@dataclass(frozen=True, eq=False)
class Resamples:
    draws: Sequence[Draw]
    agreements: Floats


@dataclass(frozen=True, eq=False)
class ClusterTest:
    statistic: float | None
    p_value: float
    draws: int
