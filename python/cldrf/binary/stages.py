"""Effects within hidden clusters that a Gaussian mixture finds in the features."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cldrf import options
from cldrf.binary.result import BinaryResult, Finding, effect_cells, effect_header
from cldrf.binary.study import Study, read_study
from cldrf.caller import shown
from cldrf.core import core, progress
from cldrf.data import has_two_values
from cldrf.data.checks import is_constant
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.errors import InputError
from cldrf.limits import MAX_CLUSTERS
from cldrf.records import binary as records
from cldrf.result import intervals
from cldrf.result.headline import some_of

if TYPE_CHECKING:
    import pandas as pd

    from cldrf.binary.result import Figures

MAX_PARAMETERS = 2000  # of the mixture, whose information matrix is formed and factored at every step


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClusterEffects(BinaryResult):
    """Each cluster's effect. Clusters are numbered by rising mean outcome. It plots the "effects"."""

    n_clusters: int
    converged: bool
    shares: Floats
    covariance: Floats  # of the effects
    _record: records.ClusterEffects

    def _finding(self) -> Finding:
        cells = [effect_cells(*row) for row in zip(*self._columns().values(), strict=True)]
        table = [[str(shown(c)), f"{self.shares[c]:.0%}", *cells[c]] for c in range(self.n_clusters)]
        finding = f"in {self.n_clusters} cluster{'s' * (self.n_clusters > 1)} of {some_of(self._features())}"
        finding += ", chosen by BIC" * (len(self._record.selection) > 1)
        note = (
            "The effects are causal if the treatment was random, and the features bear on the outcome only through the "
            "cluster. The errors carry the mixture's uncertainty."
        )
        header = ["cluster", "share", *effect_header(self.level)]
        return Finding(finding, [header, *table], note)

    @property
    def effects(self) -> pd.DataFrame:
        """`cluster, estimate, se, lower, upper`."""
        import pandas as pd

        return pd.DataFrame({"cluster": np.arange(self.n_clusters)} | self._columns())

    @property
    def membership(self) -> Floats:
        """Input rows × clusters, and NaN for a row set aside."""
        return self._aligned(self._record.memberships.copy(), np.nan)

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each input row's likeliest cluster, and -1 for a row set aside."""
        return self._aligned(self._record.memberships.argmax(axis=1), -1)

    @property
    def selection(self) -> pd.DataFrame:
        """Each number of clusters that could be fitted, and its BIC."""
        import pandas as pd

        table = pd.DataFrame(map(vars, self._record.selection), columns=["clusters", "criterion"])
        return table.assign(chosen=table["clusters"] == self.n_clusters)

    def profiles(self) -> pd.DataFrame:
        """Each feature's `mean` and `sd` in each cluster."""
        from cldrf.result.tables import by_cluster

        pairs = zip(self._record.means.T, self._record.deviations.T, strict=True)
        return by_cluster([{"feature": self._features(), "mean": mean, "sd": sd} for mean, sd in pairs], ())

    def _figures(self) -> Figures:
        from cldrf.figures.binary import plot_effects

        return {"effects": lambda ax: plot_effects(ax, self.effects, self._study.schema.outcome)}

    def _columns(self) -> dict[str, Floats]:
        freedom = self._record.freedom if self._record.freedom.size else None
        return intervals.pointwise(self._record.effects, np.sqrt(self.covariance.diagonal()), self.level, freedom)

    def _features(self) -> list[str]:
        return [self._study.schema.columns[j] for j in self._record.features]

    def _cautions(self) -> Iterator[str]:
        if not self.converged:
            yield "The mixture did not converge, so the errors cannot be trusted. Ask for fewer clusters."
        # No cluster's variance falls below the core's prior, a hundredth of a row with the whole data's spread.
        variances = self._record.deviations**2
        gaps = self._record.means - (self._record.means @ self.shares)[:, None]
        collapsed = (variances * self.shares * self.n).min(axis=1) < 0.02 * (variances + gaps**2) @ self.shares
        if collapsed.any():
            names = some_of(np.compress(collapsed, self._features()))
            yield f"A cluster is only the rows that share one value of {names}. The features should be continuous."
        if self.n_clusters > 1 and self._record.one_cluster < min(t.criterion for t in self._record.selection):
            yield "By BIC one Gaussian fits the features better, so these clusters may be noise."


@options.refusing_panel_options
def three_stage(
    data: Any = None,
    *,
    outcome: Any,
    treatment: Any,
    features: Any,
    clusters: options.Clusters = 2,
    treated: Level | None = None,
    weights: Any = None,
    correlated_within: Any = None,
    missing: Any = None,
    level: float = 0.95,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> ClusterEffects:
    """Fit a Gaussian mixture to `features`, and regress the outcome on membership and membership times treatment.

    `clusters` is a number, or "auto" or a range for BIC to choose from. The other arguments are those of
    `cldrf.binary.ate`.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    counts, seed, threads = options.allowed_counts(clusters), options.seed_of(seed), options.thread_count(threads)
    intervals.critical_value(level, None)
    roles = {"outcome": outcome, "covariates": features, "weights": weights, "correlated_within": correlated_within}
    study = read_study(data, treatment, treated, **roles, missing=missing, encoding=encoding, sheet=sheet)
    most = _most_clusters(study, max(counts, default=2))
    with progress() as show:
        record = core.three_stage(study.arrays, counts or range(1, most + 1), not counts, seed, threads, show)
    study.check_units(study.weights > 0, record.freedom)
    study.warn_of_set_aside([j for j in range(len(study.schema.columns)) if j not in record.features])
    order = np.argsort(record.mean_outcomes, kind="stable")
    by_cluster = ["effects", "means", "deviations", "memberships"]
    by_cluster += ["freedom"] * bool(record.freedom.size)
    record = replace(record, **{name: getattr(record, name)[..., order] for name in by_cluster})
    return ClusterEffects(
        n_clusters=len(order),
        converged=record.converged,
        shares=record.shares[order],
        covariance=record.covariance[np.ix_(order, order)],
        level=level,
        n=study.arrays.rows,
        n_dropped=study.n_dropped,
        _study=study,
        _record=record,
    )


def _most_clusters(study: Study, wanted: int) -> int:
    """Also refuses features that a Gaussian mixture cannot describe."""
    columns = study.arrays.covariates
    for name, column in zip(study.schema.columns, columns, strict=True):
        if column.level is not None or has_two_values(column.values):
            raise InputError(
                f"The feature {name!r} is yes/no, and a Gaussian mixture would only split the rows by it. "
                "Leave it out, or run cldrf.binary.ate in each of its groups."
            )
    if all(is_constant(column.values) for column in columns):
        raise InputError("three_stage needs at least one feature that varies.")
    each = (len(columns) + 1) * (len(columns) + 2) // 2
    if wanted * each > MAX_PARAMETERS:
        raise InputError(
            f"{wanted} clusters of {len(columns)} features have {wanted * each:,} parameters, and the limit is "
            f"{MAX_PARAMETERS:,}. Use fewer of either."
        )
    return min(MAX_PARAMETERS // each, MAX_CLUSTERS)
