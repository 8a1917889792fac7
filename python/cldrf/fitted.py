"""What every estimator of dose-response curves returns."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cldrf import diagnostics
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.data.table import is_partitioned
from cldrf.diagnostics.bases import DRAWN
from cldrf.errors import InputError
from cldrf.options import seed_of, whole_number
from cldrf.result import resampling, tables
from cldrf.result.cautions import cautions
from cldrf.result.coefficients import coefficient_table
from cldrf.result.comparison import Comparison, compare
from cldrf.result.contrasts import contrast_table, covariance_table
from cldrf.result.curves import Curves, Estimates
from cldrf.result.handle import AnyHandle, Handle
from cldrf.result.intervals import critical_value
from cldrf.result.model import Effects, Model
from cldrf.result.sensitivity import sensitivity_table
from cldrf.result.slopes import slope_table, table_by
from cldrf.result.text import describe

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cldrf.figures.kinds import Subject
    from cldrf.records import BalanceSums

_MOST_DRAWS = 100_000


class Fit:
    """Clusters and their dose-response curves. Print it for a summary.

    Clusters are numbered from 0 by rising mean outcome. With `groups=`, each table also has a `group` column.
    For a Dask frame, `labels`, `membership`, `gps` and `predict` are Dask collections, aligned with it.
    """

    def __init__(self, curves: Curves, handle: AnyHandle | None) -> None:
        self._curves = curves
        self._handle = handle

    def __repr__(self) -> str:
        return describe(self._described)

    def _repr_html_(self) -> str:
        from cldrf.report import notebook_html

        return notebook_html(self._subject(None))

    @property
    def n_clusters(self) -> int:
        return self._curves.n_clusters

    @property
    def converged(self) -> bool:
        return self._model.ending == "converged"

    @property
    def ending(self) -> str:
        """How the final run ended: "converged", "max_iter", "cycled" or "collapsed"."""
        return self._model.ending

    @property
    def n_iter(self) -> int:
        """The final run's iterations."""
        return self._model.summary.run.iterations

    @property
    def n_dropped(self) -> int:
        """The rows set aside: for a missing value, a weight of zero, trimming, or as singletons."""
        return self._curves.n_dropped

    @property
    def cautions(self) -> list[str]:
        """What the summary says to be careful about."""
        return cautions(self._checked)

    @property
    def selection(self) -> pd.DataFrame:
        """Each number of clusters tried, and its criterion."""
        return tables.selection_table(self._model)

    @cached_property
    def pooled(self) -> Fit:
        """The fit of all rows as one cluster, as with `clusters=1`.

        A cluster's curve takes the dose not to change a row's cluster. This one also counts any such move as an effect.
        """
        return Fit(cast(Model, self._with_pooled.pooled), self._handle)

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each input row's likeliest cluster, or -1 if it was set aside."""
        return cast("NDArray[np.int64]", self._rows().labels(self._model))

    @cached_property
    def membership(self) -> Floats:
        """Rows × clusters probabilities. A row that was set aside has NaN."""
        return cast(Floats, self._rows().membership(self._model))

    @cached_property
    def gps(self) -> Floats:
        """Each row's generalised propensity score in its own cluster. A row that was set aside has NaN."""
        if self._curves.schema.fixed_effects:
            raise InputError("A fit with fixed_effects uses no GPS. See balance() and overlap() for the dose's checks.")
        return cast(Floats, self._rows().gps(self._model))

    def units(self, *, data: Any = None) -> pd.DataFrame:
        """Each `unit`, with its number of `rows`, its likeliest `cluster` and its membership of each."""
        if not self._model.schema.unit:
            raise InputError("This fit has no units. Give unit= to cldrf.fit, or use labels.")
        fit = self._with_rows(data)
        return fit._in_memory("units").unit_table(fit._model)

    def curves(self, doses: ArrayLike | None = None, level: float = 0.95) -> pd.DataFrame:
        """Each cluster's mean outcome were all its rows given each dose.

        `lower` and `upper` cover one dose. `band_lower` and `band_upper` cover all of a cluster's listed doses at once.
        `supported` says that rows like the cluster's were seen near the dose, within its 1% and 99% doses.
        """
        return tables.curve_table(self._curves, self._curves.curve, self._curves.grid(doses), level)

    def slopes(self, doses: ArrayLike | None = None, level: float = 0.95) -> pd.DataFrame:
        """The curves' derivatives, with the columns of `curves`. Among a few doses, the slope to the next one."""
        return tables.curve_table(self._curves, self._curves.slope, self._curves.grid(doses), level)

    def contrast(self, a: float, b: ArrayLike, level: float = 0.95, *, scale: str = "difference") -> pd.DataFrame:
        """Each cluster's effect of dose `b` against dose `a`: their "difference", "ratio" or "odds_ratio".

        With a list as `b`, each of its doses has a line, and a band covers them all at once.
        """
        return contrast_table(self._curves, a, b, scale, level)

    def average_slope(
        self, by: str | None = None, at: Any = None, level: float = 0.95, *, data: Any = None
    ) -> pd.DataFrame:
        """Each cluster's average marginal effect: the mean of its rows' slopes, each at the row's own dose.

        With `by`, a covariate, it is the mean among the rows with each `value` in `at`: by default each level, or five
        percentiles. That fits the curves again, so a saved fit needs `data`.
        """
        fit = self._with_rows(data)
        critical_value(level, None)
        if by is not None:
            return table_by(fit._curves, by, *fit._slopes_by(by, at), level)
        if at is not None:
            raise InputError("at lists values of a covariate, and needs its name as by. For doses, use slopes().")
        return slope_table(fit._sloped, level)

    def sensitivity(
        self, times: float = 1, doses: ArrayLike | None = None, level: float = 0.95, *, data: Any = None
    ) -> pd.DataFrame:
        """How strong an omitted confounder must be to explain each cluster's average slope away.

        `robustness` is the share that it must explain of what is left of both the dose and the outcome, and
        `robustness_interval` that for the interval to reach zero. Each `covariate` has a line, with the slope
        `adjusted` for a confounder `times` as strong as it. Risks and rates also have the `e_value` of the `ratio`
        between two `doses`, by default the summary's.
        """
        return sensitivity_table(self._with_rows(data)._weighed, times, doses, level)

    def covariance(self, doses: ArrayLike | None = None) -> pd.DataFrame:
        """Of the estimates of `curves(doses)`, across clusters too. Lines and columns go by cluster and dose."""
        return covariance_table(self._curves, self._curves.grid(doses))

    def compare(self, first: Level, second: Level, doses: ArrayLike | None = None, level: float = 0.95) -> Comparison:
        """The second cluster's or group's curve minus the first's, by default where both have rows."""
        return compare(self._curves, first, second, doses, level)

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """Each cluster's outcome model and dose model, in the user's units and on the link's scale.

        `s(t).1` and so on are a smooth's columns. With them the dose's own coefficient is no slope: use `slopes`.
        With `fixed_effects` there is no dose model, and no line for what they absorb.
        """
        return coefficient_table(self._model, level)

    def test_clusters(self, draws: int = 199, seed: int = 0, *, data: Any = None) -> resampling.ClusterTest:
        """Is there more than one cluster? It searches again on `draws` data sets simulated with one."""
        draws = whole_number("draws", draws, 19, _MOST_DRAWS)
        return resampling.test_clusters(self._model, self._rows(data), draws, seed_of(seed))

    def bootstrap(
        self, draws: int = 200, doses: ArrayLike | None = None, level: float = 0.95, seed: int = 0, *, data: Any = None
    ) -> resampling.Bootstrap:
        """Repeat the whole procedure on resamples: of whole units with `correlated_within`, within any `strata`."""
        draws = whole_number("draws", draws, 2, _MOST_DRAWS)
        handle = self._in_memory("bootstrap", data)
        return resampling.bootstrap(
            self._model.for_other_rows, handle, self._model.grid(doses), draws, level, seed_of(seed)
        )

    def balance(self, *, data: Any = None) -> pd.DataFrame:
        """Each covariate's correlation with the dose in each cluster, `before` and `after` weighting by the GPS.

        What remains after weighting, only the outcome model can adjust for. `placebo` is what that leaves: the slope
        that the curve would have, were the covariate the outcome. Any fixed effects are taken off both first.
        """
        return diagnostics.balance_table(self._model, self._sums(data))

    def overlap(self, *, data: Any = None) -> pd.DataFrame:
        """Each cluster's effective rows, range of doses, common support and sureness of assignment."""
        return diagnostics.overlap_table(self._model, self._sums(data))

    def profiles(self, *, data: Any = None) -> pd.DataFrame:
        """Each cluster's mean of each covariate and the dose. `difference` is from `overall`, in its deviations."""
        return diagnostics.profile_table(self._model, self._sums(data))

    def predict(self, data: Any, doses: ArrayLike | None = None) -> pd.DataFrame:
        """Each new row's membership, and its `expected` outcome at its own dose or at each of `doses`.

        Membership uses the row's outcome and dose where it has them. `row` counts the input rows from 0.
        """
        if self._model.summary.assignment.known:
            raise InputError(
                "This fit took its memberships from an earlier fit, so it cannot place new rows. Use that fit."
            )
        grid = None if doses is None else self._model.grid(doses)
        if not is_partitioned(data):
            return diagnostics.prediction_table(self._model, data, grid)
        from cldrf.distributed.predict import lazy_predictions

        return cast("pd.DataFrame", lazy_predictions(self._model, data, grid))

    def plot(self, kind: str = "curves", ax: Axes | None = None, *, data: Any = None, **options: Any) -> Figure:
        """Draw "curves", "slopes", "contrast", "average_slope", "sensitivity", or one of the checks.

        Those are "selection", "balance", "overlap", "membership", "profiles" and "map". Curves and slopes take `level`,
        and `baselines`: other results to overlay, by name. A contrast takes `reference` (a dose), `scale` and `level`,
        the average slope `by`, `at` and `level`, and the sensitivity `cluster` and `times`.

        The map takes `boundaries` (a GeoDataFrame or a file), `regions` (each row's, by default its `unit`) and `key`
        (the boundaries' column of those names).
        """
        from cldrf.figures.kinds import plot

        if kind == "map":
            options = self._on_map(options, data)
        return plot(self._subject(data), kind, ax, options)

    def report(self, path: str | os.PathLike[str], *, data: Any = None, baselines: Any = None, **on_map: Any) -> None:
        """Write one HTML file with the finding, figures, checks and methods. It loads nothing from the network.

        `baselines` and the map's `boundaries`, `regions` and `key` are as in `plot`. Without rows, a loaded fit's
        report leaves out the checks that need them.
        """
        from cldrf.report import write_report

        if on_map:
            on_map = self._on_map(on_map, data)
        write_report(self._subject(data), path, baselines, on_map)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit, without any row of the data, for `cldrf.load`."""
        from cldrf.saving import save_curves

        save_curves(self._complete, path)

    @property
    def _model(self) -> Model:
        if not isinstance(self._curves, Model):
            raise InputError(
                "This needs a model of the outcome and the dose, and independence weights have neither. Use cldrf.fit."
            )
        return self._curves

    @cached_property
    def _with_pooled(self) -> Model:
        return self._model if self._model.pooled else resampling.with_pooled(self._model, self._rows())

    @cached_property
    def _checked(self) -> Model:
        """With the curve of all its rows, and what the checks on them found."""
        model = self._model
        if model.faults or self._handle is None:
            return model
        with suppress(InputError):  # that all rows together give no curve is no reason to withhold the clusters'
            model = self._with_pooled
        return replace(model, faults=diagnostics.find_faults(self._model, self._handle))

    @cached_property
    def _described(self) -> Model:
        """And with the average slopes and what they vary with, which take a pass over the rows."""
        model = self._checked
        if self._model.faults or self._handle is None or not model.has_own_slopes:
            return model
        modifiers = diagnostics.find_modifiers(self._model, self._handle)
        return self._with_effects(replace(model, effects=Effects(modifiers=modifiers)), lambda fit: fit._sloped)

    @cached_property
    def _complete(self) -> Model:
        """And with what `sensitivity` needs, where the rows and the model allow it."""
        model = self._described
        if self._handle is None or model.settings.estimator != "regression":
            return model
        return self._with_effects(model, lambda fit: fit._weighed)

    def _with_effects(self, model: Model, measured: Callable[[Fit], Any]) -> Model:
        fits = [self, self.pooled] if model.summary.pooled else [self]
        own, *pooled = self._rows().side_by_side([partial(measured, fit) for fit in fits])
        effects = replace(own.effects, modifiers=model.effects.modifiers)
        return replace(model, effects=effects, pooled_effects=pooled[0].effects if pooled else Effects())

    @cached_property
    def _sloped(self) -> Curves:
        """The curves, able to give their average slopes."""
        model = self._curves
        if not isinstance(model, Model) or model.knows_slopes:
            return model
        return replace(model, effects=replace(model.effects, slopes=diagnostics.average_slopes(model, self._rows())))

    @cached_property
    def _weighed(self) -> Curves:
        """And their covariates' strengths."""
        model = self._sloped
        if not isinstance(model, Model) or model.effects.strengths:
            return model
        return replace(model, effects=replace(model.effects, strengths=diagnostics.find_strengths(model, self._rows())))

    def _slopes_by(self, by: str, at: Any) -> tuple[list[Any], list[Estimates]]:
        return diagnostics.slopes_by(self._model, self._rows(), by, at)

    @cached_property
    def _own_sums(self) -> list[BalanceSums]:
        return diagnostics.balance_sums(self._model, self._rows())

    def _sums(self, data: Any) -> list[BalanceSums]:
        return self._with_rows(data)._own_sums

    def _subject(self, data: Any) -> Subject:
        from cldrf.figures.kinds import Subject

        fit = self._with_rows(data)
        curves = fit._described if isinstance(fit._curves, Model) else fit._curves
        rows = fit.balance, lambda: fit._own_sums, lambda: fit.membership
        return Subject(curves, fit._handle is not None, *rows, fit._drawn_slopes, lambda: fit._weighed)

    def _drawn_slopes(self, by: str | None, at: Any, level: float) -> pd.DataFrame:
        return self.average_slope(by, DRAWN if at is None and by is not None else at, level)

    def _with_rows(self, data: Any) -> Fit:
        if data is None:
            return self
        return Fit(self._model.for_other_rows, self._rows(data))

    def _on_map(self, options: dict[str, Any], data: Any) -> dict[str, Any]:
        self._refuse_partitions("A map", data)
        if options.get("regions") is not None or not self._curves.schema.unit:
            return options
        return options | {"regions": self._in_memory("A map", data).unit_of_each_row()}

    def _refuse_partitions(self, work: str, data: Any) -> None:
        if is_partitioned(data) or (data is None and not isinstance(self._handle, Handle | None)):
            raise InputError(f"{work} needs the rows in memory, and these are in a Dask frame. Use a sample of them.")

    def _in_memory(self, work: str, data: Any = None) -> Handle:
        self._refuse_partitions(work, data)
        return cast(Handle, self._rows(data))

    def _rows(self, data: Any = None) -> AnyHandle:
        if data is not None:
            return _handle_on(self._model, data)
        if self._handle is None:
            raise InputError("A saved fit holds no rows, and this needs them. Give data=, here or to cldrf.load.")
        return self._handle


def _handle_on(model: Model, data: Any) -> AnyHandle:
    if not is_partitioned(data):
        return Handle.read(model, data)
    from cldrf.distributed.handle import LazyHandle

    return LazyHandle.read(model, data)
