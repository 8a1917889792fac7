"""`groups=` as an earlier fit, whose memberships weight the rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cldrf.caller import shown
from cldrf.core import Arrays
from cldrf.data import Sample, read_sample
from cldrf.data.checks import warn
from cldrf.data.sample import Floats, Mask, take_rows
from cldrf.errors import InputError
from cldrf.fitted import Fit
from cldrf.options import Settings
from cldrf.records import Summary
from cldrf.result import Handle


@dataclass(frozen=True)
class Earlier:
    memberships: Floats  # clusters × the sample's rows
    mixture: Summary | None  # its summary, if a mixture gives them that was fitted to these very numbers

    def given_to(self, arrays: Arrays, settings: Settings) -> tuple[Arrays, Settings]:
        """With the mixture itself, the intervals carry its uncertainty. Otherwise the memberships count as known."""
        numbers = [str(shown(cluster)) for cluster in range(len(self.memberships))]
        settings = replace(
            settings,
            clusterer="earlier" if self.mixture else "groups",
            groups=settings.groups or numbers,
            earlier=self.mixture,
            groups_are_a_fit=True,
        )
        return arrays if self.mixture else replace(arrays, memberships=tuple(self.memberships)), settings


def read_grouped(data: Any, *, groups: Any, **roles: Any) -> tuple[Sample, Earlier | None]:
    """As `read_sample`. If `groups` is a fit, the rows that it set aside are set aside too."""
    if not isinstance(groups, Fit):
        return read_sample(data, groups=groups, **roles), None
    sample, model, handle = read_sample(data, **roles), groups._model, groups._in_memory("groups=")
    if len(groups.membership) != sample.n_input:
        raise InputError(
            f"groups is a fit of {len(groups.membership):,} rows, and the data have {sample.n_input:,}. "
            "Give both the same table, in the same order."
        )
    sample = _within(sample, handle.kept)
    _check_order(sample, handle)
    if model.groups:
        schema = replace(sample.schema, groups=model.schema.groups, group_names=tuple(model.groups))
        sample = replace(sample, schema=schema)
    assignment = model.summary.assignment
    reusable = assignment.estimated and model.n_rows == sample.n_rows and _same(Arrays.of(sample), handle.arrays)
    if assignment.units:
        reusable = reusable and sample.ids.places_like(handle.arrays.ids)
    mixture = model.summary if reusable else None
    return sample, Earlier(np.array(_kept(groups.membership, sample.kept).T, order="C"), mixture)


def _kept(values: Any, kept: Mask | None) -> Any:
    return values if kept is None or values is None else values[kept]


def _within(sample: Sample, placed: Mask | None) -> Sample:
    if placed is None or (stays := _kept(placed, sample.kept)).all():
        return sample
    if not stays.any():
        raise InputError("No rows are left, as the fit given as groups set aside all of these. Fit it to these rows.")
    warn(f"Set aside {np.count_nonzero(~stays):,} rows that the fit given as groups had set aside.")
    return replace(
        sample,
        **{
            role: _kept(getattr(sample, role), stays) for role in ("outcome", "dose", "weights", "person_time", "units")
        },
        covariates=take_rows(sample.covariates, stays),
        ids=sample.ids.take(stays),
        kept=placed if sample.kept is None else placed & sample.kept,
        n_rows=int(np.count_nonzero(stays)),
    )


def _check_order(sample: Sample, handle: Handle) -> None:
    assert handle.arrays.dose is not None
    before = _kept(handle.aligned(handle.arrays.dose, np.nan), sample.kept)
    if not np.array_equal(before, sample.dose) and np.array_equal(np.sort(before), np.sort(sample.dose)):
        raise InputError("groups is a fit of these rows in another order. Give both the same table, in the same order.")


def _same(sample: Arrays, arrays: Arrays) -> bool:
    def numbers(rows: Arrays) -> list[Any]:
        return [rows.outcome, rows.dose, rows.weights, *(part for c in rows.covariates for part in (c.values, c.level))]

    return len(sample.covariates) == len(arrays.covariates) and all(
        map(np.array_equal, numbers(sample), numbers(arrays), strict=True)
    )
