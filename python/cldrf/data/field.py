"""One input column as it came, before it is read as numbers or as labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cldrf.caller import shown
from cldrf.data.schema import Level
from cldrf.errors import InputError

# A numpy array of numbers or booleans, or an Arrow array for everything else.
type Cells = Any


def position(row: int) -> str:
    return f"position {shown(row)}"


def numbered_row(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Field:
    name: str
    cells: Cells
    place: Callable[[int], str] = position  # where the user finds a row, such as "line 12"
    decimals: str = ""  # the decimal marks that its file may be using
    value_labels: Mapping[Level, str] = field(default_factory=dict)  # of a Stata or SPSS file
    codes: Sequence[Level] | None = None  # for a missing value, if missing= covers the column
    sources: Sequence[Any] = ()  # the `Numbers` that an expression was computed from

    def showing(self, row: int) -> str:
        return f"Column {self.name!r} has {str(self.cells[row].as_py())[:40]!r} at {self.place(row)}"


def cells_of(column: Any, name: str) -> Cells:
    """The cells of a list, an array or any library's series. Plain numbers are not copied."""
    if isinstance(column, np.ma.MaskedArray):
        return _arrow(column)
    if isinstance(column, np.ndarray) and column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if isinstance(column, str) or not hasattr(column, "__len__") or len(getattr(column, "shape", "1")) != 1:
        raise InputError(f"{name!r} must be one column of values, or the name of a column in data.")
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return np.asarray(column)
    return _arrow(column)


def _arrow(column: Any) -> Cells:
    import pandas as pd
    import pyarrow as pa

    try:
        if isinstance(column, pd.Series) and column.dtype == "category":
            column = column.cat.as_ordered()  # pandas users choose the reference by the order of the categories.
            if isinstance(column.cat.categories, pd.IntervalIndex | pd.PeriodIndex):
                column = column.cat.rename_categories(str)
        if isinstance(getattr(column, "dtype", None), pd.PeriodDtype):
            column = pd.PeriodIndex(column).start_time
        if hasattr(column, "to_arrow"):
            column = column.to_arrow()
        cells = column if isinstance(column, pa.Array | pa.ChunkedArray) else pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError:
        # Numbers mixed with words: as text, the odd one out can be named.
        cells = pa.array(pd.Series(column, dtype=object).astype("string"))
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    is_exact = pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)
    if pa.types.is_floating(cells.type) or (is_exact and not cells.null_count):
        return cells.to_numpy(zero_copy_only=False)
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def is_text(cells: Cells) -> bool:
    return not isinstance(cells, np.ndarray) and str(cells.type) in ("string", "large_string")


def is_named(cells: Cells) -> bool:
    """Whether a value's name as a level is not its number: text, dates and times."""
    return is_text(cells) or str(getattr(cells, "type", "")).startswith(("date", "time"))


def is_categorical(cells: Cells) -> bool:
    return hasattr(cells, "dictionary")
