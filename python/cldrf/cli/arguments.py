"""Arguments that the subcommands share. Each one's name is that of the Python option."""

import argparse
import re
from pathlib import Path
from typing import Any

from cldrf.dose_models import NAMES
from cldrf.errors import InputError
from cldrf.terms import TERMS


def add_command(commands: Any, name: str, summary: str, run: Any) -> argparse.ArgumentParser:
    """An option that is not given is absent from the arguments, so that its default is the Python function's."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", argument_default=argparse.SUPPRESS
    )
    parser.set_defaults(run=run)
    return parser


def add_data(parser: argparse.ArgumentParser, designed: bool = True) -> None:
    """An estimator that is `designed` allows for strata, two kinds of unit and imputed tables."""
    data = parser.add_argument_group("data")
    kinds = "a CSV, Parquet, Excel, Stata, SPSS or SAS file" + "; several are imputed copies of one table" * designed
    data.add_argument("data", nargs="+" if designed else None, metavar="FILE", help=kinds)
    add_columns(data)
    data.add_argument("--weights", metavar="COLUMN", help="sampling weights")
    if designed:
        data.add_argument(
            "--correlated-within", nargs="+", metavar="COLUMN", help="units whose rows are correlated: one kind or two"
        )
        data.add_argument("--strata", metavar="COLUMN", help="a survey's strata")
    else:
        add_one_way(data)
    parser.add_argument("--threads", type=int, metavar="N", help="default: all processors")


def add_one_way(data: Any) -> None:
    data.add_argument("--correlated-within", metavar="COLUMN", help="units whose rows are correlated")


def add_columns(data: Any, treatment: str = "dose", required: bool = True) -> None:
    data.add_argument("--outcome", required=required, metavar="Y", help="the column that responds, or as in log(y)")
    data.add_argument(f"--{treatment}", required=required, metavar="T", help="the column of the treatment")
    data.add_argument("--covariates", nargs="+", metavar="X", help="the confounders, or one quoted formula")
    data.add_argument("--missing", nargs="*", metavar="CODE", help="codes for missing: -99, or income=98,99 or age=")
    data.add_argument("--encoding", help="a text file's encoding, if not UTF-8")
    data.add_argument("--sheet", help="a workbook's sheet")


def add_curve_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--groups", metavar="COLUMN", help="known groups, each with a curve of its own")
    parser.add_argument("--trim", nargs="+", type=float, metavar="Q", help="keep doses between two quantiles")
    add_out(parser)


def add_gps_options(model: Any) -> None:
    model.add_argument("--terms", nargs="+", metavar="TERM", help=f"from {', '.join(TERMS)}")
    model.add_argument("--dose-model", metavar="NAME", help=f"one of {', '.join(NAMES)}; default: normal")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="a folder for the results")


def options_of(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for the Python function."""
    options = {name: value for name, value in vars(arguments).items() if name not in ("run", "out")}
    for name in ("data", "covariates", "trim"):
        if isinstance(values := options.get(name), list):
            options[name] = values[0] if len(values) == 1 else tuple(values)
    if "missing" in options:
        options["missing"] = _missing(options["missing"])
    return options


def _missing(words: list[str]) -> list[str] | dict[str, list[str]]:
    if not any("=" in word for word in words):
        return words
    if not all("=" in word for word in words):
        raise InputError("--missing takes codes for all columns, as in -99, or by column, as in income=99. Not both.")
    by_column: dict[str, list[str]] = {}
    for name, _, codes in (word.rpartition("=") for word in words):
        by_column.setdefault(name, []).extend(filter(None, codes.split(",")))
    return by_column


def output_folder(arguments: argparse.Namespace) -> Path | None:
    """Checked before the work starts, and made only once there is something to write."""
    folder: Path | None = getattr(arguments, "out", None)
    if (
        folder
        and not (existing := next(path for path in (folder, *folder.absolute().parents) if path.exists())).is_dir()
    ):
        raise InputError(f"--out must be a folder, and {existing} is a file.")
    return folder


def cluster_counts(text: str) -> str | range:
    if not (numbers := re.fullmatch(r"(\d+)(?:[-:](\d+))?", text)):
        return text
    return range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1)
