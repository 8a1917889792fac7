"""The average effect of a yes/no treatment, by regression, inverse weighting or both."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from cldrf import options
from cldrf.binary.average_result import AverageEffect
from cldrf.binary.recipe import METHODS, Recipe
from cldrf.binary.study import joined, read_study
from cldrf.data.schema import Level
from cldrf.errors import InputError


@options.refusing_panel_options
def ate(
    data: Any = None,
    *,
    outcome: Any,
    treatment: Any,
    covariates: Any = (),
    method: str = "aipw",
    propensity_covariates: Any = None,
    trim: float | tuple[float, float] | None = None,
    estimand: str = "ate",
    treated: Level | None = None,
    missing: Any = None,
    weights: Any = None,
    correlated_within: Any = None,
    level: float = 0.95,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> AverageEffect:
    """Estimate the average effect of a yes/no treatment.

    Args:
        treatment: A column of 0/1, booleans or two labels.
        covariates: The confounders, for the outcome models.
        method: "difference", "regression", "interacted", "ipw", "ipw_normalised", "aipw" (doubly robust) or
            "forest" (doubly robust, with cross-fitted random forests).
        propensity_covariates: Those of the propensity model, if they are not `covariates`.
        trim: Keeps the rows whose propensity lies between two values; 0.1 stands for (0.1, 0.9). The propensity model
            is fitted before trimming, and the outcome models after.
        estimand: "ate" for the average effect, or "att" for that on the treated.
        treated: The label that means treated. Only 0/1, booleans and plain pairs such as yes/no need none.
        level: Of the interval.
        seed: Fixes the forests and their folds.

    The other arguments are those of `cldrf.fit`.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    method, estimand = options.one_of("method", method, METHODS), options.one_of("estimand", estimand, ["ate", "att"])
    seed, threads = options.seed_of(seed), options.thread_count(threads)
    bounds = None if trim is None else _bounds(trim)
    roles = {"outcome": outcome, "weights": weights, "correlated_within": correlated_within}
    roles |= {"missing": missing, "encoding": encoding, "sheet": sheet}
    study = scored = read_study(data, treatment, treated, covariates=covariates, **roles)
    for_outcome = for_propensity = range(len(study.schema.columns))
    if propensity_covariates is not None:
        scored = read_study(data, treatment, treated, covariates=propensity_covariates, **roles)
        study = joined(study, scored)
        for_propensity = range(len(for_outcome), len(study.schema.columns))
    recipe = Recipe(method, estimand, for_outcome, for_propensity, bounds, seed, threads)
    found = recipe.estimate(study)
    study.check_units(found.used, found.freedom)
    study.warn_of_set_aside(found.set_aside)
    return AverageEffect.of(study, scored.schema, recipe, found, level)


def _bounds(trim: Any) -> tuple[float, float]:
    match list(trim) if isinstance(trim, Iterable) else trim:
        case Real() if 0 <= trim < 0.5:
            return float(trim), 1 - float(trim)
        case [Real() as low, Real() as high] if 0 <= float(low) < float(high) <= 1:
            return float(low), float(high)
    raise InputError(f"trim must be two rising propensities, as in (0.1, 0.9), or one below 0.5, not {trim!r}.")
