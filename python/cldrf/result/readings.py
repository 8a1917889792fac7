"""The two readings of an effect: over all rows together, and within the clusters."""

from typing import NamedTuple

import numpy as np

from cldrf.result import intervals
from cldrf.result.curves import Curves, Linear
from cldrf.result.headline import compared_doses, doses_text, number
from cldrf.result.model import Model
from cldrf.result.tables import Columns, change, effect, estimates_of

ALL_ROWS = "all rows"
_SURE = 0.99
_MATERIAL = 1 / 3  # of the larger effect


class Readings(NamedTuple):
    """The effect of raising the dose from `low` to `high`."""

    low: float
    high: float
    pooled: Columns  # right if the dose moves rows between clusters
    within: Columns  # right if it cannot
    levels: int  # their number, if `within` is of levels that the clusters merge; else 0


def two_readings(model: Model) -> Readings | None:
    """None unless they differ surely and materially. Groups or units are the user's word that rows cannot move."""
    parts, pooled = model.levels or model, model.pooled
    if pooled is None or parts.n_clusters == 1 or model.settings.groups or model.schema.unit:
        return None
    low, high = compared_doses(pooled, 0)
    shares = np.array(parts.cluster_weights) / sum(parts.cluster_weights)
    changes = [change(parts, c, low, high).over(1 / share) for c, share in enumerate(shares)]
    gradients = {key: gradient for one in changes for key, gradient in one.gradients.items()}
    within = estimates_of(parts, Linear(np.sum([one.estimate for one in changes], axis=0), gradients))
    together = effect(pooled, 0, low, high)
    a, b = together["estimate"][0], within["estimate"][0]
    # The two errors are taken as independent. They come from the same rows, so this errs towards saying nothing.
    reach = intervals.critical_value(_SURE, model.freedom) * np.hypot(together["se"][0], within["se"][0])
    if abs(a - b) <= max(reach, _MATERIAL * max(abs(a), abs(b))):
        return None
    return Readings(low, high, together, within, parts.n_clusters if model.levels else 0)


def readings(curves: Curves) -> list[str]:
    """Where the two readings differ: an opening, then each with what it assumes."""
    if not isinstance(curves, Model) or not (found := two_readings(curves)):
        return []
    outcome, dose, kind = curves.schema.outcome, curves.schema.dose, "level" if found.levels else "cluster"
    rise = doses_text(found.low, found.high)
    return [
        f"There are two readings, and the data cannot choose. Raising {dose} from {rise} changes {outcome}",
        f"by {_with_interval(found.pooled)} over all rows together, if {dose} moves rows from one {kind} to another;",
        f"by {_with_interval(found.within)} on average within the {kind}s, if each row's {kind} is fixed and the "
        f"{kind}s merely got different doses.",
    ]


def beside(curves: Curves) -> Model | None:
    """The fit of all rows together, where it is to be shown beside several clusters."""
    return curves.pooled if isinstance(curves, Model) and curves.n_clusters > 1 else None


def _with_interval(columns: Columns) -> str:
    estimate, lower, upper = (number(columns[name][0]) for name in ("estimate", "lower", "upper"))
    return f"{estimate} (95% interval {lower} to {upper})"
