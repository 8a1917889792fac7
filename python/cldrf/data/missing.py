"""`missing=`: the codes that stand for a missing value."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from cldrf.data.field import Field, is_categorical, is_named
from cldrf.data.labels import tidy
from cldrf.data.names import find_column, matches
from cldrf.data.sample import Mask
from cldrf.data.schema import Level, Missing
from cldrf.errors import InputError


def missing_of(option: Any, columns: Sequence[str]) -> Missing:
    """As plain values, which a saved fit can hold. It may name any of `columns`, used or not."""
    if not isinstance(option, Mapping):
        return None if option is None else _codes(option)
    for name in option:
        find_column(str(name), list(dict.fromkeys(columns)), "It is named in missing=.")
    return {str(name): _codes(codes) for name, codes in option.items()}


def marked(field: Field, missing: Missing) -> Field:
    """With its codes, and without the cells that hold one. A code may also be a number's value label."""
    if isinstance(missing, dict):
        found = matches(field.name, names := list(missing))
        missing = missing[names[found[0]]] if found else None
    if not missing:
        return replace(field, codes=missing)
    import pyarrow as pa
    import pyarrow.compute as pc

    codes, cells = [*missing, *(value for value, label in field.value_labels.items() if label in missing)], field.cells
    if isinstance(cells, np.ndarray):
        coded = is_code(cells, codes)
        cells = np.where(coded, np.nan, cells) if cells.dtype.kind == "f" else pa.array(cells, mask=coded)
    elif is_named(cells) or is_categorical(cells) or pa.types.is_integer(cells.type):
        text = (cells.dictionary_decode() if is_categorical(cells) else cells).cast(pa.large_string())
        if pa.types.is_timestamp(cells.type):
            text = pc.replace_substring_regex(text, r" 00:00:00[.0Z]*$", "")
        coded = pc.is_in(pc.utf8_trim_whitespace(text), pa.array([str(tidy(code)) for code in codes]))
        cells = cells.take(pa.array(np.arange(len(cells)), mask=coded.to_numpy(zero_copy_only=False)))
    return replace(field, cells=cells, codes=codes)


def is_code(values: Any, codes: Iterable[Level]) -> Mask:
    return np.isin(values, in_both_precisions(codes))


def in_both_precisions(codes: Iterable[Level]) -> list[float]:
    """The numbers among them. A file that holds single precision has 999.9 as 999.900024."""
    numbers = []
    for code in codes:
        with suppress(ValueError), np.errstate(over="ignore"):
            numbers += [float(code), float(np.float32(code))]
    return numbers


def _codes(given: Any) -> list[Level]:
    codes = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(code, str | Real) for code in codes):
        raise InputError(f"missing must be numbers or words, as in [-99] or {{'income': [99]}}, not {given!r}.")
    return [str(code) if isinstance(code, str) or not np.isfinite(code) else float(code) for code in codes]
