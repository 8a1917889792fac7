"""The main estimator: from a table to clusters and their curves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cldrf import options
from cldrf.core import Arrays, core, progress
from cldrf.data import Sample, read_label_column
from cldrf.data.checks import distinct, few_doses, warn
from cldrf.data.parsed import coded_outcome
from cldrf.data.sample import Codes
from cldrf.data.table import is_partitioned
from cldrf.earlier import Earlier, read_grouped
from cldrf.errors import InputError
from cldrf.fitted import Fit
from cldrf.imputation import ImputedFit, are_imputed, fit_each
from cldrf.learning import Learner, Learnt, LearntFit, regressor_of
from cldrf.links import suited
from cldrf.options import Settings
from cldrf.result import AnyHandle, Handle, Model
from cldrf.suitability import check_fit


def fit(
    data: Any = None,
    *,
    outcome: Any,
    dose: Any,
    covariates: Any = (),
    clusters: options.Clusters = "auto",
    groups: Any = None,
    method: str = "mixture",
    terms: Sequence[str] | None = None,
    link: str = "auto",
    person_time: Any = None,
    adjust: Any = "flexible",
    dose_model: str = "normal",
    trim: float | tuple[float, float] | None = None,
    missing: Any = None,
    weights: Any = None,
    correlated_within: Any = None,
    strata: Any = None,
    unit: Any = None,
    fixed_effects: Any = (),
    start: Any = None,
    max_iter: int = 200,
    tol: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Fit:
    """Find the clusters that respond differently to a dose, and give each one's causal curve.

    Args:
        data: A pandas, polars or Arrow table, a Dask frame, or the path of a CSV, Parquet, Excel, Stata, SPSS or SAS
            file or of a folder of Parquet files. Or a list of imputed tables or files, for one result by Rubin's
            rules. Without it, `outcome`, `dose` and `covariates` are arrays.
        outcome: The column that responds: numbers, or two labels. Or an expression, such as "log(wage)".
        dose: The column of the continuous treatment, or an expression.
        covariates: The confounders: names, an array, or a formula's right side. Text becomes indicators.
        clusters: "auto", a number, or the numbers to choose from, such as `range(2, 6)`.
        groups: Instead of a search: a column of known groups, or an earlier `Fit` whose memberships weight the rows.
        method: "mixture", or "paper" for Algorithm 1 of Cerqua, Di Stefano and Mattera (2024).
        terms: Fixes the outcome model's terms, from "t", "t^2", "t^3", "gps", "gps^2", "gps^3" and "t*gps".
        link: "identity", "log" or "logit". With "auto", the log with `person_time`, and else the logit for a yes/no
            outcome unless `terms` are fixed.
        person_time: A column of the time in which the outcome's events were counted. The curves are then rates.
        adjust: "flexible" lets the covariates bend and interact. "linear" takes them exactly as written. A
            scikit-learn regressor, "boosting" or "forest" also learns them, with cross-fitting.
        dose_model: The dose given the covariates: "normal", "lognormal", "sqrt", "gamma", "poisson" or
            "negative_binomial".
        trim: Keeps the doses between two quantiles.
        missing: Codes that mean missing: `[-99]`, or by column, `{"income": [99], "age": []}`. A column that it covers
            is never refused for another code.
        weights: A column of sampling weights. Their scale does not matter.
        correlated_within: A column of units whose rows are correlated, for cluster-robust intervals, or two columns.
        strata: A survey's strata. `correlated_within` is then read within each.
        unit: A column of units, each of which lies whole in one cluster. It implies `correlated_within`.
        fixed_effects: Columns whose levels are absorbed, however many. Clusters are then sought only with `unit`.
        start: A label for each row, or a column of them. There is then no search, only one run of the loop from these.
        max_iter: The most iterations of the final run.
        tol: The change per row at which the loop stops. With 0 it never stops on a small change.
        seed: Fixes the search's subsample of a large table, and the starts of the paper's method. The result does
            not depend on `threads`.
        threads: All available processors by default.
        encoding: A text file's encoding, if not UTF-8.
        sheet: A workbook's sheet.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    paper = options.one_of("method", method, ["mixture", "paper"]) == "paper"
    if terms is None and paper:
        terms = ["t", "gps"]
    settings = Settings(
        clusterer=method,
        estimator="gps_terms" if paper else "regression",
        allowed=options.allowed_counts(clusters),
        powers=None if terms is None else options.powers_of(terms),
        adjustment=options.adjustment_of(adjust, paper),
        link=options.link_of(link),
        auto_link=link == "auto",
        family=options.family_of(dose_model),
        limits=options.limits_of(max_iter, tol),
        seed=options.seed_of(seed),
    )
    regressor = None
    if options.is_learner(adjust):
        regressor, name = regressor_of(adjust)
        settings = replace(settings, learner=name)
    return estimate(
        data,
        settings,
        options.thread_count(threads),
        regressor=regressor,
        outcome=outcome,
        dose=dose,
        covariates=covariates,
        groups=groups,
        weights=weights,
        person_time=person_time,
        correlated_within=correlated_within,
        strata=strata,
        unit=unit,
        fixed_effects=None if isinstance(fixed_effects, list | tuple) and not fixed_effects else fixed_effects,
        trim=trim,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
        start=start,
    )


