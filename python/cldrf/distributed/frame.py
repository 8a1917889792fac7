"""The user's Dask frame, and what cannot be asked of one. Nothing here reads a row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.dataframe.utils import make_meta

from cldrf.data import Schema
from cldrf.data.expressions import sources
from cldrf.data.frames import open_frame
from cldrf.data.ids import id_roles
from cldrf.data.missing import missing_of
from cldrf.data.names import find_column
from cldrf.data.read import formula_in
from cldrf.data.roles import gather, names_or_fields
from cldrf.data.schema import Missing, option_of
from cldrf.data.table import Table, is_path
from cldrf.data.terms import read_terms
from cldrf.distributed.folder import open_folder
from cldrf.distributed.reader import Reader
from cldrf.errors import InputError

_REFUSED = {
    "start": "its loop would read the data at every iteration",
    "encoding": "it is no text file",
    "sheet": "it is no workbook",
}
# Functions that learn from a whole column, and C() of anything but a column.
_LEARNS = re.compile(r"\b(center|scale|standardize|poly|bs|cr|cc|C(?!\(\s*(\w+|`[^`]*`)\s*[,)]))\s*\(")


def open_partitioned(data: Any) -> Any:
    if is_path(data):
        return open_folder(Path(data).expanduser().absolute())  # Workers have working folders of their own.
    if not isinstance(data, dd.DataFrame):
        raise InputError(f"data must be a Dask DataFrame, not a Dask {type(data).__name__}.")
    return data


def column_names(frame: Any) -> Sequence[str]:
    return open_frame(make_meta(frame)).names


def requested(frame: Any, covariates: Any, options: Mapping[str, Any]) -> tuple[Reader, str | None]:
    """The reader of the columns that a fit's options name, and the covariates' formula."""
    roles = dict(options)
    missing = missing_of(roles.pop("missing", None), column_names(frame))
    ids = {name: roles.pop(name, None) for name in ("correlated_within", "strata", "unit", "fixed_effects")}
    roles = {role: value for role, value in (roles | id_roles(**ids)).items() if value is not None}
    for name, reason in _REFUSED.items():
        if name in roles:
            raise InputError(f"{name} cannot be used with a Dask frame, as {reason}. Leave it out.")
    if not {"outcome", "dose"} <= set(roles):
        raise InputError("Give both an outcome and a dose, each a column's name.")
    for role, value in roles.items():
        if not isinstance(value, str):
            raise _not_named(option_of(role))
    formula = formula_in(covariates, _header(frame))
    if formula is None:
        return _reader(frame, roles, _covariate_names(covariates), missing), None
    names, categories = read_terms(formula)
    if learner := _LEARNS.search(formula):
        raise InputError(
            f"{learner[1]}() in {formula!r} learns from all rows at once, which a Dask frame does not allow. "
            "Compute the term as a column of the frame, or write it out, as in I(age**2)."
        )
    return _reader(frame, roles, names, missing, frozenset(categories)), formula if names else None


def reader_for(frame: Any, roles: Mapping[str, str], schema: Schema) -> Reader:
    """Of new rows, to be coded as an earlier fit's were."""
    as_labels = {variable.name: variable.levels is not None for variable in schema.variables}
    outcome = {roles["outcome"]: schema.event is not None} if "outcome" in roles else {}
    return replace(_reader(frame, roles, list(as_labels), schema.missing), as_labels=as_labels | outcome)


def _reader(
    frame: Any,
    roles: Mapping[str, str],
    covariates: Sequence[str],
    missing: Missing,
    categories: frozenset[str] = frozenset(),
) -> Reader:
    header = _header(frame)
    gather(header, roles, covariates, ())  # for its refusals
    parts = {name: sources(role, name, header.names) for role, name in roles.items()}
    names = [roles.get("outcome"), roles.get("dose"), *covariates, *roles.values()]  # in the order of the messages
    used = [source for name in names if name is not None for source in parts.get(name, [name])]
    columns = {name: frame.columns[find_column(name, header.names)] for name in used}
    return Reader(dict(roles), tuple(covariates), columns, categories, {}, parts, missing)


def _header(frame: Any) -> Table:
    return Table(column_names(frame), lambda columns, _: [np.full(1, np.nan) for _ in columns])


def _covariate_names(covariates: Any) -> list[str]:
    if hasattr(covariates, "__dask_graph__"):
        raise _not_named("covariates")
    asked = [covariates] if isinstance(covariates, str) else names_or_fields(covariates)
    if len(names := [name for name in asked if isinstance(name, str)]) < len(asked):
        raise _not_named("covariates")
    return names


def _not_named(role: str) -> InputError:
    return InputError(f"With a Dask frame, {role} must be given by name. Add the values to the frame with assign().")
