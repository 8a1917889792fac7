"""Cells that stay as they are. Labels are computed when first asked for, and by then the user may have edited."""

from typing import Any

import numpy as np

from cldrf.data.field import Cells, cells_of

_BLOCK_CELLS = 2**15


def snapshot(column: Any, name: str) -> Cells:
    """As `cells_of`. Any library's column of floats may be a view of an array that the user can write to."""
    cells = cells_of(column, name)
    return cells.copy() if isinstance(cells, np.ndarray) and cells.dtype == np.float64 else cells


def transposed(matrix: Any) -> Any:
    """A copy with each column in one piece. In blocks, or each column would read all of a matrix stored by rows."""
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    step = len(matrix) if matrix.flags.f_contiguous else _BLOCK_CELLS // matrix.shape[1]
    for start in range(0, len(matrix), step):
        columns[:, start : start + step] = matrix[start : start + step].T
    return columns
