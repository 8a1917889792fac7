"""Predictions for each row from a model that has seen neither it nor its unit."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cldrf.data.sample import Codes, Floats, Mask

type Folds = NDArray[np.int64]  # each row's fold, or -1 for a row that is not used


class Splitter:
    """A unit stays whole. Units with neighbouring mean treatments go to different folds, so each spans them all."""

    def __init__(self, treatment: NDArray[np.generic], units: Codes | None, used: Mask) -> None:
        self._used, self._units = used, np.arange(len(used)) if units is None else units
        sizes = np.bincount(self._units, used)
        sums = np.bincount(self._units, np.where(used, treatment, 0))
        self._means = np.where(sizes > 0, sums / np.maximum(sizes, 1), -np.inf)

    def draw(self, count: int, random: np.random.Generator) -> Folds:
        order = random.permutation(len(self._means))
        order = order[np.argsort(-self._means[order], kind="stable")]
        ranks, folds = np.arange(len(order)), np.empty(len(order), np.int64)
        folds[order] = (ranks + random.integers(count, size=len(order))[ranks // count]) % count
        return np.where(self._used, folds[self._units], -1)


def out_of_fold(predict: Callable[[Mask, Mask], Floats], folds: Folds, among: Mask) -> Floats:
    """`predict(seen, unseen)` learns from the rows `among` those given in other folds. NaN if there are none."""
    predicted = np.full(len(folds), np.nan)
    for fold in range(folds.max() + 1):
        if (unseen := folds == fold).any() and (seen := among & ~unseen).any():
            predicted[unseen] = predict(seen, unseen)
    return predicted
