"""The numbers that every estimator works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldrf.data.schema import Level, Schema

type Floats = NDArray[np.float64]
type Codes = NDArray[np.int32]
type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Column:
    """One covariate column: `values` itself, or the indicator `values == level`.

    A category's indicators share one array of codes, so memory does not grow with its levels.
    """

    values: Floats
    level: float | None = None


def take_rows(columns: Sequence[Column], rows: Mask) -> tuple[Column, ...]:
    """A category's indicators go on sharing their codes."""
    distinct = {id(column.values): column.values for column in columns}
    taken = {key: values[rows] for key, values in distinct.items()}
    return tuple(Column(taken[id(column.values)], column.level) for column in columns)


@dataclass(frozen=True)
class Ids:
    """The IDs beside the units within which rows are correlated, as cpp/rows/table.hpp lists them."""

    second_units: Codes | None = None
    strata: Codes | None = None
    panel_units: Codes | None = None
    nested_effect: Codes | None = None
    crossed_effects: tuple[Codes, ...] = ()
    unit_names: Sequence[Level] = ()  # of the panel units, by code

    @property
    def columns(self) -> list[Codes | None]:
        columns = [self.second_units, self.strata, self.panel_units, self.nested_effect, *self.crossed_effects]
        return columns if any(column is not None for column in columns) else []

    def take(self, rows: Mask) -> Ids:
        taken: list[Any] = [None if column is None else column[rows] for column in self.columns]
        return Ids(*taken[:4], crossed_effects=tuple(taken[4:]), unit_names=self.unit_names)  # type: ignore[misc]

    def places_like(self, other: Ids) -> bool:
        """Whether both have the same panel units and fixed effects."""
        mine: list[Any] = self.columns[2:]
        theirs: list[Any] = other.columns[2:]
        return len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs, strict=True))


@dataclass(frozen=True)
class Rows:
    """The kept rows, in input order. Arrays are C-contiguous, may be read-only, and never change."""

    schema: Schema
    outcome: Floats | None
    dose: Floats | None
    covariates: tuple[Column, ...]
    weights: Floats | None
    groups: Codes | None  # positions in schema.group_names
    units: Codes | None  # correlated_within
    kept: Mask | None  # over the input rows; None when all are kept
    n_rows: int
    n_input: int
    ids: Ids = field(default_factory=Ids)
    n_singletons: int = 0  # among the rows set aside
    person_time: Floats | None = None  # in which the outcome's events were counted

    @property
    def n_dropped(self) -> int:
        return self.n_input - self.n_rows


@dataclass(frozen=True)
class Sample(Rows):
    """Rows that have an outcome and a dose, as fitting needs."""

    outcome: Floats
    dose: Floats
