"""From the user's `data` to its reader."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cldrf.data.frames import open_frame
from cldrf.data.table import Table, is_partitioned, is_path
from cldrf.errors import InputError


def open_table(data: Any, wanted: Sequence[str], encoding: str | None, sheet: str | int | None) -> Table:
    """`wanted` are names to look for, which tell a file's header from its title."""
    if is_partitioned(data):
        raise InputError(
            "Only fit and hirano_imbens take a Dask frame or a folder. independence_weights and the other estimators "
            "need their rows in memory: give them a sample."
        )
    if is_path(data):
        from cldrf.data.files import open_file

        return open_file(Path(data).expanduser(), wanted, encoding, sheet)
    return open_frame(data)
