"""What `cldrf.binary.ate` returns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from cldrf import options
from cldrf.binary.overlap import Arms
from cldrf.binary.recipe import METHODS, Estimated, Recipe
from cldrf.binary.result import CAUSAL, Finding, OneEffect, effect_cells, effect_header
from cldrf.binary.study import Study
from cldrf.core import progress
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.result import intervals
from cldrf.result.headline import some_of
from cldrf.result.text import aligned

if TYPE_CHECKING:
    import pandas as pd

    from cldrf.binary.result import Figures


@dataclass(frozen=True, repr=False, eq=False)
class EffectBootstrap:
    """The estimates on resamples, their deviation and their percentile interval."""

    se: float
    lower: float
    upper: float
    level: float
    n_failed: int  # resamples that could not be fitted
    draws: Floats

    def __repr__(self) -> str:
        cells = effect_cells(float(np.median(self.draws)), self.se, self.lower, self.upper)
        failed = f" ({self.n_failed:,} more could not be fitted)" if self.n_failed else ""
        table = aligned([["median", *effect_header(self.level)[1:]], cells])
        return f"Every step, repeated on {len(self.draws):,} resamples{failed}.\n\n{table}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AverageEffect(OneEffect):
    """An effect and its interval. `n` counts the rows that trimming left. It plots "overlap" and "balance"."""

    p_value: float
    method: str
    estimand: str
    _arms: Arms

    @classmethod
    def of(cls, study: Study, schema: Schema, recipe: Recipe, found: Estimated, level: float) -> AverageEffect:
        estimate, se, n = found.estimate, max(found.se, study.rounding), int(np.count_nonzero(found.used))
        freedom = min(found.freedom, default=None)
        reach = intervals.critical_value(level, freedom) * se
        p_value = intervals.p_value(estimate / se, freedom)
        return cls(
            estimate=estimate,
            se=se,
            lower=estimate - reach,
            upper=estimate + reach,
            p_value=p_value,
            level=level,
            n=n,
            n_dropped=study.n_dropped + study.arrays.rows - n,
            method=recipe.method,
            estimand=recipe.estimand,
            _study=study,
            _arms=Arms(study, schema, recipe, found),
        )

    def _finding(self) -> Finding:
        study, recipe = self._study, self._arms.recipe
        finding = f"averaged over {'the treated' if self.estimand == 'att' else 'all rows'}"
        if recipe.trim:
            finding += f" with a propensity between {recipe.trim[0]:g} and {recipe.trim[1]:g}"
        table = [
            ["rows", *effect_header(self.level), "p"],
            [f"{self.n:,}", *self._cells(), f"{self.p_value:.2g}"],
        ]
        used = {"difference": [], "ipw": [*recipe.for_propensity], "ipw_normalised": [*recipe.for_propensity]}.get(
            self.method, [*recipe.for_outcome, *(recipe.for_propensity if recipe.weights_rows else ())]
        )
        names = some_of(study.schema.columns[j] for j in used)
        note = f"Adjusted for {names}. {CAUSAL}" if used else "The effect is causal if the treatment was random."
        return Finding(f"{finding}, by {METHODS[self.method][1]}", table, note)

    @property
    def propensity(self) -> Floats:
        """Each input row's chance of treatment, trimmed rows' too. NaN for a row with a missing value."""
        return self._aligned(self._arms.found.propensity.copy(), np.nan)

    def balance(self) -> pd.DataFrame:
        """The propensity covariates' standardised differences in means, `before` and `after` trimming and weighting."""
        return self._arms.balance()

    def overlap(self) -> pd.DataFrame:
        """Each arm's rows, effective rows before and after inverse weighting, and range of propensities."""
        import pandas as pd

        return pd.DataFrame(self._arms.overlap)

    def _figures(self) -> Figures:
        from cldrf.figures.binary import plot_balance, plot_overlap

        study, arms = self._study, self._arms
        return {
            "overlap": lambda ax: plot_overlap(
                ax, arms.found.propensity, study.treated, study.weights, arms.recipe.trim
            ),
            "balance": lambda ax: plot_balance(ax, self.balance()),
        }

    def bootstrap(self, draws: int = 1000, seed: int = 0) -> EffectBootstrap:
        """Repeat the propensity model, the trimming and the outcome models on resamples of the rows, or the units."""
        draws, random = options.whole_number("draws", draws, 2), np.random.default_rng(options.seed_of(seed))
        study, estimates = self._study, []
        units = np.arange(study.arrays.rows) if study.arrays.units is None else study.arrays.units
        units = np.unique(units, return_inverse=True)[1]
        count = units.max() + 1
        with progress() as show:
            for draw in range(draws):
                if show:
                    show(f"Resample {draw + 1} of {draws}")
                # As weights, a row's copies cannot fall on both sides of a forest's folds.
                weights = study.weights * np.bincount(random.integers(count, size=count), minlength=count)[units]
                again = replace(study, arrays=replace(study.arrays, weights=weights))
                with suppress(InputError):
                    estimates.append(
                        replace(self._arms.recipe, seed=int(random.integers(2**63))).estimate(again).estimate
                    )
        if len(estimates) < max(2, draws / 2):
            raise InputError("Most resamples cannot be fitted. Use fewer covariates, merge rare levels, or trim.")
        spread = intervals.from_draws(estimates, self.level)
        return EffectBootstrap(**spread, level=self.level, n_failed=draws - len(estimates), draws=np.array(estimates))

    def _cautions(self) -> Iterator[str]:
        arms = self._arms
        if signs := list(arms.signs_of_poor_overlap()):
            yield f"Overlap is poor: {'; '.join(signs)}. The interval may mislead. See overlap(), and try trim=0.1."
        if self.n < arms.study.arrays.rows:
            yield "The interval takes the trimmed rows as given. bootstrap() also repeats the trimming."
        for name, columns in zip(("controls", "treated"), arms.found.unmodelled, strict=True):
            if columns and not (name == "treated" and self.estimand == "att"):
                names = some_of(arms.study.schema.columns[j] for j in columns)
                yield f"Among the {name} these are constant or repeat others, so their model ignores them: {names}."
