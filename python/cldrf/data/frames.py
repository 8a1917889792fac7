"""pandas, polars and Arrow tables in memory."""

import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

from cldrf.data.field import Cells
from cldrf.data.snapshot import snapshot
from cldrf.data.table import Table
from cldrf.errors import InputError


def open_frame(data: Any) -> Table:
    names, column_named = _columns_of(data)

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        return [snapshot(column_named(names[column]), names[column]) for column in columns]

    return Table(list(map(str, names)), read)


def _columns_of(data: Any) -> tuple[list[str], Callable[[str], Any]]:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame) and data.columns.is_unique:
        return data.columns.tolist(), data.__getitem__  # narwhals would double the time that a small table takes
    import narwhals.stable.v2 as nw
    from narwhals.exceptions import DuplicateError

    try:
        frame = nw.from_native(data, eager_only=True)
    except DuplicateError:
        raise InputError("Two of the table's columns have the same name. Rename or drop one.") from None
    except TypeError:
        raise InputError(
            f"data must be a pandas, polars or Arrow table in memory, or the path of a file, not {type(data).__name__}."
        ) from None
    return frame.columns, lambda name: frame.get_column(name).to_native()
