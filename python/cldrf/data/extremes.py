"""Refuses a conventional code for a missing value that is piled far outside the rest of its column."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cldrf.data.missing import in_both_precisions
from cldrf.data.numbers import Numbers
from cldrf.data.sample import Mask
from cldrf.errors import InputError

_NINES = ["9" * digits + last for digits in range(1, 12) for last in ("9", "8", "7", "6", "9.9", "9.99", ".9", ".99")]
_RUNS = [digit * digits for digit in "789" for digits in range(1, 10)]
_OF_SOFTWARE = [2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 1e10, 1e15, 1e20, 1e30, 1e35, 1e36, 1e38]
_FILL_VALUES = [9.969209968386869e36, float(np.finfo(np.float32).max)]  # netCDF's, and rasters'
_DAYS = [25_567, 25_569, 2_932_896]  # from 1970 to 1900-01-01, 1899-12-30 and 9999-12-31
_ROUND = {10.0**power for power in range(10)}  # as single precision makes of long runs of nines
_CONVENTIONAL = set(in_both_precisions([*_NINES, *_RUNS, *_OF_SOFTWARE, *_FILL_VALUES, *_DAYS])) - _ROUND  # of any sign


@dataclass(frozen=True)
class Extremes:
    """The codes at a column's two ends, with their counts, and the range of the rest. Those of partitions add."""

    least: float = math.inf
    most: float = -math.inf
    codes: Counter[float] = field(default_factory=Counter)

    @classmethod
    def of(cls, column: Numbers, kept: Mask | None) -> Extremes:
        least, most, codes = column.least, column.most, Counter[float]()
        values = column.take(kept) if {abs(least), abs(most)} & _CONVENTIONAL else np.empty(0)
        while ends := [end for end in (least, most) if abs(end) in _CONVENTIONAL]:
            coded = values == ends[0]
            codes[ends[0]], values = int(np.count_nonzero(coded)), values[~coded]
            least, most = float(values.min(initial=math.inf)), float(values.max(initial=-math.inf))
        return cls(least, most, codes)

    def __add__(self, other: Extremes) -> Extremes:
        return Extremes(min(self.least, other.least), max(self.most, other.most), self.codes + other.codes)

    def refuse_codes(self, name: str) -> None:
        rest, far = self, list[float]()
        for code in sorted(+self.codes, key=self._gap):
            if rest._is_far(code):
                far = sorted([*far, code])
            else:
                rest += Extremes(code, code)
        # A single wild value is no pile, and 7 and 8 are codes only beside a 9.
        if (count := sum(self.codes[code] for code in far)) > len(far) and set(far) - {7, 8}:
            codes = ", ".join(f"{code:.7g}" if abs(code) < 1e7 else repr(code).removesuffix(".0") for code in far)
            raise InputError(
                f"Column {name!r} has {codes} in {count:,} rows, far from its other values ({rest.least:g} to "
                f"{rest.most:g}). If that means missing, give missing=[{codes}]. If not, give missing={{{name!r}: []}}."
            )

    def _gap(self, code: float) -> float:
        return max(self.least - code, code - self.most)

    def _is_far(self, code: float) -> bool:
        """A 9 must be three ranges away, a 99 one, and a 999 a third: longer codes are less often real values."""
        spread, digits = self.most - self.least, len(str(int(abs(code))))
        is_apart = self._gap(code) >= max(spread * 3.0 ** (2 - digits), abs(code) / 4)
        return spread > 0 and (is_apart or code < 0 <= self.least)
