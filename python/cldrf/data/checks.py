"""Checks on whole columns."""

import sys
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from cldrf.data.sample import Floats, Sample
from cldrf.data.schema import Level
from cldrf.errors import DataWarning, InputError

_BLOCK = 8192
FEW_DOSES = 12  # as in the core
_PACKAGE = str(Path(__file__).parents[1])


def has_two_values(values: Floats) -> bool:
    """Whether there are exactly two distinct values. A continuous column is settled by its first block."""
    return len(distinct(values)) == 2


def is_constant(values: Floats) -> bool:
    return len(distinct(values, most=2)) < 2


def few_doses(doses: Floats) -> list[float]:
    """The distinct values in order, or one more than count as few."""
    return sorted(map(float, distinct(doses, FEW_DOSES + 1)))


def require_varying_dose(sample: Sample) -> None:
    if is_constant(sample.dose):
        raise InputError(
            f"The dose {sample.schema.dose!r} is constant: it is {sample.dose[0]:g} in all {sample.n_rows:,} rows "
            "used. Give a dose that varies."
        )


def distinct(values: Floats, most: int = 3) -> list[float]:
    """The first few."""
    seen: list[float] = []
    for start in range(0, len(values), _BLOCK):
        block = values[start : start + _BLOCK]
        for value in seen:
            block = block[block != value]
        while len(block):
            seen.append(block[0])
            if len(seen) == most:
                return seen
            block = block[block != block[0]]
    return seen


def refuse_totals_row(columns: Sequence[Floats], place: Callable[[int], str]) -> None:
    """A spreadsheet's totals would pass for one very large observation."""
    numeric = [values for values in columns if len(values) > 10]
    if sum(map(_ends_in_total, numeric)) >= max(2, len(numeric) / 2):
        raise InputError(f"The last row, at {place(len(numeric[0]) - 1)}, is the total of the others. Remove it.")


def _ends_in_total(values: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(values[-1] != 0 and abs(values[:-1].sum(where=~np.isnan(values[:-1])) / values[-1] - 1) < 1e-3)


def warn_of_lookalikes(name: str, levels: Sequence[Level]) -> None:
    """They stay apart, since "AA" and "Aa" can be two genotypes."""
    first: dict[str, Level] = {}
    for level in levels:
        other = first.setdefault(unicodedata.normalize("NFKC", str(level)).casefold().rstrip("."), level)
        if other != level:
            warn(f"Column {name!r} has both {other!r} and {level!r}. If they are one level, spell them alike.")
            return


def warn(message: str) -> None:
    """Warn from the user's line, however deep the estimator's calls go."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)
