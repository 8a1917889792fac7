"""A folder of Parquet files as a Dask frame, with the columns that the same table would have in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cldrf.data.files import PARQUET, declared_kinds
from cldrf.data.table import is_path, reading
from cldrf.data.text import unless_plain
from cldrf.errors import InputError
from cldrf.output import protect

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_DECLARED = {"unicode": pa.string(), "string": pa.string(), "date": pa.date32(), "datetime": pa.timestamp("us")}


def open_folder(path: Path) -> Any:
    """Left to itself, Dask makes categories of the keys in folders' names, and takes a saved index from the columns."""
    protect(path)
    with reading(path, "Parquet"):
        files = _files(path)
        schema = pq.read_schema(files[0]) if files else pa.schema([])
        kinds, keys = declared_kinds(schema), _keys(file.relative_to(path) for file in files)
        types = [(name, _DECLARED.get(kinds.get(name, "")) or _type_of(values)) for name, values in keys.items()]
        indexes = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
        frame = dd.read_parquet(
            path,
            index=False if len(indexes) > 1 else None,
            dataset={"partitioning": {"flavor": "hive", "schema": pa.schema(types)}} if keys else {},
        )
        if len(indexes) > 1:  # Dask fails to read only some of them, so this has it read all.
            frame = frame.map_partitions(pd.DataFrame.copy)
        elif frame.index.name in indexes:
            frame = frame.assign(**{frame.index.name: frame.index})
        return frame.astype({name: "category" for name in keys if kinds.get(name) == "categorical"})


@contextmanager
def naming_damage(data: Any, columns: Iterable[str]) -> Iterator[None]:
    """Arrow does not say which of a folder's files it failed on, so they are opened in turn."""
    try:
        yield
    except (pa.ArrowException, KeyError, OSError) as error:
        folder = Path(data).expanduser() if is_path(data) else None
        for file in _files(folder) if folder else ():
            with reading(file, "Parquet"):
                names = [*pq.read_schema(file).names, *_keys([file])]
            if absent := [name for name in columns if name not in names]:
                raise InputError(f"{str(file)!r} lacks the column {absent[0]!r}. Export it again.") from error
        if not isinstance(error, pa.ArrowInvalid):
            raise
        raise InputError(f"A partition cannot be read ({' '.join(str(error).split())}). Export it again.") from error


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!._]*") if file.suffix in PARQUET and file.is_file())


def _keys(files: Iterable[Path]) -> dict[str, list[str | None]]:
    keys = defaultdict[str, list[str | None]](list)
    for part in dict.fromkeys(part for file in files for part in file.parent.parts if "=" in part):
        name, _, value = part.partition("=")
        keys[unquote(name)].append(None if value == _NULL_KEY else unquote(value))
    return keys


def _type_of(values: list[str | None]) -> Any:
    cells = unless_plain(pa.array(values, pa.string()))
    return cells.type if isinstance(cells, pa.Array) else pa.from_numpy_dtype(cells.dtype)
