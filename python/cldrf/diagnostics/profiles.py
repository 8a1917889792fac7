"""Who is in each cluster."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cldrf.diagnostics.variables import Variables, deviations, ratio
from cldrf.records import BalanceSums
from cldrf.result import Model
from cldrf.result.tables import by_cluster

if TYPE_CHECKING:
    import pandas as pd


def profile_table(model: Model, cluster_sums: Sequence[BalanceSums]) -> pd.DataFrame:
    variables = Variables.of(model.schema, model.summary.scaling)
    overall, pooled = variables.moments(np.sum([sums.gram for sums in cluster_sums], axis=0))
    spread = deviations(pooled)
    parts = []
    for sums in cluster_sums:
        means, covariance = variables.moments(sums.gram)
        restored = variables.centres + variables.scales * means
        parts.append(
            {
                "variable": variables.names,
                "mean": np.where(np.abs(restored) > 1e-12 * variables.scales, restored, 0),
                "sd": variables.scales * deviations(covariance),
                "overall": variables.centres + variables.scales * overall,
                "difference": ratio(means - overall, spread),
            }
        )
    return by_cluster(parts, model.groups)
