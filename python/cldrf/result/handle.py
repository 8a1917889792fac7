"""A fit's hold on its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cldrf.core import Arrays, core
from cldrf.core.arrays import Source
from cldrf.data import read_own_rows
from cldrf.data.sample import Floats, Mask
from cldrf.options import thread_count
from cldrf.result.curves import Curves
from cldrf.result.model import Model
from cldrf.result.tables import membership_columns

if TYPE_CHECKING:
    import pandas as pd

type Show = Callable[[str], None] | None


class AnyHandle(Protocol):
    """Gives results for each input row, in input order, wherever the rows are."""

    @property
    def threads(self) -> int: ...
    def labels(self, model: Model) -> Any: ...
    def membership(self, model: Model) -> Any: ...
    def gps(self, model: Model) -> Any: ...

    def source(self, model: Model, show: Show, inspect: Callable[[Any], None] | None = None) -> Arrays | Source:
        """The rows for one call into the core. `inspect` sees their columns, or a subsample's, before the core does."""

    def to_sample(self, model: Model, show: Show) -> Arrays | Source:
        """Rows from which the core draws the fit's own subsample, as cheaply as can be."""

    def side_by_side[T](self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Runs jobs on these rows that do not depend on each other, so that their passes can share a read."""


@dataclass(frozen=True)
class Handle:
    """The handle on rows in memory."""

    arrays: Arrays
    kept: Mask | None
    threads: int

    @classmethod
    def read(cls, curves: Curves, data: Any) -> Handle:
        """The fit's own rows, from its table."""
        rows = read_own_rows(data, curves.schema, curves.n_rows, curves.settings.trim, **curves.file_options(data))
        return cls(Arrays.of(rows), rows.kept, thread_count(None))

    def source(self, model: Model, show: Show, inspect: Callable[[Any], None] | None = None) -> Arrays:
        if inspect:
            inspect(self.arrays)
        return self.to_refit(model)

    def to_sample(self, model: Model, show: Show) -> Arrays:
        return self.to_refit(model)

    def side_by_side[T](self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        return [job() for job in jobs]

    def to_refit(self, model: Model) -> Arrays:
        """Rows that were read again lack a start and the paper's partition. The fit's own clusters stand in."""
        arrays = self.arrays
        if model.settings.start and arrays.labels is None:
            arrays = replace(arrays, labels=self._placed(model).astype(np.int32))
        if model.settings.clusterer == "paper" and arrays.state is None:
            state_of = np.argsort(model.summary.assignment.cluster_of).astype(np.uint8)
            arrays = replace(arrays, state=state_of[self._placed(model)])
        return arrays

    def labels(self, model: Model) -> NDArray[np.int64]:
        return self.aligned(self._placed(model), -1)

    def membership(self, model: Model) -> Floats:
        memberships = np.empty((len(model.clusters), self.arrays.rows))
        core.place_rows(model.summary, self.arrays, self.threads, memberships=memberships)
        return self.aligned(memberships.T, np.nan)

    def unit_table(self, model: Model) -> pd.DataFrame:
        """Each unit of `unit`, with its rows and its cluster."""
        import pandas as pd

        codes, first, rows = np.unique(np.asarray(self.arrays.ids.panel_units), return_index=True, return_counts=True)
        membership = replace(self, kept=None).membership(model)[first]
        names = [self.arrays.ids.unit_names[code] for code in codes]
        return pd.DataFrame(
            {"unit": names, "rows": rows, "cluster": membership.argmax(axis=1)} | membership_columns(membership)
        )

    def unit_of_each_row(self) -> Any:
        """Its name, or None for a row that was set aside."""
        ids = self.arrays.ids
        return np.array([*ids.unit_names, None], object)[self.aligned(np.asarray(ids.panel_units), -1)]

    def gps(self, model: Model) -> Floats:
        gps = np.empty(self.arrays.rows)
        core.place_rows(model.summary, self.arrays, self.threads, gps=gps)
        return self.aligned(gps, np.nan)

    def aligned(self, values: NDArray[Any], dropped: float) -> NDArray[Any]:
        if self.kept is None:
            return values
        every_row = np.full((len(self.kept), *values.shape[1:]), dropped, values.dtype)
        every_row[self.kept] = values
        return every_row

    def _placed(self, model: Model) -> NDArray[np.int64]:
        labels = np.empty(self.arrays.rows, np.int64)
        core.place_rows(model.summary, self.arrays, self.threads, labels=labels)
        return labels
