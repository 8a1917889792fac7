"""Hirano and Imbens (2004), "The propensity score with continuous treatments"."""

from collections.abc import Sequence
from typing import Any

from cldrf import options
from cldrf.fitted import Fit
from cldrf.fitting import estimate
from cldrf.options import Settings

TERMS = ("t", "t^2", "gps", "gps^2", "t*gps")


@options.refusing_panel_options
def hirano_imbens(
    data: Any = None,
    *,
    outcome: Any,
    dose: Any,
    covariates: Any = (),
    terms: Sequence[str] | None = None,
    dose_model: str = "normal",
    groups: Any = None,
    trim: float | tuple[float, float] | None = None,
    weights: Any = None,
    correlated_within: Any = None,
    strata: Any = None,
    missing: Any = None,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Fit:
    """Regress the outcome on the dose and the generalised propensity score, and average over the rows at each dose.

    The numbers are those of R's causaldrf. The intervals allow for the estimated score. The arguments are those of
    `cldrf.fit`, and `terms` are t, t^2, gps, gps^2 and t*gps by default.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    powers = options.powers_of(TERMS if terms is None else terms)
    settings = Settings(
        clusterer="mixture",
        estimator="hirano_imbens",
        allowed=[1] if groups is None else [],
        powers=powers,
        family=options.family_of(dose_model),
    )
    return estimate(
        data,
        settings,
        options.thread_count(threads),
        outcome=outcome,
        dose=dose,
        covariates=covariates,
        groups=groups,
        weights=weights,
        correlated_within=correlated_within,
        strata=strata,
        trim=trim,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
    )
