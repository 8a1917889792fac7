"""A few functions of each covariate: a category's indicators, or a natural spline of a number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cldrf.core import core
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.diagnostics.variables import categories
from cldrf.errors import InputError
from cldrf.records import Factor, Standardisation
from cldrf.result import Model

DRAWN = object()  # as `at`: the values for a figure
_SHOWN_PERCENTS = np.array([10, 25, 50, 75, 90])
_OUTER_KNOT = 5  # percent
_FEW_VALUES = 6
_BENT_COLUMNS, _ROWS_PER_BENT_COLUMN = 30, 50


@dataclass(frozen=True)
class Category:
    name: str
    factors: list[Factor]
    rows: dict[Level, Floats]  # each level's values of them

    def values(self, at: Any) -> list[Any]:
        if at is None or at is DRAWN:
            return list(self.rows)
        given = [at] if np.ndim(at) == 0 else list(at)
        spelt = {str(level): level for level in self.rows}  # as the shell gives them
        levels = [value if value in self.rows else spelt.get(str(value)) for value in given if np.ndim(value) == 0]
        if None in levels or not 0 < len(levels) == len(given):
            raise InputError(f"at must list levels of {self.name!r}, from {list(self.rows)!s:.200}, not {at!r:.60}.")
        return levels

    def design(self, values: Sequence[Any]) -> Floats:
        return np.array([[1, *self.rows[level]] for level in values])


@dataclass(frozen=True)
class Number:
    name: str
    factors: list[Factor]  # the number itself, and then its bends
    standardisation: Standardisation
    percentiles: Floats  # the 1st to the 99th, in the user's units

    def values(self, at: Any) -> list[Any]:
        if at is None or at is DRAWN:
            distinct, drawn = np.unique(self.percentiles), np.linspace(self.percentiles[1], self.percentiles[-2], 60)
            many = drawn if at is DRAWN else np.unique(self.percentiles[_SHOWN_PERCENTS - 1])
            return list(distinct if len(distinct) <= _FEW_VALUES else many)
        try:
            values = np.atleast_1d(np.asarray(at, np.float64))
        except TypeError, ValueError:
            raise InputError(f"at must be numbers, as {self.name!r} is one, not {at!r:.60}.") from None
        low, high = self.percentiles[[0, -1]]
        reach = max(high - low, self.standardisation.scale)
        if values.ndim != 1 or not values.size or not ((low - reach <= values) & (values <= high + reach)).all():
            raise InputError(
                f"at must list values near those of {self.name!r}, which lie mostly from {low:g} to {high:g}."
            )
        return list(values)

    def design(self, values: Sequence[Any]) -> Floats:
        standard = self.standardisation.standardise(np.array(values))
        return np.column_stack([core.factor_values(factor, standard) for factor in (Factor(), *self.factors)])


type Basis = Category | Number


def bases_of(model: Model, percentiles: Floats, bends: int) -> dict[str, Basis]:
    """By name. `percentiles` are the core's. A category that lost a level as repeating others has none."""
    slots, bases = column_slots(model), dict[str, Basis]()
    covariates = dict(enumerate(model.summary.scaling.covariates, core.SLOTS["covariates"]))
    indicators = set[str]()
    for name, columns in categories(model.schema):
        own = [column for column in columns.values() if column in model.schema.columns]
        indicators |= set(own)
        if own and set(own) <= slots.keys():
            scalings = {column: covariates[slots[column]].standardisation for column in own}
            rows = {
                level: np.array([scalings[each].standardise(float(each == column)) for each in own])
                for level, column in columns.items()
            }
            name = next(_mentioned(model, name), name)
            bases[name] = Category(name, [Factor(slots[column]) for column in own], rows)
    for name in (name for name in slots if name not in indicators):
        slot, covariate = slots[name], covariates[slots[name]]
        standard = percentiles[slot - core.SLOTS["covariates"]]
        raw = np.array(list(map(covariate.standardisation.exactly, standard)))
        if covariate.binary and raw[0] == raw[-1] and raw[0] in (0, 1):  # the other value is rarer than 1%
            raw[[0, -1]] = 0, 1
        bases[name] = Number(name, [Factor(slot), *_bends(slot, standard, bends)], covariate.standardisation, raw)
    return bases


def column_slots(model: Model) -> dict[str, int]:
    """The user's columns that the model has."""
    own = model.given_columns
    slots = enumerate(model.summary.scaling.covariates, core.SLOTS["covariates"])
    return {own[each.source]: slot for slot, each in slots if each.source < len(own)}


def slots_by_variable(model: Model) -> dict[str, list[int]]:
    """Each input column's slots. In a formula, those of every term that uses it."""
    slots, found = column_slots(model), dict[str, list[int]]()
    if not model.schema.formula:
        found = {each.name: [slots[name] for name in each.columns if name in slots] for each in model.schema.variables}
        return {name: own for name, own in found.items() if own}
    for column, slot in slots.items():
        for name in _mentioned(model, column):
            found.setdefault(name, []).append(slot)
    return found


def bends_for_all(model: Model) -> int:
    """For each covariate at once, where the model lets them bend and the rows allow it."""
    columns = len(model.summary.scaling.covariates)
    rows = min(cluster.size.effective for cluster in model.clusters)
    room = columns <= min(_BENT_COLUMNS, rows / _ROWS_PER_BENT_COLUMN)
    return 2 * (room and model.settings.adjustment == "flexible")


def _mentioned(model: Model, column: str) -> Iterator[str]:
    """The input columns in a formula's term."""
    code = re.sub(r"\[T\.[^\]]*\]", "", column)
    for variable in model.schema.variables if model.schema.formula else ():
        if re.search(rf"(?<![\w.]){re.escape(variable.name)}(?![\w.(])", code):
            yield variable.name


def _bends(slot: int, percentiles: Floats, count: int) -> list[Factor]:
    """With a few values, a knot at each gives each its own slope."""
    knots = np.unique(percentiles)
    if len(knots) > max(count + 2, _FEW_VALUES) or not count:
        knots = np.unique(percentiles[np.linspace(_OUTER_KNOT - 1, 99 - _OUTER_KNOT, count + 2).astype(int)])
    return [Factor(slot, 0, knots=(knots[0], knot, knots[-1])) for knot in knots[1:-1]]
