"""Means under the log and the logit link, and limits that stay in their range."""

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records import Link, Standardisation

_FARTHEST = {"log": 150, "logit": 30}  # linear predictor, as in the core


def inverse_link(link: Link, predictor: Floats) -> tuple[Floats, Floats]:
    """The mean and its derivative, which is also the variance function."""
    odds = np.exp(predictor.clip(-_FARTHEST[link], _FARTHEST[link]))
    return (odds, odds) if link == "log" else (odds / (1 + odds), odds / (1 + odds) ** 2)


def score_limits(
    link: Link, units: Standardisation, trials: float, estimate: Floats, se: Floats, critical: float | Floats
) -> tuple[Floats, Floats]:
    """Wilson's (1927): the means m with (estimate - m)² = (critical se)² V(m) / V(estimate), for the variance function.

    Limits on the link's scale would also stay in range, but they explode where no event occurs. There the residuals
    vanish, and the standard error with them, yet a risk is never surer than if all the `trials` had had that dose.
    With less than one event's worth of information, his limit is too close (Brown, Cai and DasGupta 2001), and the
    interval reaches the end of the range.
    """
    mean, logit = units.standardise(estimate), link == "logit"
    variance = mean * (1 - logit * mean)
    a = critical**2 * np.maximum((se / units.scale) ** 2 / np.maximum(variance, 1e-100), 1 / trials)
    larger = mean + a / 2 + np.sqrt(a) * np.sqrt(variance + a / 4)
    lower, upper = mean**2 / (larger + 1e-300), larger / (1 + logit * a)
    one_event = a / critical**2
    lower, upper = np.where(mean < one_event, 0, lower), np.where(logit & (1 - mean < one_event), 1, upper)
    return units.restore(np.minimum(lower, mean)), units.restore(np.clip(upper, mean, 1 if logit else None))
