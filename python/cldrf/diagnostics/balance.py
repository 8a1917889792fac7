"""Each covariate's correlation with the dose, before and after weighting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cldrf.core import Arrays, core
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.diagnostics.variables import Variables, deviations, ratio
from cldrf.records import Assignment, BalanceSums, Scaling
from cldrf.result import Model
from cldrf.result.tables import Columns, by_cluster

if TYPE_CHECKING:
    import pandas as pd

BALANCED = 0.1  # the customary limit for a correlation


def balance_table(model: Model, cluster_sums: Sequence[BalanceSums]) -> pd.DataFrame:
    return by_cluster(balance_columns(model, cluster_sums), model.groups)


def balance_columns(model: Model, cluster_sums: Sequence[BalanceSums]) -> list[Columns]:
    variables = Variables.of(model.schema, model.summary.scaling)
    return [
        _compared(variables, sums.within_gram, sums.balanced_gram) | {"placebo": _placebo(variables, sums)}
        for sums in cluster_sums
    ]


def weighted_balance(
    schema: Schema, arrays: Arrays, weights: Floats, groups: Sequence[Level] = (), threads: int = 1
) -> pd.DataFrame:
    """`before` and `after` for any weights. The arrays' labels or memberships, if any, part the rows into clusters."""
    parting = Assignment(range(len(arrays.memberships) or len(groups) or 1), known=bool(arrays.memberships))
    before, after = (core.dose_grams(parting, rows, threads) for rows in (arrays, replace(arrays, weights=weights)))
    variables = Variables.of(schema, Scaling.unchanged(len(schema.columns)))  # A correlation has no unit.
    pairs = zip(before, after, strict=True)
    return by_cluster([_compared(variables, *pair) for pair in pairs], groups)


def _compared(variables: Variables, before: Floats, after: Floats) -> Columns:
    names = np.array(variables.names[:-1], dtype=str)
    return {"covariate": names, "before": _correlations(variables, before), "after": _correlations(variables, after)}


def _correlations(variables: Variables, gram: Floats) -> Floats:
    """A covariate that is constant in a cluster confounds nothing there, and gets zero."""
    covariance = variables.moments(gram)[1]
    spread = deviations(covariance)
    return ratio(covariance[-1, :-1], spread[:-1] * spread[-1])


def _placebo(variables: Variables, sums: BalanceSums) -> Floats:
    """In deviations of the covariate for one of the dose, as a correlation is."""
    spread = deviations(variables.moments(sums.within_gram)[1])
    return ratio(variables.loadings[:-1, :-1] @ sums.placebo * spread[-1], spread[:-1]).round(9) + 0.0
