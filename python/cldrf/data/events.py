"""A yes/no outcome that is written as two labels."""

import re
from dataclasses import replace

from cldrf.data.covariates import holds_labels
from cldrf.data.field import Cells, Field, is_categorical, is_text
from cldrf.data.labels import Labels, listed
from cldrf.data.schema import Level
from cldrf.errors import InputError

_OPPOSITES = {
    "yes": "no",
    "y": "n",
    "true": "false",
    "t": "f",
    "on": "off",
    "present": "absent",
    "positive": "negative",
    "success": "failure",
    "pass": "fail",
    "dead": "alive",
    "case": "control",
}
_NEGATION = r"(not?|non|un|in)[ _-]?"


def is_worded(cells: Cells) -> bool:
    return is_text(cells.dictionary if is_categorical(cells) else cells)


def holds_events(field: Field) -> bool:
    """Numbers stay numbers, also as text or as categories."""
    if not is_worded(field.cells):
        return False
    return holds_labels(replace(field, cells=field.cells.dictionary_decode()) if is_categorical(field.cells) else field)


def event_last(outcome: Labels) -> tuple[Level, ...]:
    """By their meaning if it is plain, and else in the column's own order or the alphabet's, as in R's glm()."""
    if len(outcome.levels) != 2:
        raise InputError(
            f"The outcome {outcome.name!r} must be numbers or two labels, but has {listed(outcome.levels)}. Recode it."
        )
    first, second = outcome.in_order()
    return (second, first) if _denies(str(second).casefold(), str(first).casefold()) else (first, second)


def _denies(word: str, other: str) -> bool:
    return _OPPOSITES.get(other) == word or bool(re.fullmatch(_NEGATION + re.escape(other), word))
