"""The mixture of whole units: cpp/panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cldrf.data.sample import Floats
from cldrf.records.columns import Term


@dataclass(frozen=True, eq=False)
class UnitDesign:
    terms: Sequence[Term]
    within: bool
    point_masses: Sequence[float]
    logarithm: Any  # a Logarithm, or None
    offset_terms: Sequence[Term]
    offset: Floats
    pilot: Floats
    variation: Floats
    effects: Floats


@dataclass(frozen=True, eq=False)
class UnitMixture:
    design: UnitDesign
    parameters: Floats
    shared: Sequence[int]
    own: Sequence[int]
