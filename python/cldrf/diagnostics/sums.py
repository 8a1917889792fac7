"""The sums behind the diagnostics."""

from cldrf.core import core, progress
from cldrf.records import BalanceSums
from cldrf.result import AnyHandle, Model


def balance_sums(model: Model, handle: AnyHandle) -> list[BalanceSums]:
    with progress() as show:
        rows = handle.source(model, show)
        return core.balance_sums(model.summary, rows, handle.threads, None)
