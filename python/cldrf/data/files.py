"""Each kind of file, by its own reader."""

from base64 import b64decode
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from cldrf.data.field import Cells, cells_of, numbered_row
from cldrf.data.names import folded
from cldrf.data.table import Table, reading
from cldrf.errors import InputError
from cldrf.output import protect

PARQUET = (".parquet", ".parq", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# The program, and pyreadstat's name for the format.
STATISTICAL = {
    ".dta": ("Stata", "dta"),
    ".sav": ("SPSS", "sav"),
    ".zsav": ("SPSS", "sav"),
    ".por": ("SPSS", "por"),
    ".sas7bdat": ("SAS", "sas7bdat"),
    ".xpt": ("SAS", "xport"),
}
UNREAD = (".rds", ".rda", ".rdata", ".feather", ".json", ".pkl", ".zip")
_READ = "CSV, Parquet, Excel, Stata, SPSS or SAS"


def open_file(path: Path, wanted: Sequence[str], encoding: str | None, sheet: str | int | None) -> Table:
    suffix, keys = path.suffix.lower(), set(map(folded, wanted))
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{str(path)!r} {cause}. Give the path of a {_READ} file.")
    if suffix in UNREAD:
        raise InputError(f"cldrf does not read {suffix} files. Save {path.name!r} as {_READ}.")
    protect(path)
    if suffix in WORKBOOKS:
        from cldrf.data.workbooks import open_workbook

        return open_workbook(path, keys, sheet)
    if sheet is not None:
        raise InputError(f"{path.name!r} is not an Excel file, so it has no sheets. Leave out sheet=.")
    if suffix in PARQUET:
        return _open_parquet(path)
    if suffix in STATISTICAL:
        return _open_statistical(path, *STATISTICAL[suffix], encoding)
    from cldrf.data.delimited import open_delimited

    return open_delimited(path, keys, encoding)


def declared_kinds(schema: Any) -> dict[str, str]:
    """As pandas notes them. Parquet itself keeps only categories of text, and no kind for the keys of folders."""
    columns = (schema.pandas_metadata or {}).get("columns", [])
    return {column["name"]: column["pandas_type"] for column in columns}


def _open_parquet(path: Path) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(path, "Parquet"):
        schema, stored = pq.read_schema(path), (pq.read_metadata(path).metadata or {}).get(b"ARROW:schema")
        categories = {name for name, kind in declared_kinds(schema).items() if kind == "categorical"}
        for field in pa.ipc.read_schema(pa.py_buffer(b64decode(stored))) if stored else ():
            if pa.types.is_dictionary(field.type) and not pa.types.is_dictionary(schema.field(field.name).type):
                categories.add(field.name)

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        names = [schema.names[column] for column in columns]
        with reading(path, "Parquet"), pq.ParquetFile(path) as file:
            table = file.read(names)
            return [
                cells_of(table[name].to_pandas().astype("category") if name in categories else table[name], name)
                for name in names
            ]

    return Table(schema.names, read, numbered_row)


def _open_statistical(path: Path, program: str, kind: str, encoding: str | None) -> Table:
    """The values that the file declares missing are missing."""
    import pyreadstat

    def reader(**options: Any) -> Any:
        with reading(path, program), path.open("rb") as file:  # On Windows it cannot open every name itself.
            options |= {"encoding": encoding} if encoding else {}
            return getattr(pyreadstat, f"read_{kind}")(file, output_format="dict", **options)

    _, about = reader(metadataonly=True)

    def read(columns: Sequence[int], _: Collection[int]) -> list[Cells]:
        names = [about.column_names[column] for column in columns]
        table = reader(usecols=names)[0]
        return [cells_of(table[name], name) for name in names]

    return Table(about.column_names, read, numbered_row, value_labels=about.variable_value_labels)
