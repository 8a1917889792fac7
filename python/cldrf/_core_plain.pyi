"""The compiled core. Every vector level has this interface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldrf import records
from cldrf.core.arrays import Arrays, Source
from cldrf.records import binary, independence

type _Floats = NDArray[np.float64]
type _Progress = Callable[[str], None] | None

SLOTS: dict[str, int]
SUBSAMPLE_ROWS: int

def analyse(
    rows: Arrays | Source, options: records.Options, threads: int, progress: _Progress, /
) -> records.Summary: ...
def place_rows(
    summary: records.Summary,
    arrays: Arrays,
    threads: int,
    labels: NDArray[np.int64] | None = None,
    memberships: _Floats | None = None,
    gps: _Floats | None = None,
) -> None: ...
def bootstrap(
    arrays: Arrays,
    options: records.Options,
    summary: records.Summary,
    doses: _Floats,
    draws: int,
    seed: int,
    threads: int,
    progress: _Progress,
    /,
) -> records.Resamples: ...
def test_clusters(
    rows: Arrays | Source, scaling: records.Scaling, draws: int, seed: int, threads: int, progress: _Progress, /
) -> records.ClusterTest: ...
def interpolation(nodes: _Floats, doses: _Floats, /) -> _Floats: ...
def curve_gradient(curve: records.Curve, doses: _Floats, /) -> _Floats: ...
def sum_pass(
    name: str, fields: dict[str, Any], arrays: Arrays, scaling: records.Scaling, threads: int, /
) -> list[_Floats]: ...
def order_by_unit(arrays: Arrays, /) -> NDArray[np.int64]: ...
def subsample_positions(rows: int, in_units: bool, seed: int, /) -> list[int]: ...
def add_sums(total: list[_Floats], part: list[_Floats], /) -> list[_Floats]: ...
def balance_sums(
    summary: records.Summary, rows: Arrays | Source, threads: int, subsample_seed: int | None, /
) -> list[records.BalanceSums]: ...
def slope_ends(curve: records.Curve, doses: _Floats, /) -> tuple[_Floats, _Floats]: ...
def factor_values(factor: records.Factor, values: _Floats, /) -> _Floats: ...
def covariate_percentiles(rows: Arrays | Source, scaling: records.Scaling, seed: int, /) -> _Floats: ...
def slope_sums(
    summary: records.Summary,
    question: records.SlopeQuestion,
    rows: Arrays | Source,
    threads: int,
    subsample_seed: int | None,
    /,
) -> list[records.SlopeSums]: ...
def strength_sums(
    summary: records.Summary, question: records.StrengthQuestion, rows: Arrays | Source, threads: int, /
) -> list[records.StrengthSums]: ...
def penalised_regression(
    arrays: Arrays, options: records.Options, doses: _Floats, /
) -> records.PenalisedRegression: ...
def dose_grams(assignment: records.Assignment, arrays: Arrays, threads: int, /) -> list[_Floats]: ...
def prior_memberships(summary: records.Summary, arrays: Arrays, threads: int, memberships: _Floats, /) -> None: ...
def expected_outcomes(summary: records.Summary, arrays: Arrays, threads: int, expected: _Floats, /) -> None: ...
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
) -> independence.Weights: ...
def membership_error(summary: records.Summary, cluster: int, arrays: Arrays, /) -> tuple[_Floats, _Floats]: ...
def local_curve(
    outcome: _Floats,
    dose: _Floats,
    covariates: _Floats,
    weights: _Floats,
    doses: _Floats,
    influence: _Floats = ...,
    gradient: _Floats = ...,
    *,
    base: _Floats | None = None,
    units: NDArray[np.int32] | None = None,
    degree: int = 2,
    fraction: float | None = None,
    with_covariance: bool = True,
    threads: int = 1,
    progress: _Progress = None,
) -> independence.LocalCurve: ...
def average_effect(arrays: Arrays, options: binary.EffectOptions, threads: int, /) -> binary.AverageEffect: ...
def sample_process(
    arrays: Arrays, process: binary.Process, chains: int, draws: int, seed: int, threads: int, progress: _Progress, /
) -> binary.ProcessDraws: ...
def three_stage(
    arrays: Arrays, counts: list[int] | range, stops_early: bool, seed: int, threads: int, progress: _Progress, /
) -> binary.ClusterEffects: ...
