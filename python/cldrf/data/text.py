"""Numbers written as text: marks for a missing value, decimal commas and thousands separators."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cldrf.data.dates import DATE_CURE, ISO_DATE, OTHER_DATE, parse_dates
from cldrf.data.field import Cells, Field, cells_of
from cldrf.data.sample import Floats
from cldrf.errors import InputError

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "."]
# Among words these could be real labels, so they mark a missing value only among numbers.
MISSING_NUMBER = [mark.lower() for mark in MISSING] + ["none", "n.a.", "-nan", "-", "–", "—", "..", "...", ":", "?"]

_SPACES = " \u00a0\u202f'’"  # noqa: RUF001
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES}
_NUMBER = {
    mark: rf"(?i)^[-+−]?(((\d+|[1-9]\d?\d?([{thousands}]\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity)$"
    for mark, thousands in _THOUSANDS.items()
}
_NUMBER_LIKE = rf"^[-+−(]?[$€£¥]? ?[-+]?[.,]?\d[\d.,{_SPACES}]*([eE][-+]?\d+)?[%$€£¥)]?$"
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.(0|\d*[1-9]))?$"


def without_marks(text: Cells) -> Cells:
    """A file's text, trimmed, with the usual marks for a missing value as nulls."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)


def decimal_marks(cells: Iterable[str]) -> str:
    """The decimal marks that these cells show beyond doubt: "0,5" shows a comma, and "1,234" shows nothing."""
    point, comma = (re.compile(_NUMBER[mark]).match for mark in ".,")
    cells = [cell.strip() for cell in cells]
    has_point = any(point(cell) and not comma(cell) for cell in cells)
    return "." * has_point + "," * any(comma(cell) and not point(cell) for cell in cells)


def unless_plain(text: Cells) -> Cells:
    """Labels as they were typed, such as 01 or 1.10, unless numbers or booleans would be written just so."""
    distinct = text.unique().drop_null()
    for spelling, kind in ((_PLAIN_NUMBER, pa.float64()), ("(?i)^(true|false)$", pa.bool_())):
        is_spelt = pc.all(pc.match_substring_regex(distinct, spelling)).as_py()
        if is_spelt and len(distinct.cast(kind).unique()) == len(distinct):
            return cells_of(text.cast(kind), "labels")
    return text


def is_mostly_numbers(text: Cells) -> bool:
    return mostly_numbers(*pc.value_counts(text).flatten())


def mostly_numbers(values: Cells, counts: Cells) -> bool:
    """Whether half of the rows, or half of the distinct values, look like numbers or ISO dates."""
    number_like = pc.match_substring_regex(_present(values), f"{_NUMBER_LIKE}|{ISO_DATE}")
    present, numbers = (pc.filter(counts, mask).to_numpy() for mask in (number_like.is_valid(), number_like))
    return 2 * len(numbers) >= len(present) or bool(2 * numbers.sum() >= present.sum())


def parse_numbers(field: Field, cure: str) -> Floats:
    text = _present(field.cells.cast(pa.large_string()))
    misfits = {mark: _where(pc.invert(pc.match_substring_regex(text, _NUMBER[mark]))) for mark in _NUMBER}
    marks = [mark for mark in _NUMBER if not len(misfits[mark])]
    if not marks:
        closest = min(misfits.values(), key=len)
        if 2 * len(_where(pc.match_substring_regex(text, ISO_DATE))) > len(text) - text.null_count:
            return parse_dates(field, text)
        row = int(closest[0])
        cure = DATE_CURE if re.match(OTHER_DATE, text[row].as_py()) else cure
        raise InputError(f"{field.showing(row)}, which is not a number. {cure}")
    mark = marks[0] if len(marks) == 1 else _settle_mark(field, text)
    text = pc.replace_substring_regex(text, f"[{_THOUSANDS[mark]}]", "")
    text = pc.replace_substring(pc.replace_substring(text, mark, "."), "−", "-")
    return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _settle_mark(field: Field, text: Cells) -> str:
    """The column reads both ways, as 1,234 does, so the rest of its file must decide."""
    if len(field.decimals) == 1:
        return field.decimals
    doubtful = _where(pc.match_substring_regex(text, "[.,]" if field.decimals else ","))
    if len(doubtful):
        raise InputError(
            f"{field.showing(int(doubtful[0]))}, where the mark could set off decimals or thousands. "
            "Save the data as comma-separated values with decimal points and no thousands separators."
        )
    return "."


def _present(text: Cells) -> Cells:
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING_NUMBER)), None, text)


def _where(mask: Cells) -> Cells:
    return pc.indices_nonzero(mask).to_numpy()
