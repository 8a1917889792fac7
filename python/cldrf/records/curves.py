"""Each cluster's outcome model and curve, their covariance and their checks: cpp/curves to cpp/diagnostics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records.columns import DoseModel, Factor, Feature, Term

type Link = Literal["identity", "log", "logit"]
type Adjustment = Literal["flexible", "linear", "through_gps"]


@dataclass(frozen=True, eq=False)
class OutcomeModel:
    terms: Sequence[Term]
    coefficients: Floats
    features: Sequence[Feature] = ()
    link: Link = "identity"


@dataclass(frozen=True, eq=False)
class BasisFunction:
    dose: Factor
    gps_power: int


@dataclass(frozen=True, eq=False)
class Quadrature:
    nodes: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    basis: Sequence[BasisFunction]
    coefficients: Floats
    dose: DoseModel
    expected: Quadrature
    expected_knots: Floats
    link: Link = "identity"
    nodes: Floats = field(default_factory=lambda: np.empty(0))
    features: Sequence[Feature] = ()


@dataclass(frozen=True, eq=False)
class ClusterSize:
    rows: float
    weight: float
    effective: float
    mean_outcome: float
    certainty: float
    units: float = 0.0


@dataclass(frozen=True, eq=False)
class Cluster:
    size: ClusterSize
    dose_percentiles: Floats
    model: OutcomeModel
    noise: float
    curve: Curve
    unsupported: Sequence[Sequence[float]] = ()


@dataclass(frozen=True, eq=False)
class Variances:
    curves: Sequence[Floats]
    coefficients: Sequence[Floats]


@dataclass(frozen=True, eq=False)
class Freedom:
    units: int
    degrees: Floats
    likeness: Floats


@dataclass(frozen=True, eq=False)
class Covariance(Variances):
    units: int
    freedom: Sequence[Freedom] = ()
    second_way: Variances | None = None
    strata: int = 0
    lonely_strata: int = 0


@dataclass(frozen=True, eq=False)
class BalanceSums:
    gram: Floats
    within_gram: Floats
    balanced_gram: Floats
    effective: float
    expected: Floats
    sureness: Floats
    placebo: Floats


@dataclass(frozen=True, eq=False)
class SlopeQuestion:
    by: Sequence[Term]
    tapered: bool = False
    between: Sequence[float] | None = None
    centres: Sequence[Floats] = ()


@dataclass(frozen=True, eq=False)
class SlopeSums:
    gram: Floats
    totals: Floats
    gradient: Floats
    meat: Floats
    second_way: Floats


@dataclass(frozen=True, eq=False)
class StrengthQuestion:
    covariates: Sequence[Term]
    benchmarks: Sequence[Sequence[int]]
    learnt: Sequence[Term]
    dose: Sequence[Term]
    tapered: bool


@dataclass(frozen=True, eq=False)
class StrengthSums:
    outcome_variance: float
    dose_variance: float
    dose_shares: Floats
    outcome_shares: Floats


@dataclass(frozen=True, eq=False)
class PenalisedRegression:
    designs: Sequence[Floats]
    weights: Floats
    ridge: Floats
    shrinkage: Floats
    gps_columns: Sequence[int]
