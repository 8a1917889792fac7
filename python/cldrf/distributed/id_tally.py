"""What the first pass learns of the IDs: which lie whole in one partition, and which within others. Tallies add."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cldrf.data.ids import lies_within, with_pairs
from cldrf.data.labels import Labels
from cldrf.data.parsed import Parsed
from cldrf.data.schema import Level

MOST_SHARED = 10_000  # levels that all partitions code alike: they travel with every pass, and their sums back

type Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class LevelTally:
    """Of one column."""

    rows: Counter[Level] | None  # of each level, unless there are too many
    hashes: Hashes | None  # of the levels, unless one lies in several partitions
    has_singles: bool  # some partition has just one row of a level

    @classmethod
    def of(cls, column: Labels) -> LevelTally:
        counts = np.bincount(column.codes)
        rows = Counter(dict(zip(column.levels, counts.tolist(), strict=True))) if len(counts) <= MOST_SHARED else None
        # By spelling, as one partition may hold 7 as a number and another as text.
        hashes = pd.util.hash_array(np.array(list(map(str, column.levels)), object), categorize=False)
        return cls(rows, np.sort(hashes), 1 in counts)

    def __add__(self, other: LevelTally) -> LevelTally:
        rows = self.rows + other.rows if self.rows and other.rows else None
        hashes = None if self.hashes is None or other.hashes is None else _if_disjoint(self.hashes, other.hashes)
        return LevelTally(
            rows if rows and len(rows) <= MOST_SHARED else None, hashes, self.has_singles or other.has_singles
        )

    @property
    def scattered(self) -> bool:
        return self.hashes is None

    @property
    def count(self) -> int:
        """Of the levels, or more than can be shared."""
        return len(self.hashes) if self.hashes is not None else len(self.rows or ()) or MOST_SHARED + 1


@dataclass(frozen=True)
class IdTally:
    columns: Mapping[str, LevelTally] = field(default_factory=dict)  # by role
    crossings: frozenset[tuple[str, str]] = frozenset()  # a level of the first role has rows in several of the second

    @classmethod
    def of(cls, parsed: Parsed) -> IdTally:
        if not (parsed.ids and parsed.n_rows):
            return cls()
        columns = with_pairs({role: column.take(parsed.kept) for role, column in parsed.ids.items()})
        codes = {role: column.codes for role, column in columns.items()}
        codes |= {"groups": parsed.groups.take(parsed.kept).codes} if parsed.groups else {}
        crossings = [(a, b) for a, b in permutations(codes, 2) if not lies_within(codes[a], codes[b])]
        return cls({role: LevelTally.of(column) for role, column in columns.items()}, frozenset(crossings))

    def __add__(self, other: IdTally) -> IdTally:
        if not (self.columns and other.columns):
            return self if self.columns else other
        columns = {role: tally + other.columns[role] for role, tally in self.columns.items()}
        return IdTally(columns, self.crossings | other.crossings)

    @property
    def scattered(self) -> list[str]:
        """The roles with a level in several partitions."""
        return [role for role, tally in self.columns.items() if tally.scattered]

    def lies_within(self, inner: str, outer: str) -> bool:
        """A scattered role lies within none that is whole, and no other answer about it is used."""
        return inner == outer or not (self.columns[inner].scattered or (inner, outer) in self.crossings)


def _if_disjoint(first: Hashes, second: Hashes) -> Hashes | None:
    both = np.sort(np.concatenate([first, second]), kind="stable")
    return None if (both[1:] == both[:-1]).any() else both
