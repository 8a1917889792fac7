"""The compiled core. Every vector level has this interface. A record is a dict of a C++ struct's fields."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cldrf.core.arrays import Arrays, Source

_Record: TypeAlias = dict[str, Any]
_Floats: TypeAlias = NDArray[np.float64]
_Progress: TypeAlias = Callable[[str], None] | None

SLOTS: dict[str, int]

def analyse(rows: Arrays | Source, options: _Record, threads: int, progress: _Progress, /) -> _Record: ...
def place_rows(
    summary: _Record,
    arrays: Arrays,
    threads: int,
    labels: NDArray[np.int64] | None = None,
    memberships: _Floats | None = None,
    gps: _Floats | None = None,
) -> None: ...
def bootstrap(
    arrays: Arrays,
    options: _Record,
    summary: _Record,
    doses: _Floats,
    draws: int,
    seed: int,
    threads: int,
    progress: _Progress,
    /,
) -> _Record: ...
def test_clusters(
    rows: Arrays | Source, scaling: _Record, draws: int, seed: int, threads: int, progress: _Progress, /
) -> _Record: ...
def curve_gradient(curve: _Record, doses: _Floats, /) -> _Floats: ...
def sum_pass(name: str, fields: _Record, arrays: Arrays, scaling: _Record, threads: int, /) -> list[_Floats]: ...
def add_sums(total: list[_Floats], part: list[_Floats], /) -> list[_Floats]: ...
def balance_sums(summary: _Record, rows: Arrays | Source, threads: int, /) -> list[_Record]: ...
def dose_grams(assignment: _Record, arrays: Arrays, threads: int, /) -> list[_Floats]: ...
def prior_memberships(summary: _Record, arrays: Arrays, threads: int, memberships: _Floats, /) -> None: ...
def expected_outcomes(summary: _Record, arrays: Arrays, threads: int, expected: _Floats, /) -> None: ...

class IndependenceWeights:
    weights: _Floats
    criterion: float
    ess: float
    gap: float
    exact: bool

class LocalCurve:
    estimates: _Floats
    slopes: _Floats
    covariance: _Floats

def independence_weights(
    dose: _Floats,
    covariates: _Floats,
    *,
    base: _Floats | None = None,
    penalty: float = 0,
    seed: int = 0,
    exact_up_to: int = 10000,
    threads: int = 1,
    progress: _Progress = None,
) -> IndependenceWeights: ...
def membership_error(summary: _Record, cluster: int, arrays: Arrays, /) -> tuple[_Floats, _Floats]: ...
def local_curve(
    outcome: _Floats,
    dose: _Floats,
    covariates: _Floats,
    weights: _Floats,
    doses: _Floats,
    pull: _Floats = ...,
    drift: _Floats = ...,
    *,
    base: _Floats | None = None,
    units: NDArray[np.int32] | None = None,
    degree: int = 2,
    fraction: float | None = None,
    threads: int = 1,
    progress: _Progress = None,
) -> LocalCurve: ...
def average_effect(arrays: Arrays, options: _Record, threads: int, /) -> _Record: ...
def sample_process(
    arrays: Arrays, process: _Record, chains: int, draws: int, seed: int, threads: int, progress: _Progress, /
) -> _Record: ...
def three_stage(
    arrays: Arrays, counts: list[int] | range, stops_early: bool, seed: int, threads: int, progress: _Progress, /
) -> _Record: ...
