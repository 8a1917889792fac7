"""`cldrf ate`, `cldrf gp-matching` and `cldrf three-stage`."""

import argparse
from typing import Any

import cldrf
from cldrf.cli import arguments as shared
from cldrf.cli.results import write_tables
from cldrf.errors import InputError


def register(commands: Any) -> None:
    ate = _command(commands, "ate", "the average effect of a yes/no treatment", run_ate)
    ate.add_argument("--propensity-covariates", nargs="+", metavar="X", help="default: the covariates")
    ate.add_argument("--method", help="difference, regression, interacted, ipw, ipw_normalised, aipw (default), forest")
    ate.add_argument("--estimand", help="ate (default), or att for the effect on the treated")
    ate.add_argument("--trim", nargs="+", type=float, metavar="P", help="keep propensities between two values")
    ate.add_argument("--bootstrap", type=int, metavar="N", help="also repeat every step on N resamples")

    matching = _command(commands, "gp-matching", "a yes/no treatment's effect on the treated", run_matching)
    matching.add_argument("--draws", type=int, metavar="N", help="default: 4000")

    stages = _command(commands, "three-stage", "a yes/no treatment's effect in each hidden cluster", run_stages)
    stages.add_argument("--features", nargs="+", required=True, metavar="X", help="what reveals the clusters")
    stages.add_argument(
        "--clusters", type=shared.cluster_counts, metavar="N", help="a number (default: 2), auto, or as in 2-5"
    )

    for parser in (ate, stages):
        parser.add_argument("--weights", metavar="COLUMN", help="sampling weights")
        shared.add_one_way(parser)


def _command(commands: Any, name: str, summary: str, run: Any) -> argparse.ArgumentParser:
    parser = shared.add_command(commands, name, summary, run)
    parser.add_argument("data", metavar="FILE", help="a CSV, Parquet, Excel, Stata, SPSS or SAS file")
    shared.add_columns(parser, "treatment")
    parser.add_argument(
        "--treated", metavar="LABEL", help="the label that means treated, unless it is plain, as 1 or yes is"
    )
    parser.add_argument("--level", type=float, help="of the intervals; default: 0.95")
    parser.add_argument("--seed", type=int, help="default: 0")
    parser.add_argument("--threads", type=int, metavar="N", help="default: all processors")
    shared.add_out(parser)
    return parser


def run_ate(arguments: argparse.Namespace) -> None:
    folder, options = shared.output_folder(arguments), _options(arguments)
    draws = options.pop("bootstrap", None)
    result = cldrf.binary.ate(**options)
    resampled = [] if draws is None else [result.bootstrap(draws, options.get("seed", 0))]
    print(result, *resampled, sep="\n\n")
    if folder:
        tables = {"effect": _effect(result), "balance": result.balance(), "overlap": result.overlap()}
        write_tables(tables | ({"bootstrap": {"estimate": resampled[0].draws}} if resampled else {}), folder)


def run_matching(arguments: argparse.Namespace) -> None:
    folder, options = shared.output_folder(arguments), _options(arguments)
    options.setdefault("covariates", ())
    print(result := cldrf.binary.gp_matching(**options))
    if folder:
        write_tables(
            {"effect": _effect(result), "draws": result.posterior(), "convergence": result.convergence()}, folder
        )


def run_stages(arguments: argparse.Namespace) -> None:
    from cldrf.result.tables import label_table

    folder = shared.output_folder(arguments)
    if "covariates" in arguments:
        raise InputError("three-stage adjusts for no covariates. Give the columns as --features.")
    print(result := cldrf.binary.three_stage(**_options(arguments)))
    if folder:
        labels = label_table(result.labels, result.membership)
        write_tables({"effects": result.effects, "labels": labels, "profiles": result.profiles()}, folder)


def _options(arguments: argparse.Namespace) -> dict[str, Any]:
    """A lone word may be a formula."""
    options = shared.options_of(arguments)
    lone = [name for name in ("propensity_covariates", "features") if len(options.get(name, ())) == 1]
    return options | {name: options[name][0] for name in lone}


def _effect(result: Any) -> dict[str, Any]:
    return {name: [getattr(result, name)] for name in ("estimate", "se", "lower", "upper", "n")}
