"""A fit's hold on a Dask frame. Results for each row stay lazy, with the frame's partitions and index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from operator import add
from pathlib import Path
from typing import Any

import pandas as pd
from dask.dataframe.utils import make_meta

from cldrf.core import Arrays, progress
from cldrf.data import Rows, Sample
from cldrf.distributed.folder import naming_damage
from cldrf.distributed.frame import open_partitioned, reader_for
from cldrf.distributed.scan import Scan, scan
from cldrf.distributed.source import Coder, Source
from cldrf.distributed.tasks import Runner
from cldrf.distributed.turns import side_by_side
from cldrf.distributed.workers import portable
from cldrf.errors import InputError
from cldrf.options import thread_count
from cldrf.result.handle import Handle, Show
from cldrf.result.model import Model
from cldrf.result.tables import label_table, membership_columns


@dataclass(frozen=True)
class LazyHandle:
    frame: Any
    scanned: Scan
    coder: Coder
    threads: int
    subsample: Rows | None = None  # the search's

    @classmethod
    def read(cls, model: Model, data: Any) -> LazyHandle:
        """As `Handle.read`. Under the paper's method, each row goes to the cluster that fits it best."""
        frame, summary = open_partitioned(data), model.summary
        refuse_placing_anew(model)
        reader = reader_for(frame, model.schema.roles, model.schema)
        with progress() as show, naming_damage(data, reader.columns.values()):
            scanned = scan(frame, reader, model.settings.trim, Runner(show))
        scanned.tally.fingerprint.require_own(model.schema, model.n_rows)
        seed = {"clusters": len(model.clusters), "model": summary.paper, "whole_units": bool(model.schema.unit)}
        nearest = ("seed", seed, summary.scaling)
        coder = Coder(scanned.reader, model.schema, (nearest,) if summary.paper else None)
        return cls(frame, scanned, coder, thread_count(None))

    def source(self, model: Model, show: Show, inspect: Callable[[Sample], None] | None = None) -> Source:
        return Source(self.scanned, self.coder, Runner(show), inspect)

    def to_sample(self, model: Model, show: Show) -> Arrays | Source:
        return self.source(model, show) if self.subsample is None else self.coder.arrays(self.subsample)

    def side_by_side[T](self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        return side_by_side(jobs)

    def labels(self, model: Model) -> Any:
        return self._lazily(partial(_labels, self.coder, model))

    def membership(self, model: Model) -> Any:
        return self._lazily(partial(_membership, self.coder, model))

    def gps(self, model: Model) -> Any:
        return self._lazily(partial(_gps, self.coder, model))

    def write_labels(self, model: Model, folder: Path) -> None:
        """Each worker writes its own partitions, under names that sort in their order."""
        parts, firsts = self.scanned.parts, accumulate(self.scanned.tally.inputs[:-1], initial=0)
        paths = [str(folder.absolute() / f"part-{number:07}.parquet") for number in range(len(parts.items))]
        with progress() as show:
            Runner(show).total(parts.map(partial(_write_labels, self.coder, model), firsts, paths), add)

    def _lazily(self, work: Callable[[Any], Any]) -> Any:
        return map_lazily(self.coder.reader.select(self.frame), work)


def refuse_placing_anew(model: Model) -> None:
    """Each partition would find the crossed effects from its own rows alone."""
    if model.places_by_crossed_effects:
        raise InputError(
            "Placing the units of other data needs their fixed_effects, which a Dask frame's partitions cannot find "
            "one by one. Bring the rows into memory with compute(), or fit them."
        )


def map_lazily(frame: Any, work: Callable[[Any], Any]) -> Any:
    return frame.map_partitions(portable(work), meta=work(make_meta(frame)))


def _handle(coder: Coder, part: Any) -> Handle:
    rows = coder.reader.rows(part, coder.schema)
    return Handle(coder.arrays(rows), rows.kept, 1)


def _labels(coder: Coder, model: Model, part: Any) -> pd.Series[int]:
    return pd.Series(_handle(coder, part).labels(model), part.index, name="cluster")


def _gps(coder: Coder, model: Model, part: Any) -> pd.Series[float]:
    return pd.Series(_handle(coder, part).gps(model), part.index, name="gps")


def _membership(coder: Coder, model: Model, part: Any) -> pd.DataFrame:
    return pd.DataFrame(membership_columns(_handle(coder, part).membership(model)), part.index)


def _write_labels(coder: Coder, model: Model, part: Any, first: int, path: str) -> int:
    handle = _handle(coder, part)
    label_table(handle.labels(model), handle.membership(model), first).to_parquet(path, index=False)
    return len(part)
