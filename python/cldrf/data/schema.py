"""How a table was coded, so that new rows can be coded alike."""

from dataclasses import dataclass, field, replace
from typing import Any

type Level = str | int | float | bool
type Missing = list[Level] | dict[str, list[Level]] | None  # codes for a missing value: of all columns, or by name
_IDS = ("correlated_within", "also_correlated_within", "strata", "unit")
ROLES = ("outcome", "dose", "person_time", "weights", "groups", *_IDS)


def effect_role(place: int) -> str:
    return f"fixed_effects[{place}]"


def is_effect(role: str) -> bool:
    return role.startswith("fixed_effects")


def option_of(role: str) -> str:
    """The user's name for it."""
    return role.removeprefix("also_").split()[0].split("[")[0]


def is_id(role: str) -> bool:
    return role in _IDS or is_effect(role)


@dataclass(frozen=True)
class Variable:
    """An input column behind the covariates: numbers, or a category whose first level is the reference."""

    name: str
    levels: tuple[Level, ...] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,) if self.levels is None else tuple(f"{self.name}={level}" for level in self.levels[1:])


@dataclass(frozen=True)
class Schema:
    """Names, levels and sums: it holds no row of the user's data."""

    outcome: str
    dose: str
    columns: tuple[str, ...] = ()  # one display name for each of the sample's covariate columns
    variables: tuple[Variable, ...] = ()
    groups: str | None = None
    group_names: tuple[Level, ...] = ()
    weights: str | None = None
    person_time: str | None = None
    correlated_within: str | None = None
    also_correlated_within: str | None = None
    strata: str | None = None
    unit: str | None = None
    fixed_effects: tuple[str, ...] = ()
    array_roles: tuple[str, ...] = ()  # the roles given as arrays, whose names are for display only
    outcome_levels: tuple[Level, ...] | None = None  # the two labels or numbers that are coded 0 and 1, if any are
    dose_levels: tuple[Level, ...] | None = None  # the labels coded 0 and 1, where the dose was two labels
    missing: Missing = None
    formula: str | None = None
    formula_state: dict[str, Any] | None = None  # what its terms learnt from the data: means, knots, levels
    fingerprint: dict[str, float] | None = field(default=None, compare=False)  # a few sums over the fit's own rows

    @property
    def event(self) -> str | None:
        """The label whose share the curves give, where the outcome was two labels."""
        last = self.outcome_levels and self.outcome_levels[1]
        return last if isinstance(last, str) else None

    @property
    def outcome_ends(self) -> tuple[float, float]:
        """What a coded outcome of 0 and of 1 stand for in the results."""
        low, high = (0, 1) if self.event or not self.outcome_levels else self.outcome_levels
        return float(low), float(high)

    @property
    def correlation(self) -> str:
        """The columns within whose values rows may be correlated, to follow the word "within"."""
        return " and within ".join(filter(None, (self.correlated_within or self.unit, self.also_correlated_within)))

    @property
    def roles(self) -> dict[str, str]:
        """Each role's column in other data. np.log(table.y) is still named "y", so an array goes by its role."""
        names = {role: getattr(self, role) for role in ROLES}
        names |= {effect_role(place): name for place, name in enumerate(self.fixed_effects)}
        return {role: role if role in self.array_roles else name for role, name in names.items() if name}

    @property
    def without_ids(self) -> Schema:
        roles = tuple(role for role in self.array_roles if not is_id(role))
        none: dict[str, Any] = dict.fromkeys(filter(is_id, ROLES))
        return replace(self, **none, fixed_effects=(), array_roles=roles)
