"""The Gaussian process's basis and priors."""

import numpy as np

from cldrf.core import Arrays
from cldrf.data import Column
from cldrf.data.sample import Floats, Mask
from cldrf.records import Covariate, Scaling, Standardisation
from cldrf.records.binary import Process

_HIGHEST_ORDERS = {1: 100, 2: 60, 3: 30, 4: 16}  # by the number of covariates
MAX_COLUMNS = max(_HIGHEST_ORDERS)  # with more, the basis is too coarse to remove the confounding
_MOST_FUNCTIONS = 400  # a draw's cost grows with their cube
_WIDEST_MARGIN = 3  # between the rows and the box's walls, in deviations; the basis is coarser in a larger box
_STRAIGHT_REACH = 3  # from the median, in deviations
_PAIRED_ROWS = 1000
_MASS = 0.95


def softened(values: Floats) -> Floats:
    """As the kernel sees them: long tails are drawn in, or the basis would be spent on a few far rows."""
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    deviation = (high - low) / 3.3 or values.std()
    scores = (values - middle) / deviation
    near = scores.clip(-_STRAIGHT_REACH, _STRAIGHT_REACH)
    return np.asarray(deviation * (near + np.arcsinh(scores - near)))


def process_of(x: Floats, y: Floats, treated: Mask) -> tuple[Arrays, Process]:
    """The core's rows and record. The model varies about the mean, so the outcome's level does not matter."""
    soft, controls = [softened(values) for values in x.T], ~treated
    boxes = [Standardisation((values.min() + values.max()) / 2, values.std()) for values in soft]
    trends = [Standardisation(values.mean(), values.std()) for values in x.T]
    reaches = np.array([np.ptp(values) / 2 / values.std() for values in soft])
    half_widths = reaches + np.minimum(reaches, _WIDEST_MARGIN)
    priors = [inverse_gamma(*_distances(values[controls] / values.std())) for values in soft]
    process = Process(
        scaling=Scaling(
            outcome=Standardisation(y[controls & (y != 0)].mean(), y[controls].std(ddof=1)),
            covariates=[Covariate(*pair) for pair in enumerate(boxes + trends)],
        ),
        half_widths=half_widths,
        orders=_orders(half_widths),
        shapes=np.array([shape for shape, _ in priors]),
        scales=np.array([scale for _, scale in priors]),
    )
    by_kind = np.argsort(np.where(treated, 2, y != 0).astype(np.uint8), kind="stable")
    columns = tuple(Column(values[by_kind]) for values in (*soft, *x.T))
    return Arrays(len(y), y[by_kind], treated[by_kind].astype(float), columns), process


def kernel_units(process: Process) -> Floats:
    """What a lengthscale of one is in each covariate's units, near its median."""
    return np.array([each.standardisation.scale for each in process.scaling.covariates[: len(process.shapes)]])


def finest_lengths(process: Process) -> Floats:
    """In the user's units: the lengthscales below which the basis misses over 5% of the process's variance."""
    frequencies = np.pi / 2 * process.orders.max(axis=0) / process.half_widths
    return np.asarray(2 / frequencies * kernel_units(process))


def inverse_gamma(low: float, high: float) -> tuple[float, float]:
    """The shape and scale with the most entropy, among those with 95% of their mass between the two."""
    from scipy.special import digamma, gammainccinv, gammaln

    low = max(low, high / 30)  # The best law has no mass to speak of below this, so a lower limit changes nothing.
    below = np.geomspace(1e-20, 0.98 * (1 - _MASS), 200)  # the lower tail's mass
    least, most = np.full_like(below, 0.05), np.full_like(below, 200.0)
    for _ in range(30):
        shapes = np.sqrt(least * most)
        too_wide = gammainccinv(shapes, below) > high / low * gammainccinv(shapes, below + _MASS)
        least, most = np.where(too_wide, shapes, least), np.where(too_wide, most, shapes)
    scales = low * gammainccinv(shapes, below)
    best = np.argmax(shapes + np.log(scales) + gammaln(shapes) - (1 + shapes) * digamma(shapes))
    return float(shapes[best]), float(scales[best])


def _distances(values: Floats) -> tuple[float, float]:
    """The middle 95% of the distances between unequal values. Widened if it is narrow, as for an indicator."""
    values = np.sort(values)[np.linspace(0, len(values) - 1, min(len(values), _PAIRED_ROWS)).round().astype(int)]
    gaps = np.subtract.outer(values, values)
    low, high = np.quantile(gaps[gaps > 0], [(1 - _MASS) / 2, (1 + _MASS) / 2])
    return min(low, high / 4), high


def _orders(half_widths: Floats) -> Floats:
    """The products of one sine of each covariate that have the lowest frequencies."""
    orders = 1.0 + np.indices([_HIGHEST_ORDERS[len(half_widths)]] * len(half_widths)).reshape(len(half_widths), -1).T
    return np.asarray(orders[np.argsort(((orders / half_widths) ** 2).sum(axis=1), kind="stable")[:_MOST_FUNCTIONS]])
