"""The functions of r-bridge/reference/, typed. Labels count from 0, and coefficients start with the intercept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cldrf.r.session import Floats, Session
from cldrf.records import PenalisedRegression


class HiranoImbens(NamedTuple):
    dispersion: float  # sigma, the gamma's shape or the negative binomial's theta; NaN for Poisson
    dose_coefficients: Floats
    gps: Floats
    outcome_coefficients: Floats
    curve: Floats


class PenalisedCurve(NamedTuple):
    curve: Floats
    se: Floats


class IndependenceWeights(NamedTuple):
    weights: Floats
    criterion: float
    ess: float


class LocalCurve(NamedTuple):
    curve: Floats
    slope: Floats


class PaperRun(NamedTuple):
    labels: NDArray[np.int64]
    converged: bool
    objective: Floats  # J after each update, the start's first
    dose_coefficients: Floats  # one row a cluster
    sigma: Floats
    gps: Floats
    outcome_coefficients: Floats


class Mixture(NamedTuple):
    log_likelihood: float
    membership: Floats
    coefficients: Floats  # one row a component
    sigma: Floats
    gate_coefficients: Floats


class AverageEffect(NamedTuple):
    estimate: Floats
    se: Floats
    propensity: Floats


class ClusterEffects(NamedTuple):
    estimate: Floats
    se: Floats
    membership: Floats


def hirano_imbens(
    r: Session,
    outcome: Floats,
    dose: Floats,
    covariates: Floats,
    *,
    doses: ArrayLike,
    terms: Sequence[str],
    dose_model: str = "normal",
) -> HiranoImbens:
    fit = r.call("hirano_imbens", outcome, dose, covariates, doses, terms, dose_model)
    return HiranoImbens(fit.pop("dispersion").item(), **fit)


def penalised_curve(
    r: Session,
    outcome: Floats,
    dose: Floats,
    covariates: Floats,
    model: PenalisedRegression,
    *,
    doses: Floats,
    link: str,
) -> PenalisedCurve:
    """`model` has a design for each of `doses`."""
    columns = model.designs[0], np.vstack(model.designs[1:])
    fixed = model.weights, model.ridge, model.shrinkage, np.add(model.gps_columns, 1.0), link
    return PenalisedCurve(**r.call("penalised_curve", outcome, dose, covariates, doses, *columns, *fixed))


def independence_weights(
    r: Session, dose: Floats, covariates: Floats, *, penalty: float = 0, tolerance: float = 1e-8
) -> IndependenceWeights:
    """The answer depends on the units: standardise the dose and the covariates first. `tolerance` is OSQP's."""
    fit = r.call("independence_weights", dose, covariates, penalty, tolerance)
    return IndependenceWeights(fit["weights"], fit["criterion"].item(), fit["ess"].item())


def local_curve(
    r: Session,
    outcome: Floats,
    dose: Floats,
    weights: Floats,
    *,
    doses: ArrayLike,
    degree: int = 2,
    fraction: float = 0.7,
) -> LocalCurve:
    return LocalCurve(**r.call("local_curve", outcome, dose, weights, doses, degree, fraction))


def paper_algorithm(
    r: Session,
    outcome: Floats,
    dose: Floats,
    covariates: Floats,
    *,
    start: ArrayLike,
    terms: Sequence[str] = ("t", "gps"),
    max_iter: int = 200,
) -> PaperRun:
    """Reassigns at most `max_iter` times, and returns the last labels with the models fitted to them."""
    fit = r.call("paper_algorithm", outcome, dose, covariates, np.add(start, 1), terms, max_iter)
    return PaperRun(fit.pop("labels").astype(np.int64) - 1, bool(fit.pop("converged").item()), **fit)


def gated_mixture(
    r: Session,
    outcome: Floats,
    design: Floats,
    gate_design: Floats,
    *,
    start: ArrayLike,
    max_iter: int = 200,
    tol: float = 1e-10,
) -> Mixture:
    fit = r.call("gated_mixture", outcome, design, gate_design, np.add(start, 1), max_iter, tol)
    return Mixture(fit.pop("log_likelihood").item(), **fit)


def average_effect(
    r: Session,
    outcome: Floats,
    treatment: ArrayLike,
    covariates: Floats,
    propensity_covariates: Floats,
    *,
    method: str = "aipw",
    estimand: str = "ate",
    trim: tuple[float, float] = (0, 1),
    weights: ArrayLike = 1,
    units: ArrayLike = (),
) -> AverageEffect:
    rows = (outcome, treatment, covariates, propensity_covariates)
    weights = np.broadcast_to(weights, len(outcome))
    return AverageEffect(**r.call("average_effect", *rows, method, estimand, trim, weights, units))


def three_stage(
    r: Session,
    outcome: Floats,
    treatment: ArrayLike,
    features: Floats,
    *,
    start: Floats,
    weights: ArrayLike = 1,
    units: ArrayLike = (),
) -> ClusterEffects:
    """`start` has a column of memberships for each cluster."""
    weights = np.broadcast_to(weights, len(outcome))
    return ClusterEffects(**r.call("three_stage", outcome, treatment, features, start, weights, units))
