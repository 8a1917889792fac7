"""Tables in memory and files, behind one face that reads only the columns asked for."""

import dataclasses
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cldrf.data.field import Cells, Field, position
from cldrf.data.schema import Level
from cldrf.errors import InputError


@dataclass(frozen=True)
class Table:
    names: Sequence[str]
    # Given the columns to read, and those among them whose text must stay as it is written.
    read: Callable[[Sequence[int], Collection[int]], list[Cells]]
    place: Callable[[int], str] = position
    decimals: str = ""
    advice: str = ""  # what else to try when a column is not found
    may_end_in_totals: bool = False
    is_untyped: bool = False  # only its spelling says whether a cell is a number
    value_labels: Mapping[str, Mapping[Level, str]] = dataclasses.field(default_factory=dict)  # by column

    def field(self, name: str, column: int, cells: Cells) -> Field:
        return Field(name, cells, self.place, self.decimals, self.value_labels.get(self.names[column], {}))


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


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def is_partitioned(data: Any) -> bool:
    """Whether it is Dask's to read: one of its collections, or a folder of Parquet files."""
    if not is_path(data):
        return type(data).__module__.startswith("dask.")
    folder = Path(data).expanduser()
    return folder.is_dir() and any(any(folder.glob(name)) for name in ("*.parquet", "*.parq", "*.pq", "*=*/"))
