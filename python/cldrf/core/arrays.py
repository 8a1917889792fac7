"""Rows as the core reads them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cldrf.data.sample import Codes, Column, Floats, Ids, Rows
from cldrf.records import Scaling


@dataclass(frozen=True)
class Arrays:
    """Contiguous arrays of one length, which the core reads in place."""

    rows: int
    outcome: Floats | None
    dose: Floats | None
    covariates: tuple[Column, ...] = ()
    weights: Floats | None = None
    labels: Codes | None = None  # known groups, or a start
    memberships: tuple[Floats, ...] = ()  # known soft groups
    units: Codes | None = None
    state: NDArray[np.uint8] | None = None  # the core writes the paper method's partition here
    first: int = 0  # the first row's position in the whole data set
    ids: Ids = field(default_factory=Ids)

    @classmethod
    def of(cls, rows: Rows) -> Arrays:
        """Events in person-time become rates that weigh as their time, which gives a Poisson fit's own equations."""
        outcome, weights = rows.outcome, rows.weights
        if (time := rows.person_time) is not None and outcome is not None:
            outcome, weights = outcome / time, time if weights is None else time * weights
        return cls(
            rows.n_rows,
            outcome,
            rows.dose,
            rows.covariates,
            weights,
            rows.groups,
            units=rows.units,
            ids=rows.ids,
        )


class Source(Protocol):
    """Rows that are elsewhere, as cpp/rows/source.hpp describes them. `sum` takes what `core.sum_pass` does."""

    rows: int
    no_rows: Arrays  # with the same columns of IDs

    def sum(self, name: str, fields: dict[str, Any], scaling: Scaling) -> list[Floats]: ...
    def pick(self, positions: Sequence[int], by_unit: bool) -> Arrays: ...
    def side_by_side[T](self, jobs: Sequence[Callable[[], T]]) -> list[T]: ...
