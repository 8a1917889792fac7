"""Look-alikes and true clusters written before the rules that count clusters, and not used to tune them."""

from dataclasses import replace

import numpy as np
from designs import (
    APART,
    LINE,
    ONE,
    TWO,
    Design,
    additive,
    confounders,
    counts,
    lines,
    lognormal_dose,
    normal,
    recorded,
)
from scipy.special import expit
from scipy.stats import beta, nbinom


def uniform_dose(rng, rows):
    return 0.4 * rows.x[0] + rng.uniform(-2, 2, len(rows.noise))


def heaped(y, t, rows):
    step = np.select([rows.chance < 0.55, rows.chance < 0.9], [10, 5], 1)
    return step * np.round((40 + 6 * y) / step)


# A name that starts with "one" has one cluster.
UNSEEN: dict[str, Design] = {
    "one-two-modes": replace(ONE, noise=lambda rng, n: normal(rng, n) + 5 * (rng.random(n) < 0.3)),
    "one-three-modes-by-dose": Design(additive(LINE, lambda t, r: 6 * np.digitize(t + 4 * r.chance, [1.2, 2.8]))),
    "one-two-modes-multiplied": Design(
        lambda t, r: np.exp(0.3 * t + 0.2 * confounders(r) + 0.2 * r.noise + 1.2 * (r.chance < 0.4))
    ),
    "one-fives-and-tens": recorded(ONE, heaped),
    "one-seven-points-polarised": recorded(ONE, lambda y, t, r: np.clip(np.round(2.5 + 1.6 * y), 1, 7)),
    "one-percentage": Design(lambda t, r: 100 * expit(1.2 * t + confounders(r) + 1.5 * r.noise)),
    "one-beta": Design(lambda t, r: beta.ppf(r.chance, np.exp(0.4 * t), np.exp(0.3 * confounders(r)))),
    "one-negative-binomial": Design(lambda t, r: nbinom.ppf(r.chance, 1.2, expit(-1.5 - 0.4 * t - 0.3 * r.x[0]))),
    "one-spending": Design(lambda t, r: (r.chance < expit(t + r.x[1])) * np.exp(3 + 0.3 * t + r.noise)),
    "one-slope-past-a-threshold": Design(additive(LINE, lambda t, r: (3 + 2 * t) * (r.x[2] > 0.3))),
    "one-corner": Design(additive(LINE, lambda t, r: 3 * t * ((r.x[1] > 0) & (r.x[2] > 0)))),
    "one-least-of-two": Design(lambda t, r: 3 * np.minimum(t, r.x[2]) + confounders(r) + 0.5 * r.noise),
    "one-ridge": Design(lambda t, r: 3 * np.sin(t + r.x[2]) + confounders(r) + 0.5 * r.noise),
    "one-triple-product": Design(additive(LINE, lambda t, r: t * r.x[1] * r.x[2])),
    "one-jump-in-the-dose": Design(additive(lambda t, r: (4 - 2 * t) * (t > 0.4) + t)),
    "one-random-slopes": Design(lambda t, r: (1 + 1.5 * (r.chance - 0.5)) * t + confounders(r) + r.noise),
    "one-saturating-power": Design(
        lambda t, r: t**0.5 * np.exp(0.5 * confounders(r)) + 0.3 * r.noise, dose=lognormal_dose
    ),
    "opposite-slopes-uniform-dose": replace(TWO, outcome=additive(lines((1, 1.2), (0, -1))), dose=uniform_dose),
    "plateau-and-line": replace(APART, outcome=additive(lambda t, r: np.where(r.cluster, 4 + 2 * t, np.tanh(t)))),
    "hump-and-flat": replace(APART, outcome=additive(lambda t, r: r.cluster * 6 * np.exp(-(t**2) / 2))),
    "a-fifth-responds": Design(additive(lines((0, 0), (4, 2))), (0.8, 0.2), apart=0.7),
    "slopes-apart-laplace": replace(APART, noise=lambda rng, n: rng.laplace(size=n)),
    "slopes-apart-uniform": replace(APART, noise=lambda rng, n: rng.uniform(-1.7, 1.7, n)),
    "slopes-apart-bent-confounder": replace(
        APART, outcome=additive(lines((0, 1), (5, -0.5)), lambda t, r: 1.5 * np.sin(2 * r.x[0]) + r.x[1] * r.x[2])
    ),
    "slopes-apart-fanning": Design(
        lambda t, r: lines((0, 1), (6, -1))(t, r) + confounders(r) + np.exp(0.25 * t) * r.noise, (0.6, 0.4)
    ),
    "slopes-apart-heaped": recorded(APART, heaped),
    "slopes-apart-counts": Design(counts(lines((3.5, 0.25), (2, -0.25)), 0.1), (0.4, 0.6)),
    "three-with-a-bend": Design(
        additive(lambda t, r: np.choose(r.cluster, [t, 6 - t, 11 + 0.7 * t**2])), (0.4, 0.35, 0.25), apart=0.5
    ),
    "four-slopes": Design(additive(lines((0, 1.5), (6, 0.5), (12, -0.5), (18, -1.5))), [0.25] * 4),
}


# Lines that cross under skewed noise, whose tails overlap.
SKEWED: dict[str, Design] = {
    "lognormal": Design(
        additive(lines((0, 1), (0, -0.6))), (0.65, 0.35), noise=lambda rng, n: 1.4 * rng.lognormal(0, 0.6, n)
    ),
    "gamma": Design(additive(lines((0, 0), (1, 1.5))), (0.5, 0.5), noise=lambda rng, n: rng.gamma(2, 0.7, n)),
    "left-skewed": Design(
        additive(lines((0, 0.9), (0.5, -0.9))), (0.4, 0.6), noise=lambda rng, n: -rng.chisquare(3, n) / 2.4
    ),
    "three-weibull": Design(
        additive(lines((0, 1.6), (0, 0), (0, -1.6))), (0.35, 0.3, 0.35), noise=lambda rng, n: rng.weibull(1.1, n)
    ),
}
