"""Cells that stay as they are. Labels are computed when first asked for, and by then the user may have edited."""

import sys
from typing import Any

import numpy as np

from cldrf.data.field import Cells, cells_of

_BLOCK_CELLS = 2**15


class _Lent:
    """As an array's base, it keeps a series alive. pandas then copies the column before it writes to it."""

    def __init__(self, values: Any, series: Any) -> None:
        self.__array_interface__, self._held = values.__array_interface__, (values, series)


def snapshot(column: Any, name: str) -> Cells:
    """As `cells_of`. Only what the user could change in place is copied."""
    cells = cells_of(column, name)
    if not isinstance(cells, np.ndarray) or cells.dtype != np.float64:  # Reading it makes a new array.
        return cells
    if (pandas := sys.modules.get("pandas")) and isinstance(column, pandas.Series):
        return np.asarray(_Lent(cells, column.copy(deep=False)))
    return cells.copy()  # Even a polars or Arrow column may be a view of a numpy array.


def transposed(matrix: Any) -> Any:
    """A copy with each column in one piece. In blocks, or each column would read all of a matrix stored by rows."""
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    step = len(matrix) if matrix.flags.f_contiguous else _BLOCK_CELLS // matrix.shape[1]
    for start in range(0, len(matrix), step):
        columns[:, start : start + step] = matrix[start : start + step].T
    return columns
