"""What `cldrf.independence_weights` returns."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cldrf.baselines.stratum import Stratum
from cldrf.baselines.text import describe
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.diagnostics.balance import weighted_balance
from cldrf.errors import InputError
from cldrf.records import Standardisation
from cldrf.result import Handle, intervals
from cldrf.result.model import checked_doses, grid_over
from cldrf.result.tables import Columns, by_cluster

if TYPE_CHECKING:
    import pandas as pd

_MOST_DOSES = 500  # each is a regression of its own, and all have one covariance matrix
_FARTHEST_DOSE = 100  # ranges of the data's doses; from further off they all look like one


class IndependenceWeights:
    """Weights under which the dose is independent of the covariates, and the curve that they give.

    With `groups=`, each group has its own, and `criterion` and `ess` have an entry for each.
    """

    def __init__(self, strata: list[Stratum], groups: list[Level], schema: Schema, handle: Handle, soft: bool) -> None:
        self._strata, self._groups, self._schema, self._handle, self._soft = strata, groups, schema, handle, soft

    def __repr__(self) -> str:
        return describe(self._strata, self._groups, self._schema, self.n_dropped)

    @cached_property
    def weights(self) -> Floats:
        """One for each input row, with mean 1 in each group, and NaN for a row set aside.

        They include any sampling weights. If `groups` is a fit, there is a column for each of its clusters.
        """
        if self._soft:
            return self._handle.aligned(np.column_stack([one.solution.weights for one in self._strata]), np.nan)
        weights = np.empty(self._handle.arrays.rows)
        for stratum in self._strata:
            weights[stratum.rows] = stratum.solution.weights
        return self._handle.aligned(weights, np.nan)

    @property
    def criterion(self) -> Any:
        """The dependence that is left, plus how far the weights move the dose's and the covariates' distributions."""
        return self._each("criterion")

    @property
    def ess(self) -> Any:
        """The effective sample size."""
        return self._each("ess")

    @property
    def exact(self) -> bool:
        """False if the weights are approximate. `criterion` is then an estimate."""
        return all(stratum.solution.exact for stratum in self._strata)

    @property
    def n_dropped(self) -> int:
        """The rows set aside: for a missing value, a weight of zero or trimming."""
        return 0 if self._handle.kept is None else len(self._handle.kept) - self._handle.arrays.rows

    def curves(self, doses: ArrayLike | None = None, level: float = 0.95) -> pd.DataFrame:
        """The weighted local regression of the outcome on the dose, with the columns of `Fit.curves`."""
        return self._table(self._grid(doses), level, slopes=False)

    def slopes(self, doses: ArrayLike | None = None, level: float = 0.95) -> pd.DataFrame:
        """Its local slopes, with the same columns."""
        return self._table(self._grid(doses), level, slopes=True)

    def balance(self) -> pd.DataFrame:
        """Each covariate's correlation with the dose, `before` and `after` weighting."""
        return by_cluster([self._balance(stratum) for stratum in self._strata], self._groups)

    def _balance(self, stratum: Stratum) -> Columns:
        before, after = np.zeros((2, stratum.arrays.rows))
        before[stratum.rows], after[stratum.rows] = stratum.base, stratum.solution.weights
        arrays = replace(stratum.arrays, weights=before, labels=None)
        table = weighted_balance(self._schema, arrays, after, threads=stratum.threads)
        return {name: table[name].to_numpy() for name in ("covariate", "before", "after")}

    def _each(self, name: str) -> Any:
        values = [getattr(stratum.solution, name) for stratum in self._strata]
        return np.array(values) if self._soft or self._groups else values[0]

    def _grid(self, doses: ArrayLike | None) -> Floats:
        if doses is None:
            return grid_over([(stratum.percentiles[1], stratum.percentiles[99]) for stratum in self._strata])
        given = np.asarray(self._handle.arrays.dose)
        units = Standardisation(given.mean(), np.ptp(given))
        grid = checked_doses(doses, units)
        if len(grid) > _MOST_DOSES:
            raise InputError(f"Give at most {_MOST_DOSES} doses for a local curve, not {len(grid):,}.")
        if np.abs(units.standardise(grid)).max() > _FARTHEST_DOSE:
            raise InputError(f"A local curve needs doses near the data's, from {given.min():g} to {given.max():g}.")
        return grid

    def _table(self, doses: Floats, level: float, slopes: bool) -> pd.DataFrame:
        half, parts = slice(len(doses), None) if slopes else slice(len(doses)), []
        for stratum in self._strata:
            curve = stratum.curve(doses)
            errors = intervals.root_of(curve.covariance[half, half])
            columns = intervals.banded(
                doses, curve.slopes if slopes else curve.estimates, errors, level, stratum.freedom
            )
            parts.append(
                columns | {"supported": (stratum.percentiles[1] <= doses) & (doses <= stratum.percentiles[99])}
            )
        return by_cluster(parts, self._groups)
