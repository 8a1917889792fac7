"""Average slopes, as tables and in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.data.checks import warn
from cldrf.result.curves import Curves, Estimates
from cldrf.result.headline import listed, number
from cldrf.result.model import Model
from cldrf.result.tables import by_cluster, tested

if TYPE_CHECKING:
    import pandas as pd


def slope_table(curves: Curves, level: float) -> pd.DataFrame:
    return by_cluster([tested(curves.average_slope(c), level) for c in range(curves.n_clusters)], curves.groups)


def table_by(curves: Curves, by: str, values: Sequence[Any], found: Sequence[Estimates], level: float) -> pd.DataFrame:
    named = {"covariate": np.full(len(values), by, object), "value": np.array(values, object)}
    table = by_cluster([named | tested(own, level) for own in found], curves.groups).infer_objects()
    if (unseen := table["estimate"].isna()).any():
        warn(f"Left out {unseen.sum()} of the slopes, as their cluster has no rows with such a value of {by!r}.")
    return table[~unseen].reset_index(drop=True)


def slope_cells(curves: Curves, cluster: int) -> list[str]:
    """The estimate and its interval."""
    found = tested(curves.average_slope(cluster))
    estimate, lower, upper = (number(found[name][0]) for name in ("estimate", "lower", "upper"))
    return [estimate, f"{lower} to {upper}"]


def meaning(curves: Curves) -> str:
    return f"the change in {curves.measure} for each unit of {curves.schema.dose}, averaged over the rows' own doses"


def variation(curves: Curves) -> str:
    """Names any covariates with which a lone cluster's effect clearly varies."""
    if not isinstance(curves, Model) or not (found := curves.effects.modifiers):
        return ""
    names = [
        one.name + {1: " (the slope rises with it)", -1: " (the slope falls with it)", 0: ""}[one.trend]
        for one in found
    ]
    scale = "" if curves.link == "identity" else f" on the {curves.link} scale"
    return f"The effect of {curves.schema.dose}{scale} varies with {listed(names)}."
