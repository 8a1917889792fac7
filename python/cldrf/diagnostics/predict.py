"""Membership and expected outcome for new rows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.core import Arrays, core
from cldrf.data.new_rows import read_new_rows
from cldrf.data.sample import Floats, Rows
from cldrf.errors import InputError
from cldrf.options import thread_count
from cldrf.result.handle import Handle
from cldrf.result.model import Model
from cldrf.result.tables import membership_columns

if TYPE_CHECKING:
    import pandas as pd

_LEAST_UNITS = 20


def prediction_table(model: Model, data: Any, grid: Floats | None) -> pd.DataFrame:
    rows = read_new_rows(data, model.schema, **model.file_options(data))
    assert rows.dose is not None
    if grid is None and np.isnan(rows.dose).all():
        raise no_doses(model)
    return predictions(model, rows, grid, thread_count(None))


def no_doses(model: Model) -> InputError:
    return InputError(f"The new rows have no {model.schema.dose!r}. Add that column, or give doses=.")


def predictions(model: Model, rows: Rows, grid: Floats | None, threads: int) -> pd.DataFrame:
    import pandas as pd

    model = model.for_other_rows
    handle = Handle(arrays := Arrays.of(rows), rows.kept, threads)
    assert arrays.dose is not None
    model.dose_model.check_range(_filled(arrays.dose, 1), f"the new rows' {model.schema.dose!r}")
    memberships = _memberships(model, arrays, threads)
    placed = replace(arrays, memberships=tuple(memberships))
    given = [arrays.dose] if grid is None else (np.full(arrays.rows, dose) for dose in grid)
    expected = np.empty((count := 1 if grid is None else len(grid), arrays.rows))
    for dose, into in zip(given, expected, strict=True):
        core.expected_outcomes(model.summary, replace(placed, dose=dose), threads, into)
        into[np.isnan(dose)] = np.nan
    if model.schema.outcome_levels:
        expected = model.coding.restore(expected)

    def at_each_dose(values: Any) -> Any:
        return values if count == 1 else values.repeat(count)

    labels = at_each_dose(handle.aligned(memberships.argmax(axis=0), -1))
    columns: dict[str, Any] = {
        "row": at_each_dose(np.arange(rows.n_input)),
        "dose": handle.aligned(arrays.dose.copy(), np.nan) if grid is None else np.tile(grid, rows.n_input),
        "expected": handle.aligned(expected.T, np.nan).ravel(),
        "cluster": labels,
    }
    shares = membership_columns(memberships.T)
    columns |= {name: at_each_dose(handle.aligned(share, np.nan)) for name, share in shares.items()}
    if model.groups:
        columns["group"] = pd.Series(model.groups).reindex(labels).array
    return pd.DataFrame(columns, copy=False)


def _memberships(model: Model, arrays: Arrays, threads: int) -> Floats:
    """Clusters × rows: the posterior where a row has all that places it, and else the prior."""
    assert arrays.outcome is not None and arrays.dose is not None
    if model.summary.assignment.units:
        _require_enough_units(model, arrays)
        return Handle(arrays, None, threads).membership(model).T
    if model.groups:
        complete = np.full(arrays.rows, arrays.labels is not None)
    else:
        complete = ~(np.isnan(arrays.outcome) | np.isnan(arrays.dose))
    outcome, dose = _filled(arrays.outcome, model.outcome.centre), _filled(arrays.dose, model.dose.centre)
    filled = Handle(replace(arrays, outcome=outcome, dose=dose), None, threads)
    if model.summary.paper and (units := arrays.ids.panel_units) is not None:
        complete, filled = np.bincount(units, complete)[units] > 0, Handle(arrays, None, threads)
    if complete.all():
        return filled.membership(model).T
    memberships = np.empty((len(model.clusters), arrays.rows))
    core.prior_memberships(model.summary, arrays, threads, memberships)
    if complete.any():
        np.copyto(memberships, filled.membership(model).T, where=complete)
    return memberships


def _require_enough_units(model: Model, arrays: Arrays) -> None:
    """A fit keeps no level of a fixed effect. Found from a few units, the crossed ones would take up their slopes."""
    assert arrays.ids.panel_units is not None and arrays.outcome is not None
    units, least = len(np.unique(arrays.ids.panel_units[~np.isnan(arrays.outcome)])), min(_LEAST_UNITS, model.n_units)
    if model.places_by_crossed_effects and 0 < units < least:
        raise InputError(
            f"Placing units by their outcomes needs the fixed_effects, and so at least {least} units, not {units}. "
            "Add the rows of the fit, or leave the outcome out."
        )


def _filled(values: Floats, filling: float) -> Floats:
    return np.where(missing, filling, values) if (missing := np.isnan(values)).any() else values
