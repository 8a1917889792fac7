"""An outcome, a dose or a person-time that is computed from columns, such as log(prize)."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cldrf.data.covariates import holds_labels, read_covariate
from cldrf.data.field import Field
from cldrf.data.labels import Labels
from cldrf.data.names import matches
from cldrf.data.sample import Floats
from cldrf.errors import InputError

_ROLES = ("outcome", "dose", "person_time")


def sources(role: str, name: str, columns: Sequence[str]) -> list[str]:
    """The columns that a name stands for. What is no expression of the table's is left to be a misspelt name."""
    if role not in _ROLES or matches(name, columns) or not re.search(r"[^\w .]", name):
        return [name]
    from cldrf.data.terms import read_terms

    try:
        used = read_terms(_formula(name))[0]
    except InputError:
        if any(matches(argument, columns) for argument in re.findall(r"\w\((\w+)", name)):  # as in ln(wage)
            raise
        return [name]
    return used if used and ("(" in name or any(matches(each, columns) for each in used)) else [name]


def is_there(role: str, name: str, columns: Sequence[str]) -> bool:
    try:
        return all(matches(source, columns) for source in sources(role, name, columns))
    except InputError:  # The fit had a column of that very name.
        return False


def computed(name: str, fields: Sequence[Field]) -> Field:
    """From the fields of its `sources`. It is missing wherever one of them is."""
    if fields[0].name == name:
        return fields[0]
    columns = [read_covariate(field, holds_labels(field)) for field in fields]
    values = _values(name, {each.name: each.by_row() if isinstance(each, Labels) else each.values for each in columns})
    gaps = [column.missing for column in columns if column.missing is not None]
    missing = np.logical_or.reduce([np.zeros(len(values), bool), *gaps])
    if (undefined := ~np.isfinite(values) & ~missing).any():
        place = fields[0].place(int(undefined.argmax()))
        raise InputError(f"{name!r} is infinite or undefined at {place}. Change it, or leave such rows out.")
    numbers = [column for column in columns if not isinstance(column, Labels)]
    return Field(name, np.where(missing, np.nan, values), fields[0].place, codes=(), sources=numbers)


def _values(name: str, columns: dict[str, Floats]) -> Floats:
    from cldrf.data.evaluation import value_of
    from cldrf.data.terms import parse_formula

    state: dict[str, Any] = {}
    try:
        with np.errstate(all="ignore"):
            (factor,) = parse_formula(_formula(name))[0].factors
            values = np.asarray(value_of(factor.expr, columns, state, True, {}), np.float64)
    except (ArithmeticError, TypeError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise InputError(f"{name!r} cannot be computed: {cause}. Mend it, or make it a column of the table.") from None
    if values.ndim != 1 or state:
        raise InputError(f"{name!r} must be one number from each row's own values. Make it a column of the table.")
    return values


def _formula(expression: str) -> str:
    """As in R, ^ is a power."""
    return "0 + I(1.0 * ({}))".format(re.sub(r"(`[^`]*`)|\^", lambda match: match[1] or "**", expression))
