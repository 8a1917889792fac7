"""The sets of rows that each get independence weights of their own."""

from collections.abc import Sequence

import numpy as np

from cldrf.caller import shown
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.earlier import Earlier
from cldrf.result import Handle
from cldrf.weighting import Stratum

# The criterion ignores the outcome, so it would draw on another cluster's rows wherever this one has none.
_LEAST_MEMBERSHIP = 1e-3


def of_groups(handle: Handle, schema: Schema, names: Sequence[Level]) -> list[Stratum]:
    """One for each of the named groups, or without groups one of all rows."""
    arrays, base = handle.arrays, _base(handle)
    if not names:
        return [Stratum("the data", arrays, slice(None), base, handle.threads)]
    members = {name: np.flatnonzero(arrays.labels == schema.group_names.index(name)) for name in names}
    return [Stratum(f"group {name!r}", arrays, rows, base[rows], handle.threads) for name, rows in members.items()]


def of_clusters(handle: Handle, earlier: Earlier) -> list[Stratum]:
    mixture = earlier.mixture
    bases = _base(handle) * np.where(earlier.memberships < _LEAST_MEMBERSHIP, 0, earlier.memberships)
    return [
        Stratum(
            f"cluster {shown(c)}", handle.arrays, slice(None), base, handle.threads, (mixture, c) if mixture else None
        )
        for c, base in enumerate(bases)
    ]


def are_independent(strata: Sequence[Stratum]) -> bool:
    """No row is in two of them, nor any unit."""
    if len(strata) == 1:
        return True
    arrays = strata[0].arrays
    units = np.arange(arrays.rows) if arrays.units is None else arrays.units
    present = [np.unique(units[stratum.rows][stratum.base > 0]) for stratum in strata]
    return bool(np.bincount(np.concatenate(present)).max() == 1)


def _base(handle: Handle) -> Floats:
    weights = handle.arrays.weights
    return np.ones(handle.arrays.rows) if weights is None else weights / weights.max()
