"""Tells the rows that a fit was made from, in any order and any container, from other rows."""

import math
import zlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cldrf.data.checks import warn
from cldrf.data.labels import Labels
from cldrf.data.numbers import CACHED, Numbers
from cldrf.data.parsed import Parsed
from cldrf.data.sample import Floats, Mask
from cldrf.data.schema import Schema
from cldrf.errors import InputError

_ROUNDING = 1e-5  # A file may keep only six digits, or single precision.


@dataclass(frozen=True)
class Fingerprint:
    """The number of "rows", and for each column the sum of its products with the size of the dose. They add."""

    sums: dict[str, float] = field(default_factory=dict)
    largest: Counter[str] = field(default_factory=Counter)  # a bound on each sum's terms

    @classmethod
    def of(cls, parsed: Parsed) -> Fingerprint:
        if not (isinstance(parsed.dose, Numbers) and parsed.n_rows):
            return cls()
        given = {role: getattr(parsed, role) for role in ("dose", "outcome", "person_time", "weights", "groups")}
        given |= {f"covariate {column.name!r}": column for column in parsed.covariates}
        columns = {key: _values(column, parsed.kept) for key, column in given.items() if column}
        sums = np.zeros(len(columns))
        with np.errstate(all="ignore"):
            for start in range(0, parsed.n_rows, CACHED):
                blocks = [values[start : start + CACHED] for values in columns.values()]
                size = np.abs(blocks[0])
                sums += [np.einsum("i,i", block, size) for block in blocks]
        largest = {key: getattr(given[key], "size", 1) * parsed.dose.size for key in columns}
        return cls({"rows": parsed.n_rows} | dict(zip(columns, sums.tolist(), strict=True)), Counter(largest))

    def __add__(self, other: Fingerprint) -> Fingerprint:
        sums = {key: self.sums.get(key, 0) + other.sums.get(key, 0) for key in self.sums | other.sums}
        return Fingerprint(sums, self.largest | other.largest)

    def require_own(self, schema: Schema, n_rows: int) -> None:
        """A fit from release 0.1 has only its number of rows, and was free to take others."""
        own, count = schema.fingerprint or {}, self.sums.get("rows", 0)
        counts = f"it gives {count:,} rows, and the fit had {own.get('rows', n_rows):,}"
        if not own and count != n_rows:
            warn(f"data is not the table that was fitted: {counts}.")
        for key, total in own.items():
            if not abs(self.sums.get(key, math.nan) - total) <= _ROUNDING * math.sqrt(count) * self.largest[key]:
                cause = counts if key == "rows" else f"its {key} differs"
                raise InputError(f"data is not the table that was fitted: {cause}. Give that one, or use predict().")


def _values(column: Numbers | Labels, kept: Mask | None) -> Floats:
    if isinstance(column, Numbers):
        return column.take(kept)
    hashes = np.array([zlib.crc32(str(level).encode()) / 2**32 for level in column.levels])
    return np.asarray(hashes[column.codes if kept is None else column.codes[kept]])
