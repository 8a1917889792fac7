"""Refuses columns and choices that are sound in themselves, but can give no curve."""

from cldrf.data import Sample, Schema, has_two_values
from cldrf.data.checks import is_constant
from cldrf.data.ids import lies_within
from cldrf.dose_models import FAMILIES
from cldrf.errors import InputError
from cldrf.links import check_range
from cldrf.options import Settings


def check_fit(settings: Settings, sample: Sample) -> None:
    _check_choices(settings)
    check_columns(sample, searches=not settings.groups and settings.allowed != [1])
    check_range(settings, sample)
    _check_units(sample)
    FAMILIES[settings.family].check_data(sample.dose, sample.schema.dose)


def _check_choices(settings: Settings) -> None:
    if settings.groups and settings.start:
        raise InputError("groups fixes the clusters, so there is nothing to start. Give groups or start.")
    for name, count in (("groups", len(settings.groups)), ("start", settings.start)):
        if count and settings.allowed and count not in settings.allowed:
            raise InputError(f"{name} has {count} labels, which clusters does not allow. Leave clusters out.")


def _check_units(sample: Sample) -> None:
    schema, units = sample.schema, sample.ids.panel_units
    if units is not None and sample.groups is not None and not lies_within(units, sample.groups):
        raise unit_in_several_groups(schema)


def unit_in_several_groups(schema: Schema) -> InputError:
    return InputError(
        f"A unit of {schema.unit!r} has rows in several groups of {schema.groups!r}, and unit keeps it in one. "
        "Use correlated_within instead."
    )


def check_columns(sample: Sample, searches: bool) -> None:
    schema = sample.schema
    if has_two_values(sample.dose):
        raise InputError(
            f"The dose {schema.dose!r} is binary (yes/no), and a curve needs a continuous dose. Use cldrf.binary.ate."
        )
    if is_constant(sample.outcome):
        raise InputError(f"The outcome {schema.outcome!r} is constant, so it has no response to estimate.")
    if searches and has_two_values(sample.outcome):
        raise InputError(
            f"The outcome {schema.outcome!r} has two values, which cannot reveal hidden clusters. "
            "Leave clusters out, or give groups."
        )
