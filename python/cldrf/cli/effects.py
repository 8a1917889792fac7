"""The options that ask a fit for effects, and the tables that answer them."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from cldrf.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from cldrf import Fit


def add_options(parser: argparse.ArgumentParser, modelled: bool = False) -> None:
    """Only an estimator whose covariates are `modelled` can say more about them."""
    group = parser.add_argument_group("effects")
    group.add_argument("--doses", nargs="+", type=float, metavar="T", help="of the curves, slopes and effects")
    group.add_argument("--reference", type=float, metavar="T", help="show each dose's effect against this one")
    add_scale(group)
    if modelled:
        group.add_argument("--by", metavar="X", help="show how the average slope varies with a covariate")
        group.add_argument("--at", nargs="+", metavar="VALUE", help="of that covariate; default: levels or percentiles")
        group.add_argument(
            "--sensitivity",
            nargs="?",
            const=1.0,
            type=float,
            metavar="TIMES",
            help="show the effect of an omitted confounder so many times as strong as each covariate; default: 1",
        )


def add_scale(group: Any) -> None:
    group.add_argument("--scale", choices=["difference", "ratio", "odds_ratio"], help="default: difference")
    group.add_argument("--level", type=float, help="of the tables' intervals; default: 0.95")


@dataclass(frozen=True)
class Asked:
    doses: list[float] | None = None
    reference: float | None = None
    scale: str | None = None
    level: float = 0.95
    by: str | None = None
    at: list[str] | None = None
    sensitivity: float | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Asked:
        """What is left in `options` is for the estimator."""
        from cldrf.result.intervals import critical_value

        asked = cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})
        critical_value(asked.level, None)
        if asked.at and not asked.by:
            raise InputError("--at lists values of a covariate, and needs its name as --by. For doses, use --doses.")
        return asked

    def shown(self, fit: Fit) -> dict[str, pd.DataFrame]:
        """The tables that are printed, by the names of their files."""
        return dict(self._shown(fit))

    def written(self, fit: Fit, shown: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        from cldrf import IndependenceWeights

        tables = {"curves": fit.curves(self.doses, self.level)}
        if not isinstance(fit, IndependenceWeights):
            tables["pooled"] = fit.pooled.curves(self.doses, self.level)
        tables["effects"] = shown["effects"] if "effects" in shown else self._effects(fit)
        tables |= {"slopes": fit.slopes(self.doses, self.level), "average_slopes": fit.average_slope(level=self.level)}
        return tables | {"balance": fit.balance()} | shown

    def _shown(self, fit: Fit) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.reference is not None or self.scale:
            yield "effects", self._effects(fit)
        elif self.doses:
            yield "curves", fit.curves(self.doses, self.level)
        if self.by:
            yield "slopes_by", fit.average_slope(self.by, self.at, self.level)
        if self.sensitivity is not None:
            compared = self.reference is not None and self.doses and len(self.doses) == 1
            doses: Any = [self.reference, *(self.doses or ())] if compared and fit._curves.suits_ratios else None
            yield "sensitivity", fit.sensitivity(self.sensitivity, doses, self.level)

    def _effects(self, fit: Fit) -> pd.DataFrame:
        """Without a reference, between the doses that the summary compares."""
        import numpy as np

        from cldrf.result.contrasts import contrasts
        from cldrf.result.headline import compared_doses
        from cldrf.result.tables import by_cluster

        curves, scale, parts = fit._curves, self.scale or "difference", []
        for c in range(fit.n_clusters):
            a, doses = compared_doses(curves, c) if self.reference is None else (curves.grid(self.reference)[0], None)
            grid = curves.grid(self.doses or doses)
            named = {"scale": np.full(len(grid), scale), "reference": np.full(len(grid), a)}
            parts.append(named | contrasts(curves, c, a, grid, scale, self.level))
        return by_cluster(parts, curves.groups)
