"""Each cluster's outcome model and curve, their covariance and their checks: cpp/curves to cpp/diagnostics."""

from collections.abc import Sequence
from dataclasses import dataclass

from cldrf.data.sample import Floats
from cldrf.records.columns import DoseModel, Factor, Term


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


@dataclass(frozen=True, eq=False)
class ClusterSize:
    rows: float
    weight: float
    effective: float
    mean_outcome: float
    certainty: float


@dataclass(frozen=True, eq=False)
class Cluster:
    size: ClusterSize
    dose_percentiles: Floats
    terms: Sequence[Term]
    coefficients: Floats
    noise: float
    curve: Curve


@dataclass(frozen=True, eq=False)
class Covariance:
    curves: Sequence[Floats]
    coefficients: Sequence[Floats]
    units: int


@dataclass(frozen=True, eq=False)
class BalanceSums:
    gram: Floats
    balanced_gram: Floats
    effective: float
    expected: Floats
    sureness: Floats
    placebo: Floats
