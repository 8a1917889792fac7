"""The curves of an outcome model: all that such a fit knows without its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from cldrf.core import core
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.records import Cluster, Link, Standardisation, Summary
from cldrf.result import means
from cldrf.result.curves import Curves, Linear
from cldrf.result.intervals import root_of, symmetric

_SLOPE_STEP = 1e-5  # in deviations of the dose
_FIRST_RISE = 0.01


@dataclass(frozen=True)
class Model(Curves):
    """The core's summary, in standardised units, with the names and options that give it meaning."""

    summary: Summary

    @property
    def clusters(self) -> Sequence[Cluster]:
        return self.summary.clusters

    @property
    def link(self) -> Link:
        return self.settings.link

    @cached_property
    def coding(self) -> Standardisation:
        """From the outcome that the core was given to the user's."""
        low, high = self.schema.outcome_ends
        return Standardisation(low, high - low)

    @cached_property
    def outcome(self) -> Standardisation:
        standardised = self.summary.scaling.outcome
        return Standardisation(self.coding.restore(standardised.centre), self.coding.scale * standardised.scale)

    @property
    def response(self) -> Standardisation:
        """From the means of an outcome model to the user's units. With a link, the outcome is not standardised."""
        return self.outcome if self.link == "identity" else self.coding

    @property
    def dose(self) -> Standardisation:
        return self.summary.scaling.dose

    @property
    def cluster_weights(self) -> list[float]:
        return [cluster.size.weight for cluster in self.clusters]

    @property
    def ending(self) -> str:
        return self.summary.run.ending

    @property
    def freedom(self) -> int | None:
        units = self.summary.covariance.units
        return units - 1 if units else None

    @property
    def set_aside(self) -> list[str]:
        used = {covariate.source for covariate in self.summary.scaling.covariates}
        return [name for source, name in enumerate(self.schema.columns) if source not in used]

    @cached_property
    def groups(self) -> list[Level]:
        cluster_of = self.summary.assignment.cluster_of
        return [name for _, name in sorted(zip(cluster_of, self.schema.group_names, strict=False))]

    def freedom_of(self, linear: Linear) -> int | None:
        return self.freedom

    def percentile(self, cluster: int, percent: int) -> float:
        dose = float(self.dose.restore(self.clusters[cluster].dose_percentiles[percent - 1]))
        if self.dose_model.counts:
            return float(round(dose))
        return max(dose, 0.0) if self.dose_model.bounded else dose

    def curve(self, cluster: int, doses: Floats) -> Linear:
        mean, response = self._means(cluster, self.dose.standardise(doses)), self.response
        limits = symmetric if self.link == "identity" else partial(means.score_limits, self.link, response)
        return Linear(response.restore(mean.estimate), {cluster: response.scale * mean.gradients[cluster]}, limits)

    def slope(self, cluster: int, doses: Floats) -> Linear:
        low, high = self._slope_ends(doses)
        rise = self._means(cluster, high) - self._means(cluster, low)
        return rise.over((high - low) * self.dose.scale / self.response.scale)

    def errors(self, linear: Linear) -> Floats:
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

    def _means(self, cluster: int, doses: Floats) -> Linear:
        """At standardised doses, in the outcome model's units."""
        curve = self.clusters[cluster].curve
        gradient = core.curve_gradient(curve, doses)
        predictor = gradient[:, : len(curve.coefficients)] @ curve.coefficients
        if curve.link == "identity":
            return Linear(predictor, {cluster: gradient})
        mean, slope = means.inverse_link(curve.link, predictor)
        return Linear(mean, {cluster: slope[:, None] * gradient})

    def _covariance(self, a: int, b: int) -> Floats:
        if a < b:
            return self._covariance(b, a).T
        blocks, count = self.summary.covariance.curves, len(self.clusters)
        block: Floats = blocks[a * count + b]
        return block if block.size else np.zeros((len(blocks[a * count + a]), len(blocks[b * count + b])))
