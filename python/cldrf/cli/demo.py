"""`cldrf demo`."""

import argparse
import filecmp
import shutil
from pathlib import Path
from typing import Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.cli.effects import Asked
from cldrf.cli.results import show_and_write
from cldrf.errors import InputError
from cldrf.examples import BIKES

_FOLDER = Path("cldrf-demo")
_COVARIATES = ["humidity", "wind", "weather", "year"]
_QUESTION = """\
Does warm weather bring out casual cyclists? The data are 731 days of Washington's bike-share scheme
(Fanaee-T and Gama 2013, CC BY 4.0). The fit is not told which days were weekends or holidays.
"""


def register(commands: Any) -> None:
    summary = f"run a whole study on real data, and write its report to {_FOLDER}"
    shared.add_out(shared.add_command(commands, "demo", summary, run))


def run(arguments: argparse.Namespace) -> None:
    import pandas as pd

    folder = shared.output_folder(argparse.Namespace(**{"out": _FOLDER} | vars(arguments)))
    assert folder
    if (copy := folder / BIKES.name).exists() and not filecmp.cmp(copy, BIKES, shallow=False):
        raise InputError(f"{copy} is not the demo's data, and would be replaced. Choose another --out.")
    print(_QUESTION)
    days = pd.read_csv(BIKES)
    fit = cldrf.fit(days, outcome="casual_share", dose="temperature", covariates=_COVARIATES)
    show_and_write(fit, folder, Asked())
    shutil.copyfile(BIKES, folder / BIKES.name)
    print("\nThe calendar shows what it found:")
    for cluster, share in (days["day"] == "off").groupby(fit.labels).mean().items():
        print(f"  In cluster {cluster}, {share:.0%} of the days are weekends or holidays.")
    print(f"\nThe data are in {folder / BIKES.name}. Open the report: {(folder / 'report.html').resolve().as_uri()}")
