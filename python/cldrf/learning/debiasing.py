"""Takes off each curve the bias that its learnt covariates leave.

As covariates they are noisy measures of the confounders, so a regression on them adjusts too little. Taking them off
the dose and the outcome whole leaves only the product of their errors. To first order the difference is a line.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cldrf.core import core
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.learning.learner import Learnt
from cldrf.records import Curve, Division, OutcomeModel
from cldrf.result import Handle, Model
from cldrf.result.resampling import with_pooled


@dataclass(frozen=True)
class _Tilt:
    """A line to add on the link's scale, in the core's standardised units."""

    slope: float
    variance: float
    pivot: float  # the dose at which it is zero
    in_curve: float  # how much of the rows' slope their average has; under the logit it is less than all


def debiased(model: Model, handle: Handle, learnt: Learnt) -> Model:
    """Its clusters' curves. That of all rows together is left as it is."""
    own = _tilted(model, handle, learnt)
    return replace(model, summary=replace(model.summary, clusters=own.clusters, covariance=own.covariance))


def with_debiased_pooled(model: Model, handle: Handle, learnt: Learnt) -> Model:
    if model.pooled is model:
        return model
    with suppress(InputError):  # that all rows together give no curve is no reason to withhold the clusters'
        model = model if model.pooled else with_pooled(model, handle)
    pooled = _tilted(model.pooled, handle, learnt) if model.pooled else None
    return replace(model, summary=replace(model.summary, pooled=pooled))


def _tilted(model: Model, handle: Handle, learnt: Learnt) -> Division:
    memberships, covariance = replace(handle, kept=None).membership(model), model.summary.covariance
    clusters, of_curves, of_models = [], list(covariance.curves), list(covariance.coefficients)
    for c, cluster in enumerate(model.clusters):
        tilt, own = _tilt(model, c, memberships, handle, learnt), c * (model.n_clusters + 1)
        in_model, in_curve = _directions(model, c, tilt)
        fitted, curve = _moved(cluster.model, tilt.slope * in_model), _moved(cluster.curve, tilt.slope * in_curve)
        clusters.append(replace(cluster, model=fitted, curve=curve))
        of_models[c] = _widened(of_models[c], len(of_models[c]) - len(in_model), in_model, tilt.variance)
        of_curves[own] = _widened(of_curves[own], 0, in_curve, tilt.variance)
    return Division(clusters, replace(covariance, curves=of_curves, coefficients=of_models))


def _tilt(model: Model, c: int, memberships: Floats, handle: Handle, learnt: Learnt) -> _Tilt:
    """One step on the score Σ (dose − its mean given x) (outcome − the dose's effect − what is left, given x)."""
    learner, arrays, own = learnt.learner, handle.arrays, memberships.argmax(axis=1) == c
    dose, outcome, (low, high) = np.asarray(arrays.dose), np.asarray(arrays.outcome), model.support(c)
    # Further out no curve is fitted.
    near = (2 * low - high <= dose) & (dose <= 2 * high - low) if low < high else True
    weights = learner.weights * memberships[:, c] * near
    fitted = _expected(model, c, handle, dose)
    gain = model.outcome.scale if model.link == "identity" else fitted * (1 - fitted * (model.link == "logit"))
    pivot = float(np.average(dose, weights=weights * gain))
    at_pivot = _expected(model, c, handle, np.full(arrays.rows, pivot))
    level = learner.learn(outcome - (fitted - at_pivot), own & near).values
    expected_dose = learnt.dose if model.n_clusters == 1 else learner.learn(dose, own)
    surprise = _residual((dose - expected_dose.values) / model.dose.scale, learner.features, weights)

    information = np.sum(weights * gain * surprise**2)
    slope = np.sum(weights * surprise * (outcome - fitted + at_pivot - level)) / information
    # The core's sandwich has the outcome's noise. The step adds the learner's, which is uncorrelated with it.
    influence = weights * surprise * (at_pivot - level) / information
    variance = np.sum((influence if arrays.units is None else np.bincount(arrays.units, influence)) ** 2)
    risk = np.average(at_pivot, weights=weights)
    in_curve = (
        np.average(at_pivot * (1 - at_pivot), weights=weights) / (risk * (1 - risk)) if model.link == "logit" else 1
    )
    return _Tilt(float(slope), float(variance), model.dose.standardise(pivot), float(in_curve))


def _expected(model: Model, cluster: int, handle: Handle, doses: Floats) -> Floats:
    """Each row's outcome, were it in the cluster."""
    rows = handle.arrays.rows
    placed = tuple(np.full(rows, float(c == cluster)) for c in range(model.n_clusters))
    arrays = replace(handle.arrays, dose=doses, memberships=placed)
    core.expected_outcomes(model.summary, arrays, handle.threads, expected := np.empty(rows))
    return expected


def _residual(values: Floats, features: Floats, weights: Floats) -> Floats:
    """Less any linear trend, which trees are slow to learn."""
    design = np.column_stack(
        [np.ones(len(values)), (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-300)]
    )
    weighted = design.T * weights
    return np.asarray(values - design @ np.linalg.lstsq(weighted @ design, weighted @ values, 1e-10)[0])


def _directions(model: Model, c: int, tilt: _Tilt) -> tuple[Floats, Floats]:
    """The line of slope one, in the coefficients of the outcome model and of the curve. All that reads them has it."""
    cluster = model.clusters[c]
    terms, curve = cluster.model.terms, cluster.curve
    alone = [(term.first.kind, term.first.slot, term.first.power, term.second.kind) for term in terms]
    in_model = np.zeros(len(terms))
    in_model[0], in_model[alone.index(("power", core.SLOTS["dose"], 1, "constant"))] = -tilt.pivot, 1
    doses = np.r_[cluster.dose_percentiles, curve.nodes, model.dose.standardise(model.point_doses(c))]
    doses = np.r_[doses, np.linspace(doses.min(), doses.max())]
    basis = core.curve_gradient(curve, doses)[:, : len(curve.coefficients)]
    return in_model, np.linalg.lstsq(basis, tilt.in_curve * (doses - tilt.pivot))[0]


def _moved[P: (OutcomeModel, Curve)](part: P, step: Floats) -> P:
    return replace(part, coefficients=part.coefficients + step)


def _widened(covariance: Floats, first: int, direction: Floats, variance: float) -> Floats:
    direction = np.pad(direction, (first, len(covariance) - first - len(direction)))
    return np.asfortranarray(covariance + variance * np.outer(direction, direction))
