"""Each row's slope at its own dose, averaged over a cluster or among rows with like values of a covariate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cldrf.core import core, progress
from cldrf.data.sample import Floats
from cldrf.diagnostics.bases import Basis, bases_of, slots_by_variable
from cldrf.errors import InputError
from cldrf.records import Factor, SlopeQuestion, SlopeSums, Term, Variances
from cldrf.result import AnyHandle, Model
from cldrf.result.curves import Estimates
from cldrf.result.intervals import root_of, with_rounding, with_second_way

_ROWS_PER_FACTOR = 10
_MOST_BENDS = 5
_DEPENDENT = 1e-10


def average_slopes(model: Model, handle: AnyHandle) -> list[Estimates]:
    return _regressed(model, handle, [], np.ones((1, 1)))


def slopes_by(
    model: Model, handle: AnyHandle, by: Any, at: Any, finish: Callable[[Model], Model] = lambda model: model
) -> tuple[list[Any], list[Estimates]]:
    """The curves are fitted again with the slope free to vary with `by`, as a penalty would flatten it unseen.

    A cluster has NaN where its rows do not show the slope, as for a level that it lacks. `finish` repeats on the
    new curves what was done to the fit's own after the core.
    """
    model.require_covariates("by")
    basis = basis_named(model, handle, by)
    values, fewest = basis.values(at), min(cluster.size.effective for cluster in model.clusters)
    if fewest < (needed := _ROWS_PER_FACTOR * (len(basis.factors) + 1)):
        raise InputError(
            f"A slope that varies with {by!r} needs {needed:,} rows in each cluster, and one has {fewest:,.0f}. "
            "Merge its levels, or use fewer clusters."
        )
    settings = replace(model.settings, clusterer="earlier", earlier=model.summary, modifiers=basis.factors)
    with progress() as show:
        summary = core.analyse(handle.source(model, show), settings, handle.threads, show)
    return values, _regressed(finish(replace(model, summary=summary)), handle, basis.factors, basis.design(values))


def basis_named(model: Model, handle: AnyHandle, by: Any) -> Basis:
    rows = min(cluster.size.effective for cluster in model.clusters)
    bends = min(int(rows**0.2 / 1.7), _MOST_BENDS) if model.settings.adjustment == "flexible" else 0
    bases = bases_of(model, covariate_percentiles(model, handle), bends)
    if isinstance(by, str) and by in bases:
        return bases[by]
    if isinstance(by, str) and by in {each.name for each in model.schema.variables}:
        cause = "enters the formula only in other terms" if model.schema.formula else "repeats other covariates"
        cause = cause if by in slots_by_variable(model) else "is constant or repeats other covariates"
        raise InputError(f"by cannot be {by!r}, which {cause}. Choose from {list(bases)!s:.200}.")
    raise InputError(f"by must name one of the fit's covariates, {list(bases)!s:.200}, not {by!r:.60}.")


def covariate_percentiles(model: Model, handle: AnyHandle) -> Floats:
    with progress() as show:
        return core.covariate_percentiles(handle.to_sample(model, show), model.summary.scaling, model.settings.seed)


def terms_of(factors: Sequence[Factor]) -> list[Term]:
    """With one before them."""
    return [Term(), *map(Term, factors)]


def outcome_covariance(model: Model, variances: Variances, cluster: int) -> Floats:
    count = len(model.clusters[cluster].model.coefficients)
    return with_rounding(variances.coefficients[cluster][-count:, -count:])


def drawn_sums(model: Model, handle: AnyHandle, question: SlopeQuestion) -> list[SlopeSums]:
    """Over the search's subsample."""
    with progress() as show:
        return core.slope_sums(
            model.summary, question, handle.to_sample(model, show), handle.threads, model.settings.seed
        )


def _all_sums(model: Model, handle: AnyHandle, question: SlopeQuestion) -> list[SlopeSums]:
    with progress() as show:
        return core.slope_sums(model.summary, question, handle.source(model, show), handle.threads, None)


def _regressed(model: Model, handle: AnyHandle, factors: Sequence[Factor], design: Floats) -> list[Estimates]:
    """The rows' slopes on the factors, at each line of `design`."""
    question = SlopeQuestion(terms_of(factors), model.smoothed)
    # The meat needs only rough coefficients, unless their error adds up within units or a rare level goes undrawn.
    first = (_all_sums if model.summary.covariance.units or factors else drawn_sums)(model, handle, question)
    question = replace(question, centres=[inverse(sums.gram) @ sums.totals for sums in first])
    return [_estimates(model, c, sums, design) for c, sums in enumerate(_all_sums(model, handle, question))]


def inverse(gram: Floats) -> Floats:
    return np.asarray(np.linalg.pinv(gram, _DEPENDENT, hermitian=True))


def _estimates(model: Model, cluster: int, sums: SlopeSums, design: Floats) -> Estimates:
    """The coefficients' error and that of sampling the rows are uncorrelated, as residuals are with the rows."""
    solved, covariance = design @ inverse(sums.gram), model.summary.covariance
    shown = np.isclose(solved @ sums.gram, design, atol=1e-5).all(axis=1)
    weights = solved * model.response.scale / model.dose.scale

    def variance(variances: Variances, meat: Floats) -> Floats:
        return np.asarray(sums.gradient @ outcome_covariance(model, variances, cluster) @ sums.gradient.T + meat)

    errors = weights @ root_of(variance(covariance, sums.meat))
    if covariance.second_way:
        errors = with_second_way(errors, weights, variance(covariance.second_way, sums.second_way))
    return Estimates(np.where(shown, weights @ sums.totals, np.nan), errors, model.slope_freedom(cluster))
