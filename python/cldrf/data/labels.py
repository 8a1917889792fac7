"""A column read as labels: categories, groups and units."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from cldrf.data.field import Cells, Field, is_categorical, is_text
from cldrf.data.sample import Codes, Mask
from cldrf.data.schema import Level
from cldrf.errors import InputError


@dataclass(frozen=True)
class Labels:
    name: str
    codes: Codes  # positions in `levels`, and -1 for a missing value
    levels: list[Level]
    is_ordered: bool = False  # the user's table declares the order of the levels

    @property
    def missing(self) -> Mask:
        return self.codes < 0

    def take(self, kept: Mask | None) -> Labels:
        """The kept rows, with only the levels that they use."""
        codes = self.codes if kept is None else self.codes[kept]
        used = np.zeros(len(self.levels), bool)
        used[codes] = True
        if used.all():
            return Labels(self.name, codes, self.levels, self.is_ordered)
        levels = list(compress(self.levels, used.tolist()))
        return Labels(self.name, (np.cumsum(used, dtype=np.int32) - 1)[codes], levels, self.is_ordered)

    def by_row(self) -> Any:
        """Each row's level, or None."""
        return np.array([*self.levels, None], object)[self.codes]

    def in_order(self) -> tuple[Level, ...]:
        return tuple(self.levels if self.is_ordered else sorted(self.levels))

    def coded_as(self, levels: Sequence[Level]) -> Codes:
        # By spelling too, since a file does not say whether 7 is a number or a word.
        codes: dict[Level, int] = {str(level): code for code, level in enumerate(levels)}
        codes |= {level: code for code, level in enumerate(levels)}
        known = [codes.get(level, codes.get(str(level), -1)) for level in self.levels]
        if -1 in known:
            raise InputError(
                f"Column {self.name!r} has the value {self.levels[known.index(-1)]!r}, which the fit has not seen. "
                f"Use one of its levels ({listed(levels)}), or leave those rows out."
            )
        return np.array(known, np.int32)[self.codes]


def read_labels(field: Field) -> Labels:
    codes, distinct = _factorize(field)
    if field.value_labels:
        return _by_value_labels(field, codes, distinct.to_pylist())
    is_ordered = is_categorical(field.cells) and field.cells.type.ordered
    if _are_tidy(distinct):
        return Labels(field.name, codes, distinct.to_numpy(zero_copy_only=False).tolist(), is_ordered)
    # Tidying can make two spellings one level, or a level missing.
    merged: dict[Level, int] = {}
    levels = map(tidy, distinct.to_pylist())
    new_codes = [-1 if level is None else merged.setdefault(level, len(merged)) for level in levels]
    return Labels(field.name, np.array([*new_codes, -1], np.int32)[codes], list(merged), is_ordered)


def is_labelled_throughout(field: Field) -> bool:
    return field.value_labels.keys() >= set(read_labels(replace(field, value_labels={})).levels)


def _by_value_labels(field: Field, codes: Codes, values: list[Level]) -> Labels:
    """In the order of the values. Two that share a label stay apart, as they do in Stata."""
    ordered = sorted(value for value in values if tidy(value) is not None)
    uses = Counter(field.value_labels.values())
    labels = {value: field.value_labels.get(value, str(tidy(value))) for value in ordered}
    levels: list[Level] = [f"{label} ({value})" if uses[label] > 1 else label for value, label in labels.items()]
    places = {value: place for place, value in enumerate(ordered)}
    return Labels(field.name, np.array([*(places.get(v, -1) for v in values), -1], np.int32)[codes], levels, True)


def listed(values: Sequence[object], most: int = 12) -> str:
    return ", ".join(map(repr, values[:most])) + (", ..." if len(values) > most else "")


def _factorize(field: Field) -> tuple[Codes, Cells]:
    import pyarrow as pa

    try:
        cells = pa.array(field.cells, from_pandas=True) if isinstance(field.cells, np.ndarray) else field.cells
        encoded = cells if is_categorical(cells) else cells.dictionary_encode()
    except pa.ArrowException:
        raise InputError(f"Column {field.name!r} cannot be read as labels. Convert it to text or integers.") from None
    distinct = encoded.dictionary
    if pa.types.is_float64(distinct.type):  # as R and pandas often hold IDs
        with suppress(pa.ArrowInvalid):
            distinct = distinct.cast(pa.int64())
    return encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy().copy(), distinct


def _are_tidy(distinct: Cells) -> bool:
    """Settled at once for millions of IDs, which are whole numbers or plain text."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if distinct.null_count or len(distinct.unique()) < len(distinct):
        return False
    if is_text(distinct):
        return bool(pc.all(pc.match_substring_regex(distinct, "^[!-~]([ -~]*[!-~])?$")).as_py())
    return bool(pa.types.is_integer(distinct.type))


def tidy(value: object) -> Level | None:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value).strip()) or None
