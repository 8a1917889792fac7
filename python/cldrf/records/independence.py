"""Independence weights and their local curve: cpp/independence."""

from dataclasses import dataclass

from cldrf.data.sample import Floats


@dataclass(frozen=True, eq=False)
class Weights:
    weights: Floats
    criterion: float
    ess: float
    gap: float
    exact: bool


@dataclass(frozen=True, eq=False)
class LocalCurve:
    estimates: Floats
    slopes: Floats
    covariance: Floats
