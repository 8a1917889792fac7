"""Coverage of 95% intervals where units are few, unequal, crossed or stratified.

python benchmarks/few_units.py [--runs N] [--line] [KIND ...]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import cldrf

type Draw = Callable[[np.random.Generator], pd.DataFrame]
type Design = tuple[str, Draw, Callable[[pd.DataFrame], list[bool]]]

DOSES = np.linspace(-1, 1, 11)
LINE = {"terms": ["t"], "adjust": "linear"}
ROLES = {"outcome": "y", "dose": "t", "covariates": ["a"]}


def in_units(rng: np.random.Generator, units: int, unequal: bool = False, dosed: bool = False) -> pd.DataFrame:
    """y = t, and each unit has a level and a slope of its own. `dosed` units have one dose each, and no slope."""
    sizes = np.ceil(30 * np.exp(unequal * rng.normal(size=units)) + 3).astype(int)
    unit = np.repeat(np.arange(units), sizes)
    level, slope, dose = rng.normal(size=(3, units))[:, unit]
    a, of_dose, noise = rng.normal(size=(3, len(unit)))
    t = dose if dosed else 0.5 * a + of_dose
    return pd.DataFrame({"y": t + a + 0.5 * level + 0.3 * slope * t * (not dosed) + noise, "t": t, "a": a, "u": unit})


def crossed(rng: np.random.Generator, units: int, waves: int, shock: float) -> pd.DataFrame:
    """Units and waves each move the dose, and by `shock` the outcome."""
    unit, wave = np.divmod(np.arange(units * waves), waves)
    shared = rng.normal(size=(2, units))[:, unit] + rng.normal(size=(2, waves))[:, wave]
    a, of_dose, noise = rng.normal(size=(3, len(unit)))
    t = 0.5 * shared[0] + 0.7 * of_dose
    return pd.DataFrame({"y": t + a + shock * shared[1] + noise, "t": t, "a": a, "u": unit, "wave": wave})


def surveyed(rng: np.random.Generator, strata: int, each: int) -> pd.DataFrame:
    table = in_units(rng, strata * each)
    stratum = table["u"] // each
    return table.assign(stratum=stratum, y=table["y"] + np.linspace(-2, 2, strata)[stratum])


def treated(rng: np.random.Generator, count: int, units: int, unequal: bool) -> pd.DataFrame:
    table = in_units(rng, units, unequal, dosed=True)
    return table.assign(y=table["y"] - table["t"], t=table["u"] < count)


def curve_covers(estimator: Callable[..., cldrf.Fit], table: pd.DataFrame, **options: Any) -> list[bool]:
    """The effect, the curve at one dose, and the band."""
    fit = estimator(table, **ROLES, **{"correlated_within": "u"} | options)
    effect, curve = fit.contrast(-0.5, 0.5).iloc[0], fit.curves(DOSES)
    inside = curve["dose"].between(curve["lower"], curve["upper"])
    return [effect.lower < 1 < effect.upper, inside[8], curve["dose"].between(curve.band_lower, curve.band_upper).all()]


def effect_covers(method: str, table: pd.DataFrame) -> list[bool]:
    found = cldrf.binary.ate(table, outcome="y", treatment="t", covariates=["a"], method=method, correlated_within="u")
    return [found.lower < 0 < found.upper]


def designs(kind: str, options: dict[str, Any]) -> Iterator[Design]:
    covers = partial(curve_covers, cldrf.independence_weights if kind == "weights" else partial(cldrf.fit, **options))
    if kind in ("curve", "weights"):
        for dosed, unequal, units in product([False, True], [False, True], [3, 5, 10, 50]):
            name = f"{units} {'unequal ' * unequal}units{', one dose each' * dosed}"
            yield name, partial(in_units, units=units, unequal=unequal, dosed=dosed), covers
    if kind == "two-way":
        for shock, (units, waves) in product([0.5, 0], [(5, 5), (50, 4), (50, 10), (50, 40)]):
            draw = partial(crossed, units=units, waves=waves, shock=shock)
            yield f"{units} by {waves}, shocks of {shock}", draw, partial(covers, correlated_within=["u", "wave"])
    if kind == "strata":
        for strata, each in [(3, 2), (15, 2), (10, 5)]:
            yield f"{strata} of {each}", partial(surveyed, strata=strata, each=each), partial(covers, strata="stratum")
    if kind == "binary":
        for method, unequal, (count, units) in product(
            ["regression", "aipw"], [False, True], [(3, 6), (3, 40), (25, 50)]
        ):
            name = f"{method}, {count} of {units} {'unequal ' * unequal}units treated"
            yield name, partial(treated, count=count, units=units, unequal=unequal), partial(effect_covers, method)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=["curve", "two-way", "strata", "binary", "weights"])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--line", action="store_true", help="fit a straight line, whose intervals have no bias term")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cldrf.DataWarning)
    for kind in arguments.kinds:
        print(f"{kind:52}refused  effect   curve    band")
        for name, draw, covers in designs(kind, {"clusters": 1} | (LINE if arguments.line else {})):
            covered = []
            for run in range(arguments.runs):
                try:
                    covered.append(covers(draw(np.random.default_rng([arguments.seed, run]))))
                except cldrf.InputError:
                    continue
            shares = [1 - len(covered) / arguments.runs, *(np.mean(covered, axis=0) if covered else ())]
            print(f"  {name:49}" + "".join(f"{share:8.1%}" for share in shares), flush=True)


if __name__ == "__main__":
    main()
