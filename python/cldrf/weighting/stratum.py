"""Independence weights and their local curve, for the whole sample or for one group or cluster."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cldrf.core import Arrays, core, progress
from cldrf.data.checks import FEW_DOSES
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.records import Summary
from cldrf.records.independence import LocalCurve, Weights
from cldrf.weighting.gaps import bridged

_LEAST_ROWS = 10
_LEAST_DOSES = 3  # for a local quadratic
# With few columns the exact solver is at its slowest, and approximate weights give as good a curve.
_EXACT_ROWS, _EXACT_ROWS_IF_FEW, _FEW_COLUMNS = 10_000, 3000, 6
_ROWS_FOR_A_LEVEL = 30
_NARROWEST = 1e-12  # of windows: it holds just the doses that the polynomial needs
_WIDE_GAP = 0.1  # of the range of the doses, without the outer hundredths


@dataclass(frozen=True)
class Stratum:
    name: str
    arrays: Arrays
    rows: Any  # among the arrays': a slice, or positions
    base: Floats  # sampling weights times memberships
    threads: int
    mixture: tuple[Summary, int] | None = None  # the summary that gave the memberships, and the cluster
    found: Weights | None = None
    span: float | None = None  # of the curve's window

    @cached_property
    def dose(self) -> Floats:
        return np.asarray(self.arrays.dose)[self.rows]  # type: ignore[no-any-return]

    @cached_property
    def outcome(self) -> Floats:
        return np.asarray(self.arrays.outcome)[self.rows]  # type: ignore[no-any-return]

    @property
    def solution(self) -> Weights:
        assert self.found is not None
        return self.found

    @property
    def effective(self) -> float:
        """Its rows, given uneven base weights."""
        return float(self.base.sum() ** 2 / (self.base @ self.base + 1e-300))

    @property
    def units(self) -> Any:
        return None if self.arrays.units is None else self.arrays.units[self.rows]

    @cached_property
    def freedom(self) -> int | None:
        """One fewer than the units that in effect carry a straight line (Carter, Schnepel and Steigerwald 2017)."""
        if self.units is None:
            return None
        totals = (np.bincount(self.units, self.base * each) for each in (1, self._standardised(self.dose) ** 2))
        return max(round(min(total.sum() ** 2 / (total @ total) for total in totals)) - 1, 1)

    def solved(self, penalty: float, span: float | None, seed: int, exact: bool = False) -> Stratum:
        """Weights that were once `exact` must be so again."""
        self._check()
        dose, covariates = self._standardised(self.dose), self._covariates()
        most = _EXACT_ROWS if exact or covariates.shape[1] > _FEW_COLUMNS else _EXACT_ROWS_IF_FEW
        with progress() as show:
            found = core.independence_weights(
                dose,
                covariates,
                base=self.base,
                penalty=penalty,
                seed=seed,
                exact_up_to=most,
                threads=self.threads,
                progress=show,
            )
        return replace(self, found=found, span=span)

    @cached_property
    def values(self) -> Floats:
        """The distinct doses, in order."""
        return np.unique(self.dose[self.base > 0])

    @cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """Where the wide ones start and end. A window of a fixed span is the R package's, which knows of none."""
        values, (low, high) = self.values, np.quantile(self.dose[self.base > 0], [0.01, 0.99], method="inverted_cdf")
        wide = (np.diff(values) > _WIDE_GAP * (high - low)) & (low <= values[:-1]) & (values[1:] <= high)
        wide = (wide | (len(values) <= FEW_DOSES)) & (self.span is None)
        return values[:-1][wide], values[1:][wide]

    def curve(self, doses: Floats) -> LocalCurve:
        """Estimates, slopes and their joint covariance."""
        return bridged(self.smooth, doses, *self.gaps)

    def smooth(self, doses: Floats, with_covariance: bool = True) -> LocalCurve:
        """The local regressions."""
        rows = (self.outcome, self.dose, self._covariates(), self.solution.weights)
        error = core.membership_error(*self.mixture, self.arrays) if self.mixture else ()
        with progress() as show:
            return core.local_curve(
                *rows,
                doses,
                *error,
                base=self.base,
                units=self.units,
                fraction=self.span or (_NARROWEST if self._has_own_levels else None),
                with_covariance=with_covariance,
                threads=self.threads,
                progress=show,
            )

    @property
    def _has_own_levels(self) -> bool:
        """Few doses, each with many rows and no units that explain it, need no smoothing."""
        if len(self.values) > FEW_DOSES or self.units is not None:
            return False
        return bool(np.unique(self.dose[self.base > 0], return_counts=True)[1].min() >= _ROWS_FOR_A_LEVEL)

    def _covariates(self) -> Floats:
        """Standardised. One that is constant here has nothing to balance, and is left out."""
        matrix, used = np.empty((len(self.base), len(self.arrays.covariates)), order="F"), 0
        for column in self.arrays.covariates:
            values = column.values[self.rows]
            values = values if column.level is None else (values == column.level).astype(float)
            if np.ptp(values[self.base > 0]) > 0:
                matrix[:, used] = self._standardised(values)
                used += 1
        return matrix[:, :used]

    def _standardised(self, values: Floats) -> Floats:
        """By the sample deviation, with n - 1 as in R."""
        centred = values - np.average(values, weights=self.base)
        centred /= np.abs(centred).max()  # squares of the raw values could overflow
        return np.asarray(centred / np.sqrt(np.average(centred**2, weights=self.base) / (1 - 1 / self.effective)))

    def _check(self) -> None:
        if self.effective < _LEAST_ROWS - 1e-6:
            raise InputError(
                f"Too few rows in {self.name}: it has {self.effective:.0f} and needs {_LEAST_ROWS}. "
                "Give more rows, or merge small groups."
            )
        if len(self.values) < _LEAST_DOSES:
            raise InputError(f"The dose has under {_LEAST_DOSES} values in {self.name}, too few for a curve.")
        if self.units is not None and np.ptp(self.units[self.base > 0]) == 0:
            raise InputError(f"There is only one unit in {self.name}, and an interval needs several units.")
