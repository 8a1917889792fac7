"""How often unit= finds the right number of clusters, and whether the steeper one's interval covers its slope."""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from panelled import fit, panel

STEEP = 1.5


def designs(rng, units):
    """By name: the true number of clusters, then the arguments of `panel`."""
    two, same, levels = rng.choice([0.2, STEEP], units, p=[0.6, 0.4]), np.ones(units), rng.integers(2, size=units)

    def drift(rows):
        return rng.normal(size=(units, rows // units)).cumsum(axis=1).ravel()

    return {
        "Normal slopes": (1, rng.normal(1, 0.6, units), {}),
        "Gamma slopes": (1, rng.gamma(2, 0.5, units), {"waves": 25}),
        "Uniform slopes": (1, rng.uniform(0, 3, units), {"waves": 25}),
        "Two levels": (1, same, {"levels": 8 * levels}),
        "One curve, two ranges of dose": (1, same, {"bend": 0.3, "shifts": 4 * levels}),
        "Lognormal noise": (1, same, {"noise": lambda rows: rng.lognormal(size=rows)}),
        "Noise that is a random walk": (1, same, {"noise": drift}),
        "Slopes of 0.2 and 1.5, 12 waves": (2, two, {"levels": rng.normal(size=units)}),
        "The same, 6 waves": (2, two, {"levels": rng.normal(size=units), "waves": 6}),
        "The same, 3 waves": (2, two, {"levels": rng.normal(size=units), "waves": 3}),
    }


def score(name, units, runs, seed):
    right, covered = [], []
    for run in range(runs):
        rng = np.random.default_rng([seed, units, run])
        count, slopes, options = designs(rng, units)[name]
        result = fit(panel(rng, slopes, **options), fixed_effects=["unit"] * (run % 2), threads=1)
        right.append(result.n_clusters == count)
        if result.n_clusters == count == 2:
            steeper = result.contrast(0, 1).sort_values("estimate").iloc[-1]
            covered.append(steeper.lower < STEEP < steeper.upper)
    return f"{np.mean(right):.0%}" + (f" (covers {np.mean(covered):.0%})" if len(covered) >= runs / 2 else "")


def main(runs, seed):
    print("| Design | 50 units | 200 units |\n|---|---|---|")
    for name in designs(np.random.default_rng(), 1):
        print(f"| {name} | {score(name, 50, runs, seed)} | {score(name, 200, runs, seed)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="half of them with fixed effects")
    parser.add_argument("--seed", type=int, default=9000)
    main(**vars(parser.parse_args()))
