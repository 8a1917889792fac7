"""What the first pass learns of a partition: its counts and its levels. Tallies add."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cldrf.data.checks import FEW_DOSES, distinct, few_doses
from cldrf.data.extremes import Extremes
from cldrf.data.field import is_text
from cldrf.data.fingerprint import Fingerprint
from cldrf.data.keep import Screening
from cldrf.data.labels import Labels
from cldrf.data.numbers import Numbers
from cldrf.data.parsed import extremes_of
from cldrf.data.sample import Mask
from cldrf.data.schema import Level
from cldrf.distributed.id_tally import IdTally
from cldrf.distributed.picked import Picked, Positions, picked_from
from cldrf.distributed.reader import Reader
from cldrf.errors import InputError

MOST_TALLIED = 10_000  # far more levels than a fit takes, so that a column of IDs does not travel whole


@dataclass
class Tally:
    inputs: list[int]  # each partition's rows
    kept: list[int]
    refused: list[bool]
    screening: Screening = field(default_factory=Screening)
    levels: dict[str, Counter[Level]] = field(default_factory=dict)  # of the kept rows
    orders: set[tuple[str, tuple[Level, ...]]] = field(default_factory=set)  # of levels, where a column declares one
    is_text: dict[str, bool] = field(default_factory=dict)  # for each column of labels
    outcomes: frozenset[float] = frozenset()  # three of its distinct numbers, or all
    doses: frozenset[float] = frozenset()  # all, or more than count as few
    ids: IdTally = field(default_factory=IdTally)
    singletons: int = 0
    extremes: dict[str, Extremes] = field(default_factory=dict)
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    picked: Picked | None = None  # if every partition was asked for rows, and kept all of its own

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.inputs + other.inputs,
            self.kept + other.kept,
            self.refused + other.refused,
            self.screening + other.screening,
            {
                name: _capped(self.levels.get(name, Counter()) + other.levels.get(name, Counter()))
                for name in self.levels | other.levels
            },
            self.orders | other.orders,
            self.is_text | other.is_text,
            frozenset(sorted(self.outcomes | other.outcomes)[:3]),
            frozenset(sorted(self.doses | other.doses)[: FEW_DOSES + 1]),
            self.ids + other.ids,
            self.singletons + other.singletons,
            {
                name: self.extremes.get(name, Extremes()) + other.extremes.get(name, Extremes())
                for name in self.extremes | other.extremes
            },
            self.fingerprint + other.fingerprint,
            self.picked and other.picked and self.picked + other.picked,
        )


def tally_of(reader: Reader, part: Any, wanted: Positions | None = None) -> Tally:
    try:
        parsed, screening = reader.parse(part)
    except InputError:  # Its message needs the row's position, which is not known yet.
        return Tally([len(part)], [0], [True])
    tally = Tally(
        [len(part)], [parsed.n_rows], [False], screening, ids=IdTally.of(parsed), singletons=parsed.n_singletons
    )
    tally.extremes, tally.fingerprint = extremes_of(parsed, reader.categories), Fingerprint.of(parsed)
    if isinstance(parsed.outcome, Numbers):
        tally.outcomes = frozenset(distinct(parsed.outcome.take(parsed.kept)))
    if isinstance(parsed.dose, Numbers):
        tally.doses = frozenset(few_doses(parsed.dose.take(parsed.kept)))
    for column in replace(parsed, ids={}).columns if parsed.n_rows else ():
        if isinstance(column, Labels) or column.name in reader.categories:
            tally.levels[column.name] = _capped(_counted(column, parsed.kept))
        if isinstance(column, Labels) and column.is_ordered:
            tally.orders.add((column.name, tuple(column.levels[:MOST_TALLIED])))
        if isinstance(column, Labels):
            tally.is_text[column.name] = is_text(reader.field(part, column.name).cells)
    if wanted is not None and parsed.n_rows == len(part) > wanted.max(initial=-1):
        numbers = {column.name: column.take(parsed.kept) for column in parsed.numbers}
        tally.picked = picked_from(part, parsed.kept, wanted, numbers)
    return tally


def _counted(column: Numbers | Labels, kept: Mask | None) -> Counter[Level]:
    if isinstance(column, Numbers):
        values, counts = np.unique(column.take(kept), return_counts=True)
        return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))
    used = column.take(kept)
    return Counter(dict(zip(used.levels, np.bincount(used.codes).tolist(), strict=True)))


def _capped(counts: Counter[Level]) -> Counter[Level]:
    return Counter(dict(counts.most_common(MOST_TALLIED)))
