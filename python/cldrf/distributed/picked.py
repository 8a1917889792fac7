"""The search's subsample, and the few values that let checks of whole columns run on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cldrf.data import Column, Rows, Sample
from cldrf.data.sample import Floats, Mask

_HEAD = 100


@dataclass(frozen=True)
class Picked:
    pieces: list[pd.DataFrame]
    witnesses: dict[int, Floats]  # by the column's place in `_numbers`

    def __add__(self, other: Picked) -> Picked:
        both = self.witnesses.keys() & other.witnesses.keys()
        merged = {at: _witnesses(np.concatenate([self.witnesses[at], other.witnesses[at]])) for at in both}
        return Picked(self.pieces + other.pieces, self.witnesses | other.witnesses | merged)

    def table(self) -> pd.DataFrame:
        return pd.concat(self.pieces, ignore_index=True)

    def standing_for_all(self, rows: Rows, n_rows: int) -> Sample:
        """For checks only: its columns differ in length."""
        values = {at: np.append(seen, np.setdiff1d(self.witnesses[at], seen)) for at, seen in _numbers(rows).items()}
        covariates = tuple(
            Column(values[at]) if at in values else column for at, column in enumerate(rows.covariates, 2)
        )
        return Sample(**vars(replace(rows, outcome=values[0], dose=values[1], covariates=covariates, n_rows=n_rows)))


def picked_from(part: Any, rows: Rows, positions: NDArray[np.int64]) -> Picked:
    """`positions` count the partition's kept rows."""
    piece = part.take(positions if rows.kept is None else np.flatnonzero(rows.kept)[positions])
    witnesses = {at: _witnesses(values) for at, values in _numbers(rows).items() if rows.n_rows}
    return Picked([piece.reset_index(drop=True)] if len(piece) else [], witnesses)


def _numbers(rows: Rows) -> dict[int, Floats]:
    columns = [
        rows.outcome,
        rows.dose,
        *(column.values if column.level is None else None for column in rows.covariates),
    ]
    return {at: values for at, values in enumerate(columns) if values is not None}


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
