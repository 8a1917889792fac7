"""A column read as numbers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cldrf.data.field import Field, is_categorical, is_text
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Floats
    missing: Mask | None
    bound: float = math.inf  # no value is larger in size

    def take(self, kept: Mask | None) -> Floats:
        return self.values if kept is None else self.values[kept]


def read_numbers(field: Field, cure: str = "Correct it, or leave the cell empty.") -> Numbers:
    values = np.require(_floats(field, cure), np.float64, ["C", "A"])
    # A finite sum of squares clears the column and bounds it, in one pass with no temporary and no BLAS threads.
    if math.isfinite(squares := np.einsum("i,i", values, values)):
        return Numbers(field.name, values, None, math.sqrt(squares))
    infinite = np.isinf(values)
    if infinite.any():
        place = field.place(int(infinite.argmax()))
        raise InputError(f"Column {field.name!r} has an infinite value at {place}. Correct it, or make it missing.")
    return Numbers(field.name, values, np.isnan(values))


def read_person_time(field: Field) -> Numbers:
    times = read_numbers(field)
    if (empty := times.values <= 0).any():
        row = int(empty.argmax())
        raise InputError(
            f"The person_time {field.name!r} is {times.values[row]:g} at {field.place(row)}, and must be above zero. "
            "Give the time itself, not its logarithm, and leave out rows that were never at risk."
        )
    return times


def _floats(field: Field, cure: str) -> Floats:
    if isinstance(field.cells, np.ndarray):
        return field.cells
    import pyarrow as pa

    from cldrf.data.text import parse_numbers

    if is_categorical(field.cells):
        cure = "The column holds categories, or has Stata's value labels. Give it as plain numbers."
        return _floats(replace(field, cells=field.cells.dictionary_decode()), cure)
    if is_text(field.cells):
        return parse_numbers(field, cure)
    kind = field.cells.type
    if pa.types.is_temporal(kind):
        raise InputError(f"Column {field.name!r} holds dates or times. Convert it to a number, such as years or days.")
    if pa.types.is_decimal(kind):  # Through text, as the direct cast is not correctly rounded.
        return np.asarray(field.cells.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False))
    if not (pa.types.is_primitive(kind) or pa.types.is_null(kind)):
        raise InputError(f"Column {field.name!r} holds values of type {kind}. Convert it to numbers.")
    return np.asarray(field.cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
