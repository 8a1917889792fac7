"""How alike the two arms are, before and after inverse weighting."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.binary.recipe import Estimated, Recipe
from cldrf.binary.study import Study
from cldrf.core import core
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.diagnostics.variables import Variables, deviations, ratio
from cldrf.records import Assignment, Scaling

if TYPE_CHECKING:
    import pandas as pd

_EXTREME_ODDS = 10  # a row's odds of its own arm, over the whole study's: beyond this it has few counterparts
_MANY_EXTREME = 0.1  # a share of the rows that the effect is averaged over
_THIN_SHARE = 0.2  # of an arm's effective rows, left by weighting


@dataclass(frozen=True)
class Arms:
    study: Study
    schema: Schema  # of the propensity model's covariates
    recipe: Recipe
    found: Estimated

    @cached_property
    def weights(self) -> Floats:
        """With the sampling weights, and zero for a trimmed row."""
        p = self.found.propensity
        inverse = (p if self.recipe.estimand == "att" else 1) / np.where(self.study.treated, p, 1 - p)
        return np.asarray(self.study.weights * self.found.used * inverse)

    @cached_property
    def overlap(self) -> list[dict[str, Any]]:
        """The controls' row of the table, then the treated's."""
        rows = []
        for name, arm in (("control", ~self.study.treated), ("treated", self.study.treated)):
            used = arm & self.found.used
            p, weights = self.found.propensity[used], self.weights[used]
            usual = np.average(arm, weights=self.study.weights * self.found.used)
            own = p if name == "treated" else 1 - p
            extreme = own * (1 - usual) > _EXTREME_ODDS * usual * (1 - own)
            row = {"arm": name, "rows": len(p), "trimmed": int(arm.sum()) - len(p)}
            row |= {"ess": _effective(self.study.weights[used]), "ess_weighted": _effective(weights)}
            row |= {"propensity_low": p.min(), "propensity_median": np.median(p), "propensity_high": p.max()}
            rows.append(row | {"extreme": extreme.mean(), "largest_weight": weights.max() / weights.sum()})
        return rows

    def signs_of_poor_overlap(self) -> Iterator[str]:
        """For the effect on the treated, controls that are unlike them rightly get no weight."""
        on_treated = self.recipe.estimand == "att"
        targets = self.overlap[on_treated:]
        share = np.average([arm["extreme"] for arm in targets], weights=[arm["rows"] for arm in targets])
        # The treated of a rare treatment all have high odds beside the study's, and may still have many counterparts.
        if share > _MANY_EXTREME and not (on_treated and self.overlap[0]["ess_weighted"] > targets[0]["ess"]):
            yield f"{share:.0%} of the {'treated' if on_treated else 'rows'} have few counterparts in the other arm"
        for arm in self.overlap:
            whole = min(each["ess"] for each in self.overlap) if on_treated else arm["ess"]
            if arm["ess_weighted"] < _THIN_SHARE * whole:
                yield f"weighted, the {arm['rows']:,} {arm['arm']} rows count as {arm['ess_weighted']:,.0f}"

    def balance(self) -> pd.DataFrame:
        """Both differences are in units of the arms' pooled deviation before weighting."""
        import pandas as pd

        variables = Variables.of(self.schema, Scaling.unchanged(len(self.schema.columns)))
        before, after = (self._moments(variables, weights) for weights in (self.study.weights, self.weights))
        spread = deviations((before[0][1] + before[1][1]) / 2)
        gaps = [ratio(treated[0] - controls[0], spread)[:-1] for controls, treated in (before, after)]
        return pd.DataFrame({"covariate": variables.names[:-1], "before": gaps[0], "after": gaps[1]})

    def _moments(self, variables: Variables, weights: Floats) -> list[tuple[Floats, Floats]]:
        covariates = tuple(self.study.arrays.covariates[j] for j in self.recipe.for_propensity)
        arrays = replace(
            self.study.arrays, covariates=covariates, weights=weights, labels=self.study.treated.astype(np.int32)
        )
        return [variables.moments(gram) for gram in core.dose_grams(Assignment(range(2)), arrays, self.recipe.threads)]


def _effective(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))
