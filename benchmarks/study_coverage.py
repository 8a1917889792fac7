"""How often the 95% intervals of a learner, of imputed tables and of rates hold the truth.

python benchmarks/study_coverage.py [--runs N] [CASE ...]
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np
import study_designs as designs
from sklearn.ensemble import HistGradientBoostingRegressor

import cldrf

DOSES = [-0.5, 0.5, 1.5]
ROLES = {"outcome": "y", "dose": "t", "threads": 1}
BOOSTING = HistGradientBoostingRegressor(max_iter=50, max_depth=4, learning_rate=0.16)


def learnt(design, rng, adjust=BOOSTING, clusters=1):
    study = design(rng, 2000)
    return study, cldrf.fit(study.table, **ROLES, covariates=designs.COVARIATES, adjust=adjust, clusters=clusters)


def imputed(column, count, rng, **options):
    study = designs.with_gaps(rng, 1000, column)
    tables = designs.imputed(study.table, column, list(study.table.columns.drop(column)), count, rng)
    return study, cldrf.fit(tables if count else study.table, **ROLES, covariates=["a"], clusters=1, **options)


def rates(follow_up, rng):
    study = designs.counted(rng, 2000, follow_up)
    return study, cldrf.fit(study.table, **ROLES, covariates=["a"], person_time="years")


_CONFOUNDED = (designs.corner, designs.bent, designs.risk, designs.smooth)
CASES = {
    **{f"learner-{design.__name__}": partial(learnt, design) for design in _CONFOUNDED},
    **{f"flexible-{design.__name__}": partial(learnt, design, adjust="flexible") for design in _CONFOUNDED},
    "learner-kinds": partial(learnt, designs.kinds, clusters=2),
    "flexible-kinds": partial(learnt, designs.kinds, adjust="flexible", clusters=2),
    "imputed-covariate": partial(imputed, "a", 5),
    "imputed-dose": partial(imputed, "t", 5),
    "imputed-line": partial(imputed, "a", 5, terms=["t"], adjust="linear"),
    "complete-rows": partial(imputed, "a", 0),
    "counts": partial(rates, False),
    "follow-up": partial(rates, True),
}


def score(case: str, run: int) -> dict[str, float]:
    """Of the first cluster. The effect is that of the last dose against the first. The curve is scored at each dose."""
    study, fit = CASES[case](np.random.default_rng(run))
    truth = np.array([study.curve(dose) for dose in DOSES])
    effect, curve = fit.contrast(DOSES[0], DOSES[-1]).iloc[0], fit.curves(DOSES)[: len(DOSES)]
    return {
        "bias": effect["estimate"] - (true := truth[-1] - truth[0]),
        "se": effect["se"],
        "effect covered": effect["lower"] <= true <= effect["upper"],
        "curve covered": np.mean((curve["lower"] <= truth) & (truth <= curve["upper"])),
        "clusters": fit.n_clusters,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE")
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cldrf.DataWarning)
    for case in arguments.cases or CASES:
        began = time.process_time()
        scores = [score(case, run) for run in range(arguments.runs)]
        means = ", ".join(f"{name} {np.mean([each[name] for each in scores]):.3f}" for name in scores[0])
        spread, seconds = np.std([each["bias"] for each in scores]), (time.process_time() - began) / arguments.runs
        print(f"{case}: {means}, spread {spread:.3f}, {seconds:.2f} s a run", flush=True)


if __name__ == "__main__":
    main()
