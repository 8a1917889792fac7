"""`cldrf hirano-imbens` and `cldrf independence-weights`."""

import argparse
from typing import Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.cli import effects, estimate
from cldrf.cli.results import show_and_write


def register(commands: Any) -> None:
    gps = shared.add_command(commands, "hirano-imbens", "one curve, by the generalised propensity score", run_gps)
    weights = shared.add_command(commands, "independence-weights", "one curve, by balancing weights", run_weights)
    for parser in (gps, weights):
        shared.add_data(parser, designed=parser is gps)
        shared.add_curve_options(parser)
        effects.add_options(parser)
    estimate.add_options(gps)
    shared.add_gps_options(gps.add_argument_group("model"))
    weights.add_argument("--penalty", type=float, help="evens out the weights; default: 0")
    weights.add_argument("--span", type=float, help="the share of the rows in the curve's window; default: chosen")
    weights.add_argument("--seed", type=int, help="default: 0")


def run_gps(arguments: argparse.Namespace) -> None:
    estimate.run(cldrf.hirano_imbens, arguments)


def run_weights(arguments: argparse.Namespace) -> None:
    folder, options = shared.output_folder(arguments), shared.options_of(arguments)
    asked = effects.Asked.taken_from(options)
    show_and_write(cldrf.independence_weights(**options), folder, asked)
