"""The two ways in: a sample to fit, and new rows coded as an earlier sample was."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cldrf.data.checks import refuse_totals_row, require_varying_dose
from cldrf.data.covariates import check_text_category, holds_labels
from cldrf.data.determined import refuse_determined_dose
from cldrf.data.events import holds_events, treated_last
from cldrf.data.expressions import is_there
from cldrf.data.field import Field, is_named, is_text
from cldrf.data.fingerprint import Fingerprint
from cldrf.data.ids import id_roles
from cldrf.data.keep import Trim
from cldrf.data.labels import Labels, read_labels
from cldrf.data.missing import missing_of
from cldrf.data.names import matches
from cldrf.data.opening import open_table
from cldrf.data.parsed import Parsed, code_rows, extremes_of, learn_schema, parse, select_rows
from cldrf.data.roles import array_name, check_same_index, gather, names_or_fields
from cldrf.data.sample import Rows, Sample
from cldrf.data.schema import Level, Schema, is_id
from cldrf.data.table import Table
from cldrf.errors import InputError


def read_sample(
    data: Any,
    *,
    outcome: Any,
    dose: Any,
    covariates: Any = (),
    groups: Any = None,
    weights: Any = None,
    person_time: Any = None,
    correlated_within: Any = None,
    strata: Any = None,
    unit: Any = None,
    fixed_effects: Any = (),
    trim: Trim = None,
    missing: Any = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    labelled_dose: bool = False,
    treated: Level | None = None,
) -> Sample:
    """Read a table, a file or (with `data=None`) arrays. Each role is a column's name or an array.

    With `labelled_dose`, the dose may be two labels, which become 0 and 1 in the order of `schema.dose_levels`:
    the `treated` last. Without it the outcome may, in the order of `schema.outcome_levels`.
    """
    if outcome is None or dose is None:
        raise InputError("Give both an outcome and a dose, each a column's name or an array.")
    ids = id_roles(correlated_within, strata, unit, fixed_effects, named=data is not None)
    given = {"outcome": outcome, "dose": dose, "weights": weights, "person_time": person_time, "groups": groups} | ids
    check_same_index([data, covariates, *given.values()])
    asked = [covariates] if isinstance(covariates, str) else names_or_fields(covariates)
    wanted = [name for name in (*given.values(), *asked) if isinstance(name, str)]
    table = None if data is None else open_table(data, wanted, encoding, sheet)
    formula, categories = formula_in(covariates, table), set[str]()
    if formula is not None:
        from cldrf.data.terms import read_terms

        asked, categories = read_terms(formula)
    arrays = [array_name(each, role) for role, each in [*given.items(), *(("", each) for each in asked)]]
    missing = missing_of(missing, [*(table.names if table else ()), *filter(None, arrays)])
    # As numbers, long IDs would round into each other, and 1.10 would be 1.1.
    labels = {*categories, *[groups] * isinstance(groups, str)}
    verbatim = labels | {name for name in ids.values() if isinstance(name, str)}
    roles, fields = gather(table, given, asked, verbatim, missing)
    roles = {role: _as_typed(field, table, labels) for role, field in roles.items()}
    fields = [_as_typed(field, table, labels) for field in fields]
    as_labels = [holds_labels(field) or (field.name in categories and is_named(field.cells)) for field in fields]
    parsed = parse(roles, fields, as_labels, _labelled(roles, labelled_dose, treated))
    if table and table.may_end_in_totals:
        refuse_totals_row([column.values for column in parsed.numbers], table.place)
    parsed = select_rows(parsed, trim)
    _refuse_misreadings(parsed, fields, categories)
    schema = learn_schema(parsed, {role: field.name for role, field in roles.items()}, formula if fields else None)
    schema = replace(schema, missing=missing, fingerprint=Fingerprint.of(parsed).sums)
    if schema.dose_levels:
        schema = replace(schema, dose_levels=treated_last(roles["dose"], schema.dose_levels, treated))
    array_roles = tuple(role for role in roles if not isinstance(given[role], str))
    sample = Sample(**vars(code_rows(parsed, replace(schema, array_roles=array_roles))))
    require_varying_dose(sample)
    if not labelled_dose:  # A treatment's estimators refuse separation themselves.
        refuse_determined_dose(sample)
    return sample


def reread_sample(
    data: Any, schema: Schema, *, trim: Trim = None, encoding: str | None = None, sheet: str | int | None = None
) -> Rows:
    """Code new rows as `schema` says. Only the covariates must be there; a bare array holds just them, in order."""
    return code_rows(_parsed_again(data, schema, trim, encoding, sheet), schema)


def read_own_rows(
    data: Any, schema: Schema, n_rows: int, trim: Trim, encoding: str | None = None, sheet: str | int | None = None
) -> Rows:
    """The rows that a fit of `n_rows` was made from. Any others are refused."""
    parsed = _parsed_again(data, schema, trim, encoding, sheet)
    if absent := [repr(name) for role, name in schema.roles.items() if not (is_id(role) or getattr(parsed, role))]:
        raise InputError(f"data lacks {', '.join(absent)}, which the fit used.")
    Fingerprint.of(parsed).require_own(schema, n_rows)
    return code_rows(parsed, schema)


def _parsed_again(data: Any, schema: Schema, trim: Trim, encoding: str | None, sheet: str | int | None) -> Parsed:
    names = schema.roles
    asked: Sequence[str | Field] = [variable.name for variable in schema.variables]
    if isinstance(data, np.ndarray | list):
        table, asked = None, _bare_covariates(data, len(asked))
    else:
        table = open_table(data, [name for name in (*names.values(), *asked) if isinstance(name, str)], encoding, sheet)
    present = {role: name for role, name in names.items() if table and is_there(role, name, table.names)}
    if absent := [repr(name) for role, name in names.items() if is_id(role) and role not in present]:
        raise InputError(f"data lacks {', '.join(dict.fromkeys(absent))}, which the fit used.")
    if not present and not asked:
        raise InputError(f"The new rows have none of the fit's columns. Give at least {names.get('dose')!r}.")
    roles, fields = gather(table, present, asked, _text_columns(schema), schema.missing)
    as_labels = [variable.levels is not None for variable in schema.variables]
    labelled = [role for role, labels in (("outcome", schema.event), ("dose", schema.dose_levels)) if labels]
    return select_rows(parse(roles, fields, as_labels, labelled), trim)


def read_label_column(data: Any, role: str, labels: Any, encoding: str | None, sheet: str | int | None) -> Labels:
    """One more column, by name or as an array, with a label for every input row."""
    by_name = isinstance(labels, str)
    table = open_table(data, [labels], encoding, sheet) if by_name and data is not None else None
    return read_labels(gather(table, {role: labels}, [], [labels] * by_name)[0][role])


def formula_in(covariates: Any, table: Table | None) -> str | None:
    """A lone word is a misspelt name, and is answered as one."""
    is_formula = isinstance(covariates, str) and table and not matches(covariates, table.names)
    return covariates if is_formula and not re.fullmatch(r"([^\W\d][\w ]*)?", covariates) else None


def _labelled(roles: Mapping[str, Field], labelled_dose: bool, treated: Level | None) -> list[str]:
    """The role that is two labels, if either is."""
    if labelled_dose:
        return ["dose"] * (treated is not None or holds_labels(roles["dose"]))
    return ["outcome"] * holds_events(roles["outcome"])


def _as_typed(field: Field, table: Table | None, labels: Collection[str]) -> Field:
    if not (table and table.is_untyped and field.name in labels and is_text(field.cells)):
        return field
    from cldrf.data.text import unless_plain

    return replace(field, cells=unless_plain(field.cells))


def _refuse_misreadings(parsed: Parsed, fields: Sequence[Field], categories: Collection[str]) -> None:
    for name, extremes in extremes_of(parsed, categories).items():
        extremes.refuse_codes(name)
    for field, column in zip(fields, parsed.covariates, strict=True):
        if isinstance(column, Labels) and is_text(field.cells) and field.name not in categories:
            check_text_category(field.name, column.take(parsed.kept).levels, parsed.n_rows)


def _bare_covariates(data: Any, n_variables: int) -> Sequence[str | Field]:
    fields = names_or_fields(data)
    if len(fields) != n_variables:
        raise InputError(f"The array has {len(fields)} columns. Give the fit's {n_variables} covariates, in order.")
    return fields


def _text_columns(schema: Schema) -> list[str | None]:
    """A few new rows may hold only labels that look like numbers, such as "01"."""
    levels = [(variable.name, variable.levels) for variable in schema.variables]
    labelled = [*levels, (schema.groups, schema.group_names), (schema.dose, schema.dose_levels)]
    labelled.append((schema.outcome, schema.outcome_levels))
    ids = [name for role, name in schema.roles.items() if is_id(role)]
    return [*ids, *(name for name, levels in labelled if levels and isinstance(levels[0], str))]
