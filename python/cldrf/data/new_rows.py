"""Rows to predict for, in which the outcome and the dose may be missing."""

from dataclasses import replace
from typing import Any

import numpy as np

from cldrf.data.expressions import is_there
from cldrf.data.field import Field
from cldrf.data.ids import coded_ids
from cldrf.data.labels import Labels, read_labels
from cldrf.data.numbers import read_numbers, read_person_time
from cldrf.data.opening import open_table
from cldrf.data.read import reread_sample
from cldrf.data.roles import gather
from cldrf.data.sample import Rows
from cldrf.data.schema import Schema, is_effect
from cldrf.errors import InputError

_NUMBERS = ("outcome", "dose", "person_time")


def optional_roles(schema: Schema) -> list[str]:
    """The unit places its rows together, once the fixed effects are taken off."""
    return [*_NUMBERS, *(role for role in schema.roles if schema.unit and (role == "unit" or is_effect(role)))]


def read_new_rows(data: Any, schema: Schema, **file_options: Any) -> Rows:
    """The rows that have their covariates."""
    optional, has_groups = _optional_fields(data, schema, **file_options)
    if schema.variables or has_groups:
        roles = tuple(role for role in schema.array_roles if role == "groups")
        required = replace(schema.without_ids, outcome="", dose="", weights=None, person_time=None, array_roles=roles)
        return with_optional(replace(reread_sample(data, required, **file_options), schema=schema), optional)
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
        for role in _NUMBERS[:2]
    )
    if rows.schema.person_time:  # Only a rate places a row.
        outcome = outcome / (
            read_person_time(fields["person_time"]).take(rows.kept) if "person_time" in fields else np.nan
        )
    rows = replace(rows, outcome=outcome, dose=dose)
    return _in_units(rows, fields) if rows.schema.unit else rows


def _in_units(rows: Rows, fields: dict[str, Field]) -> Rows:
    """A row without a unit is one by itself. The outcome of a row that lacks a fixed effect places nothing."""
    assert rows.outcome is not None
    ids, outcome = {}, rows.outcome
    for role in optional_roles(rows.schema)[len(_NUMBERS) :]:
        codes = read_labels(fields[role]).codes if role in fields else np.full(rows.n_input, -1, np.int32)
        codes = codes if rows.kept is None else codes[rows.kept]
        if is_effect(role):
            outcome = np.where(codes < 0, np.nan, outcome)
        codes = np.where(codes < 0, codes.max(initial=-1) + np.cumsum(codes < 0, dtype=np.int32), codes)
        ids[role] = Labels(role, codes, list(range(codes.max(initial=-1) + 1)))
    units, coded = coded_ids(ids, None)
    return replace(rows, outcome=outcome, units=units, ids=coded)


def _optional_fields(
    data: Any, schema: Schema, encoding: str | None = None, sheet: str | int | None = None
) -> tuple[dict[str, Field], bool]:
    if isinstance(data, np.ndarray | list):
        return {}, False
    names = {role: name for role, name in schema.roles.items() if role in (*optional_roles(schema), "groups")}
    table = open_table(data, [*names.values(), *(variable.name for variable in schema.variables)], encoding, sheet)
    present = {role: name for role, name in names.items() if is_there(role, name, table.names)}
    has_groups = present.pop("groups", None) is not None
    ids = [name for role, name in present.items() if role not in _NUMBERS]
    return gather(table, present, [], ids, schema.missing)[0] if present else {}, has_groups
