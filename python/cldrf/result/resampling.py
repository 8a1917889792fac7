"""Answers that need the whole procedure again: the test for clusters, the bootstrap, and a missing pooled fit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.core import core, progress
from cldrf.data import has_two_values
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.records import Division
from cldrf.result import intervals
from cldrf.result.handle import AnyHandle, Handle
from cldrf.result.model import Model
from cldrf.result.tables import by_cluster

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class ClusterTest:
    """A test of one cluster against several."""

    p_value: float
    statistic: float | None  # BIC's preference for several distinct clusters; None if no fit keeps several apart
    draws: int

    def __repr__(self) -> str:
        if self.statistic is None:
            return "No evidence of more than one cluster: no fit keeps several apart (p = 1)."
        verdict = "Evidence" if self.p_value <= 0.05 else "No clear evidence"
        text = f"{verdict} of more than one cluster (p = {self.p_value:.3g}, from {self.draws} draws with one cluster)."
        if self.p_value <= 0.05 and self.statistic <= 0:
            return f"{text}\nThe default count asks for more, that BIC prefer several, and so stays at one."
        return text


@dataclass(frozen=True, repr=False)
class Bootstrap:
    """The whole procedure on resamples. Each cluster is matched to the one that overlaps it most in a draw."""

    curves: pd.DataFrame  # cluster, dose, estimate, se, lower, upper, supported; the interval is of percentiles
    counts: pd.DataFrame  # clusters, draws, share: how often each number of clusters was found
    stability: pd.DataFrame  # cluster, overlap: the mean Jaccard index with its matches
    agreement: Floats  # for each row, the share of draws that place it in its cluster's match
    draws: int
    n_degenerate: int  # draws that could not be fitted, and are left out

    def __repr__(self) -> str:
        counts = ", ".join(
            f"{c} in {s:.0%}" for c, s in zip(self.counts["clusters"], self.counts["share"], strict=True)
        )
        overlaps = ", ".join(f"{overlap:.2f}" for overlap in self.stability["overlap"])
        return (
            f"Bootstrap of {self.draws} draws, of which {self.n_degenerate} could not be fitted\n"
            f"  Number of clusters:  {counts}\n"
            f"  Each cluster's overlap with its matches (1 is perfect):  {overlaps}"
        )


def test_clusters(model: Model, handle: AnyHandle, draws: int, seed: int) -> ClusterTest:
    def check(rows: Any) -> None:
        if model.settings.yes_no or has_two_values(rows.outcome):
            name = model.schema.outcome
            raise InputError(f"The outcome {name!r} has two values, which cannot reveal hidden clusters.")

    if model.schema.fixed_effects and not model.schema.unit:
        raise InputError("With fixed_effects, clusters are made of whole units. To test for them, fit with unit= too.")
    with progress() as show:
        rows = handle.source(model, show, check)
        return ClusterTest(**vars(core.test_clusters(rows, model.summary.scaling, draws, seed, handle.threads, show)))


def with_pooled(model: Model, handle: AnyHandle) -> Model:
    """Adds the curve of all rows, which a large table in memory and an older saved fit lack at first."""
    settings = replace(model.pooled_settings, clusterer="mixture")  # the paper's would overwrite the rows' labels
    with progress() as show:
        one = core.analyse(handle.source(model, show), settings, handle.threads, show)
    return replace(model, summary=replace(model.summary, pooled=Division(one.clusters, one.covariance)))


def bootstrap(model: Model, handle: Handle, doses: Floats, draws: int, level: float, seed: int) -> Bootstrap:
    import pandas as pd

    intervals.critical_value(level, None)
    if model.summary.covariance.second_way:
        raise InputError(
            "bootstrap cannot resample two kinds of unit at once. Fit again with one column in correlated_within."
        )
    standard = model.dose.standardise(doses)
    with progress() as show:
        found = core.bootstrap(
            handle.to_refit(model), model.settings, model.summary, standard, draws, seed, handle.threads, show
        )
    fitted = [draw for draw in found.draws if draw.clusters]
    if len(fitted) < 2:
        raise InputError(f"Only {len(fitted)} of {draws} resamples could be fitted: the clusters have too few rows.")
    curves = model.response.restore(np.array([draw.curves for draw in fitted]))
    overlaps = np.mean([draw.overlap for draw in fitted], axis=0)
    spread = intervals.from_draws(curves, level)
    parts = [
        {"dose": doses, "estimate": model.curve(c, doses).estimate}
        | {name: values[:, c] for name, values in spread.items()}
        | {"supported": model.supported(c, doses)}
        for c in range(len(model.clusters))
    ]
    numbers, times = np.unique([draw.clusters for draw in fitted], return_counts=True)
    return Bootstrap(
        curves=by_cluster(parts, model.groups),
        counts=pd.DataFrame({"clusters": numbers, "draws": times, "share": times / len(fitted)}),
        stability=by_cluster([{"overlap": [overlap]} for overlap in overlaps], model.groups),
        agreement=handle.aligned(found.agreements / len(fitted), np.nan),
        draws=draws,
        n_degenerate=draws - len(fitted),
    )
