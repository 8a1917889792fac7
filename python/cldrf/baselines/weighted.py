"""What `cldrf.independence_weights` returns."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from cldrf.baselines.strata import of_groups
from cldrf.data.sample import Floats
from cldrf.diagnostics.balance import weighted_balance
from cldrf.errors import InputError
from cldrf.fitted import Fit
from cldrf.result import Handle
from cldrf.result.tables import Columns, by_cluster
from cldrf.weighting import LocalCurves, Stratum, text

if TYPE_CHECKING:
    import pandas as pd


class IndependenceWeights(Fit):
    """A `Fit` whose curves are local regressions, under weights that make the dose independent of the covariates.

    With `groups=`, each group has its own, and `criterion` and `ess` have an entry for each. There is no model of the
    outcome or the dose, so what rests on one is refused.
    """

    _curves: LocalCurves

    def __repr__(self) -> str:
        return text.describe(self._curves)

    @property
    def cautions(self) -> list[str]:
        """What the summary says to be careful about."""
        return text.cautions(self._curves)

    @cached_property
    def weights(self) -> Floats:
        """One for each input row, with mean 1 in each group, and NaN for a row set aside.

        They include any sampling weights. If `groups` is a fit, there is a column for each of its clusters.
        """
        handle = self._in_memory("weights")
        if self._curves.settings.groups_are_a_fit:
            return handle.aligned(np.column_stack([one.solution.weights for one in self._strata]), np.nan)
        weights = np.empty(handle.arrays.rows)
        for stratum in self._strata:
            weights[stratum.rows] = stratum.solution.weights
        return handle.aligned(weights, np.nan)

    @property
    def criterion(self) -> Any:
        """The dependence that is left, plus how far the weights move the dose's and the covariates' distributions."""
        return self._each([cluster.criterion for cluster in self._curves.clusters])

    @property
    def ess(self) -> Any:
        """The effective sample size."""
        return self._each([cluster.ess for cluster in self._curves.clusters])

    @property
    def exact(self) -> bool:
        """False if the weights are approximate. `criterion` is then an estimate."""
        return all(cluster.exact for cluster in self._curves.clusters)

    def balance(self, *, data: Any = None) -> pd.DataFrame:
        """Each covariate's correlation with the dose, `before` and `after` weighting."""
        return by_cluster(list(map(self._balance, self._with_rows(data)._strata)), self._curves.groups)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the curves as a table over the supported doses, without any row of the data, for `cldrf.load`."""
        from cldrf.saving import save_curves

        save_curves(self._curves.tabulated(), path)

    @property
    def _strata(self) -> list[Stratum]:
        self._rows()  # for its refusal
        return [cast(Stratum, cluster.source) for cluster in self._curves.clusters]

    def _balance(self, stratum: Stratum) -> Columns:
        before, after = np.zeros((2, stratum.arrays.rows))
        before[stratum.rows], after[stratum.rows] = stratum.base, stratum.solution.weights
        arrays = replace(stratum.arrays, weights=before, labels=None)
        table = weighted_balance(self._curves.schema, arrays, after, threads=stratum.threads)
        return {name: table[name].to_numpy() for name in ("covariate", "before", "after")}

    def _each(self, values: list[float]) -> Any:
        return np.array(values) if self._curves.settings.groups else values[0]

    def _with_rows(self, data: Any) -> IndependenceWeights:
        """Weights belong to their rows. So they are found again, and must give the curves that they gave."""
        if data is None:
            return self
        curves = self._curves
        if curves.settings.groups_are_a_fit:
            raise InputError("These weights rest on an earlier fit's memberships, which data lacks. Leave out data.")
        self._refuse_partitions("Weighting", data)
        handle = Handle.read(curves, data)
        strata = of_groups(handle, curves.schema, curves.groups) if handle.arrays.rows == curves.n_rows else []
        solved = [
            stratum.solved(curves.penalty, curves.span, curves.settings.seed, cluster.exact)
            for stratum, cluster in zip(strata, curves.clusters, strict=False)
        ]
        if not (solved and all(map(self._has_curve, solved, range(curves.n_clusters), strict=True))):
            raise InputError("data is not the table that these weights were found for. Give that one, or fit again.")
        clusters = [replace(cluster, source=stratum) for cluster, stratum in zip(curves.clusters, solved, strict=True)]
        return IndependenceWeights(replace(curves, clusters=clusters), handle)

    def _has_curve(self, stratum: Stratum, cluster: int) -> bool:
        """To a tenth of its error, as approximate weights differ a little between processors."""
        doses = np.array([self._curves.percentile(cluster, percent) for percent in (10, 50, 90)])
        before = self._curves.clusters[cluster].source.curve(doses)
        allowed = 0.1 * np.sqrt(np.abs(before.covariance.diagonal()[: len(doses)])) + 1e-9 * np.abs(before.estimates)
        return bool((np.abs(stratum.curve(doses).estimates - before.estimates) <= allowed).all())
