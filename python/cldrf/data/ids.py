"""Columns of IDs: units, strata and fixed effects."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cldrf.data.labels import Labels
from cldrf.data.sample import Codes, Ids, Mask
from cldrf.data.schema import Schema, effect_role, is_effect
from cldrf.errors import InputError

_MOST_COLUMNS = 8


def id_roles(correlated_within: Any, strata: Any, unit: Any, fixed_effects: Any) -> dict[str, Any]:
    """Each column in a role of its own."""
    ways = _columns(correlated_within)
    if len(ways) > 2:
        raise InputError(f"correlated_within takes one column or two, not {len(ways)}.")
    roles = dict(zip(("correlated_within", "also_correlated_within"), ways, strict=False))
    effects = {effect_role(place): column for place, column in enumerate(_columns(fixed_effects))}
    return roles | {"strata": strata, "unit": unit} | effects


def _columns(given: Any) -> Sequence[Any]:
    """A list may hold names or arrays. If it holds other values, or many, it is one column itself."""
    if given is None:
        return []
    several = isinstance(given, list | tuple) and all(isinstance(each, str) or np.ndim(each) == 1 for each in given)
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


def coded_ids(ids: Mapping[str, Labels], kept: Mask | None) -> tuple[Codes | None, Ids]:
    """The units within which rows are correlated, and the other IDs."""
    taken = {role: column.take(kept) for role, column in ids.items()}
    codes = {role: column.codes for role, column in taken.items()}
    units, second, strata, unit = map(codes.get, ("correlated_within", "also_correlated_within", "strata", "unit"))
    if second is not None and units is not None:
        units, second = _two_ways(units, second)
    if units is not None and strata is not None:
        units = _pairs(strata, units)
    if unit is not None and (units is None or not lies_within(unit, units)):
        if second is not None and not lies_within(unit, second):
            raise InputError(
                f"A unit of {ids['unit'].name!r} has rows in several values of each column of correlated_within. "
                "Name the unit itself, or something that holds it, as one of the two."
            )
        units, second = unit if second is None else second, units
    if strata is not None and units is not None and (second is not None or not lies_within(units, strata)):
        raise InputError(
            "With strata, rows can be correlated within only one kind of unit, which lies within a stratum. "
            "Give correlated_within one column, which holds any unit whole, or leave out strata."
        )
    effects = sorted((codes[role] for role in codes if is_effect(role)), key=lambda each: -each.max(initial=0))
    finest = units if unit is None else unit
    nested = next((each for each in effects if finest is None or lies_within(each, finest)), None)
    crossed = _numbered_on([each for each in effects if each is not nested])
    return units, Ids(second, strata, unit, nested, crossed, () if unit is None else taken["unit"].levels)


def _two_ways(first: Codes, second: Codes) -> tuple[Codes, Codes | None]:
    """Where one kind of unit lies within the other, the larger says all. Else the more numerous goes first."""
    if lies_within(second, first):
        return first, None
    if lies_within(first, second):
        return second, None
    return (first, second) if first.max() >= second.max() else (second, first)


def refuse_second_way(schema: Schema, estimator: str) -> None:
    if schema.also_correlated_within:
        raise InputError(f"{estimator} takes one column in correlated_within. cldrf.fit and hirano_imbens take two.")


def lies_within(inner: Codes, outer: Codes) -> bool:
    outer_of = np.empty(inner.max(initial=0) + 1, np.int32)
    outer_of[inner] = outer
    return np.array_equal(outer_of[inner], outer)


def _pairs(first: Codes, second: Codes) -> Codes:
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1].astype(np.int32)


def _numbered_on(effects: Sequence[Codes]) -> tuple[Codes, ...]:
    starts = np.cumsum([0, *(each.max(initial=0) + 1 for each in effects)])
    return tuple(each + np.int32(start) for each, start in zip(effects, starts, strict=False))
