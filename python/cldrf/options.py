"""The user's options, checked and put in the core's terms."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from inspect import signature
from numbers import Integral, Real
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from cldrf import dose_models, processors
from cldrf.data.checks import FEW_DOSES
from cldrf.data.labels import Labels
from cldrf.data.sample import Codes, Rows
from cldrf.data.schema import Schema
from cldrf.data.table import is_path
from cldrf.errors import InputError
from cldrf.limits import check_clusters
from cldrf.records import Adjustment, Family, Limits, Link, Options
from cldrf.terms import TERMS

type Clusters = str | int | Iterable[int]
LEARNERS = ("boosting", "forest")
LEARNT_COLUMNS = ("learnt dose", "learnt outcome")  # the last covariates of a fit with a learner


@dataclass(frozen=True)
class File:
    """How the data's file was read. Its folder is left out, as fits and reports are shared."""

    name: str
    encoding: str | None
    sheet: str | int | None

    @property
    def options(self) -> dict[str, Any]:
        return {"encoding": self.encoding, "sheet": self.sheet}


@dataclass(frozen=True, eq=False)
class Settings(Options):
    """The core's options, and what else it takes to repeat a fit."""

    trim: float | list[float] | None = None
    file: File | None = None
    groups_are_a_fit: bool = False
    auto_link: bool = True  # the outcome's values chose the link
    yes_no: bool = False  # the outcome has two values
    dose_values: Sequence[float] = ()  # all of them, if they are few
    learner: str | None = None  # the regressor behind the last two covariates, as it prints
    stepwise: bool = False  # saved by release 0.1, which chose the outcome model's terms by BIC


def refusing_panel_options[**P, R](estimator: Callable[P, R]) -> Callable[P, R]:
    """For an estimator that lacks some of them. Python's own message would give no cure."""
    cures = {
        "unit": "Give the units as correlated_within, or use cldrf.fit.",
        "fixed_effects": "Give a column with few levels as a covariate, as in C(year), or use cldrf.fit.",
        "person_time": "Use cldrf.fit, with groups= for the rates of known groups.",
        "strata": "Leave it out, which errs on the side of wide intervals, or use cldrf.fit.",
    }
    lacking = cures.keys() - signature(estimator).parameters.keys()

    @wraps(estimator)
    def refusing(*arguments: P.args, **options: P.kwargs) -> R:
        for name in sorted(lacking & options.keys()):
            raise InputError(f"{estimator.__name__} does not take {name}. {cures[name]}")
        return estimator(*arguments, **options)

    return refusing


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def whole_number(name: str, value: object, least: int, most: int = 2**31 - 1) -> int:
    """Whole floats pass, since R has little else."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not least <= (number := int(value)) <= most:  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(number)


def seed_of(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


def thread_count(threads: object) -> int:
    if threads is not None:
        return whole_number("threads", threads, 1, 4096)
    return processors.available()


def allowed_counts(clusters: Clusters) -> list[int]:
    """The numbers of clusters to choose from; none for any."""
    if isinstance(clusters, str):
        if clusters != "auto":
            raise InputError(f'clusters must be "auto", a number or a range, not {clusters!r}.')
        return []
    counts = set()
    for count in clusters if isinstance(clusters, Iterable) else [clusters]:
        counts.add(number := whole_number("clusters", count, 1))
        check_clusters(number)
    if not counts:
        raise InputError("clusters is empty. Give a number, or a range such as range(2, 6).")
    return sorted(counts)


def powers_of(terms: str | Sequence[str]) -> list[tuple[int, int]]:
    names = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    if not names:
        raise InputError(f"terms is empty. Choose from {', '.join(TERMS)}.")
    return [TERMS[name] for name in dict.fromkeys(one_of("Each of terms", name, TERMS) for name in names)]


def family_of(dose_model: object) -> Family:
    return cast(Family, one_of("dose_model", dose_model, dose_models.NAMES))


def link_of(link: object) -> Link:
    """With "auto", the link until the outcome has been seen."""
    return cast(Link, one_of("link", link, ["auto", *get_args(Link.__value__)]).replace("auto", "identity"))


def adjustment_of(adjust: object, paper: bool) -> Adjustment:
    """What is no word must be a regressor. Beside a learner the adjustment is the flexible one."""
    word = one_of("adjust", adjust, ["flexible", "linear", *LEARNERS]) if isinstance(adjust, str) else None
    if word != "flexible" and paper:
        raise InputError("The paper's method sees the covariates only through the GPS. Leave adjust out.")
    return "linear" if word == "linear" else "flexible"


def is_learner(adjust: object) -> bool:
    return not isinstance(adjust, str) or adjust in LEARNERS


def trim_of(trim: Any) -> Any:
    """As plain numbers, which a saved fit can hold. Reading the rows has checked it."""
    return None if trim is None else np.asarray(trim, float).tolist()


def file_of(data: Any, encoding: str | None, sheet: str | int | None) -> File | None:
    if not is_path(data):
        return None
    sheet = int(sheet) if isinstance(sheet, Integral) else sheet
    return File(Path(data).name, encoding, sheet)


def completed(settings: Settings, schema: Schema, trim: Any) -> Settings:
    """With what is known only once the rows are read."""
    clusterer = "groups" if schema.group_names else settings.clusterer
    return replace(settings, clusterer=clusterer, trim=trim_of(trim), groups=list(map(repr, schema.group_names)))


def with_doses(settings: Settings, doses: Collection[float]) -> Settings:
    """`doses` are the distinct values, or more than count as few."""
    return replace(settings, dose_values=sorted(doses)) if len(doses) <= FEW_DOSES else settings


def limits_of(max_iter: object, tol: object) -> Limits:
    if tol is not None and not (isinstance(tol, Real) and 0 <= float(tol) < math.inf):
        raise InputError(f"tol must be a number that is zero or more, not {tol!r}.")
    return Limits(whole_number("max_iter", max_iter, 1), None if tol is None else float(tol))


def start_labels(start: Labels, rows: Rows) -> Codes:
    """The kept rows' codes, numbered from zero."""
    if (count := len(start.codes)) != rows.n_input:
        raise InputError(f"start needs one label for each of the {rows.n_input:,} rows, and has {count:,}.")
    if (start.missing if rows.kept is None else start.missing[rows.kept]).any():
        raise InputError("start has a missing label. Give every row a cluster.")
    start = start.take(rows.kept)
    check_clusters(len(start.levels))
    return start.codes
