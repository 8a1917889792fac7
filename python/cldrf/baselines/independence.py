"""Huling, Greifer and Chen, "Independence weights for causal inference with continuous treatments"."""

import math
from numbers import Real
from typing import Any

import numpy as np

from cldrf import options
from cldrf.baselines.strata import are_independent, of_clusters, of_groups
from cldrf.baselines.weighted import IndependenceWeights
from cldrf.core import Arrays
from cldrf.data.checks import few_doses
from cldrf.data.ids import refuse_second_way
from cldrf.earlier import read_grouped
from cldrf.errors import InputError
from cldrf.options import Settings
from cldrf.records import Standardisation
from cldrf.result import Handle
from cldrf.suitability import check_columns
from cldrf.weighting.local import LocalCluster, LocalCurves


@options.refusing_panel_options
def independence_weights(
    data: Any = None,
    *,
    outcome: Any,
    dose: Any,
    covariates: Any = (),
    penalty: float = 0,
    span: float | None = None,
    groups: Any = None,
    trim: float | tuple[float, float] | None = None,
    weights: Any = None,
    correlated_within: Any = None,
    missing: Any = None,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> IndependenceWeights:
    """Weight the rows so that the dose is independent of the covariates, and fit a local curve to them.

    The dose and the covariates are standardised first. The weights are exact up to 3,000 distinct rows in a group,
    or 10,000 with over six covariate columns, and approximate beyond. `penalty` evens them out, and `seed` fixes the
    approximation. `span` is the share of the rows in the curve's window: by default the data choose it, and the R
    package's is 0.7. The other arguments are those of `cldrf.fit`.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    if not (isinstance(penalty, Real) and 0 <= penalty < math.inf):
        raise InputError(f"penalty must be a number that is zero or more, not {penalty!r}.")
    if not (span is None or (isinstance(span, Real) and 0 < span <= 1)):
        raise InputError(f"span must be a share of the rows, above 0 and at most 1, not {span!r}.")
    seed, threads = options.seed_of(seed), options.thread_count(threads)
    sample, earlier = read_grouped(
        data,
        outcome=outcome,
        dose=dose,
        covariates=covariates,
        groups=groups,
        weights=weights,
        correlated_within=correlated_within,
        trim=trim,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
    )
    refuse_second_way(sample.schema, "independence_weights")
    check_columns(sample, searches=False)
    handle = Handle(Arrays.of(sample), sample.kept, threads)
    names = list(sample.schema.group_names)
    strata = of_clusters(handle, earlier) if earlier else of_groups(handle, sample.schema, names)
    if names and not earlier:
        order = np.argsort([np.average(stratum.outcome, weights=stratum.base) for stratum in strata], kind="stable")
        strata, names = [strata[c] for c in order], [names[c] for c in order]
    settings = Settings(
        clusterer="groups",
        estimator="independence_weights",
        groups=[stratum.name for stratum in strata] if names or earlier else [],
        groups_are_a_fit=earlier is not None,
        seed=seed,
        trim=options.trim_of(trim),
        file=options.file_of(data, encoding, sheet),
    )
    if span is None:
        settings = options.with_doses(settings, few_doses(sample.dose))
    penalty, span = float(penalty), None if span is None else float(span)
    curves = LocalCurves(
        sample.schema,
        settings,
        sample.n_rows,
        sample.n_dropped,
        penalty=penalty,
        span=span,
        dose_range=Standardisation(sample.dose.mean(), np.ptp(sample.dose)),
        group_names=names,
        independent=are_independent(strata),
        clusters=[LocalCluster.of(stratum.solved(penalty, span, seed)) for stratum in strata],
    )
    return IndependenceWeights(curves, handle)
