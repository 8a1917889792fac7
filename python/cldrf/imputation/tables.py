"""From imputed tables to fits with the same clusters."""

from collections.abc import Callable, Sequence
from statistics import multimode
from typing import Any

import numpy as np

from cldrf.caller import shown
from cldrf.data.sample import Floats
from cldrf.data.table import is_partitioned
from cldrf.errors import InputError, refusals_in
from cldrf.fitted import Fit
from cldrf.imputation.fitted import ImputedFit

_COMPARED_ROWS = 10_000
_LEAST_AGREEMENT = 0.2  # beyond chance, as Cohen's kappa


def fit_each(tables: Sequence[Any], fit: Callable[[int, int | None], Fit]) -> ImputedFit:
    """`fit(place, count)` fits a table, with that count of clusters if one is given. Most tables' count is taken."""
    if len(tables) < 2:
        raise InputError("Rubin's rules need at least two imputed tables. Give more, or one table outside a list.")
    if any(map(is_partitioned, tables)):
        raise InputError("Imputed tables must be in memory or in files, not in Dask frames or folders.")

    def named(place: int, count: int | None = None) -> Fit:
        with refusals_in(f"imputed table {shown(place)}"):
            return fit(place, count)

    fits = [named(0)]
    for place in range(1, len(tables)):
        fits.append(named(place))
        _require_alike(fits[0], fits[-1], place)
    count = min(multimode(counts := [each.n_clusters for each in fits]))
    fits = [each if each.n_clusters == count else named(place, count) for place, each in enumerate(fits)]
    return ImputedFit(fits, [_matches(fits[counts.index(count)], each) for each in fits], counts)


def _matches(first: Fit, other: Fit) -> list[int]:
    """For each of the first's clusters, the other's: the pairing in which they share most rows."""
    from scipy.optimize import linear_sum_assignment

    if first._curves.groups or first.n_clusters == 1:
        return [other._curves.groups.index(name) for name in first._curves.groups] or [0]
    shared = np.nan_to_num(first.membership).T @ np.nan_to_num(other.membership)
    return list(map(int, linear_sum_assignment(shared, maximize=True)[1]))


def _require_alike(first: Fit, other: Fit, place: int) -> None:
    """Parts of one table, or other samples, would be pooled into a wrong interval without a word."""
    which, models = f"Imputed tables {shown(0)} and {shown(place)}", (first._model, other._model)
    if len(set(rows := [model.n_rows + model.n_dropped for model in models])) > 1:
        raise InputError(
            f"{which} have {rows[0]:,} and {rows[1]:,} rows. A list must hold completed copies of one table. "
            "To analyse parts together, join them first."
        )
    if len({(model.link, model.schema.outcome_levels, frozenset(model.groups)) for model in models}) > 1:
        raise InputError(f"{which} differ in their groups or their kind of outcome. Impute only values that can occur.")
    if not any(map(_agree, _columns(first), _columns(other), strict=False)):
        raise InputError(
            f"{which} have different values in every column. A list must hold completed copies of one table, with "
            "the rows in one order. To analyse parts together, join them first."
        )


def _columns(fit: Fit) -> list[Floats]:
    handle = fit._in_memory("Imputation")
    arrays: Any = handle.arrays
    distinct = {id(column.values): column.values for column in arrays.covariates}
    return [handle.aligned(values, np.nan) for values in (arrays.outcome, arrays.dose, *distinct.values())]


def _agree(one: Floats, other: Floats) -> bool:
    step = len(one) // _COMPARED_ROWS + 1
    both = ~np.isnan(one[::step] + other[::step])
    one, other = one[::step][both], other[::step][both]
    chance = np.mean(one == np.random.default_rng(0).permutation(other)) if both.any() else 1
    return bool(chance < 1 and np.mean(one == other) - chance > _LEAST_AGREEMENT * (1 - chance))
