"""What the outcome's values decide: the link, and whether there can be hidden clusters."""

from collections.abc import Collection
from dataclasses import replace

from cldrf.data import Sample, Schema
from cldrf.errors import InputError
from cldrf.options import Settings


def suited(settings: Settings, schema: Schema, outcomes: Collection[float]) -> tuple[Settings, Schema]:
    """`outcomes` are its distinct values, or three of them. The logit sees any two numbers as 0 and 1."""
    if schema.person_time:
        settings = _with_person_time(settings, schema, outcomes)
    if schema.fixed_effects:
        settings = _with_fixed_effects(settings, schema)
    if len(outcomes) != 2:
        return settings, schema
    settings = replace(settings, yes_no=True)
    if settings.auto_link and settings.powers is None and not (schema.fixed_effects or schema.person_time):
        settings = replace(settings, link="logit")
    if not settings.groups and settings.start < 2 and 1 in (settings.allowed or [1]):
        settings = replace(settings, allowed=[1])
    if settings.link == "logit" and set(outcomes) != {0, 1}:
        schema = replace(schema, outcome_levels=tuple(sorted(map(float, outcomes))))
    return settings, schema


def _with_person_time(settings: Settings, schema: Schema, outcomes: Collection[float]) -> Settings:
    if len(outcomes) == 2 and min(outcomes) > 0:  # as R's survival codes a status: 1 if censored, and 2 if dead
        raise InputError(
            f"With person_time the outcome counts events, but {schema.outcome!r} is always {min(outcomes):g} or "
            f'{max(outcomes):g}, like a code. Say which is the event, as in outcome="status == {max(outcomes):g}".'
        )
    if settings.link == "logit":
        raise InputError('With person_time the curves are rates, which link="logit" cannot hold. Leave link out.')
    return replace(settings, link="log") if settings.auto_link else settings


def _with_fixed_effects(settings: Settings, schema: Schema) -> Settings:
    if settings.link != "identity":
        raise InputError(
            f'fixed_effects cannot be absorbed under link="{settings.link}". Use link="identity", or give a column '
            "with few levels as a covariate, as in C(year)."
        )
    if settings.estimator != "regression" or any(of_gps for _, of_gps in settings.powers or ()):
        raise InputError(
            "fixed_effects cannot be used with the GPS, as the dose model has no fixed effects. Use the default "
            "method, with no gps in terms."
        )
    if schema.unit or settings.groups:
        return settings
    if settings.start or 1 not in (settings.allowed or [1]):
        raise InputError("With fixed_effects, clusters are made of whole units. Give unit= too, or leave clusters out.")
    return replace(settings, allowed=[1])


def check_range(settings: Settings, sample: Sample) -> None:
    if settings.link == "identity":
        return
    least, most = sample.outcome.min(), sample.outcome.max()
    if least < 0 or (settings.link == "logit" and most > 1):
        needs = "from 0 to 1" if settings.link == "logit" else "of zero or more"
        raise InputError(
            f'link="{settings.link}" needs an outcome {needs}, and {sample.schema.outcome!r} has the value '
            f'{least if least < 0 else most:g}. Rescale it, or use link="identity".'
        )
