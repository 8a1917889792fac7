"""Each kind of file, by its own reader."""

from collections.abc import Collection, Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from cldrf.data.field import Cells, cells_of
from cldrf.data.labels import listed
from cldrf.data.names import HEAD_ROWS, find_header, folded
from cldrf.data.table import Table
from cldrf.data.text import without_marks
from cldrf.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
UNREAD = (".sav", ".sas7bdat", ".xpt", ".rds", ".rda", ".rdata", ".feather", ".json", ".pkl", ".zip")


def open_file(path: Path, wanted: Sequence[str], encoding: str | None, sheet: str | int | None) -> Table:
    suffix, keys = path.suffix.lower(), set(map(folded, wanted))
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{str(path)!r} {cause}. Give the path of a CSV, Parquet, Stata or Excel file.")
    if suffix in UNREAD:
        raise InputError(f"cldrf does not read {suffix} files. Save {path.name!r} as CSV, Parquet, Stata or Excel.")
    if suffix in WORKBOOKS:
        return _open_workbook(path, keys, sheet)
    if sheet is not None:
        raise InputError(f"{path.name!r} is not an Excel file, so it has no sheets. Leave out sheet=.")
    if suffix in (".parquet", ".pq"):
        return _open_parquet(path)
    if suffix == ".dta":
        return _open_stata(path)
    from cldrf.data.delimited import open_delimited

    return open_delimited(path, keys, encoding)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Readers raise errors of many types on a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise InputError(f"{path.name!r} cannot be read as {kind}: {cause}. Export it again.") from error


def _numbered_row(row: int) -> str:
    return f"row {row + 1}"


def _open_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    with reading(path, "Parquet"):
        names = pq.read_schema(path).names

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        with reading(path, "Parquet"), pq.ParquetFile(path) as file:
            table = file.read([names[column] for column in columns])
        return [cells_of(table[names[column]], names[column]) for column in columns]

    return Table(names, read, _numbered_row)


def _open_stata(path: Path) -> Table:
    import pandas as pd

    with reading(path, "Stata"), pd.read_stata(path, iterator=True) as reader:
        names = list(reader.variable_labels())

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        with reading(path, "Stata"):
            table = pd.read_stata(path, columns=[names[column] for column in columns])
        return [cells_of(table[names[column]], names[column]) for column in columns]

    return Table(names, read, _numbered_row)


def _open_workbook(path: Path, keys: Set[str], sheet: str | int | None) -> Table:
    import pandas as pd

    with reading(path, "Excel"), pd.ExcelFile(path, engine="calamine") as book:
        sheets = list(map(str, book.sheet_names))
        grid = pd.read_excel(book, _sheet_name(sheet, sheets), header=None, dtype=object, na_filter=False)
    rows = grid.to_numpy().tolist()
    advice = f"Choose among the sheets {listed(sheets)} with sheet=." if len(sheets) > 1 else ""
    while rows and not any(str(cell).strip() for cell in rows[-1]):
        rows.pop()
    if not rows:
        raise InputError(f"The sheet of {path.name!r} has no rows. {advice}".strip())
    head = [list(map(str, row)) for row in rows[:HEAD_ROWS]]
    header = find_header(head, keys)

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        return [_sheet_cells([row[column] for row in rows[header + 1 :]]) for column in columns]

    return Table(head[header], read, lambda row: _numbered_row(header + 1 + row), "", advice, may_end_in_totals=True)


def _sheet_name(sheet: str | int | None, sheets: list[str]) -> str:
    for index, name in enumerate(sheets):
        if sheet in (None, index, name):
            return name
    raise InputError(f"There is no sheet {sheet!r}. Give one of {listed(sheets)} as sheet=.")


def _sheet_cells(cells: Sequence[object]) -> Cells:
    present = [None if cell == "" else cell for cell in cells]
    if any(isinstance(cell, str) for cell in present):
        return without_marks(pa.array(map(str, cells)))
    return cells_of(present, "sheet")
