"""Every role's column, parsed, and the way from there to coded rows."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cldrf.data import covariates, keep
from cldrf.data.checks import warn_of_lookalikes
from cldrf.data.events import event_last
from cldrf.data.extremes import Extremes
from cldrf.data.field import Field
from cldrf.data.ids import coded_ids, without_singletons
from cldrf.data.labels import Labels, read_labels
from cldrf.data.layout import Layout
from cldrf.data.magnitudes import check_magnitudes
from cldrf.data.numbers import Numbers, read_numbers, read_person_time
from cldrf.data.sample import Column, Floats, Mask, Rows
from cldrf.data.schema import Level, Schema, is_effect, is_id
from cldrf.errors import InputError
from cldrf.limits import check_groups


@dataclass(frozen=True)
class Parsed:
    outcome: Numbers | Labels | None
    dose: Numbers | Labels | None
    weights: Numbers | None
    groups: Labels | None
    ids: Mapping[str, Labels]  # by role
    covariates: Sequence[Numbers | Labels]
    n_input: int
    kept: Mask | None = None
    n_singletons: int = 0
    person_time: Numbers | None = None

    @property
    def columns(self) -> list[Numbers | Labels]:
        columns = [self.outcome, self.dose, self.person_time, *self.covariates, self.weights, self.groups]
        return [column for column in (*columns, *self.ids.values()) if column]

    @property
    def n_rows(self) -> int:
        return self.n_input if self.kept is None else int(np.count_nonzero(self.kept))

    @property
    def numbers(self) -> list[Numbers]:
        return [column for column in (self.outcome, self.dose, *self.covariates) if isinstance(column, Numbers)]


def parse(
    roles: Mapping[str, Field], fields: Sequence[Field], as_labels: Sequence[bool], labelled: Collection[str]
) -> Parsed:
    """`labelled` says which of "outcome" and "dose" are two labels."""

    def numbers(role: str) -> Numbers | None:
        return read_numbers(roles[role]) if role in roles else None

    def labels(role: str) -> Labels | None:
        return read_labels(roles[role]) if role in roles else None

    return Parsed(
        outcome=labels("outcome") if "outcome" in labelled else numbers("outcome"),
        dose=labels("dose") if "dose" in labelled else numbers("dose"),
        weights=numbers("weights"),
        person_time=read_person_time(roles["person_time"]) if "person_time" in roles else None,
        groups=labels("groups"),
        ids={role: read_labels(field) for role, field in roles.items() if is_id(role)},
        covariates=list(map(covariates.read_covariate, fields, as_labels, strict=True)),
        n_input=len([*roles.values(), *fields][0].cells),
    )


def screened(parsed: Parsed) -> tuple[Parsed, keep.Screening]:
    """With the complete rows that have some weight: of a whole table, or of one partition."""
    kept, screening = keep.usable(parsed.columns, parsed.weights, parsed.n_input)
    return replace(parsed, kept=kept), screening


def within_doses(parsed: Parsed, least: float, most: float) -> Parsed:
    assert isinstance(parsed.dose, Numbers)
    return replace(
        parsed, kept=keep.narrowed(parsed.kept, (parsed.dose.values >= least) & (parsed.dose.values <= most))
    )


def select_rows(parsed: Parsed, trim: keep.Trim) -> Parsed:
    """Of a whole table."""
    parsed, screening = screened(parsed)
    screening.report(parsed.weights.name if parsed.weights else None)
    if trim is not None:
        if not isinstance(parsed.dose, Numbers):
            raise InputError("trim needs a numeric dose column. Add one, or leave out trim.")
        parsed = within_doses(parsed, *keep.trimmed_range(parsed.kept, parsed.dose, parsed.weights, trim))
    parsed = less_singletons(parsed, without_singletons(parsed.ids, parsed.kept))
    keep.report_singletons(parsed.n_singletons, parsed.n_rows)
    return parsed


def less_singletons(parsed: Parsed, kept: Mask | None) -> Parsed:
    shared = replace(parsed, kept=kept)
    return replace(shared, n_singletons=parsed.n_rows - shared.n_rows)


def extremes_of(parsed: Parsed, categories: Collection[str]) -> dict[str, Extremes]:
    """Of the columns of numbers that missing= does not cover. Among `categories`, a code is a level like any other."""
    numbers = [source for each in parsed.columns if isinstance(each, Numbers) for source in (each, *each.sources)]
    unsure = [column for column in numbers if not column.is_covered and column.name not in categories]
    return {column.name: Extremes.of(column, parsed.kept) for column in unsure}


def learn_schema(parsed: Parsed, names: Mapping[str, str], formula: str | None) -> Schema:
    variables = tuple(covariates.describe(covariate, parsed.kept) for covariate in parsed.covariates)
    return Schema(
        outcome=names["outcome"],
        dose=names["dose"],
        columns=() if formula else covariates.column_names(variables),
        variables=variables,
        groups=names.get("groups"),
        group_names=_group_names(parsed.groups.take(parsed.kept)) if parsed.groups else (),
        weights=names.get("weights"),
        person_time=names.get("person_time"),
        correlated_within=names.get("correlated_within"),
        also_correlated_within=names.get("also_correlated_within"),
        strata=names.get("strata"),
        unit=names.get("unit"),
        fixed_effects=tuple(name for role, name in names.items() if is_effect(role)),
        outcome_levels=event_last(parsed.outcome.take(parsed.kept)) if isinstance(parsed.outcome, Labels) else None,
        dose_levels=parsed.dose.take(parsed.kept).in_order() if isinstance(parsed.dose, Labels) else None,
        formula=formula,
    )


def code_rows(parsed: Parsed, schema: Schema) -> Rows:
    bound = math.inf if schema.formula else max((each.size for each in parsed.numbers), default=0)
    check_magnitudes(rows := coded(parsed, schema), bound)
    return rows


def coded(parsed: Parsed, schema: Schema, layout: Layout | None = None) -> Rows:
    kept, dose = parsed.kept, parsed.dose.take(parsed.kept) if parsed.dose else None
    schema, columns = _covariate_columns(parsed, schema)
    units, ids = coded_ids(parsed.ids, kept, layout)
    return Rows(
        schema=schema,
        outcome=coded_outcome(parsed.outcome.take(kept), schema) if parsed.outcome else None,
        dose=dose.coded_as(schema.dose_levels or ()).astype(np.float64) if isinstance(dose, Labels) else dose,
        covariates=tuple(columns),
        weights=parsed.weights.take(kept) if parsed.weights else None,
        person_time=parsed.person_time.take(kept) if parsed.person_time else None,
        groups=parsed.groups.take(kept).coded_as(schema.group_names) if parsed.groups else None,
        units=units,
        ids=ids,
        kept=kept,
        n_rows=parsed.n_rows,
        n_input=parsed.n_input,
        n_singletons=parsed.n_singletons,
    )


def coded_outcome(outcome: Floats | Labels, schema: Schema) -> Floats:
    if isinstance(outcome, Labels):
        return outcome.coded_as(schema.outcome_levels or ()).astype(np.float64)
    low, high = schema.outcome_ends
    return outcome if (low, high) == (0, 1) else (outcome - low) / (high - low)


def _covariate_columns(parsed: Parsed, schema: Schema) -> tuple[Schema, list[Column]]:
    pairs = zip(parsed.covariates, schema.variables, strict=True)
    values = [covariates.encode(covariate, variable, parsed.kept) for covariate, variable in pairs]
    if schema.formula:
        from cldrf.data.formula import evaluate

        return evaluate(schema, values)
    expanded = map(covariates.columns_of, schema.variables, values, strict=True)
    return schema, [column for columns in expanded for column in columns]


def _group_names(groups: Labels) -> tuple[Level, ...]:
    check_groups(len(groups.levels), groups.name)
    warn_of_lookalikes(groups.name, groups.levels)
    return tuple(sorted(groups.levels))
