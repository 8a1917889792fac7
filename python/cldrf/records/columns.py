"""Standardised variables, and the columns of a regression on them: cpp/rows, cpp/terms and cpp/dose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cldrf.data.sample import Floats

NO_SLOT = -1
type FeatureKind = Literal["index", "spline", "ramps", "jumps", "random_levels"]
type Family = Literal["normal", "lognormal", "sqrt", "gamma", "poisson", "negative_binomial"]


@dataclass(frozen=True, eq=False)
class Standardisation:
    centre: float = 0.0
    scale: float = 1.0

    def standardise(self, raw: Any) -> Any:
        return (raw - self.centre) / self.scale

    def restore(self, standard: Any) -> Any:
        return self.centre + self.scale * standard

    def exactly(self, standard: float) -> float:
        """A value of the data as it was written, without the trace that standardising leaves."""
        return round(float(self.restore(standard)), 11 - math.floor(math.log10(self.scale))) + 0.0


@dataclass(frozen=True, eq=False)
class Covariate:
    source: int
    standardisation: Standardisation = Standardisation()
    binary: bool = False


@dataclass(frozen=True, eq=False)
class Scaling:
    outcome: Standardisation = Standardisation()
    dose: Standardisation = Standardisation()
    covariates: Sequence[Covariate] = ()
    weight: float = 1.0

    @classmethod
    def unchanged(cls, covariates: int) -> Scaling:
        return cls(covariates=[Covariate(source) for source in range(covariates)])


@dataclass(frozen=True, eq=False)
class Factor:
    slot: int = NO_SLOT
    power: int = 1
    origin: float = 0.0
    knots: Sequence[float] = (0.0, 0.0, 0.0)
    feature: int = -1
    column: int = 0

    @property
    def kind(self) -> str:
        if self.feature >= 0:
            return "feature"
        return "constant" if self.slot == NO_SLOT else "power" if self.power else "spline"


@dataclass(frozen=True, eq=False)
class Term:
    first: Factor = Factor()
    second: Factor = Factor()


@dataclass(frozen=True, eq=False)
class RankScale:
    intercept: float = 0.0
    slope: float = 1.0
    step: float = 0.0
    centres: Floats = field(default_factory=lambda: np.empty(0))
    widths: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class Feature:
    kind: FeatureKind
    terms: Sequence[Term]
    weights: Floats
    values: Floats = field(default_factory=lambda: np.empty(0))
    scale: RankScale = RankScale()
    trends: Floats = field(default_factory=lambda: np.empty((0, 0)))


@dataclass(frozen=True, eq=False)
class DoseLaw:
    family: Family
    dose: Standardisation
    predictor: Standardisation
    gps_unit: float


@dataclass(frozen=True, eq=False)
class DoseModel:
    coefficients: Floats
    log_spread: float
    law: DoseLaw
