"""How much each cluster's curve has to stand on: common support, effective rows and sure assignment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records import BalanceSums
from cldrf.result import Model
from cldrf.result.tables import by_cluster

if TYPE_CHECKING:
    import pandas as pd

_SHARES = np.array([0.01, 0.25, 0.5, 0.75, 0.99])


def overlap_table(model: Model, cluster_sums: Sequence[BalanceSums]) -> pd.DataFrame:
    parts = []
    for c, (cluster, sums) in enumerate(zip(model.clusters, cluster_sums, strict=True)):
        low, high = common_support(thirds(sums))
        row = {
            "rows": cluster.size.rows,
            "ess": cluster.size.effective,
            "ess_weighted": sums.effective,
            "dose_low": model.support(c)[0],
            "dose_high": model.support(c)[1],
            "common_support": high - low,
            "certainty": cluster.size.certainty,
            "sure": sums.sureness[-1] / (sums.sureness.sum() + 1e-300),
        }
        parts.append({name: [value] for name, value in row.items()})
    return by_cluster(parts, model.groups)


def thirds(sums: BalanceSums) -> Floats:
    """For the rows with low, middle and high doses: five quantiles of their expected dose, as ranks in the cluster."""
    weights = sums.expected[::2]
    ranks = np.concatenate([[0], weights.sum(axis=0).cumsum() / (weights.sum() + 1e-300)])
    return np.array([_quantiles(third, ranks) for third in weights])


def common_support(quantiles: Floats) -> tuple[float, float]:
    """The ranks at which all three thirds have rows."""
    low = float(quantiles[:, 0].max())
    return low, max(low, float(quantiles[:, -1].min()))


def _quantiles(weights: Floats, ranks: Floats) -> Floats:
    """A bin's rows are spread evenly over its ranks, so ties in the expected dose overlap fully."""
    reached = weights.cumsum()
    wanted = _SHARES * reached[-1]
    bins = np.searchsorted(reached, wanted)
    return np.asarray(ranks[bins + 1] - np.diff(ranks)[bins] * (reached[bins] - wanted) / (weights[bins] + 1e-300))
