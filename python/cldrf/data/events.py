"""A yes/no outcome or treatment that is written as two labels."""

import re
from dataclasses import replace

from cldrf.data.covariates import holds_labels
from cldrf.data.field import Cells, Field, is_categorical, is_text
from cldrf.data.labels import Labels, listed, read_labels, tidy
from cldrf.data.missing import in_both_precisions
from cldrf.data.schema import Level
from cldrf.errors import InputError

_OPPOSITES = {
    "1": "0",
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
    **dict.fromkeys(["case", "treated", "treatment", "intervention"], "control"),
}
_NEGATION = r"(not?|non|un|in)[ _-]?"


def is_worded(cells: Cells) -> bool:
    return is_text(cells.dictionary if is_categorical(cells) else cells)


def holds_events(field: Field) -> bool:
    """Numbers stay numbers, also as text or as categories, and with value labels unless there are two."""
    if field.value_labels and not is_worded(field.cells):
        return holds_labels(field) and len(read_labels(field).levels) == 2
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
    return (second, first) if denies(second, first) else (first, second)


def treated_last(field: Field, arms: tuple[Level, ...], treated: Level | None) -> tuple[Level, ...]:
    """No order says which arm is treated. Only the user, a plain pair of words, or a file's 0 and 1 beneath them."""
    if len(arms) != 2:
        raise InputError(
            f"The treatment {field.name!r} must have two labels, but has {listed(arms)}. "
            "Recode it, or use cldrf.fit for a numeric dose."
        )
    orders, labels = [arms, arms[::-1]], field.value_labels
    if treated is None:
        found = [order for order in orders if denies(*order) or order == (labels.get(0), labels.get(1))]
    else:
        numbers = in_both_precisions([treated])
        names = [treated, str(tidy(treated)), *numbers, *map(labels.get, numbers)]
        found = [order for order in orders if order[1] in names or str(order[1]) in names]
    if len(found) == 1:
        return found[0]
    if treated is not None:
        raise InputError(f"treated must be {arms[0]!r} or {arms[1]!r}, the treatment's values, not {treated!r}.")
    raise InputError(
        f"The treatment {field.name!r} has {arms[0]!r} and {arms[1]!r}. "
        f"Say which is treated, as in treated={arms[1]!r}."
    )


def denies(level: Level, other: Level) -> bool:
    word, opposite = str(level).casefold(), str(other).casefold()
    return _OPPOSITES.get(opposite) == word or bool(re.fullmatch(_NEGATION + re.escape(opposite), word))
