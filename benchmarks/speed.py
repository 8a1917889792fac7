"""cldrf beside its peers, with the same threads. A whole analysis is timed on five designs."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import growth
import numpy as np
import pandas as pd
from designs import DESIGNS
from threadpoolctl import threadpool_limits
from timing import extra_bytes, headings, report, seconds

import cldrf

sys.path.append(str(Path(__file__).parents[1] / "tests"))

LOOP_ROWS = 10**6
TIMED = ["paper-4", "three-fanning", "crossing-skewed", "own-confounding", "one-bent-confounder"]
FLEXMIX = """function(columns) {
  loadNamespace("flexmix")
  rows <- as.data.frame(columns)
  formula <- reformulate(names(rows)[-1], "V1")
  set.seed(0)
  taken <- system.time(flexmix::stepFlexmix(formula, rows, k = 1:7, nrep = 3, verbose = FALSE))
  list(seconds = taken[["user.self"]] + taken[["sys.self"]])
}"""
GROUPED_FLEXMIX = FLEXMIX.replace('reformulate(names(rows)[-1], "V1")', "V1 ~ V2 + V3 | V4")


def table(design, n):
    """The outcome, the dose, and then the covariates."""
    if design in DESIGNS:
        return DESIGNS[design].study(np.random.default_rng(0), n)[0]["data"]
    return cldrf.simulate(design, n).data


def fit(data, threads, **options):
    return cldrf.fit(
        data, outcome="y", dose="t", covariates=list(data.columns.drop(["y", "t"])), threads=threads, **options
    )


def analysis(data, threads):
    result = fit(data, threads)
    return result.curves(), result.pooled.curves()


def per_iteration(run: Callable[[int], int], threads: int) -> float:
    """A long run less a short one, so that set-up and intervals cancel. `run` returns the iterations it made."""
    made = {}
    short, long = (seconds(lambda most=most: made.update({most: run(most)}), 5, threads) for most in (2, 42))
    return (long - short) / (made[42] - made[2])


def lloyd(data, threads):
    from sklearn.cluster import KMeans

    # Standardised, and started inside one cluster, it keeps moving for many iterations.
    points = np.ascontiguousarray((data - data.mean()) / data.std())
    centres = points[np.argsort(points[:, 0])[:4]]
    return per_iteration(lambda most: KMeans(4, init=centres, max_iter=most, tol=0).fit(points).n_iter_, threads)


def loop(method, at_most, threads):
    data = cldrf.simulate("paper-4", LOOP_ROWS).data
    start = slow_start(data, method)
    ours = per_iteration(
        lambda most: fit(data, threads, method=method, start=start, max_iter=most, tol=0).n_iter, threads
    )
    theirs = lloyd(data, threads)
    report(f"An iteration of the {method} loop, per row", ours / LOOP_ROWS, "Lloyd", theirs / LOOP_ROWS, at_most)


def slow_start(data, method):
    """The paper's loop stops when no row moves, so it starts at random. The default loop runs on regardless."""
    if method == "paper":
        return np.random.default_rng(0).integers(4, size=len(data))
    return cldrf.simulate("paper-4", len(data)).labels


def flexmix_seconds(code, columns):
    from real_r import R_ENV

    from cldrf.r.session import Session

    with Session(R_ENV / "lib" / "R") as r:
        return r.call(code, columns.to_numpy(float))["seconds"].item()


def beside_flexmix(n, at_most, threads, designs):
    for design in designs:
        data = table(design, n)
        ours = seconds(partial(analysis, data, threads), 5, threads)
        report(f"{design}, {n:,} rows", ours, "stepFlexmix", flexmix_seconds(FLEXMIX, data), at_most)


def beside_grouped_flexmix(threads):
    import panelled

    data = panelled.two_slopes(0, units=1000, waves=10)
    data["unit"] = data["unit"].factorize()[0]
    ours = seconds(lambda: panelled.fit(data, threads=threads).curves(), 5, threads)
    theirs = flexmix_seconds(GROUPED_FLEXMIX, data[["y", "t", "a", "unit"]])
    report("Clusters of 1,000 units, 10,000 rows", ours, "stepFlexmix", theirs, 1 / 100)


def beside_ols(work, data, at_most, threads):
    import statsmodels.api as sm

    def regression():
        columns = pd.get_dummies(data.drop(columns="y"), drop_first=True, dtype=float)
        return sm.OLS(data["y"], sm.add_constant(columns)).fit(cov_type="HC1").bse

    ours = seconds(partial(analysis, data, threads), 2, threads)
    report(work, ours, "OLS with HC1", seconds(regression, 2, threads), at_most)


def many_rows(n, threads, designs):
    for design in designs:
        data = table(design, n)
        beside_ols(f"{design}, {n:,} rows", data, 0.5, threads)
    memory = extra_bytes(partial(analysis, data, threads))
    report("Its extra memory", memory, "the input", data.to_numpy().nbytes, 1.25, lambda size: f"{size / 1e6:.0f} MB")


def many_columns(threads):
    for clusters in (1, 2):
        data = replace(growth.SIZES["most-columns"], clusters=clusters).table().drop(columns="kind")
        beside_ols(f"500 columns, 10,000 rows, clusters: {clusters}", data, 4, threads)


def two_threads(n, _threads):
    data = cldrf.simulate("paper-4", n).data
    one, two = (seconds(partial(analysis, data, threads), 3, threads) for threads in (1, 2))
    report(f"Two threads, {n:,} rows", two, "one thread", one, 1 / 1.8)


ROWS = {
    "paper": partial(loop, "paper", 0.8),
    "mixture": partial(loop, "mixture", 1.2),
    "800": partial(beside_flexmix, 800, 1 / 100, designs=TIMED),
    "1e5": partial(beside_flexmix, 10**5, 1 / 1000, designs=TIMED[:1]),  # flexmix takes minutes for each
    "units": beside_grouped_flexmix,
    "1e7": partial(many_rows, 10**7, designs=TIMED),
    "columns": many_columns,
    "threads": partial(two_threads, 10**7),
}


def main(rows=ROWS, threads=1):
    import sklearn.cluster  # noqa: F401  (loaded first, or its threads escape the limit)

    headings()
    with threadpool_limits(threads):
        for row in rows:
            ROWS[row](threads)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="1e5 waits minutes for R")
    parser.add_argument("--threads", type=int, default=1)
    main(**vars(parser.parse_args()))
