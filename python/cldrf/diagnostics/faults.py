"""Which checks a fit fails. They see the search's subsample, so a summary costs no pass over all rows."""

import math
from collections import defaultdict

from cldrf.core import core, progress
from cldrf.diagnostics.balance import BALANCED, balance_columns
from cldrf.diagnostics.overlap import common_support, thirds
from cldrf.result import AnyHandle, Model
from cldrf.result.model import Faults

_LITTLE_SUPPORT = 0.5
_LEAST_DRAWN = 50  # of a cluster's rows, to stand for more


def find_faults(model: Model, handle: AnyHandle) -> Faults:
    with progress() as show:
        rows = handle.to_sample(model, show)
        drawn = core.balance_sums(model.summary, rows, handle.threads, model.settings.seed)
    share = min(core.SUBSAMPLE_ROWS / model.n_rows, 1)
    poor: list[int] = []
    worst: dict[str, defaultdict[str, float]] = {"placebo": defaultdict(float), "after": defaultdict(float)}
    for c, (sums, columns) in enumerate(zip(drawn, balance_columns(model, drawn), strict=True)):
        effective = share * model.clusters[c].size.effective
        if share < 1 and effective < _LEAST_DRAWN:
            continue
        low, high = common_support(thirds(sums))
        poor += [c] * (high - low < _LITTLE_SUPPORT)
        limit = max(2 * BALANCED, 2.5 / math.sqrt(effective))  # and more than chance gives among this many rows
        for measure, sizes in worst.items():
            for name, size in zip(columns["covariate"].tolist(), abs(columns[measure]), strict=True):
                if size > limit:
                    sizes[name] = max(sizes[name], size)
    confused, unbalanced = (sorted(sizes, key=sizes.__getitem__, reverse=True) for sizes in worst.values())
    return Faults(poor, confused, unbalanced)
