"""Can the default count be believed on real tables? It is tried on a hundred of the studies in real_studies.py.

Those that cldrf refuses, as for a code that means missing, are named and passed over.

Each is fitted with five seeds. The third also has the rows in another order, the fourth the dose's sign changed, and
the fifth those of the numeric covariates. Then the outcome is shuffled, which leaves nothing to find, and then a
cluster is planted in it.

    python benchmarks/real_clusters.py [--tuning] [--figures FOLDER]
"""

import argparse
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from real_studies import Study, checksum, studies
from sklearn.metrics import adjusted_rand_score

import cldrf

TARGETS = {
    "same for five seeds": 0.98,
    "shuffled gives one": 0.99,
    "planted is recovered": 0.9,
}


def fit(study: Study, seed: int = 0, **options: Any) -> cldrf.Fit:
    # Text that mixes words and numbers is refused unless it is declared a category.
    data = study.data.astype(dict.fromkeys(study.data.select_dtypes(exclude=["number", "bool"]), "category"))
    with warnings.catch_warnings(action="ignore", category=cldrf.DataWarning):
        return cldrf.fit(data, **study.roles, seed=seed, threads=1, **options)


def is_accepted(study: Study) -> bool:
    try:
        fit(study, clusters=1, adjust="linear")
    except cldrf.InputError as error:
        print(f"{study.name}: {error}")
        return False
    return True


def draw(study: Study, result: cldrf.Fit, folder: Path) -> None:
    figure = Figure(figsize=(12, 4.5), layout="constrained")
    rows, curves = figure.subplots(1, 2)
    rows.scatter(study.data.iloc[:, 1], study.data.iloc[:, 0], c=result.labels, s=6, cmap="tab10", vmin=0, vmax=10)
    rows.set_title(f"{study.name}: {', '.join(study.data.columns)}", fontsize=8)
    result.plot(ax=curves)
    figure.savefig(folder / f"{study.name.replace('/', '-')}.png")


def score(study: Study, figures: Path | None = None) -> dict[str, Any]:
    rng, result = np.random.default_rng(checksum(study.name)), fit(study)
    count, shuffled = result.n_clusters, fit(study.shuffled(rng))
    if figures and count > 1:
        draw(study, result, figures)
    with_cluster, hidden = study.planted(rng)
    planted = fit(with_cluster)
    data = study.data
    negated = (data.assign(**-part.select_dtypes("number")) for part in (data.iloc[:, 1:2], data.iloc[:, 2:]))
    tables = [data, data.sample(frac=1, random_state=0), *negated]
    others = [fit(Study(study.name, table), seed).n_clusters for seed, table in enumerate(tables, 1)]
    return {
        "rows": len(study.data),
        "clusters": count,
        "with other seeds": others,
        "same for five seeds": set(others) == {count},
        "shuffled gives one": shuffled.n_clusters == 1,
        "planted is recovered": planted.n_clusters > 1 and adjusted_rand_score(hidden, planted.labels) > 0.4,
        "planted gives two": planted.n_clusters == 2,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="the studies that the rules were tuned on")
    parser.add_argument("--figures", type=Path, help="a folder for a figure of each split")
    args = parser.parse_args()
    if args.figures:
        args.figures.mkdir(parents=True, exist_ok=True)
    chosen = list(islice(filter(is_accepted, studies(set_aside=not args.tuning)), 100))
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(pool.map(partial(score, figures=args.figures), chosen), [each.name for each in chosen])
    claims = table.select_dtypes(bool)
    print(table[(table["clusters"] > 1) | ~claims.all(axis=1)].to_string())
    print(f"\n{(table['clusters'] > 1).sum()} of {len(table)} studies are split.\n{claims.mean().to_string()}")
    return int(any(claims[claim].mean() < target for claim, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
