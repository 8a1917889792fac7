"""Rows to predict for, in which the outcome and the dose may be missing."""

from dataclasses import replace
from typing import Any

import numpy as np

from cldrf.data.field import Field
from cldrf.data.names import matches
from cldrf.data.numbers import read_numbers
from cldrf.data.opening import open_table
from cldrf.data.read import reread_sample
from cldrf.data.roles import gather
from cldrf.data.sample import Rows
from cldrf.data.schema import Schema
from cldrf.errors import InputError

OPTIONAL = ("outcome", "dose")


def read_new_rows(data: Any, schema: Schema, **file_options: Any) -> Rows:
    """The rows that have their covariates."""
    optional, has_groups = _optional_fields(data, schema, **file_options)
    if schema.variables or has_groups:
        roles = tuple(role for role in schema.array_roles if role == "groups")
        required = replace(schema.without_ids, outcome="", dose="", weights=None, array_roles=roles)
        return with_optional(reread_sample(data, required, **file_options), optional)
    if not optional:
        raise InputError(f"The new rows have none of the fit's columns. Give at least {schema.roles['dose']!r}.")
    return with_optional(bare_rows(schema, len(next(iter(optional.values())).cells)), optional)


def bare_rows(schema: Schema, count: int) -> Rows:
    return Rows(schema, None, None, (), None, None, None, None, count, count)


def with_optional(rows: Rows, fields: dict[str, Field]) -> Rows:
    """An outcome or a dose that is not given is NaN. So is a yes/no outcome, which places no row."""
    fields = {role: field for role, field in fields.items() if role != "outcome" or not rows.schema.outcome_levels}
    outcome, dose = (
        read_numbers(fields[role]).take(rows.kept) if role in fields else np.full(rows.n_rows, np.nan)
        for role in OPTIONAL
    )
    return replace(rows, outcome=outcome, dose=dose)


def _optional_fields(
    data: Any, schema: Schema, encoding: str | None = None, sheet: str | int | None = None
) -> tuple[dict[str, Field], bool]:
    if isinstance(data, np.ndarray | list):
        return {}, False
    names = {role: name for role, name in schema.roles.items() if role in (*OPTIONAL, "groups")}
    table = open_table(data, [*names.values(), *(variable.name for variable in schema.variables)], encoding, sheet)
    present = {role: name for role, name in names.items() if matches(name, table.names)}
    has_groups = present.pop("groups", None) is not None
    return gather(table, present, [], [])[0] if present else {}, has_groups
