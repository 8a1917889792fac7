"""The partitions as the core's source: it asks for the sums of a pass, or for the rows of a subsample."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from operator import add, attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldrf.core import Arrays, core
from cldrf.data import Rows, Sample, Schema
from cldrf.data.determined import refuse_determined_dose
from cldrf.data.sample import Floats
from cldrf.distributed.ids import Singletons
from cldrf.distributed.picked import Picked, numbers_in, picked_from, shares_of
from cldrf.distributed.reader import Reader
from cldrf.distributed.scan import CHANGED, Scan
from cldrf.distributed.tasks import Runner
from cldrf.distributed.turns import side_by_side, sums_of
from cldrf.errors import InputError
from cldrf.records import Scaling

type Pass = tuple[str, dict[str, Any], Scaling]  # its name, its fields and the scaling
_CHECKED_EVERY = 61


@dataclass(frozen=True)
class Coder:
    """All that a worker needs to make a partition the core's rows."""

    reader: Reader
    schema: Schema
    # The paper's method has a cluster for each row. It follows from the row and these passes, so none is stored.
    moves: tuple[Pass, ...] | None

    def arrays(self, rows: Rows) -> Arrays:
        arrays = replace(Arrays.of(rows), state=None if self.moves is None else np.zeros(rows.n_rows, np.uint8))
        for move in self.moves or ():
            _run(move, arrays)
        return arrays


@dataclass(frozen=True)
class Moved:
    """A partition after a pass of the paper's loop. It is never changed, so Dask may make it again."""

    sums: list[Floats]
    state: NDArray[np.uint8]
    checksum: int  # of the rows that the state belongs to


class Source:
    """For one call into the core. `inspect` sees the subsample before the core does."""

    def __init__(self, scanned: Scan, coder: Coder, runner: Runner, inspect: Callable[[Sample], object] | None) -> None:
        self._parts, self._coder, self._runner, self._inspect = scanned.parts, coder, runner, inspect
        self._spans = [range(*ends) for ends in pairwise(accumulate(scanned.tally.kept, initial=0))]
        self._early = scanned.tally.picked
        self._moved: Sequence[Any] = [None] * len(self._spans)
        self.rows = self._spans[-1].stop
        self.no_rows = Arrays.of(coder.reader.no_rows(coder.schema))
        self.moves = coder.moves
        self.subsample: Rows | None = None  # the rows picked first

    side_by_side = staticmethod(side_by_side)

    def sum(self, name: str, fields: dict[str, Any], scaling: Scaling) -> list[Floats]:
        step = (name, fields, scaling)
        if name not in ("seed", "reassign"):
            return list(sums_of(step, self._sums))
        self.moves = (step,) if name == "seed" else (*(self.moves or ()), step)
        moved = self._runner.keep(self._parts.map(partial(_move, self._coder, step), self._spans, self._moved))
        self._moved = moved.items
        return list(self._runner.total(moved.map(attrgetter("sums")), core.add_sums))

    def pick(self, positions: Sequence[int], by_unit: bool) -> Arrays:
        reader, schema, picked = self._coder.reader, self._coder.schema, self._picked(positions, by_unit)
        # A row that is alone among those picked is no singleton.
        rows = replace(reader, singletons=Singletons()).rows(picked.table(), schema)
        self.subsample = self.subsample or rows
        if self._inspect:
            self._inspect(picked.standing_for_all(rows, self.rows))
            refuse_determined_dose(rows)
        return self._coder.arrays(rows)

    def _sums(self, steps: list[Pass]) -> list[list[Floats]]:
        sums = self._parts.map(partial(_sum, self._coder, steps), self._spans, self._moved)
        return list(self._runner.total(sums, _add_each))

    def _picked(self, positions: Sequence[int], by_unit: bool) -> Picked:
        shares = shares_of(positions, [len(span) for span in self._spans])
        if (early := self._early) and not by_unit and early.is_at(shares):
            return early
        picks = self._parts.map(partial(_pick, self._coder.reader, self._coder.schema, by_unit), self._spans, shares)
        picked: Picked = self._runner.total(picks, add)
        return picked


def _read(reader: Reader, schema: Schema, part: Any, span: range) -> Rows:
    rows = reader.rows(part, schema)
    if rows.n_rows != len(span):
        raise InputError(CHANGED)
    return rows


def _pick(
    reader: Reader, schema: Schema, by_unit: bool, part: Any, span: range, positions: NDArray[np.int64]
) -> Picked:
    rows = _read(reader, schema, part, span)
    if by_unit and len(order := core.order_by_unit(Arrays.of(rows))):
        positions = order[positions]
    return picked_from(part, rows.kept, positions, numbers_in(rows))


def _placed(coder: Coder, part: Any, span: range, moved: Moved | None) -> Arrays:
    arrays = replace(coder.arrays(_read(coder.reader, coder.schema, part, span)), first=span.start)
    if moved and moved.checksum != _checksum(arrays):
        raise InputError(CHANGED)
    return replace(arrays, state=moved.state.copy()) if moved else arrays


def _sum(coder: Coder, steps: list[Pass], part: Any, span: range, moved: Moved | None) -> list[list[Floats]]:
    arrays = _placed(coder, part, span, moved)
    return [_run(step, arrays) for step in steps]


def _add_each(totals: list[list[Floats]], parts: list[list[Floats]]) -> list[list[Floats]]:
    return list(map(core.add_sums, totals, parts, strict=True))


def _move(coder: Coder, step: Pass, part: Any, span: range, moved: Moved | None) -> Moved:
    arrays = _placed(coder, part, span, moved)
    assert arrays.state is not None
    return Moved(_run(step, arrays), arrays.state, _checksum(arrays))


def _run(step: Pass, arrays: Arrays) -> list[Floats]:
    name, fields, scaling = step
    return core.sum_pass(name, fields, arrays, scaling, 1)  # Dask has the threads.


def _checksum(arrays: Arrays) -> int:
    assert arrays.outcome is not None
    return zlib.crc32(arrays.outcome[::_CHECKED_EVERY].tobytes())
