"""A sheet of an Excel or OpenDocument workbook, read by calamine."""

from collections.abc import Collection, Sequence, Set
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cldrf.data.field import Cells, cells_of, numbered_row
from cldrf.data.labels import listed, tidy
from cldrf.data.names import HEAD_ROWS, find_header
from cldrf.data.table import Table, reading
from cldrf.data.text import without_marks
from cldrf.errors import InputError


def open_workbook(path: Path, keys: Set[str], sheet: str | int | None) -> Table:
    with reading(path, "Excel"), CalamineWorkbook.from_path(path) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        names = [each.name for each in sheets]
        chosen = book.get_sheet_by_name(
            _sheet_name(visible[0] if sheet is None else sheet, names), load_merged_cells=True
        )
        rows: list[list[Any]] = chosen.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in [] if path.suffix.lower() == ".ods" else chosen.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:  # A cell that is merged downwards is every row's value.
                row[left : left + 1] = rows[top][left : left + 1]
    advice = f"Choose among the sheets {listed(names)} with sheet=." if len(names) > 1 else ""
    while rows and not any(map(_spelling, rows[-1])):
        rows.pop()
    if not rows:
        raise InputError(f"The sheet of {path.name!r} has no rows. {advice}".strip())
    head = [list(map(_spelling, row)) for row in rows[:HEAD_ROWS]]
    header = find_header(head, keys)

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        return [_cells([row[column] for row in rows[header + 1 :]]) for column in columns]

    return Table(head[header], read, lambda row: numbered_row(header + 1 + row), "", advice, may_end_in_totals=True)


def _sheet_name(sheet: str | int, names: list[str]) -> str:
    for index, name in enumerate(names):
        if sheet in (index, name):
            return name
    raise InputError(f"There is no sheet {sheet!r}. Give one of {listed(names)} as sheet=.")


def _cells(cells: Sequence[Any]) -> Cells:
    present = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, present)) - {type(None)}
    if kinds <= {int, float} or (len(kinds) == 1 and str not in kinds):
        return cells_of(present, "sheet")
    return without_marks(pa.array(map(_spelling, cells)))


def _spelling(cell: object) -> str:
    return "" if (level := tidy(cell)) is None else str(level)
