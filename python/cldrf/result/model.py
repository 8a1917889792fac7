"""The curves of an outcome model: all that such a fit knows without its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cldrf.core import core
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.errors import InputError
from cldrf.options import LEARNT_COLUMNS, Settings
from cldrf.records import Assignment, Cluster, Division, Link, Run, Standardisation, Summary, Variances
from cldrf.result import means
from cldrf.result.curves import Curves, Estimates, Linear, Strengths
from cldrf.result.intervals import Degrees, root_of, symmetric, with_rounding, with_second_way

_BESIDE = 1e-8  # the core tells doses apart that differ by this much
_LIKENESS_POWER = 16  # a reference contrast correlated by 0.96 with an estimate counts half as much as its equal
_CROWDED = 10  # percentiles between two neighbours of 50 evenly spaced doses


@dataclass(frozen=True)
class Faults:
    """What the checks on the rows found."""

    poor_overlap: Sequence[int]  # clusters
    confused: Sequence[str]  # covariates that the curves confuse with the dose, the worst first
    unbalanced: Sequence[str]  # and those that weighting does not balance


@dataclass(frozen=True)
class Modifier:
    """A covariate with which the effect varies."""

    name: str
    trend: int  # 1 if the slope rises with it, -1 if it falls, and else 0


@dataclass(frozen=True)
class Effects:
    """What passes over the rows found, for each cluster. A part is empty until it has been asked for."""

    slopes: Sequence[Estimates] = ()
    strengths: Sequence[Strengths] = ()
    modifiers: Sequence[Modifier] = ()  # of a lone cluster


@dataclass(frozen=True)
class Model(Curves):
    """The core's summary, in standardised units, with the names and options that give it meaning."""

    summary: Summary
    faults: Faults | None = None  # once the checks have run
    n_singletons: int = 0  # among the rows set aside
    effects: Effects = Effects()
    pooled_effects: Effects = Effects()

    @property
    def clusters(self) -> Sequence[Cluster]:
        return self.summary.clusters

    @property
    def link(self) -> Link:
        return self.settings.link

    @property
    def smoothed(self) -> bool:
        """Whether the curves are penalised smooths of the dose."""
        return self.settings.powers is None and not self.settings.stepwise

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
    def n_units(self) -> int:
        """Of `unit`."""
        return round(sum(cluster.size.units for cluster in self.clusters))

    @cached_property
    def absorbed(self) -> list[str]:
        """The covariates that the fixed effects, with the other covariates, leave nothing of in any cluster."""
        slots = enumerate(self.summary.scaling.covariates, core.SLOTS["covariates"])
        absorbed = [self.absorbed_slots(cluster) for cluster in self.clusters]
        return [self.schema.columns[each.source] for slot, each in slots if all(slot in own for own in absorbed)]

    def absorbed_slots(self, cluster: Cluster) -> set[int]:
        """The core gives a coefficient of exactly zero only to a column that it left out."""
        pairs = zip(cluster.model.terms, cluster.model.coefficients, strict=True)
        left_out = [term for term, value in pairs if value == 0 and term.second.kind == "constant"]
        slots = {term.first.slot for term in left_out if term.first.kind == "power" and term.first.power == 1}
        return {slot for slot in slots if slot >= core.SLOTS["covariates"]} if self.schema.fixed_effects else set()

    @property
    def places_by_crossed_effects(self) -> bool:
        """Whether a unit's cluster depends on effects that it shares with other units."""
        units = self.summary.assignment.units
        return bool(units and len(self.schema.fixed_effects) > units.design.within)

    @cached_property
    def for_other_rows(self) -> Model:
        """Without the crossed effects, which go by the codes of the fit's own rows. The core then finds them anew."""
        assignment = self.summary.assignment
        if not assignment.units:
            return self
        units = replace(assignment.units, design=replace(assignment.units.design, effects=np.empty(0)))
        return replace(self, summary=replace(self.summary, assignment=replace(assignment, units=units)))

    @property
    def ending(self) -> str:
        return self.summary.run.ending

    @property
    def freedom(self) -> float | None:
        """The fewest degrees of freedom of any cluster's average slope."""
        return min(filter(None, map(self.slope_freedom, range(self.n_clusters))), default=None)

    def slope_freedom(self, cluster: int) -> float | None:
        covariance = self.summary.covariance
        if covariance.freedom:
            return float(covariance.freedom[cluster].degrees[0])
        return covariance.units - 1 if covariance.units else None  # Formats 1 and 2 have no more.

    @property
    def given_columns(self) -> tuple[str, ...]:
        """The covariates' columns, without those that a learner added."""
        return self.schema.columns[: -len(LEARNT_COLUMNS) if self.settings.learner else None]

    def require_covariates(self, work: str) -> None:
        if self.settings.estimator != "regression":
            raise InputError(
                f"{work} needs the covariates in the outcome model, and this one has only the GPS. Use the default."
            )

    @property
    def set_aside(self) -> list[str]:
        used = {covariate.source for covariate in self.summary.scaling.covariates}
        return [name for source, name in enumerate(self.schema.columns) if source not in used]

    @cached_property
    def groups(self) -> list[Level]:
        cluster_of = self.summary.assignment.cluster_of
        return [name for _, name in sorted(zip(cluster_of, self.schema.group_names, strict=False))]

    @cached_property
    def pooled(self) -> Model | None:
        """All rows as one cluster. None until it has been fitted."""
        if self.n_clusters == 1 and not self.settings.groups:
            return self
        return self._as_pooled(self._summary_of(self.summary.pooled)) if self.summary.pooled else None

    @cached_property
    def levels(self) -> Model | None:
        """The clusters, with those parallel curves kept apart that were counted as one. It cannot place rows."""
        return (
            replace(self, summary=self._summary_of(self.summary.levels), effects=Effects())
            if self.summary.levels
            else None
        )

    @property
    def pooled_settings(self) -> Settings:
        """Those of the same call with `clusters=1`."""
        clusterer = "paper" if self.settings.estimator == "gps_terms" else "mixture"
        return replace(
            self.settings, clusterer=clusterer, allowed=[1], groups=(), start=0, earlier=None, groups_are_a_fit=False
        )

    def _as_pooled(self, summary: Summary) -> Model:
        roles = tuple(role for role in self.schema.array_roles if role != "groups")
        schema = replace(self.schema, groups=None, group_names=(), array_roles=roles)
        own: Any = {"faults": None, "effects": self.pooled_effects, "pooled_effects": Effects()}
        return replace(self, schema=schema, settings=self.pooled_settings, summary=summary, **own)

    def _summary_of(self, division: Division) -> Summary:
        assignment, run = Assignment(list(range(len(division.clusters)))), Run(0, "converged", 0)
        return Summary(self.summary.scaling, assignment, None, [], run, division.clusters, division.covariance)

    def freedom_of(self, linear: Linear) -> Degrees:
        """Each estimate has about the degrees of freedom of the reference contrasts that it is most like."""
        if not (freedom := self.summary.covariance.freedom):
            return self.freedom
        degrees = []
        for cluster, gradient in linear.gradients.items():
            own = freedom[cluster]
            likeness = np.abs(gradient[:, : own.likeness.shape[1]] @ own.likeness.T) + 1e-300
            weights = (likeness / likeness.max(axis=1, keepdims=True)) ** _LIKENESS_POWER
            degrees.append(weights.sum(axis=1) / (weights @ (1 / own.degrees)))
        return np.asarray(np.min(degrees, axis=0))

    def percentile(self, cluster: int, percent: int) -> float:
        return float(self._percentiles[cluster][percent - 1])

    def supported(self, cluster: int, doses: Floats) -> Any:
        standard, seen = self.dose.standardise(doses), self.in_range(cluster, doses)
        for low, high in self.clusters[cluster].unsupported:
            seen &= (standard < low + _BESIDE) | (high - _BESIDE < standard)
        return seen

    def point_doses(self, cluster: int) -> Floats:
        if self.settings.dose_values:
            return super().point_doses(cluster)
        return np.array([self.dose.exactly(value) for value in self._values_of(cluster, "jumps", "ramps")])

    def spread(self, count: int) -> Floats:
        """Evenly spaced, unless a smooth curve's doses crowd into a few steps: then halfway to even in their ranks."""
        even, own = super().spread(count), [np.unique(doses) for doses in self._percentiles]
        span, ranked = even[-1] - even[0], np.unique(np.concatenate(own))
        if not (self.smoothed and span and np.histogram(ranked, 49)[0].max() > _CROWDED * len(own)):
            return even
        scale = (ranked - even[0]) / span + np.linspace(0, 1, len(ranked))
        return np.asarray(np.interp(np.linspace(0, scale[-1], count), scale, ranked))

    def curve(self, cluster: int, doses: Floats) -> Linear:
        mean, response = self._means(cluster, self.dose.standardise(doses)), self.response
        trials = self.clusters[cluster].size.rows if self.settings.yes_no and self.link == "logit" else np.inf
        limits = symmetric if self.link == "identity" else partial(means.score_limits, self.link, response, trials)
        return Linear(response.restore(mean.estimate), {cluster: response.scale * mean.gradients[cluster]}, limits)

    def slope(self, cluster: int, doses: Floats) -> Linear:
        low, high = core.slope_ends(self.clusters[cluster].curve, self.dose.standardise(doses))
        rise = self._means(cluster, high) - self._means(cluster, low)
        return rise.over((high - low) * self.dose.scale / self.response.scale)

    def errors(self, linear: Linear) -> Floats:
        clusters, covariance = tuple(sorted(linear.gradients)), self.summary.covariance
        gradient = np.concatenate([linear.gradients[c] for c in clusters], axis=1)
        if clusters not in self._roots:
            self._roots[clusters] = root_of(with_rounding(self._joint(covariance, clusters)))
        errors = np.asarray(gradient @ self._roots[clusters])
        if not covariance.second_way:
            return errors
        return with_second_way(errors, gradient, self._joint(covariance.second_way, clusters))

    @property
    def has_own_slopes(self) -> bool:
        """Whether the model gives each row its slope. Fixed terms in the GPS are right only over all rows."""
        return self.settings.estimator == "regression" and not any(gps for _, gps in self.settings.powers or ())

    @property
    def knows_slopes(self) -> bool:
        return bool(self.effects.slopes) or not self.has_own_slopes

    def average_slope(self, cluster: int) -> Estimates:
        return self.effects.slopes[cluster] if self.has_own_slopes else super().average_slope(cluster)

    def strengths(self, cluster: int) -> Strengths:
        return self.effects.strengths[cluster]

    @cached_property
    def _roots(self) -> dict[tuple[int, ...], Floats]:
        """Of the joint covariance of each set of clusters that has been asked about."""
        return {}

    @cached_property
    def _percentiles(self) -> list[Floats]:
        """Each cluster's. Those at a dose with a level of its own are exactly that dose."""
        tables = []
        for c, cluster in enumerate(self.clusters):
            doses = self.dose.restore(cluster.dose_percentiles)
            for point in self.point_doses(c):
                doses[np.abs(doses - point) < _BESIDE * self.dose.scale] = point
            doses = doses.round() + 0.0 if self.dose_model.counts else doses
            tables.append(doses.clip(0) if self.dose_model.bounded else doses)
        return tables

    def _values_of(self, cluster: int, *kinds: str) -> Floats:
        """The standardised doses that the curve's features of these kinds name."""
        features = self.clusters[cluster].curve.features
        return np.unique([value for feature in features if feature.kind in kinds for value in feature.values])

    def _means(self, cluster: int, doses: Floats) -> Linear:
        """At standardised doses, in the outcome model's units."""
        curve = self.clusters[cluster].curve
        gradient = core.curve_gradient(curve, doses)
        predictor = gradient[:, : len(curve.coefficients)] @ curve.coefficients
        if curve.link == "identity":
            return Linear(predictor, {cluster: gradient})
        mean, slope = means.inverse_link(curve.link, predictor)
        return Linear(mean, {cluster: slope[:, None] * gradient})

    def _joint(self, variances: Variances, clusters: Sequence[int]) -> Floats:
        blocks, count = variances.curves, len(self.clusters)

        def between(a: int, b: int) -> Floats:
            block = blocks[a * count + b] if a >= b else blocks[b * count + a].T
            return block if block.size else np.zeros((len(blocks[a * count + a]), len(blocks[b * count + b])))

        return np.concatenate([np.concatenate([between(a, b) for b in clusters], axis=1) for a in clusters])
