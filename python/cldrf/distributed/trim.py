"""Exact quantiles of the dose from sums: each pass settles sixteen more of their bits."""

from collections.abc import Sequence
from functools import partial
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cldrf.data.numbers import Numbers
from cldrf.data.sample import Floats
from cldrf.distributed.reader import Reader
from cldrf.distributed.tasks import Parts, Runner

_BITS = 16
_SIGN = np.uint64(1 << 63)


def trimmed_range(parts: Parts, reader: Reader, shares: Sequence[float], runner: Runner) -> tuple[float, float]:
    """`shares` are of the doses from the top down and from the bottom up, as `keep.tail_shares` gives them."""
    prefixes, wanted = [0, 0], None
    for shift in range(64 - _BITS, -1, -_BITS):
        masses = runner.total(parts.map(partial(_histograms, reader, tuple(prefixes), shift)), add)
        wanted = np.multiply(shares, masses.sum(axis=1)) if wanted is None else wanted
        for tail, mass in enumerate(masses):
            reached = mass.cumsum()
            digit = int(np.searchsorted(reached, min(wanted[tail], reached[-1])))
            wanted[tail] -= reached[digit - 1] if digit else 0
            prefixes[tail] = prefixes[tail] << _BITS | digit
    mirrored, most = _values(np.array(prefixes, np.uint64)).tolist()
    return -mirrored, most


def _histograms(reader: Reader, prefixes: Sequence[int], shift: int, part: Any) -> Floats:
    """For each tail, the weight on each value of the next bits, among the doses that begin with its prefix."""
    parsed, _ = reader.parse(part)
    assert isinstance(parsed.dose, Numbers)
    doses = parsed.dose.take(parsed.kept)
    weights = parsed.weights.take(parsed.kept) if parsed.weights else np.ones(len(doses))
    masses = []
    for values, prefix in zip((-doses, doses), prefixes, strict=True):
        leading = _keys(values) >> shift
        inside = leading >> _BITS == prefix
        masses.append(np.bincount(leading[inside].astype(np.uint16), weights[inside], 1 << _BITS))
    return np.array(masses, np.float64)


def _keys(values: Floats) -> NDArray[np.uint64]:
    """Integers in the order of the values."""
    bits = values.view(np.uint64)
    return np.where(bits & _SIGN, ~bits, bits | _SIGN)


def _values(keys: NDArray[np.uint64]) -> Floats:
    return np.where(keys & _SIGN, keys ^ _SIGN, ~keys).view(np.float64)
