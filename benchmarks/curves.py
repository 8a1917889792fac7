"""One curve beside mgcv's: its error and coverage on set-aside or published designs, and its time. It needs R.

mgcv is `bam(discrete = TRUE)` with a smooth for the dose, for each covariate and for each product of the two.

    python benchmarks/curves.py accuracy [--published] [--n 1000] [--runs 40]
    python benchmarks/curves.py speed
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from designs import DESIGNS, Array
from published_curves import PUBLISHED_DESIGNS
from set_aside_curves import CURVE_DESIGNS, CurveDesign
from timing import headings, report, seconds

import cldrf
from cldrf.r.session import Session

TIMED = ["one-plain", "one-wave", "one-modified", "one-bent-confounder", "one-multiplicative", "one-mixed-types"]
MGCV = """function(y, t, x, doses) {
  rows <- data.frame(y, t, x)
  size <- sapply(rows, function(values) length(unique(values[seq_len(min(length(values), 1e4))])))
  terms <- sapply(names(rows)[-(1:2)], function(name) {
    if (size[name] < 10) sprintf("%s * t", name)
    else sprintf("s(%s, bs = 'cr') + ti(t, %s, k = %d)", name, name, min(size["t"], 5))
  })
  formula <- reformulate(c(sprintf("s(t, bs = 'cr', k = %d)", min(size["t"], 10)), terms), "y")
  family <- if (all(y %in% 0:1)) binomial() else gaussian()
  time <- system.time(model <- mgcv::bam(formula, family, rows, discrete = TRUE))
  some <- rows[seq_len(min(nrow(rows), 2000)), ]
  curve <- sapply(doses, function(dose) mean(predict(model, transform(some, t = dose), "response")))
  list(curve = curve + mean(y) - mean(predict(model, some, "response")), seconds = sum(time[1:2]))
}"""


def fitted(y: Array, t: Array, x: Array) -> cldrf.Fit:
    return cldrf.fit(outcome=y, dose=t, covariates=x, clusters=1, threads=1)


def score(r: Session, name: str, design: CurveDesign, n: int, runs: int) -> dict[str, float]:
    doses, truth = design.truth()
    samples = [design.draw(np.random.default_rng([n, run, *name.encode()]), n) for run in range(runs)]
    tables = pd.concat([fitted(*sample).curves(doses).assign(truth=truth) for sample in samples], keys=range(runs))
    error = np.sqrt(np.mean((tables["estimate"] - tables["truth"]) ** 2))
    theirs = np.sqrt(np.mean([(r.call(MGCV, *sample, doses)["curve"] - truth) ** 2 for sample in samples]))
    return {
        "error": error,
        "over_mgcv": error / theirs,
        "pointwise": tables["truth"].between(tables["lower"], tables["upper"]).mean(),
        "band": tables["truth"].between(tables["band_lower"], tables["band_upper"]).groupby(level=0).all().mean(),
    }


def accuracy(designs: dict[str, CurveDesign], n: int, runs: int) -> None:
    with Session() as r:
        table = pd.DataFrame({name: score(r, name, design, n, runs) for name, design in designs.items()}).T
    print(table.round(3).to_string())
    print(
        f"Error {np.exp(np.log(table['over_mgcv']).mean()):.2f} of mgcv's (geometric mean). "
        f"Intervals cover {table['pointwise'].mean():.1%} and bands {table['band'].mean():.1%}."
    )


def speed() -> None:
    headings()
    with Session() as r:
        for n, repeats in ((1000, 5), (1_000_000, 1)):
            for name in TIMED:
                rows = DESIGNS[name].study(np.random.default_rng(0), n)[0]["data"].to_numpy(float)
                sample = rows[:, 0], rows[:, 1], rows[:, 2:]
                theirs = min(float(np.squeeze(r.call(MGCV, *sample, np.zeros(1))["seconds"])) for _ in range(repeats))
                report(f"{name}, {n:,} rows", seconds(partial(fitted, *sample)), "mgcv", theirs, 1 / 20)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--published", action="store_true", help="score the published designs")
    parser.add_argument("--n", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=40)
    args = parser.parse_args()
    designs = PUBLISHED_DESIGNS if args.published else CURVE_DESIGNS
    accuracy(designs, args.n, args.runs) if args.what == "accuracy" else speed()
