"""The sums behind the diagnostics."""

from __future__ import annotations

from dataclasses import dataclass

from cldrf.core import core, progress
from cldrf.data.sample import Floats
from cldrf.result import AnyHandle, Model


@dataclass(frozen=True)
class BalanceSums:
    """One cluster's sums, as cpp/diagnostics/balance.hpp describes them."""

    gram: Floats
    balanced_gram: Floats
    effective: float
    expected: Floats
    sureness: Floats
    placebo: Floats


def balance_sums(model: Model, handle: AnyHandle) -> list[BalanceSums]:
    with progress() as show:
        rows = handle.source(model, show)
        return [BalanceSums(**sums) for sums in core.balance_sums(model.summary, rows, handle.threads)]
