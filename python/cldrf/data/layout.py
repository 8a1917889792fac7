"""Which column of IDs takes which of the core's places."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from cldrf.data.schema import Level, is_effect
from cldrf.errors import InputError

WAYS = ("correlated_within", "also_correlated_within")


@dataclass(frozen=True)
class Layout:
    """Roles, by their places in cpp/rows/table.hpp."""

    units: str | None = None
    second_units: str | None = None
    nested_effect: str | None = None
    crossed_effects: tuple[str, ...] = ()
    levels: Mapping[str, Sequence[Level]] = field(default_factory=dict)  # of roles that all partitions must code alike


def in_stratum(role: str) -> str:
    return f"{role} in strata"


def layout_of(
    names: Mapping[str, str],
    counts: Mapping[str, int],
    lies_within: Callable[[str, str], bool],
    scattered: Collection[str] = (),
) -> Layout:
    """From each role's column and number of levels. A `scattered` role has a level in several partitions."""
    units, second = _ways(sorted(counts.keys() & WAYS, key=WAYS.index), counts, lies_within, scattered)
    if units and "strata" in names:
        units = in_stratum(units)
    if "unit" in names and not (units and lies_within("unit", units)):
        if second and not lies_within("unit", second):
            raise InputError(
                f"A unit of {names['unit']!r} has rows in several values of each column of correlated_within. "
                "Name the unit itself, or something that holds it, as one of the two."
            )
        units, second = second or "unit", units
    if "strata" in names and units and (second or not lies_within(units, "strata")):
        raise InputError(
            "With strata, rows can be correlated within only one kind of unit, which lies within a stratum. "
            "Give correlated_within one column, which holds any unit whole, or leave out strata."
        )
    effects = sorted(filter(is_effect, names), key=lambda role: -counts[role])
    finest = "unit" if "unit" in names else units
    whole = [role for role in effects if role not in scattered]
    nested = next((role for role in whole if not finest or lies_within(role, finest)), None)
    return Layout(units, second, nested, tuple(role for role in effects if role != nested))


def _ways(
    ways: Sequence[str], counts: Mapping[str, int], lies_within: Callable[[str, str], bool], scattered: Collection[str]
) -> tuple[str | None, str | None]:
    """Where one kind of unit lies within the other, the larger says all. Else the more numerous goes first."""
    if len(ways) < 2:
        return next(iter(ways), None), None
    for outer, inner in (ways, ways[::-1]):
        if lies_within(inner, outer):
            return outer, None
    first, second = sorted(ways, key=lambda role: (role in scattered, -counts[role]))
    return first, second
