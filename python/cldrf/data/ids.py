"""Columns of IDs: units, strata and fixed effects."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cldrf.data.labels import Labels
from cldrf.data.layout import WAYS, Layout, in_stratum, layout_of
from cldrf.data.sample import Codes, Ids, Mask
from cldrf.data.schema import Level, Schema, effect_role, is_effect
from cldrf.errors import InputError

_MOST_COLUMNS = 8


def id_roles(correlated_within: Any, strata: Any, unit: Any, fixed_effects: Any, named: bool = True) -> dict[str, Any]:
    """Each column in a role of its own. Without a table, no text is `named`: it is a value."""
    ways = _columns(correlated_within, named)
    if len(ways) > 2:
        raise InputError(f"correlated_within takes one column or two, not {len(ways)}.")
    roles = dict(zip(WAYS, ways, strict=False))
    effects = {effect_role(place): column for place, column in enumerate(_columns(fixed_effects, named))}
    return roles | {"strata": strata, "unit": unit} | effects


def _columns(given: Any, named: bool) -> Sequence[Any]:
    """A list may hold names or arrays. If it holds other values, or many, it is one column itself."""
    if given is None:
        return []
    several = isinstance(given, list | tuple) and all(
        named if isinstance(each, str) else np.ndim(each) == 1 for each in given
    )
    return given if several and len(given) <= _MOST_COLUMNS else [given]


def without_singletons(ids: Mapping[str, Labels], kept: Mask | None) -> Mask | None:
    """A row that is alone in a level of a fixed effect says nothing. Setting one aside may leave another alone."""
    effects = [column.codes for role, column in ids.items() if is_effect(role)]
    while effects:
        rows = [codes if kept is None else codes[kept] for codes in effects]
        counts = [np.bincount(codes) for codes in rows]
        if not any(1 in count for count in counts):
            break
        shared = np.logical_and.reduce([count[codes] > 1 for count, codes in zip(counts, rows, strict=True)])
        kept = np.ones(len(effects[0]), bool) if kept is None else kept.copy()
        kept[kept] = shared
    return kept


def coded_ids(ids: Mapping[str, Labels], kept: Mask | None, layout: Layout | None = None) -> tuple[Codes | None, Ids]:
    """The units within which rows are correlated, and the other IDs. Without a `layout`, these rows decide it."""
    columns = with_pairs({role: column.take(kept) for role, column in ids.items()})
    if layout is None:
        counts = {role: len(column.levels) for role, column in columns.items()}
        names = {role: column.name for role, column in columns.items()}
        layout = layout_of(names, counts, lambda inner, outer: lies_within(columns[inner].codes, columns[outer].codes))
    for role, levels in layout.levels.items():
        columns[role] = Labels(columns[role].name, columns[role].coded_as(levels), list(levels))
    codes = {role: column.codes for role, column in columns.items()}
    units, second, strata, unit, nested = (
        codes.get(role or "") for role in (layout.units, layout.second_units, "strata", "unit", layout.nested_effect)
    )
    crossed = _numbered_on([columns[role] for role in layout.crossed_effects])
    return units, Ids(second, strata, unit, nested, crossed, () if unit is None else columns["unit"].levels)


def with_pairs(columns: Mapping[str, Labels]) -> dict[str, Labels]:
    """Surveys number their units anew in each stratum, so there a unit is a pair."""
    ways = [role for role in WAYS if role in columns and "strata" in columns]
    return {**columns, **{in_stratum(role): _pairs(columns["strata"], columns[role]) for role in ways}}


def refuse_second_way(schema: Schema, estimator: str) -> None:
    if schema.also_correlated_within:
        raise InputError(f"{estimator} takes one column in correlated_within. cldrf.fit and hirano_imbens take two.")


def lies_within(inner: Codes, outer: Codes) -> bool:
    outer_of = np.empty(inner.max(initial=0) + 1, np.int32)
    outer_of[inner] = outer
    return np.array_equal(outer_of[inner], outer)


def _pairs(strata: Labels, units: Labels) -> Labels:
    pairs, codes = np.unique(strata.codes.astype(np.int64) << 32 | units.codes, return_inverse=True)
    levels: list[Level] = [
        f"{units.levels[pair & 0xFFFFFFFF]} in stratum {strata.levels[pair >> 32]}" for pair in pairs.tolist()
    ]
    return Labels(units.name, codes.astype(np.int32), levels)


def _numbered_on(effects: Sequence[Labels]) -> tuple[Codes, ...]:
    starts = np.cumsum([0, *(len(each.levels) for each in effects)])
    return tuple(each.codes + np.int32(start) for each, start in zip(effects, starts, strict=False))
