"""The baselines beside their peers, on one thread, the approximate weights beside the exact, and their coverage."""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
from bent_designs import SHAPES, bent
from threadpoolctl import threadpool_limits
from timing import duration, extra_bytes, report, seconds

import cldrf
from cldrf.core import core
from cldrf.r.session import Session

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from dosed import MODELS, arrays, dosed
from independence_twin import confounded, criterion
from real_r import R_ENV

OSQP = """function(dose, covariates) {
  loadNamespace("osqp")
  taken <- system.time(independence_weights(dose, covariates, 0))
  list(seconds = taken[["user.self"]] + taken[["sys.self"]])
}"""


def numpy_hirano_imbens(y, t, x, doses):
    """The default terms, and no intervals."""
    design = np.column_stack([np.ones_like(t), x])
    expected = design @ np.linalg.lstsq(design, t)[0]
    sigma = np.sqrt(np.sum((t - expected) ** 2) / (len(t) - design.shape[1]))

    def density(dose):
        return np.exp(-0.5 * ((dose - expected) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))

    def height(dose):
        scores = density(dose)
        return alpha @ [1, dose, dose**2, scores.mean(), scores @ scores / len(t), dose * scores.mean()]

    gps = density(t)
    alpha = np.linalg.lstsq(np.column_stack([np.ones_like(t), t, t**2, gps, gps**2, t * gps]), y)[0]
    return [height(dose) for dose in doses]


def hirano_imbens(rows, model="normal"):
    return cldrf.hirano_imbens(**arrays(*rows), dose_model=model, threads=1).curves()


def beside_numpy():
    rows = dosed("normal", 10**6)
    curves = hirano_imbens(rows)
    peer = partial(numpy_hirano_imbens, *rows, curves.dose)
    np.testing.assert_allclose(curves.estimate, peer(), atol=1e-8)
    ours = seconds(partial(hirano_imbens, rows))
    report("Hirano-Imbens with intervals, 10⁶ rows, 50 doses", ours, "numpy without", seconds(peer), 1 / 2)
    for model in MODELS[1:]:
        print(f"  with a {model} dose: {duration(seconds(partial(hirano_imbens, dosed(model, 10**6), model)))}")


def weigh(dose, covariates):
    return cldrf.independence_weights(outcome=dose + covariates[:, 0], dose=dose, covariates=covariates, threads=1)


def beside_osqp():
    with Session(R_ENV / "lib" / "R") as r:
        for p in (2, 6):
            data = confounded(2000, p)
            ours, theirs = seconds(partial(weigh, *data)), r.call(OSQP, *data)["seconds"].item()
            report(f"Independence weights, 2,000 rows, {p} covariates", ours, "OSQP", theirs, 1 / 50)


def at_scale():
    for n in (250_000, 10**6):
        work = partial(weigh, *confounded(n, 6))
        memory, taken = extra_bytes(work), seconds(work, 1)
        print(f"Independence weights, {n:,} rows, 6 covariates: {duration(taken)}, {memory / n:.0f} bytes a row")


def cover_weights(runs=200):
    """The noise is small, so that the bias of smoothing shows."""
    doses = np.linspace(-2, 2, 9)
    for name, shape in SHAPES.items():
        tables = [cldrf.independence_weights(**bent(shape, 1000, s), threads=1).curves(doses) for s in range(runs)]
        truth = shape(doses)
        each = np.array([(table.lower < truth) & (truth < table.upper) for table in tables]).mean(axis=0)
        band = np.mean([((table.band_lower < truth) & (truth < table.band_upper)).all() for table in tables])
        print(f"Independence weights, {name}: cover {each.mean():.1%} (worst {each.min():.0%}), bands {band:.0%}")


def by_rows():
    whole(*confounded(100, 1))  # so that no import is timed
    designs = {f"{p} covariates": partial(confounded, p=p) for p in (1, 2, 6, 20)} | {"7 indicators": indicated}
    for name, design in designs.items():
        taken = [seconds(partial(whole, *design(n)), 1) for n in (2000, 10_000)]
        print(f"Independence weights, {name}: {duration(taken[0])} at 2,000 rows, {duration(taken[1])} at 10,000")


def indicated(n):
    dose, covariates = confounded(n, 7)
    return dose, 1.0 * (covariates > 0.8)


def whole(dose, covariates):
    return cldrf.independence_weights(
        outcome=np.sin(dose) + covariates[:, 0], dose=dose, covariates=covariates, threads=1
    ).curves()


def beside_exact():
    for p in (2, 6):
        data = confounded(10_000, p)
        best, near = core.independence_weights(*data), core.independence_weights(*data, exact_up_to=0)
        reached, reported = criterion(*data, near.weights) / best.criterion, near.criterion / best.criterion
        print(f"10,000 rows, {p} covariates: approximate weights reach {reached:.2f}× the minimum, say {reported:.2f}×")


ROWS = {
    "numpy": beside_numpy,
    "osqp": beside_osqp,
    "scale": at_scale,
    "rows": by_rows,
    "exact": beside_exact,
    "coverage": cover_weights,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    with threadpool_limits(1):
        for row in parser.parse_args().rows:
            ROWS[row]()
