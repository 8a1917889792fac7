"""The estimators for a yes/no treatment: cpp/binary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cldrf.data.sample import Floats
from cldrf.records import Scaling, Tried

type Method = Literal["regression", "interacted", "weighted", "normalised", "doubly_robust", "cross_fitted"]


@dataclass(frozen=True, eq=False)
class EffectOptions:
    method: Method
    on_treated: bool
    outcome_covariates: Sequence[int]
    propensity_covariates: Sequence[int]
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class AverageEffect:
    estimate: float
    se: float
    freedom: Floats
    propensity: Floats
    set_aside: list[int]
    unmodelled: list[list[int]]
    separated: Sequence[bool]
    complete: bool
    culprit: int


@dataclass(frozen=True, eq=False)
class Process:
    scaling: Scaling
    half_widths: Floats
    orders: Floats
    shapes: Floats
    scales: Floats


@dataclass(frozen=True, eq=False)
class ProcessDraws:
    hyperparameters: Floats
    mean: Floats
    sd: Floats
    treated_variance: float
    zeros_apart: bool


@dataclass(frozen=True, eq=False)
class ClusterEffects:
    effects: Floats
    shares: Floats
    mean_outcomes: Floats
    covariance: Floats
    means: Floats
    deviations: Floats
    memberships: Floats
    features: Sequence[int]
    selection: Sequence[Tried]
    one_cluster: float
    freedom: Floats
    converged: bool
