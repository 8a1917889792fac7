"""Writing files so that an existing one is replaced only by a complete one, and an input never."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cldrf.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_inputs: set[Path] = set()


def protect(path: str | os.PathLike[str]) -> None:
    """This process has read the file or folder as data, so no result may take its place."""
    _inputs.add(Path(path).expanduser().resolve())


def _refuse_input(target: Path) -> None:
    """By identity, as a file system may take two spellings for one name."""
    places = {place for path in _inputs.copy() if path.exists() for place in (path, *path.parents)}
    if target.exists() and any(map(target.samefile, places)):
        raise InputError(f"{target} holds the input, and a result would replace it. Write the results elsewhere.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write beside `path`, with the same suffix. It becomes `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    _refuse_input(target)
    temporary = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        if os.name == "nt" and target.exists():
            # Windows replaces no file that is open or read-only. Finding out now keeps a set of results together.
            target.rename(target).open("r+b").close()
        temporary.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """As `replacing`, for a folder of files."""
    _refuse_input(path)
    work = path.absolute().with_name(f".{uuid.uuid4().hex}")
    (work / "new").mkdir(parents=True)
    try:
        yield work / "new"
        if path.exists():
            path.replace(work / "old")
        (work / "new").replace(path)
    finally:
        shutil.rmtree(work)


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table without its index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    import pyarrow as pa
    import pyarrow.csv

    names = [_as_text(name) for name in table.columns]
    columns = [_cells(column) for _, column in table.items()]
    words = names + [word for cells in columns if hasattr(cells, "dictionary") for word in cells.dictionary.to_pylist()]
    with replacing(path) as temporary, temporary.open("wb") as file:
        if not all(word.isascii() for word in words):
            file.write(codecs.BOM_UTF8)  # Without it, Excel garbles accents.
        pyarrow.csv.write_csv(pa.table(columns, names), file, pyarrow.csv.WriteOptions(batch_size=16_384))


def _cells(column: pd.Series[Any]) -> Any:
    import pyarrow as pa

    if column.dtype.kind in "fiub":
        return pa.array(column, from_pandas=True)
    codes, values = column.factorize()
    return pa.DictionaryArray.from_arrays(codes, pa.array(map(_as_text, values), pa.string()), mask=codes < 0)


def _as_text(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA_START.match(value) else str(value)
