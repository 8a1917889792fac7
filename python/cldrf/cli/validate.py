"""`cldrf validate`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.errors import InputError

if TYPE_CHECKING:
    from cldrf.data import Sample

_MOST_ROWS = 100_000  # R recomputes every row's score at every dose
_HEADER = ["estimator", "quantity", "cldrf", "R", "difference", "allowed", "verdict"]


def register(commands: Any) -> None:
    parser = shared.add_command(commands, "validate", "compare the estimators with R on the same data", run)
    parser.add_argument("data", nargs="?", metavar="FILE", help="your own data; default: simulated data")
    shared.add_columns(parser, required=False)
    shared.add_gps_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from cldrf.r import checks
    from cldrf.result.text import aligned

    options = shared.options_of(arguments)
    model = {name: options.pop(name) for name in ("terms", "dose_model") if name in options}
    sample = _sample(options)
    rows = checks.numbers_of(sample, _MOST_ROWS)
    found, failures = checks.compare_all(*rows, **model)
    agreeing = sum(check.agrees for _, check in found)
    print(f"cldrf beside R on {len(rows[0]):,} of {sample.n_rows:,} rows. Each line shows the entry that differs most.")
    print("", aligned([_HEADER, *([name, *_cells(check)] for name, check in found)]), "", *failures, sep="\n")
    print(f"{agreeing} of {len(found)} quantities agree.")
    return 1 if failures or agreeing < len(found) else 0


def _sample(options: dict[str, Any]) -> Sample:
    from cldrf.data import read_sample

    if not options:
        study = cldrf.simulate("paper-4", n=800, seed=0)
        return read_sample(study.data, outcome="y", dose="t", covariates=study.covariates)
    if not {"data", "outcome", "dose"} <= options.keys():
        raise InputError("Give FILE with --outcome and --dose, or none of them for simulated data.")
    return read_sample(**options)


def _cells(check: Any) -> list[str]:
    values = [f"{check.ours:.10g}", f"{check.theirs:.10g}", f"{check.ours - check.theirs:.1e}", f"{check.allowed:.1e}"]
    return [check.quantity, *values, "ok" if check.agrees else "DIFFERS"]
