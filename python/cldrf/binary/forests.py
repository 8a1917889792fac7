"""Each row's propensity and expected outcomes, from random forests that have not seen it.

The rows are halved many times over. Each half grows a tree for each quantity, which predicts the other half.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cldrf.binary.study import Study
from cldrf.crossfitting import Splitter, out_of_fold
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError

_LEAST_HALVINGS, _MOST_HALVINGS = 20, 100
_HALVED_ROWS = 100_000  # over all halvings; the more rows, the more of the trees' noise averages out
_LEAST_LEAF = 5
_RIDGE = 10  # in rows
_LEAST_PROPENSITY = 0.01  # a forest can predict exactly 0 or 1


@dataclass(frozen=True)
class _Target:
    """A quantity to predict, and the rows that show it."""

    features: NDArray[np.float32]
    values: Floats
    among: Mask
    leaf: int
    with_trend: bool

    def predict(self, weights: Floats, random: np.random.Generator, seen: Mask, unseen: Mask) -> Floats:
        from sklearn.tree import DecisionTreeRegressor

        x, y, weights, new = self.features[seen], self.values[seen], weights[seen], self.features[unseen]
        fitted, predicted = _trend(x, y, weights, new) if self.with_trend else (0, 0)
        scale = np.std(y - fitted) or 1.0  # a tree takes a small variance for none
        seed = int(random.integers(2**31))
        tree = DecisionTreeRegressor(min_samples_leaf=self.leaf, max_features="sqrt", random_state=seed)
        tree.fit(x, (y - fitted) / scale, weights, check_input=False)
        return np.asarray(predicted + scale * tree.predict(new, check_input=False))


def cross_fit(
    study: Study, used: Mask, for_outcome: range, for_propensity: range, seed: int, threads: int
) -> tuple[Floats, Floats, Floats]:
    """The propensity, then the outcome untreated and treated. Rows that are not `used` get harmless values."""
    if not (for_outcome and for_propensity):
        raise InputError('The forests need covariates. Give some, or use method="difference".')
    targets, weights = _targets(study, used, for_outcome, for_propensity), study.weights
    splitter = Splitter(study.treated, study.arrays.units, used)

    def by_halves(random: np.random.Generator) -> Floats:
        halves = splitter.draw(2, random)
        return np.array([out_of_fold(partial(each.predict, weights, random), halves, each.among) for each in targets])

    halvings = int(np.clip(_HALVED_ROWS // used.sum(), _LEAST_HALVINGS, _MOST_HALVINGS))
    sums, counts = np.zeros((2, len(targets), len(used)))
    with ThreadPoolExecutor(threads) as pool:
        for predicted in pool.map(by_halves, np.random.default_rng(seed).spawn(halvings)):
            sums += np.nan_to_num(predicted)
            counts += ~np.isnan(predicted)
    if not counts[:, used].all():
        raise InputError("Too few units to cross-fit: the treated, or the controls, are all in one.")
    propensity, untreated, treated = sums / np.maximum(counts, 1)
    return propensity.clip(_LEAST_PROPENSITY, 1 - _LEAST_PROPENSITY), untreated, treated


def _targets(study: Study, used: Mask, for_outcome: range, for_propensity: range) -> list[_Target]:
    # The inverse of a noisy propensity is wild, so its leaves are the larger.
    wide_leaf, treated = max(_LEAST_LEAF, round(np.sqrt(used.sum()) / 4)), study.treated
    propensity = _Target(_standardised(study.matrix(for_propensity)), treated.astype(float), used, wide_leaf, False)
    features = _standardised(study.matrix(for_outcome))
    return [
        propensity,
        *(_Target(features, study.outcome, used & arm, _LEAST_LEAF, True) for arm in (~treated, treated)),
    ]


def _standardised(features: Floats) -> NDArray[np.float32]:
    """A tree works in single precision."""
    return np.ascontiguousarray((features - features.mean(axis=0)) / (features.std(axis=0) + 1e-300), np.float32)


def _trend(x: NDArray[np.float32], y: Floats, weights: Floats, new: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """A ridge regression, at its own rows and at new ones. Trees alone flatten a slope along many covariates."""
    weights = weights / weights.mean()
    centres, level = weights @ x / len(y), weights @ y / len(y)
    centred = x - centres
    weighted = centred.T * weights
    slopes = np.linalg.solve(weighted @ centred + _RIDGE * np.eye(x.shape[1]), weighted @ (y - level))
    return level + centred @ slopes, (level + (new - centres) @ slopes).clip(y.min(), y.max())
