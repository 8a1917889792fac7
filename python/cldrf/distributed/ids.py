"""Units, strata and fixed effects in partitions: what must lie whole in one, and which rows are singletons."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from cldrf.data import keep
from cldrf.data.ids import without_singletons
from cldrf.data.layout import WAYS, Layout, in_stratum, layout_of
from cldrf.data.parsed import Parsed, less_singletons
from cldrf.data.schema import Level, is_effect, option_of
from cldrf.distributed.id_tally import MOST_SHARED, IdTally
from cldrf.errors import InputError


@dataclass(frozen=True)
class Singletons:
    """What a partition needs to set its own aside."""

    whole: frozenset[str] = frozenset()  # the effects whose levels lie in one partition each
    levels: Mapping[str, frozenset[Level]] = field(default_factory=dict)  # of the others, that have just one row

    def with_those_in(self, tally: IdTally) -> Singletons:
        """It equals `self` once none is left."""
        whole, levels = set(self.whole), dict(self.levels)
        for role, column in tally.columns.items():
            if is_effect(role) and column.has_singles and not column.scattered:
                whole.add(role)
            elif is_effect(role) and (alone := {level for level, rows in (column.rows or {}).items() if rows == 1}):
                levels[role] = levels.get(role, frozenset()) | alone
        return Singletons(frozenset(whole), levels)

    def set_aside(self, parsed: Parsed) -> Parsed:
        kept = parsed.kept
        for role, alone in self.levels.items():
            column = parsed.ids[role]
            kept = keep.narrowed(kept, np.array([*(level not in alone for level in column.levels), True])[column.codes])
        return less_singletons(parsed, without_singletons({role: parsed.ids[role] for role in self.whole}, kept))


def partition_layout(tally: IdTally, roles: Mapping[str, str]) -> Layout:
    names = {**roles, **{in_stratum(role): roles[role] for role in WAYS if role in roles}}
    names = {role: names[role] for role in tally.columns}
    require_whole(tally, "unit", names)
    if "strata" in names:
        require_whole(tally, in_stratum(WAYS[0]), names)
    counts = {role: column.count for role, column in tally.columns.items()}
    layout = layout_of(names, counts, tally.lies_within, tally.scattered)
    require_whole(tally, layout.units, names)
    shared = [role for role in (layout.second_units, "strata", *layout.crossed_effects) if role in names]
    return replace(layout, levels={role: _shared_levels(tally, role, names[role]) for role in shared})


def require_whole(tally: IdTally, role: str | None, names: Mapping[str, str]) -> None:
    if role in tally.scattered:
        raise InputError(
            f"A unit of {names[role]!r} has rows in several partitions, and {option_of(role)} "
            f"needs each in one. Bring them together with frame.shuffle({names[role]!r}), and write that to Parquet."
        )


def _shared_levels(tally: IdTally, role: str, name: str) -> tuple[Level, ...]:
    if rows := tally.columns[role].rows:
        return tuple(rows)
    raise InputError(
        f"Column {name!r} has over {MOST_SHARED:,} levels. With a Dask frame only the units may have so many, and one "
        "fixed effect whose levels each lie in one unit and one partition. Bring its rows together with "
        f"frame.shuffle({name!r}), or fit in memory."
    )
