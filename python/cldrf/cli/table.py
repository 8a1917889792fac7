"""`cldrf table`."""

import argparse
from pathlib import Path
from typing import Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.cli import effects
from cldrf.errors import InputError

_WRITERS = {".tex": "to_latex", ".html": "to_html", ".docx": "to_docx"}


def register(commands: Any) -> None:
    parser = shared.add_command(commands, "table", "put saved fits side by side, for LaTeX, HTML or Word", run)
    parser.add_argument("fits", nargs="+", type=Path, metavar="FIT", help="a saved fit, or the folder of an --out")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="the columns' headings; default: the paths")
    parser.add_argument("--doses", nargs="+", type=float, metavar="T", help="add each one's effect against the first")
    effects.add_scale(parser)
    parser.add_argument("--digits", type=int, metavar="N", help="default: 3")
    parser.add_argument("--out", type=Path, metavar="FILE", help=f"a file that ends in {', '.join(_WRITERS)}")


def run(arguments: argparse.Namespace) -> None:
    options, out = shared.options_of(arguments), getattr(arguments, "out", None)
    if out and out.suffix.lower() not in _WRITERS:
        raise InputError(f"--out must end in one of {', '.join(_WRITERS)}, and {out} does not.")
    paths = options.pop("fits")
    names = options.pop("names", [str(path).removesuffix(".cldrf") for path in paths])
    if not len(paths) == len(names) == len(set(names)):
        raise InputError(f"Each of the {len(paths)} fits needs a name of its own. Give as many to --names.")
    fits = [cldrf.load(path / "fit.cldrf" if path.is_dir() else path) for path in paths]
    print(table := cldrf.table(dict(zip(names, fits, strict=True)), **options))
    if out:
        getattr(table, _WRITERS[out.suffix.lower()])(out)
        print(f"\nWrote {out}")
