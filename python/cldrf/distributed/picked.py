"""The search's subsample, and the few values that let checks of whole columns run on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cldrf.data import Column, Rows, Sample
from cldrf.data.sample import Floats, Mask

_HEAD = 100


type Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Picked:
    pieces: list[pd.DataFrame]
    positions: list[Positions]  # in each partition, among its kept rows
    witnesses: dict[str, Floats]  # of each column of numbers

    def __add__(self, other: Picked) -> Picked:
        both = self.witnesses.keys() & other.witnesses.keys()
        merged = {name: _witnesses(np.concatenate([self.witnesses[name], other.witnesses[name]])) for name in both}
        witnesses = self.witnesses | other.witnesses | merged
        return Picked(self.pieces + other.pieces, self.positions + other.positions, witnesses)

    def is_at(self, positions: Sequence[Positions]) -> bool:
        return all(map(np.array_equal, positions, self.positions, strict=True))

    def table(self) -> pd.DataFrame:
        return pd.concat(self.pieces, ignore_index=True)

    def standing_for_all(self, rows: Rows, n_rows: int) -> Sample:
        """For checks only: its columns differ in length."""
        schema = rows.schema
        levels = {schema.outcome: schema.outcome_levels, schema.dose: schema.dose_levels}
        witnesses = self.witnesses | {name: np.arange(len(its), dtype=float) for name, its in levels.items() if its}
        values = {name: np.append(seen, np.setdiff1d(witnesses[name], seen)) for name, seen in numbers_in(rows).items()}
        named = zip(schema.columns, rows.covariates, strict=True)
        covariates = tuple(Column(values[name]) if column.level is None else column for name, column in named)
        outcome, dose = values[schema.outcome], values[schema.dose]
        return Sample(**vars(replace(rows, outcome=outcome, dose=dose, covariates=covariates, n_rows=n_rows)))


def shares_of(positions: Sequence[int], lengths: Sequence[int]) -> list[Positions]:
    """Rising positions among all rows, as positions in each partition."""
    every, starts = np.array(positions, np.int64), np.cumsum([0, *lengths[:-1]])
    return list(map(np.subtract, np.split(every, np.searchsorted(every, starts[1:])), starts, strict=True))


def picked_from(part: Any, kept: Mask | None, positions: Positions, numbers: Mapping[str, Floats]) -> Picked:
    piece = part.take(positions if kept is None else np.flatnonzero(kept)[positions])
    witnesses = {name: _witnesses(values) for name, values in numbers.items() if len(values)}
    return Picked([piece.reset_index(drop=True)] if len(piece) else [], [positions], witnesses)


def numbers_in(rows: Rows) -> dict[str, Floats]:
    schema = rows.schema
    named = zip(schema.columns, rows.covariates, strict=True)
    covariates = {name: column.values for name, column in named if column.level is None}
    columns = covariates | {schema.outcome: rows.outcome, schema.dose: rows.dose}
    return {name: values for name, values in columns.items() if values is not None}


def _witnesses(values: Floats) -> Floats:
    """The extremes, a third value if there is one, and the first that is not whole."""
    least, most = values.min(), values.max()
    between = _first(values, lambda some: (least < some) & (some < most))
    return np.array([_first(values, lambda some: some != some.round()), between, least, most])


def _first(values: Floats, wanted: Callable[[Floats], Mask]) -> float:
    """Or any value, if none is wanted. A continuous column is settled by its head."""
    head = values[:_HEAD]
    some = head if wanted(head).any() else values
    return float(some[wanted(some).argmax()])
