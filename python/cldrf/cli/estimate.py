"""What `cldrf fit` and `cldrf hirano-imbens` share: they can run on a Dask cluster, and their report can have a map."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cldrf.cli import arguments as shared
from cldrf.cli.effects import Asked
from cldrf.cli.results import show_and_write
from cldrf.errors import InputError

if TYPE_CHECKING:
    from cldrf import Fit


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="a Dask scheduler. With or without one, FILE may be a folder of Parquet files",
    )
    on_map = parser.add_argument_group("a map in the report")
    on_map.add_argument("--boundaries", metavar="FILE", help="GeoJSON, a GeoPackage or a shapefile")
    on_map.add_argument(
        "--regions", metavar="COLUMN", help="each row's region; default: its unit, or a shape for each row"
    )
    on_map.add_argument("--key", metavar="COLUMN", help="the boundaries' column of those names; default: found")


def run(estimator: Callable[..., Fit], arguments: argparse.Namespace) -> None:
    from cldrf.data.table import is_partitioned

    folder = shared.output_folder(arguments)
    options: dict[str, Any] = shared.options_of(arguments)
    asked, first = Asked.taken_from(options), arguments.data[0]
    if "scheduler" in options and arguments.data[1:]:
        raise InputError("Imputed tables are fitted in memory. Leave out --scheduler.")
    if folder and folder.resolve().is_relative_to(Path(first).resolve()):
        raise InputError("--out is inside the data's folder, where labels would be read as data. Choose another.")
    on_map: dict[str, Any] = {name: options.pop(name) for name in ("boundaries", "regions", "key") if name in options}
    if on_map:
        if not folder or "boundaries" not in on_map:
            raise InputError("A map is part of the report, and needs both --boundaries and --out.")
        if "scheduler" in options or is_partitioned(options["data"]):
            raise InputError("A map needs the rows in memory. Give one file, without --scheduler.")
        on_map = _read_map(on_map, options | {"data": first})
    with ExitStack() as stack:
        if "scheduler" in options:
            from cldrf.distributed.frame import open_partitioned
            from cldrf.distributed.workers import connect

            if not is_partitioned(options["data"]):
                options["data"] = open_partitioned(options["data"])
            stack.enter_context(connect(options.pop("scheduler")))
        show_and_write(estimator(**options), folder, asked, **on_map)


def _read_map(on_map: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Before the fit, so that a mistyped name does not waste it."""
    from cldrf.data import read_label_column
    from cldrf.figures.map import read_boundaries

    read = {"boundaries": read_boundaries(on_map["boundaries"])}
    if "regions" in on_map:
        file = options.get("encoding"), options.get("sheet")
        read["regions"] = read_label_column(options["data"], "regions", on_map["regions"], *file).by_row()
    return on_map | read
