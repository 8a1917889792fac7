"""Each estimator beside its reference implementation in R, on the same rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import cldrf
from cldrf.baselines.gps import TERMS
from cldrf.core import Arrays, core
from cldrf.data import Column, Sample, has_two_values
from cldrf.data.sample import Floats
from cldrf.dose_models import NAMES
from cldrf.errors import InputError
from cldrf.fitting import analyse
from cldrf.options import Settings
from cldrf.r import reference
from cldrf.r.session import RError, Session
from cldrf.records import Factor, Form, Mixture, Scaling, Term

CLOSED_FORM, ITERATED, OSQP = 1e-8, 1e-6, 1e-5
WEIGHTED_ROWS = 1000  # OSQP's time grows with their cube
STACKED_COLUMNS = 5  # R differentiates numerically, a coefficient at a time
STEPS = 5
SMOOTHED_ROWS, SMOOTHED_COLUMNS = 2000, 10  # mgcv fits again for each coefficient of the dose model
# The core keeps a curve as a summary: its average over the rows is by quadrature or, with a link, by interpolation.
SUMMARISED_CURVE, SUMMARISED_ERROR = 1e-4, 1e-2


@dataclass(frozen=True)
class Check:
    """One quantity, at the entry where the two differ most."""

    quantity: str
    ours: float
    theirs: float
    allowed: float

    @classmethod
    def of(cls, quantity: str, ours: Any, theirs: Any, tolerance: float) -> Check:
        """`tolerance` is a share of the quantity's largest entry."""
        ours, theirs = np.ravel(ours), np.ravel(theirs)
        worst = np.abs(ours - theirs).argmax()
        return cls(quantity, ours[worst], theirs[worst], tolerance * np.abs(theirs).max())

    @property
    def agrees(self) -> bool:
        return bool(abs(self.ours - self.theirs) <= self.allowed)


def numbers_of(sample: Sample, most: int) -> tuple[Floats, Floats, Floats]:
    """The outcome, the dose and a matrix of covariates, of at most `most` evenly spaced rows.

    Covariates that repeat others are left out, since glm and flexmix fail on them.
    """
    rows = _spaced(sample.n_rows, most)
    y, t = sample.outcome[rows], sample.dose[rows]
    columns = [c.values[rows] if c.level is None else c.values[rows] == c.level for c in sample.covariates]
    x = np.array(columns, float).reshape(len(columns), len(y)).T
    plain = Settings("mixture", "gps_terms", allowed=[1], powers=[(1, 0), (0, 1)])
    used = analyse(sample, plain, 1, None)._model.summary.scaling.covariates
    return y, t, x[:, [covariate.source for covariate in used]]


def compare_all(y: Floats, t: Floats, x: Floats, **model: Any) -> tuple[list[tuple[str, Check]], list[str]]:
    """Each estimator's checks, and why any could not be made. `model` is for Hirano and Imbens's."""
    cldrf.hirano_imbens(outcome=y, dose=t, covariates=x, **model)  # Refuses bad options before R starts.
    found: list[tuple[str, Check]] = []
    failures = []
    with Session() as r:
        try:
            r.call("function() list(loaded = length(lapply(c('osqp', 'flexmix', 'MASS', 'mgcv'), loadNamespace)))")
        except RError as error:
            raise InputError(error.with_cure()) from None
        for name, checks in {
            "Penalised regression": penalised_regression(r, y, t, x),
            "Hirano-Imbens": hirano_imbens(r, y, t, x, **model),
            "Independence weights": independence_weights(r, y, t, x),
            "Algorithm 1": paper_algorithm(r, y, t, x),
            "Mixture": mixture(r, y, t, x),
            "Yes/no treatment": average_effect(r, y, t, x),
        }.items():
            try:
                found.extend((name, check) for check in checks)
            except (RError, InputError) as error:
                failures.append(f"{name} could not be compared: {error}")
    return found, failures


def penalised_regression(r: Session, y: Floats, t: Floats, x: Floats, link: str = "auto") -> Iterator[Check]:
    """The default curve for all rows. mgcv gets its columns and its variances."""
    y, t, x = (values[_spaced(len(y), SMOOTHED_ROWS)] for values in (y, t, x[:, :SMOOTHED_COLUMNS]))
    x, doses = x[:, np.ptp(x, axis=0) > 0], _doses(t)
    fit = cldrf.fit(outcome=y, dose=t, covariates=x, clusters=1, link=link)
    model, arrays, ours = fit._model, fit._in_memory("").arrays, fit.curves(doses)
    assert arrays.outcome is not None
    regression = core.penalised_regression(arrays, model.settings, doses)
    theirs = reference.penalised_curve(r, arrays.outcome, t, x, regression, doses=doses, link=model.link)
    yield Check.of("curve", ours["estimate"], model.coding.restore(theirs.curve), SUMMARISED_CURVE)
    yield Check.of("standard errors", ours["se"], model.coding.scale * theirs.se, SUMMARISED_ERROR)


