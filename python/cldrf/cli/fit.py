"""`cldrf fit`."""

import argparse
from typing import Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.cli import effects, estimate


def register(commands: Any) -> None:
    parser = shared.add_command(commands, "fit", "find clusters and their dose-response curves", run)
    shared.add_data(parser)
    shared.add_curve_options(parser)
    effects.add_options(parser, modelled=True)
    estimate.add_options(parser)
    model = parser.add_argument_group("model")
    model.add_argument(
        "--clusters", type=shared.cluster_counts, metavar="N", help="auto (default), a number, or a range as in 2-5"
    )
    model.add_argument("--unit", metavar="COLUMN", help="units, each of which lies whole in one cluster")
    model.add_argument("--fixed-effects", nargs="+", metavar="COLUMN", help="columns whose levels are absorbed")
    model.add_argument("--method", help="mixture (default) or paper")
    shared.add_gps_options(model)
    model.add_argument("--link", help="auto (default), identity, log or logit")
    model.add_argument("--person-time", metavar="COLUMN", help="the time in which the outcome's events were counted")
    model.add_argument("--adjust", help="flexible (default), linear (as written), or a learner: boosting or forest")
    model.add_argument("--start", metavar="COLUMN", help="labels to start from, instead of a search")
    model.add_argument("--max-iter", type=int, metavar="N", help="default: 200")
    model.add_argument("--tol", type=float, help="the change per row at which the loop stops")
    model.add_argument("--seed", type=int, help="default: 0")


def run(arguments: argparse.Namespace) -> None:
    estimate.run(cldrf.fit, arguments)
