"""Eight designs with one curve, adapted from the literature's simulations, and named for their first authors.

The penalised regression was developed on these, so set_aside_curves.py is the fairer test.
"""

from collections.abc import Callable

import numpy as np
from designs import Array
from numpy.random import Generator
from scipy.special import expit
from set_aside_curves import CurveDesign, correlated, yes_or_no


def beta_dose(rng: Generator, log_odds: Array) -> Array:
    return rng.beta(expit(log_odds), expit(-log_odds))


def wu(dose: Callable[[Generator, Array], Array]) -> CurveDesign:
    """A cubic response. The dose is drawn from an index of the covariates."""

    def mean(t: Array, x: Array) -> Array:
        slope = -0.2 - 0.1 * (x[3] + x[4] + x[2] ** 2 - 1)
        return -1 + slope * (t - 20) + 0.13**2 * (t - 20) ** 3 - [2, 2, 3, -1, -2, -2] @ x

    return CurveDesign(
        lambda rng, n: np.vstack([rng.normal(size=(4, n)), rng.integers(-2, 3, n), rng.uniform(-3, 3, n)]),
        lambda rng, x: dose(rng, -0.8 + [0.1, 0.1, -0.1, 0.2, 0.1, 0.1] @ x),
        mean,
        lambda rng, mean: rng.normal(mean, 10),
    )


def nie_dose(rng: Generator, x: Array) -> Array:
    log_odds = (10 * np.sin(x[:3].max(axis=0)) + x[2:5].max(axis=0) ** 3) / (1 + (x[0] + x[4]) ** 2)
    log_odds += np.sin(x[2] / 2) * (1 + np.exp(x[3] - x[2] / 2)) + x[2] ** 2 + 2 * np.sin(x[3]) + 2 * x[4] - 6.5
    return expit(rng.normal(log_odds, 0.5))


def nie_mean(t: Array, x: Array) -> Array:
    return -np.cos(2 * np.pi * t) * (t**2 + 4 * np.maximum(x[0], x[5]) ** 3 * np.sin(x[3]) / (1 + 2 * x[2] ** 2))


def huling_covariates(rng: Generator, n: int) -> Array:
    return np.vstack([rng.normal([-0.5, 1, 0, 1], size=(n, 4)).T, rng.random(n) < 0.3])


def huling_mean(t: Array, x: Array) -> Array:
    level = (x[0] + 3) ** 2 - 7.25 + 2 * ((x[1] - 25) ** 2 - 577) + x[2]
    return (t * (x[0] ** 2 + x[1] ** 2) - 0.15 * t**2 - 15 + level) / 50


def huling_seen(x: Array) -> Array:
    a, b, c, d, flag = x
    return np.vstack([np.exp(a / 2), 10 + b * expit(-a), 0.6 + a * c / 25, (d - 1) ** 2, flag])


PUBLISHED_DESIGNS = {
    "kennedy": CurveDesign(
        correlated(4, 0),
        lambda rng, x: 20 * beta_dose(rng, -0.8 + [0.1, 0.1, -0.1, 0.2] @ x),
        lambda t, x: expit(1 + [0.2, 0.2, 0.3, -0.1] @ x + 0.1 * t * (1 + x[2] - x[0]) - 0.13**2 * t**3),
        yes_or_no,
    ),
    "doss": CurveDesign(
        correlated(4, 0),
        lambda rng, x: 5 * beta_dose(rng, [0.1, 0.1, -0.1, 0.2] @ x),
        lambda t, x: 0.5 * np.exp(-4 * (t - 2.5) ** 2) + [0.2, 0.2, 0.3, -0.1] @ x + 0.1 * t * (x[2] - x[0]),
        lambda rng, mean: rng.normal(mean, 0.5),
    ),
    "wu-normal": wu(lambda rng, index: rng.normal(17 + 9 * index, 5)),
    "wu-heavy-tails": wu(lambda rng, index: 22 + 15 * index + rng.standard_t(2, len(index))),
    "hirano": CurveDesign(
        lambda rng, n: rng.exponential(size=(2, n)),
        lambda rng, x: rng.exponential(1 / x.sum(axis=0)),
        lambda t, x: t + x.sum(axis=0) * np.exp(-t * x.sum(axis=0)),
    ),
    "huling": CurveDesign(
        huling_covariates,
        lambda rng, x: rng.noncentral_chisquare(3, [5, 6, 0, 1, 3] @ np.abs(x)),
        huling_mean,
        lambda rng, mean: rng.normal(mean, 1 / 50),
        huling_seen,
    ),
    "nie": CurveDesign(lambda rng, n: rng.random((6, n)), nie_dose, nie_mean, lambda rng, mean: rng.normal(mean, 0.5)),
    "zhang": CurveDesign(
        lambda rng, n: rng.uniform(-1, 1, (1, n)),
        lambda rng, x: np.sin(np.pi * x[0]) + rng.uniform(-0.3, 0.3, x.shape[1]),
        lambda t, x: 1 + t + t**2 + 10 * x[0],
    ),
}
