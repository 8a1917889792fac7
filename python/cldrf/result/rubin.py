"""Rubin's (1987) rules, with Barnard and Rubin's (1999) degrees of freedom."""

from collections.abc import Sequence

import numpy as np

from cldrf.data.sample import Floats
from cldrf.result.curves import Estimates
from cldrf.result.intervals import Degrees, standard_errors

_LEAST_SHARE = 1e-4  # of the variance that is between tables; with none the degrees of freedom would be infinite


def combined(parts: Sequence[Estimates]) -> Estimates:
    """From the same estimates in each imputed table."""
    count, estimates = len(parts), np.column_stack([part.estimate for part in parts])
    estimate = estimates.mean(axis=1)
    between = (estimates - estimate[:, None]) * np.sqrt((1 + 1 / count) / (count - 1))
    errors = np.hstack([*(part.errors / np.sqrt(count) for part in parts), between])
    share = (standard_errors(between) / (standard_errors(errors) + 1e-300)) ** 2
    return Estimates(estimate, errors, _freedom(np.fmax(share, _LEAST_SHARE), [part.freedom for part in parts]))


def _freedom(share: Floats, complete: Sequence[Degrees]) -> Floats:
    inverse = share**2 / (len(complete) - 1)
    if finite := [np.broadcast_to(degrees, share.shape) for degrees in complete if degrees is not None]:
        degrees = np.mean(finite, axis=0)
        inverse += (degrees + 3) / ((degrees + 1) * degrees * np.maximum(1 - share, _LEAST_SHARE))
    return np.asarray(1 / inverse)
