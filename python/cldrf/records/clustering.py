"""How rows are shared among clusters: cpp/mixture, cpp/membership and cpp/paper."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records.columns import NO_SLOT, DoseModel, Standardisation, Term
from cldrf.records.panel import UnitMixture

type Tail = Literal["t1", "t3", "t7", "gaussian"]


@dataclass(frozen=True, eq=False)
class CensoringLimit:
    value: float
    side: float


@dataclass(frozen=True, eq=False)
class Recording:
    point_masses: Sequence[float] = ()
    step: float = 0.0
    censoring: Sequence[CensoringLimit] = ()


@dataclass(frozen=True, eq=False)
class Logarithm:
    origin: float
    least: float
    standardisation: Standardisation
    step: float = 0.0


@dataclass(frozen=True, eq=False)
class Form:
    components: int
    own: Sequence[Term]
    gate: Sequence[Term]
    tail: Tail
    shared: Sequence[Term] = ()
    spread: Sequence[Term] = ()
    skewed: bool = False
    recording: Recording = Recording()
    logarithm: Logarithm | None = None


@dataclass(frozen=True, eq=False)
class Mixture:
    form: Form
    parameters: Floats


@dataclass(frozen=True, eq=False)
class LogOdds:
    shares: Floats
    pull: Sequence[float]
    common: Floats


@dataclass(frozen=True, eq=False)
class ProfileBounds:
    mass: int
    extremes: Sequence[LogOdds]


@dataclass(frozen=True, eq=False)
class PointMasses:
    log_odds: Sequence[LogOdds] = ()
    profile_bounds: Sequence[ProfileBounds] = ()


@dataclass(frozen=True, eq=False)
class Assignment:
    cluster_of: Sequence[int]
    slot: int = NO_SLOT
    known: bool = False
    mixture: Mixture | None = None
    point_masses: PointMasses = PointMasses()
    information: Floats = field(default_factory=lambda: np.empty((0, 0)))
    units: UnitMixture | None = None

    @property
    def estimated(self) -> bool:
        """Whether a mixture gives the memberships, of rows or of units."""
        return bool(self.mixture or self.units)


@dataclass(frozen=True, eq=False)
class PaperModel:
    terms: Sequence[Term]
    doses: Sequence[DoseModel]
    coefficients: Sequence[Floats]
