"""The partitions' lengths, where Dask knows them without a read, as from the footers of Parquet files."""

from contextlib import suppress
from typing import Any


def known_lengths(frame: Any) -> list[int]:
    """Or none. Dask has no public way to ask, so this is only a guess, which the first read checks."""
    with suppress(Exception):  # A damaged file is named by that read.
        from dask.dataframe.dask_expr._expr import Lengths
        from dask.dataframe.dask_expr.io import FusedIO

        lengths = list(Lengths(frame.expr).simplify().operand("value"))
        for joined in frame.expr.optimize(fuse=False).find_operations(FusedIO):  # Dask joins small files.
            return [sum(lengths[file] for file in files) for files in joined._fusion_buckets]
        return lengths
    return []
