"""Is the default fit right? Its count of clusters, its error and its intervals' coverage on designs with known answers.

python benchmarks/scorecard.py [--n 800] [--runs 100] [--tests] [--unseen | --skewed | --effects] [NAME ...]
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from designs import DESIGNS, Array, truth
from effect_designs import EFFECTS
from panel_designs import PANELS, Panel
from unseen_designs import SKEWED, UNSEEN

import cldrf

EVERY = DESIGNS | UNSEEN | SKEWED | PANELS


def best_match(members: Array, labels: Array, clusters: int) -> int:
    shared = np.bincount(labels[members], minlength=clusters)
    return int(np.argmax(shared / (members.sum() + np.bincount(labels, minlength=clusters) - shared)))


def score_run(name: str, n: int, seed: int, tests: bool = False) -> dict[str, float]:
    rng = np.random.default_rng([n, seed, *name.encode()])
    if name in EFFECTS:
        return EFFECTS[name].score(rng, n)
    design = EVERY[name]
    arguments, true_labels = design.study(rng, n)
    default = cldrf.fit(**arguments, threads=1)
    fit = cldrf.fit(**arguments, clusters=len(design.shares), threads=1) if design.parallel else default
    misses, widths, covered, banded = [], [], [], []
    curves = design.truth if isinstance(design, Panel) else truth(design, max(400_000, 10 * n))
    for cluster, (doses, curve) in enumerate(curves):
        table = fit.curves(doses)
        own = table["cluster"].to_numpy() == best_match(true_labels == cluster, fit.labels, fit.n_clusters)
        estimate, se, upper, band = (
            table[column].to_numpy()[own] for column in ("estimate", "se", "upper", "band_upper")
        )
        misses.append(miss := np.abs(estimate - curve))
        widths.append(se)
        covered.append(miss <= upper - estimate)
        banded.append((miss <= band - estimate).all())
    scores: dict[str, Any] = {
        "too_few": default.n_clusters < design.clusters,
        "too_many": default.n_clusters > design.clusters,
        "error": np.sqrt(np.mean(np.square(misses))),
        "se": np.sqrt(np.mean(np.square(widths))),
        "pointwise": np.mean(covered),
        "band": np.mean(banded),
    }
    if isinstance(design, Panel):  # The average effect's error would hide a fault in the curve's shape.
        effect = fit.contrast(doses[2], doses[6]).iloc[0]
        scores["effect"] = effect.lower <= curve[6] - curve[2] <= effect.upper
    return scores | ({"rejects": fit.test_clusters(draws=39).p_value <= 0.05} if tests else {})


def score(name: str, n: int, runs: int, tests: bool = False, first_seed: int = 0) -> dict[str, float]:
    scores = pd.DataFrame([score_run(name, n, first_seed + run, tests) for run in range(runs)])
    return {str(column): float(value) for column, value in scores.mean().items()}


def slack(runs: int) -> float:
    """Two errors of the simulation."""
    return float(2 * np.sqrt(0.95 * 0.05 / runs))


def coverages(name: str, scores: dict[str, float]) -> list[float]:
    kinds = scores.keys() - {"named"} if name in EFFECTS else scores.keys() & {"pointwise", "effect"}
    return [scores[kind] for kind in kinds]


def holds(name: str, scores: dict[str, float], runs: int) -> bool:
    """The right count in 97% of runs, and at least 93% coverage, each give or take the slack."""
    right = name in EFFECTS or scores["too_few"] + scores["too_many"] <= 0.03 + slack(runs)
    return right and min(coverages(name, scores)) >= 0.93 - slack(runs)


def too_wide(name: str, scores: dict[str, float], runs: int) -> bool:
    """Coverage over 97% and the slack, where the data do more than bound the curves. It takes many runs to show."""
    return (name in EFFECTS or not EVERY[name].bounded) and max(coverages(name, scores)) > 0.97 + slack(runs)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DESIGNS | PANELS | EFFECTS))
    parser.add_argument("--n", type=int, default=800)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--tests", action="store_true", help="also how often test_clusters() rejects at 5%%")
    parser.add_argument("--unseen", action="store_true", help="the designs that the rules were not tuned on")
    parser.add_argument("--skewed", action="store_true", help="lines that cross under skewed noise")
    parser.add_argument("--effects", action="store_true", help="the intervals of slopes, ratios and sensitivity")
    args = parser.parse_args(arguments)
    designs = UNSEEN if args.unseen else SKEWED if args.skewed else DESIGNS | PANELS
    names = args.names or [name for name, design in designs.items() if design.least_rows <= args.n]
    names = list(EFFECTS) if args.effects and not args.names else names
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(partial(score, n=args.n, runs=args.runs, tests=args.tests, first_seed=args.seed), names))
    table = pd.DataFrame(rows, index=names)
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
    scored = dict(zip(names, rows, strict=True))
    missed = [name for name in names if not holds(name, scored[name], args.runs)]
    if 0.97 + slack(args.runs) < 1:
        missed += [name for name in names if name not in missed and too_wide(name, scored[name], args.runs)]
    else:
        print(f"Whether intervals are too wide is not judged: {args.runs} runs cannot show it. Give --runs 400.")
    print(f"{len(names) - len(missed)} of {len(names)} designs hold.", *(["Missed:", *missed] if missed else []))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