def hirano_imbens(
    r: Session, y: Floats, t: Floats, x: Floats, terms: Sequence[str] = TERMS, dose_model: str = "normal"
) -> Iterator[Check]:
    fit = cldrf.hirano_imbens(outcome=y, dose=t, covariates=x, terms=terms, dose_model=dose_model)
    doses = _doses(t)
    theirs = reference.hirano_imbens(r, y, t, x, doses=doses, terms=list(terms), dose_model=dose_model)
    tolerance = CLOSED_FORM if dose_model in NAMES[:3] else ITERATED
    yield Check.of("propensity scores", fit.gps, theirs.gps, tolerance)
    yield Check.of("curve", fit.curves(doses)["estimate"], theirs.curve, tolerance)


def independence_weights(r: Session, y: Floats, t: Floats, x: Floats) -> Iterator[Check]:
    """With a penalty of 1: without one the criterion is nearly flat, and OSQP stops short of its minimum."""
    y, t, x = (values[_spaced(len(y), WEIGHTED_ROWS)] for values in (y, t, x))
    x, doses = x[:, np.ptp(x, axis=0) > 0], _doses(t)
    if x.shape[1] == 0:
        return
    ours = cldrf.independence_weights(outcome=y, dose=t, covariates=x, penalty=1, span=0.7)
    dose, covariates = ((values - values.mean(axis=0)) / values.std(axis=0, ddof=1) for values in (t, x))
    theirs = reference.independence_weights(r, dose, covariates, penalty=1, tolerance=1e-11)
    curve = reference.local_curve(r, y, t, theirs.weights, doses=doses).curve
    for name in ("weights", "criterion", "ess"):
        yield Check.of(name, getattr(ours, name), getattr(theirs, name), OSQP)
    yield Check.of("curve", ours.curves(doses)["estimate"], curve, OSQP)


def paper_algorithm(r: Session, y: Floats, t: Floats, x: Floats) -> Iterator[Check]:
    """A few steps, from the outcome's upper and lower half. A yes/no outcome has no clusters to seek."""
    if has_two_values(y):
        return
    start = (np.argsort(np.argsort(y, kind="stable")) >= len(y) / 2).astype(int)
    fit = cldrf.fit(outcome=y, dose=t, covariates=x, method="paper", start=start, max_iter=STEPS, tol=0)
    theirs = reference.paper_algorithm(r, y, t, x, start=start, max_iter=fit.n_iter)
    objective = fit._model.summary.run.objective * fit._model.outcome.scale**2
    alike = max(np.sum(fit.labels == theirs.labels), np.sum(fit.labels != theirs.labels))
    yield Check.of("rows placed as in R", alike, len(y), 0)
    yield Check.of("objective", objective, theirs.objective[-1], CLOSED_FORM)
    yield Check.of("propensity scores", fit.gps, theirs.gps, CLOSED_FORM)


def mixture(r: Session, y: Floats, t: Floats, x: Floats) -> Iterator[Check]:
    """The core's log-likelihood at the parameters that flexmix reaches, for two Gaussian components and a gate."""
    columns = np.column_stack([t, x])
    y, columns = ((values - values.mean(axis=0)) / values.std(axis=0) for values in (y, columns))
    theirs = reference.gated_mixture(r, y, columns, columns, start=y > np.median(y), max_iter=STEPS)
    yield Check.of("log-likelihood", _log_likelihood(y, columns, theirs), theirs.log_likelihood, CLOSED_FORM)


def average_effect(r: Session, y: Floats, t: Floats, x: Floats) -> Iterator[Check]:
    """Of a dose above its mean, by the doubly robust estimator. Indicators are left out, as a rare one separates."""
    x, treated = x[:, [not has_two_values(column) for column in x.T]][:, :STACKED_COLUMNS], t > t.mean()
    if x.shape[1] == 0:
        return
    ours = cldrf.binary.ate(outcome=y, treatment=treated, covariates=x)
    theirs = reference.average_effect(r, y, treated, x, x)
    for name in ("propensity", "estimate", "se"):
        yield Check.of(name, getattr(ours, name), getattr(theirs, name), ITERATED)


def _log_likelihood(y: Floats, columns: Floats, fitted: reference.Mixture) -> float:
    dose, *covariates = np.ascontiguousarray(columns.T)
    slots = [core.SLOTS["none"], core.SLOTS["dose"], *(core.SLOTS["covariates"] + j for j in range(len(covariates)))]
    terms = [Term(Factor(slot)) for slot in slots]
    form = Form(len(fitted.sigma), own=terms, gate=terms, tail="gaussian")
    parameters = np.r_[fitted.coefficients.ravel(), np.log(fitted.sigma), fitted.gate_coefficients[1:].ravel()]
    arrays = Arrays(len(y), y, dose, tuple(map(Column, covariates)))
    scaling = Scaling.unchanged(len(covariates))
    return float(core.sum_pass("scores", {"mixture": Mixture(form, parameters)}, arrays, scaling, 1)[0].item())


def _spaced(rows: int, most: int) -> slice:
    return slice(None, None, -(-rows // most))


def _doses(t: Floats) -> Floats:
    return np.quantile(t, [0.1, 0.3, 0.5, 0.7, 0.9], method="inverted_cdf")
