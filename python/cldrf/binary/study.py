"""The one input path, for a treatment that is yes or no."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cldrf.core import Arrays
from cldrf.data import Sample, Schema, has_two_values, read_sample
from cldrf.data.checks import is_constant, warn
from cldrf.data.ids import refuse_second_way
from cldrf.data.sample import Floats, Mask, take_rows
from cldrf.data.schema import Level
from cldrf.errors import InputError

_LEAST_ARM = 2


@dataclass(frozen=True)
class Study:
    """The kept rows. The arrays' dose is 1 for the treated and 0 for the controls."""

    arrays: Arrays
    schema: Schema
    kept: Mask | None
    arms: tuple[Level, ...]  # the controls' label, then the treated's

    @property
    def outcome(self) -> Floats:
        return np.asarray(self.arrays.outcome)

    @property
    def treated(self) -> Mask:
        return np.asarray(self.arrays.dose) > 0

    @property
    def weights(self) -> Floats:
        given = self.arrays.weights
        return np.ones(self.arrays.rows) if given is None else given / given.max()

    @property
    def n_dropped(self) -> int:
        return 0 if self.kept is None else len(self.kept) - self.arrays.rows

    @property
    def rounding(self) -> float:
        """The least error of an effect. Where covariates copy the outcome, the residuals are smaller still."""
        return float(1e-10 * np.ptp(self.outcome) / self.arrays.rows**0.5)

    def matrix(self, columns: range) -> Floats:
        chosen = [self.arrays.covariates[j] for j in columns]
        values = [c.values if c.level is None else c.values == c.level for c in chosen]
        return np.array(values, float).reshape(len(chosen), self.arrays.rows).T

    def warn_of_set_aside(self, columns: list[int]) -> None:
        if names := dict.fromkeys(self.schema.columns[j] for j in columns):
            warn(f"Set aside covariates that are constant or repeat others: {', '.join(names)}.")

    def check_units(self, used: Mask, freedom: Floats) -> None:
        """`freedom` is the core's, for each estimate from the rows that were `used`."""
        if (units := self.arrays.units) is None:
            return
        for arm, rows in (("treated", self.treated), ("controls", ~self.treated)):
            if np.ptp(units[rows & used]) == 0:
                raise InputError(
                    f"The {arm} are all in one unit of {self.schema.correlated_within}, so the effect cannot be told "
                    "from that unit's own noise. An interval needs several units in each arm."
                )
        if not freedom.all():
            raise InputError(
                f"An effect cannot be told from the noise of single units of {self.schema.correlated_within}. Each arm "
                "needs several units in any cluster, and more units than covariates that describe them."
            )


def read_study(data: Any, treatment: Any, treated: Level | None, **roles: Any) -> Study:
    if treatment is None or roles["outcome"] is None:
        raise InputError("Give both an outcome and a treatment, each a column's name or an array.")
    sample = read_sample(data, dose=treatment, labelled_dose=True, treated=treated, **roles)
    refuse_second_way(sample.schema, "cldrf.binary")
    arrays, arms = Arrays.of(sample), _arms(sample)
    unnamed = "dose" in sample.schema.array_roles and sample.schema.dose == "dose"
    schema = replace(sample.schema, dose="treatment") if unnamed else sample.schema
    return _checked(Study(arrays, schema, sample.kept, arms))


def joined(first: Study, second: Study) -> Study:
    """Two readings of one table: the rows that both kept, with the covariates of one and then of the other."""
    masks = [study.kept for study in (first, second) if study.kept is not None]
    kept = np.logical_and.reduce(masks) if masks else None
    arrays, more = (_narrowed(study, kept) for study in (first, second))
    schema = replace(first.schema, columns=first.schema.columns + second.schema.columns)
    return _checked(Study(replace(arrays, covariates=arrays.covariates + more.covariates), schema, kept, first.arms))


def _narrowed(study: Study, kept: Mask | None) -> Arrays:
    if kept is None:
        return study.arrays
    arrays, rows = study.arrays, kept if study.kept is None else kept[study.kept]
    taken = {name: getattr(arrays, name) for name in ("outcome", "dose", "weights", "units")}
    taken = {name: values[rows] for name, values in taken.items() if values is not None}
    return replace(arrays, rows=int(rows.sum()), covariates=take_rows(arrays.covariates, rows), **taken)


def _arms(sample: Sample) -> tuple[Level, ...]:
    low, high = sample.dose.min(), sample.dose.max()
    if low != 0 or high != 1 or not has_two_values(sample.dose):
        raise InputError(
            f"The treatment {sample.schema.dose!r} must be 0/1, boolean or two labels, and it has other numbers, "
            f"from {low:g} to {high:g}. Of two, name one with treated=. For a numeric dose, use cldrf.fit."
        )
    return sample.schema.dose_levels or (0, 1)


def _checked(study: Study) -> Study:
    count = int(study.treated.sum())
    if min(count, study.arrays.rows - count) < _LEAST_ARM:
        raise InputError(
            f"Too few rows: {count:,} treated and {study.arrays.rows - count:,} controls. "
            f"An error needs at least {_LEAST_ARM} of each."
        )
    if is_constant(study.outcome):
        raise InputError(f"The outcome {study.schema.outcome!r} is constant, so it has no response to estimate.")
    return study
