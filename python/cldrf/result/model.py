"""All that a fit knows without its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cldrf.core import core
from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.data.table import is_path
from cldrf.dose_models import FAMILIES, DoseFamily
from cldrf.errors import InputError
from cldrf.limits import check_grid
from cldrf.options import Settings
from cldrf.records import Cluster, Standardisation, Summary
from cldrf.result.intervals import root_of

_GRID = 50
_SLOPE_STEP = 1e-5  # in deviations of the dose
_FIRST_RISE = 0.01
_FARTHEST_DOSE = 1e30  # deviations; beyond it a curve's variance overflows


def grid_over(supports: list[tuple[float, float]]) -> Floats:
    return np.linspace(min(low for low, _ in supports), max(high for _, high in supports), _GRID)


def checked_doses(doses: ArrayLike, scaling: Standardisation) -> Floats:
    try:
        grid = np.atleast_1d(np.asarray(doses, np.float64))
    except (TypeError, ValueError):
        raise InputError(f"doses must be numbers, not {doses!r:.60}.") from None
    check_grid(grid.size)
    if grid.ndim != 1 or not (np.abs(grid - scaling.centre) < _FARTHEST_DOSE * scaling.scale).all():
        raise InputError("doses must be a list of finite numbers, on the scale of the data's.")
    return grid


@dataclass(frozen=True)
class Linear:
    """Estimates, with their gradient in each cluster's curve coordinates."""

    estimate: Floats
    gradients: dict[int, Floats]

    def __sub__(self, other: Linear) -> Linear:
        clusters = self.gradients | other.gradients
        gradients = {c: np.asarray(self.gradients.get(c, 0) - other.gradients.get(c, 0)) for c in clusters}
        return Linear(self.estimate - other.estimate, gradients)

    def mean(self) -> Linear:
        gradients = {c: gradient.mean(axis=0, keepdims=True) for c, gradient in self.gradients.items()}
        return Linear(self.estimate.mean(keepdims=True), gradients)

    def over(self, divisor: Any) -> Linear:
        gradients = {c: (gradient.T / divisor).T for c, gradient in self.gradients.items()}
        return Linear(self.estimate / divisor, gradients)


@dataclass(frozen=True)
class Model:
    """The core's summary, in standardised units, with the names and options that give it meaning."""

    summary: Summary
    schema: Schema
    settings: Settings
    n_rows: int
    n_dropped: int

    @property
    def clusters(self) -> Sequence[Cluster]:
        return self.summary.clusters

    @property
    def outcome(self) -> Standardisation:
        return self.summary.scaling.outcome

    @property
    def dose(self) -> Standardisation:
        return self.summary.scaling.dose

    @property
    def dose_model(self) -> DoseFamily:
        return FAMILIES[self.settings.family]

    @property
    def ending(self) -> str:
        return self.summary.run.ending

    @property
    def freedom(self) -> int | None:
        """Of the t distribution for intervals, where rows are correlated within units."""
        units = self.summary.covariance.units
        return units - 1 if units else None

    @property
    def set_aside(self) -> list[str]:
        used = {covariate.source for covariate in self.summary.scaling.covariates}
        return [name for source, name in enumerate(self.schema.columns) if source not in used]

    @cached_property
    def groups(self) -> list[Level]:
        """Each cluster's known group, if the fit has groups."""
        cluster_of = self.summary.assignment.cluster_of
        return [name for _, name in sorted(zip(cluster_of, self.schema.group_names, strict=False))]

    def file_options(self, data: Any) -> dict[str, Any]:
        """The encoding and the sheet that the fit was given, if `data` is a file of the same name."""
        file = self.settings.file
        return file.options if file and is_path(data) and Path(data).name == file.name else {}

    def percentile(self, cluster: int, percent: int) -> float:
        """Of the cluster's doses, weighted by membership: from the 1st to the 99th."""
        dose = float(self.dose.restore(self.clusters[cluster].dose_percentiles[percent - 1]))
        if self.dose_model.counts:
            return float(round(dose))
        return max(dose, 0.0) if self.dose_model.bounded else dose

    def support(self, cluster: int) -> tuple[float, float]:
        return self.percentile(cluster, 1), self.percentile(cluster, 99)

    def supported(self, cluster: int, doses: Floats) -> Any:
        low, high = self.support(cluster)
        rounding = 1e-9 * self.dose.scale
        return (low - rounding <= doses) & (doses <= high + rounding)

    def grid(self, doses: ArrayLike | None = None) -> Floats:
        """The doses asked for, or evenly spaced ones over every cluster's support: whole ones, for a count."""
        if doses is None:
            grid = grid_over([self.support(cluster) for cluster in range(len(self.clusters))])
            return np.unique(grid.round()) if self.dose_model.counts else grid
        grid = checked_doses(doses, self.dose)
        self.dose_model.check_range(grid, "doses")
        return grid

    def curve(self, cluster: int, doses: Floats) -> Linear:
        standard = self._standard_curve(cluster, self.dose.standardise(doses))
        return Linear(
            self.outcome.restore(standard.estimate), {cluster: self.outcome.scale * standard.gradients[cluster]}
        )

    def slope(self, cluster: int, doses: Floats) -> Linear:
        low, high = self._slope_ends(doses)
        rise = self._standard_curve(cluster, high) - self._standard_curve(cluster, low)
        return rise.over((high - low) * self.dose.scale / self.outcome.scale)

    def errors(self, linear: Linear) -> Floats:
        """A matrix whose product with its transpose is the estimates' covariance."""
        clusters = tuple(sorted(linear.gradients))
        if clusters not in self._roots:
            rows = [np.concatenate([self._covariance(a, b) for b in clusters], axis=1) for a in clusters]
            self._roots[clusters] = root_of(np.concatenate(rows))
        return np.asarray(np.concatenate([linear.gradients[c] for c in clusters], axis=1) @ self._roots[clusters])

    @cached_property
    def _roots(self) -> dict[tuple[int, ...], Floats]:
        """Of the joint covariance of each set of clusters that has been asked about."""
        return {}

    def _slope_ends(self, doses: Floats) -> tuple[Floats, Floats]:
        """Standardised. A count's slope is that of one more unit. A root has none at zero, and gets its first rise."""
        standard = self.dose.standardise(doses)
        if self.dose_model.counts:
            return standard, standard + 1 / self.dose.scale
        step = _SLOPE_STEP * (1 + np.abs(standard))
        if not self.dose_model.bounded:
            return standard - step, standard + step
        step = np.minimum(step, 1e-3 * doses / self.dose.scale)
        return standard - step, standard + np.where(step > 1e-14, step, _FIRST_RISE)

    def _standard_curve(self, cluster: int, doses: Floats) -> Linear:
        curve = self.clusters[cluster].curve
        gradient = core.curve_gradient(curve, doses)
        return Linear(gradient[:, : len(curve.coefficients)] @ curve.coefficients, {cluster: gradient})

    def _covariance(self, a: int, b: int) -> Floats:
        if a < b:
            return self._covariance(b, a).T
        blocks, count = self.summary.covariance.curves, len(self.clusters)
        block: Floats = blocks[a * count + b]
        return block if block.size else np.zeros((len(blocks[a * count + a]), len(blocks[b * count + b])))
