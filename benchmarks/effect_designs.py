"""Studies whose average slopes, ratios and omitted confounder are known, for the scorecard's `--effects`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from designs import Array
from numpy.random import Generator
from scipy.special import expit

import cldrf

EVERYONE = 400_000
VALUES, LEVELS = [-1.0, 0.0, 1.0], ["p", "q", "r"]
REFERENCE, DOSES = 1.0, np.array([-0.5, 0, 0.5, 1.5, 2, 2.5])
RATIOS = ("ratio", "odds_ratio")
UNIT_ROWS = 16


@dataclass(frozen=True)
class EffectDesign:
    """The covariate `a` moves the dose. `b` and `u` move dose and outcome alike, `u` only if it is `hidden`."""

    mean: Callable[[Any, pd.DataFrame], Any]  # of each row's outcome at a dose
    outcome: Callable[[Generator, Any, pd.DataFrame], Array] = lambda rng, mean, rows: mean + rows["noise"]
    options: dict[str, Any] = field(default_factory=dict)
    clusters: int = 1
    scales: tuple[str, ...] = ()
    in_units: bool = False
    hidden: bool = False

    def rows(self, rng: Generator, n: int, **fixed: Any) -> pd.DataFrame:
        unit = np.arange(n) // UNIT_ROWS
        own, shared = rng.normal(size=(2, 5, n))
        a, b, u, luck, noise = (own + shared[:, unit]) / np.sqrt(2) if self.in_units else own
        rows = pd.DataFrame({"a": a, "b": b, "u": u * self.hidden, "noise": noise, "unit": unit})
        rows = rows.assign(kind=rng.choice(LEVELS, n), cluster=rng.integers(self.clusters, size=n))
        rows = rows.assign(years=rng.lognormal(0, 0.7, n), w=rng.uniform(0.3, 3, n)).assign(**fixed)
        return rows.assign(t=1 + 0.5 * rows["a"] + 0.4 * (rows["b"] + rows["u"]) + luck)

    def fit(self, rng: Generator, n: int) -> cldrf.Fit:
        rows = self.rows(rng, n)
        rows["y"] = self.outcome(rng, self.mean(rows["t"], rows), rows)
        roles = {"outcome": "y", "dose": "t", "covariates": ["a", "b", "kind"], "clusters": self.clusters}
        return cldrf.fit(rows, **roles, **self.options, threads=1)

    def slopes(self, **fixed: Any) -> Array:
        """Each cluster's."""
        rows = self.rows(np.random.default_rng(0), EVERYONE, **fixed)
        rise = self.mean(rows["t"] + 1e-4, rows) - self.mean(rows["t"] - 1e-4, rows)
        return np.asarray((rise / 2e-4).groupby(rows["cluster"]).mean())

    @cached_property
    def truth(self) -> dict[str, Array]:
        """In the order of the tables' lines."""
        rows = self.rows(np.random.default_rng(0), EVERYONE)
        heights = np.array([self.mean(dose, rows).groupby(rows["cluster"]).mean() for dose in (REFERENCE, *DOSES)]).T
        scaled = {"ratio": heights, "odds_ratio": heights / (1 - heights)}
        return {
            "slope": self.slopes(),
            "by_number": np.transpose([self.slopes(a=value) for value in VALUES]).ravel(),
            "by_level": np.transpose([self.slopes(kind=level) for level in LEVELS]).ravel(),
            "difference": (heights[:, 1:] - heights[:, :1]).ravel(),
        } | {scale: (scaled[scale][:, 1:] / scaled[scale][:, :1]).ravel() for scale in self.scales}

    def score(self, rng: Generator, n: int) -> dict[str, float]:
        """The share of each kind of interval that covers, and whether the summary names a modifier."""
        fit, truth = self.fit(rng, n), self.truth
        if self.hidden:
            return {"bound": covers(fit.sensitivity().query("covariate == 'b'"), truth["slope"]).mean()}
        tables = {"slope": fit.average_slope(), "by_number": fit.average_slope("a", VALUES)}
        tables |= {"by_level": fit.average_slope("kind")}
        tables |= {scale: fit.contrast(REFERENCE, DOSES, scale=scale) for scale in ("difference", *self.scales)}
        scale = self.scales[0] if self.scales else "difference"
        band = covers(tables[scale], truth[scale], "band_").reshape(self.clusters, -1).all(axis=1).mean()
        named = "varies with" in " ".join(repr(fit).split())
        return {kind: covers(table, truth[kind]).mean() for kind, table in tables.items()} | {
            "band": band,
            "named": named,
        }


def covers(table: pd.DataFrame, truth: Array, kind: str = "") -> Array:
    return np.asarray((table[f"{kind}lower"] <= truth) & (truth <= table[f"{kind}upper"]))


def level(rows: pd.DataFrame) -> Any:
    return rows["a"] + 0.5 * (rows["b"] + rows["u"])


def straight(t: Any, rows: pd.DataFrame) -> Any:
    return t + level(rows)


def modified(t: Any, rows: pd.DataFrame) -> Any:
    return t * (1 + 0.3 * t + 0.5 * rows["a"] + 0.4 * (rows["kind"] == "q")) + level(rows)


def risk(t: Any, rows: pd.DataFrame) -> Any:
    return expit(-2 + 0.7 * t + 0.6 * level(rows))


def events(rng: Generator, risks: Any, rows: pd.DataFrame) -> Any:
    return rng.random(len(rows)) < risks


EFFECTS = {
    "straight": EffectDesign(straight),
    "bent-confounded": EffectDesign(lambda t, rows: 2 * np.sin(t) + level(rows) + rows["a"] * (rows["a"] + rows["b"])),
    "modified": EffectDesign(modified),
    "faintly-modified": EffectDesign(lambda t, rows: t * (1 + 0.07 * rows["a"]) + level(rows)),
    "modified-weighted": EffectDesign(modified, options={"weights": "w"}),
    "modified-correlated": EffectDesign(modified, options={"correlated_within": "unit"}, in_units=True),
    "modified-panel": EffectDesign(
        modified, options={"correlated_within": "unit", "fixed_effects": "unit"}, in_units=True
    ),
    "two-clusters": EffectDesign(
        lambda t, rows: level(rows) + rows["cluster"] * (4 + t * (1.5 + 0.3 * rows["a"]) + 0.2 * t * t), clusters=2
    ),
    "risks": EffectDesign(risk, events, scales=RATIOS),
    "risks-plain": EffectDesign(risk, events, {"terms": ["t"], "adjust": "linear", "link": "logit"}, scales=RATIOS),
    "risks-bent": EffectDesign(lambda t, rows: risk(t + 1.5 * np.sin(1.5 * t), rows), events, scales=RATIOS),
    "rates": EffectDesign(
        lambda t, rows: np.exp(-1 + 0.4 * t + 0.3 * level(rows)),
        lambda rng, rate, rows: rng.poisson(rate * rows["years"]),
        {"person_time": "years"},
        scales=("ratio",),
    ),
    "omitted-confounder": EffectDesign(straight, hidden=True),
}
