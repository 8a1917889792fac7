"""Tidy tables of a model's curves and effects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.result import intervals
from cldrf.result.curves import Curves, Estimates, Linear
from cldrf.result.model import Model

if TYPE_CHECKING:
    import pandas as pd

type Columns = dict[str, Any]
_DRAWN_DOSES = 120


def by_cluster(parts: Sequence[Columns], groups: Sequence[Level]) -> pd.DataFrame:
    """Each cluster's columns in turn, between its number and any known group."""
    import pandas as pd

    clusters = np.repeat(np.arange(len(parts)), [len(next(iter(part.values()))) for part in parts])
    columns: Columns = {"cluster": clusters} | {
        name: np.concatenate([part[name] for part in parts]) for name in parts[0]
    }
    if groups:
        columns["group"] = pd.Series(groups).take(clusters).array
    table = pd.DataFrame(dict(enumerate(columns.values())), copy=False)
    table.columns = _headings(*columns).copy()
    return table


@cache
def _headings(*names: str) -> Any:
    """pandas takes as long to make these as the rest of a small table."""
    import pandas as pd

    return pd.Index(names)


def curve_table(curves: Curves, quantity: Callable[[int, Floats], Linear], doses: Floats, level: float) -> pd.DataFrame:
    parts = []
    for cluster in range(curves.n_clusters):
        linear = quantity(cluster, doses)
        columns = intervals.banded(doses, *curves.estimates(linear), level, linear.limits)
        parts.append(columns | {"supported": curves.supported(cluster, doses)})
    return by_cluster(parts, curves.groups)


def drawn_table(curves: Curves, kind: str, doses: Floats | None, level: float) -> pd.DataFrame:
    """For a figure of "curves" or "slopes"."""
    doses = drawn_doses(curves) if doses is None else doses
    table = curve_table(curves, curves.curve if kind == "curves" else curves.slope, doses, level)
    return with_marks(curves, table, doses, points=kind == "curves")


def axis_name(curves: Curves, kind: str) -> str:
    """Of a figure of "curves" or "slopes"."""
    schema = curves.schema
    if kind == "slopes":
        return f"Slope of {curves.measure}"
    return (
        f"Share with {schema.outcome} = {schema.event}" if schema.event and not schema.person_time else curves.measure
    )


def drawn_doses(curves: Curves, also: ArrayLike = ()) -> Floats:
    clusters = range(curves.n_clusters)
    if curves.settings.dose_values:
        doses = curves.grid()
        return np.asarray(doses[np.any([curves.in_range(c, doses) for c in clusters], axis=0)])
    doses = np.union1d(curves.spread(_DRAWN_DOSES), np.append([curves.support(c) for c in clusters], also))
    return np.unique(doses.round()) if curves.dose_model.counts else doses


def with_marks(curves: Curves, table: pd.DataFrame, doses: Floats, points: bool) -> pd.DataFrame:
    """A `point` stands alone, and `in_range` is among the cluster's doses. A few doses are always points."""
    clusters, points = range(curves.n_clusters), points or bool(curves.settings.dose_values)
    table["in_range"] = np.concatenate([curves.in_range(c, doses) for c in clusters])
    table["point"] = np.concatenate([np.isin(doses, curves.point_doses(c)) for c in clusters]) & points
    return table


def change(curves: Curves, cluster: int, a: float, b: float) -> Linear:
    both = curves.curve(cluster, curves.grid([a, b]))
    return both[1:] - both[:1]


def effect(curves: Curves, cluster: int, a: float, b: float, level: float = 0.95) -> Columns:
    """Of dose `b` against dose `a`."""
    return estimates_of(curves, change(curves, cluster, a, b), level)


def estimates_of(curves: Curves, linear: Linear, level: float = 0.95) -> Columns:
    return tested(curves.estimates(linear), level)


def tested(found: Estimates, level: float = 0.95) -> Columns:
    """Estimates, each with its interval and p-value."""
    se = intervals.standard_errors(found.errors)
    return intervals.pointwise(found.estimate, se, level, found.freedom) | {"p_value": intervals.p_values(*found)}


def selection_table(model: Model) -> pd.DataFrame:
    import pandas as pd

    kinds = {"clusters": int, "criterion": float, "components": int, "distinct": bool}
    table = pd.DataFrame(map(vars, model.summary.selection), columns=list(kinds)).astype(kinds)
    table["chosen"] = table["clusters"] == len(model.clusters)
    return table if model.settings.estimator == "regression" else table.drop(columns=["components", "distinct"])


def label_table(labels: NDArray[np.int64], membership: Floats, first: int = 0) -> pd.DataFrame:
    """For a file, whose rows count from 1. `first` rows come before these."""
    import pandas as pd

    rows = {"row": first + np.arange(1, len(labels) + 1), "cluster": labels}
    return pd.DataFrame(rows | membership_columns(membership), copy=False)


def membership_columns(membership: Floats) -> dict[str, Any]:
    return {f"membership_{cluster}": column for cluster, column in enumerate(membership.T)}
