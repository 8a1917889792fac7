"""From covariate fields to numeric columns."""

import re
from collections.abc import Sequence

import numpy as np

from cldrf.data.checks import warn, warn_of_lookalikes
from cldrf.data.field import Field, is_categorical, is_text
from cldrf.data.labels import Labels, is_labelled_throughout, listed, read_labels
from cldrf.data.numbers import Numbers, read_numbers
from cldrf.data.sample import Column, Floats, Mask
from cldrf.data.schema import Level, Variable
from cldrf.errors import InputError
from cldrf.limits import check_covariate_columns, check_levels

_FEW_LEVELS = 12


def holds_labels(field: Field) -> bool:
    """Text that is mostly numbers is a numeric column with a stray word, never a category."""
    if field.value_labels and not is_text(field.cells):
        return is_labelled_throughout(field)
    if not is_text(field.cells):
        return is_categorical(field.cells)
    from cldrf.data.text import is_mostly_numbers

    return not is_mostly_numbers(field.cells)


def read_covariate(field: Field, as_labels: bool) -> Numbers | Labels:
    if as_labels:
        return read_labels(field)
    return read_numbers(field, "Correct it or leave the cell empty. For categories, use C(name) in a formula.")


def check_text_category(name: str, levels: Sequence[Level], n_rows: int) -> None:
    """Text is a category only for want of another reading. Dates, names and notes would make a great many levels."""
    if len(levels) <= _FEW_LEVELS:
        return
    from cldrf.data.dates import DATE_CURE, OTHER_DATE

    if 2 * sum(bool(re.match(OTHER_DATE, str(level))) for level in levels[:100]) > len(levels[:100]):
        raise InputError(
            f"The covariate {name!r} has dates as text, such as {levels[0]!r}. {DATE_CURE} "
            "For a category of each, use C(name) in a formula."
        )
    if 2 * len(levels) > n_rows:
        raise InputError(
            f"The covariate {name!r} is text with {len(levels):,} distinct values in {n_rows:,} rows "
            f"({listed(levels, 3)}). Convert it to numbers, or leave it out. For categories, use C(name) in a formula."
        )


def describe(covariate: Numbers | Labels, kept: Mask | None) -> Variable:
    if isinstance(covariate, Numbers):
        return Variable(covariate.name)
    labels = covariate.take(kept)
    check_levels(len(labels.levels), labels.name)
    if len(labels.levels) == 1:
        warn(f"Set aside the covariate {labels.name!r}, which is {labels.levels[0]!r} in every row used.")
    warn_of_lookalikes(labels.name, labels.levels)
    return Variable(labels.name, labels.in_order())


def encode(covariate: Numbers | Labels, variable: Variable, kept: Mask | None) -> Floats:
    """The kept rows' numbers, or their positions among the variable's levels."""
    if isinstance(covariate, Numbers):
        return covariate.take(kept)
    return covariate.take(kept).coded_as(variable.levels or ()).astype(np.float64)


def column_names(variables: Sequence[Variable]) -> tuple[str, ...]:
    names = tuple(name for variable in variables for name in variable.columns)
    check_covariate_columns(len(names))
    return names


def columns_of(variable: Variable, values: Floats) -> list[Column]:
    if variable.levels is None:
        return [Column(values)]
    return [Column(values, float(level)) for level in range(1, len(variable.levels))]