def estimate(
    data: Any, settings: Settings, threads: int, start: Any = None, regressor: Any = None, **roles: Any
) -> Fit:
    """Read the rows and run the core on them, wherever they are."""
    if are_imputed(data):
        return fit_each(
            data, partial(_estimate_one, data, settings, threads, start=start, regressor=regressor, **roles)
        )
    settings = replace(settings, file=options.file_of(data, roles["encoding"], roles["sheet"]))
    if is_partitioned(data):
        from cldrf.distributed.analysis import analyse_partitions

        if isinstance(roles["groups"], Fit):
            raise InputError("groups cannot be an earlier fit with a Dask frame. Add its labels as a column instead.")
        if settings.learner:
            raise InputError("A learner given as adjust needs the rows in memory, not a Dask frame. Use a sample.")
        return Fit(*_reported(*analyse_partitions(data, settings, threads, start=start, **roles)))
    sample, earlier = read_grouped(data, **roles)
    if start is not None:
        start = options.start_labels(read_label_column(data, "start", start, roles["encoding"], roles["sheet"]), sample)
    return analyse(sample, settings, threads, earlier, start, roles["trim"], regressor)


def _estimate_one(
    tables: Sequence[Any], settings: Settings, threads: int, place: int, count: int | None, groups: Any, **rest: Any
) -> Fit:
    if isinstance(groups, ImputedFit) and len(groups.imputations) == len(tables):
        groups = groups.imputations[place]
    settings = replace(settings, allowed=[count]) if count else settings
    return estimate(tables[place], settings, threads, groups=groups, **rest)


def analyse(
    sample: Sample,
    settings: Settings,
    threads: int,
    earlier: Earlier | None,
    start: Codes | None = None,
    trim: Any = None,
    regressor: Any = None,
) -> Fit:
    """Run the core on a sample."""
    arrays, settings = Arrays.of(sample), options.completed(settings, sample.schema, trim)
    if earlier is not None:  # Its mixture knows nothing of a learner's columns.
        arrays, settings = (replace(earlier, mixture=None) if settings.learner else earlier).given_to(arrays, settings)
    if start is not None:
        arrays = replace(arrays, labels=start)
        settings = replace(settings, start=int(start.max()) + 1)
    settings = options.with_doses(settings, few_doses(sample.dose))
    settings, schema = suited(settings, sample.schema, distinct(sample.outcome))
    sample = replace(sample, schema=schema, outcome=coded_outcome(sample.outcome, schema))
    arrays = replace(arrays, outcome=Arrays.of(sample).outcome)
    if settings.clusterer == "paper":
        arrays = replace(arrays, state=np.zeros(sample.n_rows, np.uint8))
    check_fit(settings, sample)
    if regressor is None:
        return Fit(*_run(sample, arrays, settings, threads))
    learnt = Learnt.by(Learner(regressor, sample, settings, threads), sample, settings.link)
    sample = learnt.added_to_own(sample)
    return LearntFit.of(*_run(sample, replace(arrays, covariates=sample.covariates), settings, threads), learnt)


def _run(sample: Sample, arrays: Arrays, settings: Settings, threads: int) -> tuple[Model, Handle]:
    with progress() as show:
        summary = core.analyse(arrays, settings, threads, show)
    model = Model(sample.schema, settings, sample.n_rows, sample.n_dropped, summary, n_singletons=sample.n_singletons)
    return _reported(model, Handle(arrays, sample.kept, threads))


def _reported[H: AnyHandle](model: Model, handle: H) -> tuple[Model, H]:
    if model.set_aside:
        warn(f"Set aside covariates that are constant or repeat others: {', '.join(model.set_aside)}.")
    return model, handle
