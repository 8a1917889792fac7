"""Every step of an average effect, which a bootstrap repeats."""

from dataclasses import dataclass, replace

import numpy as np

from cldrf.binary.forests import cross_fit
from cldrf.binary.study import Study
from cldrf.core import core
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError
from cldrf.records import binary as records

# Each one's formula in the core, and its name in a summary.
METHODS: dict[str, tuple[records.Method, str]] = {
    "difference": ("interacted", "the difference in means"),
    "regression": ("regression", "regression"),
    "interacted": ("interacted", "a regression in each arm"),
    "ipw": ("weighted", "inverse weighting"),
    "ipw_normalised": ("normalised", "normalised inverse weighting"),
    "aipw": ("doubly_robust", "the doubly robust estimator"),
    "forest": ("cross_fitted", "the doubly robust estimator with cross-fitted forests"),
}


@dataclass(frozen=True)
class Estimated:
    estimate: float
    se: float
    freedom: Floats  # empty if the rows are independent
    propensity: Floats
    used: Mask  # the rows that trimming left
    set_aside: list[int]
    unmodelled: list[list[int]]  # for each arm, the columns that its outcome model cannot use


@dataclass(frozen=True)
class Recipe:
    method: str
    estimand: str
    for_outcome: range  # among the study's covariate columns
    for_propensity: range
    trim: tuple[float, float] | None
    seed: int
    threads: int

    @property
    def bounds(self) -> tuple[float, float]:
        return self.trim or (0, 1)

    @property
    def weights_rows(self) -> bool:
        return self.method not in ("difference", "regression", "interacted")

    def estimate(self, study: Study) -> Estimated:
        # The forests need the logit's trimming first, which the cheapest method gives.
        record = self._run(study, "difference" if self.method == "forest" else self.method)
        low, high = self.bounds
        propensity = record.propensity
        used = (propensity > low) & (propensity < high) & (study.weights > 0)
        self._check_separation(study, record)
        self._check_rows(study, used)
        if self.method == "forest":
            predicted = cross_fit(study, used, self.for_outcome, self.for_propensity, self.seed, self.threads)
            record = self._run(replace(study, arrays=replace(study.arrays, memberships=predicted)), "forest")
            propensity = np.where(used, predicted[0], propensity)
        return Estimated(
            record.estimate, record.se, record.freedom, propensity, used, record.set_aside, record.unmodelled
        )

    def _run(self, study: Study, method: str) -> records.AverageEffect:
        settings = records.EffectOptions(
            method=METHODS[method][0],
            on_treated=self.estimand == "att",
            outcome_covariates=() if method == "difference" else self.for_outcome,
            propensity_covariates=self.for_propensity,
            low=self.bounds[0],
            high=self.bounds[1],
        )
        return core.average_effect(study.arrays, settings, self.threads)

    def _check_separation(self, study: Study, record: records.AverageEffect) -> None:
        """Rows that can never be treated do no harm to the effect on the treated, and trimming removes them."""
        controls, treated = record.separated
        if not (controls or treated) or self.method == "difference":
            return
        culprit = study.schema.columns[record.culprit]
        if record.complete:
            raise InputError(
                f"Perfect separation: the covariates, above all {culprit!r}, tell the treated from the controls "
                "without error, so no rows can be compared. Leave out any covariate that the treatment follows from."
            )
        low, high = self.bounds
        if self.weights_rows and ((treated and high == 1) or (controls and low == 0 and self.estimand == "ate")):
            raise InputError(
                f"Perfect separation in part of the data: the covariates, above all {culprit!r}, mark rows that are "
                f"{'always' if treated else 'never'} treated. Set those aside with trim=0.01, or merge rare levels."
            )

    def _check_rows(self, study: Study, used: Mask) -> None:
        treated = int(np.count_nonzero(used & study.treated))
        controls = int(np.count_nonzero(used)) - treated
        columns = len(self.for_outcome)
        each = columns + 2 if self.method in ("interacted", "aipw") else 2
        least = max(2 * each, columns + 3 if self.method == "regression" else 0)
        if min(treated, controls) >= each and treated + controls >= least:
            return
        raise InputError(
            f"Too few rows{' after trimming' * bool(self.trim)}: {treated:,} treated and {controls:,} controls. "
            f"This method needs {each} of each and {least} in all. "
            + ("Trim less." if self.trim else "Use fewer covariates.")
        )
