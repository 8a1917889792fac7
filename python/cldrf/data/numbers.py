"""A column read as numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cldrf.data.field import Field, cells_of, is_categorical, is_text
from cldrf.data.labels import is_labelled_throughout, read_labels
from cldrf.data.missing import is_code
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError

CACHED = 2**15  # rows that stay in the processor's cache


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Floats
    missing: Mask | None
    least: float = -math.inf
    most: float = math.inf
    is_covered: bool = False  # by missing=
    sources: Sequence[Numbers] = ()  # of an expression

    @property
    def size(self) -> float:
        """Of the largest value."""
        return max(-self.least, self.most)

    def take(self, kept: Mask | None) -> Floats:
        return self.values if kept is None else self.values[kept]


def read_numbers(field: Field, cure: str = "Correct it, or leave the cell empty.") -> Numbers:
    values = np.require(_floats(field, cure), np.float64, ["C", "A"])
    if field.codes:
        values = np.where(is_code(values, field.codes), np.nan, values)
    least, most = _ends(values)
    missing = None
    if math.isnan(least):
        missing = np.isnan(values)
        least, most = (float(end.reduce(values)) for end in (np.fmin, np.fmax))
    if least == -math.inf or most == math.inf:
        place = field.place(int(np.isinf(values).argmax()))
        raise InputError(f"Column {field.name!r} has an infinite value at {place}. Correct it, or make it missing.")
    if not least <= most:
        least, most = math.inf, -math.inf
    return Numbers(field.name, values, missing, least, most, field.codes is not None, field.sources)


def _ends(values: Floats) -> tuple[float, float]:
    """In one reading from memory, which also shows any NaN or infinite value."""
    blocks = (values[start : start + CACHED] for start in range(0, len(values), CACHED))
    ends = np.array([(math.inf, -math.inf), *((block.min(), block.max()) for block in blocks)])
    return float(ends[:, 0].min()), float(ends[:, 1].max())


def read_person_time(field: Field) -> Numbers:
    times = read_numbers(field)
    if (empty := times.values <= 0).any():
        row = int(empty.argmax())
        raise InputError(
            f"The person_time {field.name!r} is {times.values[row]:g} at {field.place(row)}, and must be above zero. "
            "Give the time itself, not its logarithm, and leave out rows that were never at risk."
        )
    return times


def _labels_give_other_numbers(field: Field) -> bool:
    """As where Stata's encode has numbered 0, 5 and 50 mg from 1 to 3."""
    leading = {value: re.match(r"-?\d+(\.\d+)?", label) for value, label in field.value_labels.items()}
    return any(each and float(each[0]) != value for value, each in leading.items()) and is_labelled_throughout(field)


def _floats(field: Field, cure: str) -> Floats:
    if _labels_give_other_numbers(field):
        field = replace(field, cells=cells_of(read_labels(field).by_row(), field.name), value_labels={})
        cure = "Its value labels and its codes give different numbers. Recode it, or drop the labels."
    if isinstance(field.cells, np.ndarray):
        return field.cells
    import pyarrow as pa

    from cldrf.data.dates import days_of
    from cldrf.data.text import parse_numbers

    if is_categorical(field.cells):
        cure = "The column holds categories. Give it as plain numbers."
        return _floats(replace(field, cells=field.cells.dictionary_decode()), cure)
    if is_text(field.cells):
        return parse_numbers(field, cure)
    kind = field.cells.type
    if pa.types.is_temporal(kind):
        return days_of(field.cells)
    if pa.types.is_decimal(kind):  # Through text, as the direct cast is not correctly rounded.
        return np.asarray(field.cells.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False))
    if not (pa.types.is_primitive(kind) or pa.types.is_null(kind)):
        raise InputError(f"Column {field.name!r} holds values of type {kind}. Convert it to numbers.")
    return np.asarray(field.cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
