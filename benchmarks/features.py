"""Every feature through Python, the shell and R, ranked by its time over what the work needs.

The need is the same kind of work done barely by a library: regressions by numpy, a file read by its reader, a line
drawn by matplotlib. For the shell it is the Python calls and the libraries' imports, and for R the Python calls.
Times are processor time on one thread.
"""

import argparse
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir
from copy import copy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.parquet
from matplotlib import pyplot
from surveys import SURVEYS, Survey
from threadpoolctl import threadpool_limits
from timing import duration, seconds

import cldrf
from cldrf.data import read_sample

R_BIN = Path(os.environ.get("CLDRF_R_ENV", Path(sys.prefix) / "r")) / "bin"
FIGURES = ("curves", "slopes", "selection", "balance", "overlap", "membership", "profiles")
UNNOTICED = 1e-3  # seconds, added to every need
LONG = 2  # seconds
SEARCH_ROWS, SEARCH_STEPS, DRAWS = 20_000, 100, 19
FILES = {  # the most cells, a writer and a bare reader
    "csv": (10**8, lambda table, path: pyarrow.csv.write_csv(pyarrow.table(table), path), pyarrow.csv.read_csv),
    "parquet": (10**8, pd.DataFrame.to_parquet, pyarrow.parquet.read_table),
    "dta": (2 * 10**7, partial(pd.DataFrame.to_stata, write_index=False), pd.read_stata),
    "xlsx": (2 * 10**5, partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
}
LEARNER_ROWS, IMPUTATIONS, UNIT_ROWS = 10**5, 3, 10
OPTIONS = {  # on the columns of `with_design`
    "logit": {"outcome": "event"},
    "log": {"outcome": "count", "link": "log", "clusters": 1},
    "person_time": {"outcome": "count", "person_time": "years", "clusters": 1},
    "unit": {"unit": "person"},
    "fixed_effects": {"fixed_effects": ["person", "wave"]},
    "strata": {"strata": "stratum", "correlated_within": "person", "clusters": 1},
    "learner": {"adjust": "boosting", "clusters": 1},
}
IN_R = {
    "curves": "curves(fit)",
    "summary": "format(fit)",
    "membership": "fit$membership",
    "balance": "balance(fit)",
    "predict": "predict(fit, data)",
    "report": "report(fit, 'r.html')",
    "contrasts": "contrast(fit, 0, seq(0.1, 1, 0.1))",
    "slopes by": "average_slope(fit, by = 'x1')",
    "sensitivity": "sensitivity(fit)",
    "table": "toLatex(results_table(list(a = fit, b = fit), doses = 0:1))",
    "save": "write_cldrf(fit, 'r.cldrf')",
    "load": "read_cldrf('r.cldrf')",
}
R_SCRIPT = """
library(cldrf)
report(cldrf(y ~ t | x1, simulate_study("paper-3")$data), "r.html")  # so that no import is timed
data <- read.csv("{file}", colClasses = sapply(read.csv("{file}", nrows = 1000), class))
timed <- function(work) sum(system.time(suppressWarnings(work))[1:2])
cat(apply(replicate({repeats}, c({calls})), 1, min))
"""


class Timing(NamedTuple):
    feature: str
    taken: float
    need: float

    @property
    def distance(self) -> float:
        return self.taken / (self.need + UNNOTICED)


class Bench:
    """One survey's features. Its files go to the working folder."""

    def __init__(self, survey: Survey, repeats: int) -> None:
        self.survey, self.table = survey, survey.table()
        self.repeats = repeats if survey.rows * survey.columns < 10**5 else 1
        self.fresh = self.fitted()
        str(fit := copy(self.fresh))
        self.fit = fit  # once printed, it has its pooled curve and its average slopes
        self.regression = self.time(self.bare_regression()) * survey.rows / min(survey.rows, SEARCH_ROWS)
        self.search = SEARCH_STEPS * survey.clusters * self.regression * min(SEARCH_ROWS / survey.rows, 1)
        self.one_pass = survey.clusters * self.regression

    def time(self, work) -> float:
        """Short work is repeated, as a first run also pays the system for new memory."""
        first = seconds(work, 1)
        return min(first, seconds(work, max(self.repeats - 1, 1))) if first < LONG else first

    def fitted(self, data=None):
        return cldrf.fit(self.table if data is None else data, **self.survey.roles, threads=1)

    def bare_regression(self):
        x = np.random.default_rng(0).normal(size=(self.survey.columns, min(self.survey.rows, SEARCH_ROWS)))
        return lambda: np.linalg.solve(x @ x.T, x @ x[0]) @ x

    def calls(self) -> dict:
        """Each works on a copy of the fit, which has not kept an earlier answer."""
        return {
            "fit": self.fitted,
            "summary": lambda: str(copy(self.fresh)),
            "curves": self.fit.curves,
            "slopes": self.fit.slopes,
            "contrast": lambda: self.fit.contrast(0, 1),
            "contrasts": lambda: self.fit.contrast(0, np.linspace(0.1, 1, 10)),
            "average_slope": lambda: copy(self.fresh).average_slope(),
            "slopes by": lambda: self.fit.average_slope(by="x1"),
            "sensitivity": lambda: copy(self.fit).sensitivity(),
            "table": lambda: cldrf.table({"a": self.fit, "b": self.fit}, [0, 1]).to_latex(),
            "coefficients": self.fit.coefficients,
            **({"compare": lambda: self.fit.compare(0, 1)} if self.fit.n_clusters > 1 else {}),
            **{name: lambda name=name: getattr(copy(self.fit), name) for name in ("labels", "membership", "gps")},
            **{name: lambda name=name: getattr(copy(self.fit), name)() for name in ("balance", "overlap", "profiles")},
            "predict": lambda: self.fit.predict(self.table),
            "save": lambda: self.fit.save("fit.cldrf"),
            "load": lambda: cldrf.load("fit.cldrf"),
            "report": lambda: copy(self.fit).report("report.html"),
        }

    def python(self) -> Iterator[Timing]:
        needs = {"fit": self.search + 5 * self.one_pass, "report": len(FIGURES) * self.time(bare_figure)}
        needs |= dict.fromkeys(("labels", "membership", "gps"), self.one_pass)
        needs |= dict.fromkeys(("balance", "overlap", "profiles", "predict"), 2 * self.one_pass)
        needs |= dict.fromkeys(("average_slope", "sensitivity"), 2 * self.one_pass)
        needs |= dict.fromkeys(("summary", "slopes by"), 5 * self.one_pass)
        needs["report"] += needs["balance"]
        numbers = np.random.default_rng(0).normal(size=self.survey.clusters * self.survey.columns**2).tolist()
        needs |= dict.fromkeys(("save", "load"), self.time(lambda: json.dumps(numbers)))
        for name, work in self.calls().items():
            yield Timing(name, self.time(work), needs.get(name, 0))

    def options(self) -> Iterator[Timing]:
        """A fit with each option and its summary. In Python the need is that of the default."""
        table, plain = with_design(self.table, self.fit.labels), self.time(lambda: str(self.fitted()))
        FILES["csv"][1](table, "design.csv")
        imports = self.process(["-c", "import pandas, pyarrow.csv"])
        chosen = {name: each for name, each in OPTIONS.items() if name != "learner" or len(table) <= LEARNER_ROWS}
        calls, taken = {}, {}
        for name, options in chosen.items():
            roles = self.survey.roles | options
            taken[name] = self.time(lambda roles=roles: str(cldrf.fit(table, **roles, threads=1)))
            yield Timing(f"fit: {name}", taken[name], plain)
            yield Timing(f"shell: {name}", self.process(command_for("design.csv", roles)), taken[name] + imports)
            calls[name] = f"format({call_in_r(roles)})"
        for name, in_r in self.timed_in_r("design.csv", calls).items():
            yield Timing(f"R: {name}", in_r, taken[name])
        copies = [self.table.assign(x1=self.table.x1 + number * (self.table.t > 2)) for number in range(IMPUTATIONS)]
        yield Timing("fit: imputed", self.time(lambda: str(self.fitted(copies))), IMPUTATIONS * plain)

    def resampling(self) -> Iterator[Timing]:
        yield Timing("test_clusters", seconds(lambda: self.fit.test_clusters(DRAWS), 1) / DRAWS, self.search)
        yield Timing("bootstrap", seconds(lambda: self.fit.bootstrap(2), 1) / 2, self.search + 5 * self.one_pass)

    def figures(self) -> Iterator[Timing]:
        fit, need = copy(self.fit), self.time(bare_figure)
        fit.balance()
        for kind in FIGURES:
            yield Timing(f"figure: {kind}", self.time(lambda kind=kind: saved(fit.plot(kind))), need)

    def reading(self) -> Iterator[Timing]:
        read = partial(read_sample, **self.survey.roles)
        numbers = np.ascontiguousarray(self.table.select_dtypes("number"))
        need, formula = self.time(numbers.copy), " + ".join(self.survey.roles["covariates"])
        arrays = {"outcome": numbers[:, 0], "dose": numbers[:, 1], "covariates": numbers[:, 2:]}
        yield Timing("read: table", self.time(lambda: read(self.table)), need)
        yield Timing("read: arrays", self.time(lambda: read_sample(None, **arrays)), need)
        yield Timing("read: formula", self.time(lambda: read(self.table, covariates=formula)), need)
        for suffix, (most, _, bare) in FILES.items():
            if self.table.size <= most:
                path = self.file(suffix)
                yield Timing(f"read: {suffix}", self.time(partial(read, path)), self.time(partial(bare, path)))

    def shell(self) -> Iterator[Timing]:
        command = command_for(self.file("csv"), self.survey.roles)
        work = self.time(lambda: str(self.fitted("data.csv")))
        yield Timing("shell: fit", self.process(command), work + self.process(["-c", "import pandas, pyarrow.csv"]))
        work += sum(self.time(self.calls()[name]) for name in ("membership", "report"))
        imports = self.process(["-c", "import pandas, pyarrow.csv, matplotlib.figure"])
        yield Timing("shell: fit --out", self.process([*command, "--out", "out"]), work + imports)
        table = self.process(["-m", "cldrf", "table", "out", "--out", "table.tex"])
        yield Timing("shell: table", table, self.time(self.calls()["table"]) + self.process(["-c", "import numpy"]))

    def r(self) -> Iterator[Timing]:
        calls = {"fit": f"fit <<- {call_in_r(self.survey.roles)}"} | IN_R
        for name, taken in self.timed_in_r(self.file("csv"), calls).items():
            yield Timing(f"R: {name}", taken, self.time(self.calls()[name]))

    def timed_in_r(self, file: str, calls: dict[str, str]) -> dict[str, float]:
        environment = os.environ | {"R_LIBS": str(Path.cwd()), "RETICULATE_PYTHON": sys.executable}
        run = partial(subprocess.run, env=environment, check=True, capture_output=True, text=True)
        run([R_BIN / "R", "CMD", "INSTALL", Path(__file__).parents[1] / "r-bridge" / "cldrf"])
        script = R_SCRIPT.format(
            file=file, repeats=self.repeats, calls=", ".join(map("timed({})".format, calls.values()))
        )
        return dict(zip(calls, map(float, run([R_BIN / "Rscript", "-"], input=script).stdout.split()), strict=True))

    def file(self, suffix: str) -> str:
        if not Path(path := f"data.{suffix}").exists():
            FILES[suffix][1](self.table, path)
        return path

    def process(self, arguments: list[str]) -> float:
        def once() -> float:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

        return min(once() for _ in range(self.repeats))


PARTS = ("python", "options", "resampling", "figures", "reading", "shell", "r")


def with_design(table: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    """With a yes/no outcome, a count, and people who are seen in several waves and stay in one cluster."""
    rng, place = np.random.default_rng(0), labels.argsort(kind="stable").argsort()
    person, years, rank = place // UNIT_ROWS, rng.uniform(0.5, 5, len(table)), table.y.rank(pct=True)
    ids = {"person": person, "wave": place % UNIT_ROWS, "stratum": person % 8}
    return table.assign(event=1 * (rng.random(len(table)) < rank), count=rng.poisson(years * rank), years=years, **ids)


def command_for(file: str, options: dict) -> list[str]:
    words = [[f"--{name.replace('_', '-')}", *map(str, np.atleast_1d(value))] for name, value in options.items()]
    return ["-m", "cldrf", "fit", file, *chain.from_iterable(words), "--threads", "1"]


def call_in_r(options: dict) -> str:
    rest = dict(options)
    formula = f"{rest.pop('outcome')} ~ {rest.pop('dose')} | {' + '.join(rest.pop('covariates'))}"
    named = (
        f"{name} = {'~' + ' + '.join(value) if isinstance(value, list) else repr(value)}"
        for name, value in rest.items()
    )
    return f"cldrf({', '.join([formula, 'data', *named])}, threads = 1)"


def bare_figure() -> None:
    figure, ax = pyplot.subplots(layout="constrained")
    ax.plot([0, 1])
    saved(figure)


def saved(figure) -> None:
    figure.savefig(io.BytesIO(), format="svg")
    pyplot.close(figure)


def measure(survey: Survey, parts=PARTS, repeats: int = 3) -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", cldrf.DataWarning)
        bench = Bench(survey, repeats)
        return [timing for part in parts for timing in getattr(bench, part)()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surveys", nargs="+", choices=SURVEYS, default=list(SURVEYS))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    matplotlib.use("agg")
    measure(SURVEYS["tiny"], set(arguments.parts) - {"options", "shell", "r"}, 1)  # so that no import is timed
    timings = [(name, timing) for name in arguments.surveys for timing in measure(SURVEYS[name], arguments.parts)]
    print(f"{'feature':22}{'survey':10}{'time':>10}{'need':>10}{'times the need':>16}")
    for name, timing in sorted(timings, key=lambda pair: -pair[1].distance):
        taken, need = duration(timing.taken), duration(timing.need + UNNOTICED)
        print(f"{timing.feature:22}{name:10}{taken:>10}{need:>10}{timing.distance:>16.1f}")


if __name__ == "__main__":
    main()
