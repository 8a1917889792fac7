"""Whether chains have mixed, by the ranks of their draws (Vehtari, Gelman, Simpson, Carpenter and Bürkner)."""

import numpy as np

from cldrf.data.sample import Floats


def mixing(draws: Floats) -> tuple[float, float]:
    """The split R-hat and the bulk effective sample size of one quantity, given a row for each chain."""
    from scipy.special import ndtri

    length = draws.shape[1] // 2
    halves = draws[:, : 2 * length].reshape(-1, length)
    ordered = np.sort(halves, axis=None)
    ranks = (np.searchsorted(ordered, halves, "left") + np.searchsorted(ordered, halves, "right") + 1) / 2
    scores = ndtri((ranks - 3 / 8) / (halves.size + 1 / 4))
    spectrum = np.abs(np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariances = np.fft.irfft(spectrum)[:, :length].mean(axis=0) / (length - 1)
    within = covariances[0]
    if within < 1e-12:
        return np.inf, 0.0
    total = within * (length - 1) / length + scores.mean(axis=1).var(ddof=1)
    correlations = 1 - (within - covariances) / total
    # Geyer's initial monotone sequence.
    pairs = np.minimum.accumulate(correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)).clip(0)
    return float(np.sqrt(total / within)), float(halves.size / max(2 * pairs.sum() - 1, 1 / np.log10(halves.size)))
