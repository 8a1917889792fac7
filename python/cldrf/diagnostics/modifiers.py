"""The covariates with which a lone cluster's effect clearly varies."""

import numpy as np

from cldrf.core import core
from cldrf.diagnostics.bases import Number, bases_of, bends_for_all
from cldrf.diagnostics.slopes import covariate_percentiles, drawn_sums, inverse, outcome_covariance, terms_of
from cldrf.records import SlopeQuestion
from cldrf.result import AnyHandle, Model
from cldrf.result.headline import compared_doses
from cldrf.result.model import Modifier

_MOST_NAMED = 3
_FALSE_ALARMS = 0.01  # over all covariates
_MATERIAL = 0.15  # the deviation that a covariate explains, over the mean effect
_STRAIGHT = 0.8  # the share of it in a straight line, for the effect to be said to rise or fall


def find_modifiers(model: Model, handle: AnyHandle) -> list[Modifier]:
    """Each explains the most of what those before it leave of the rows' effects.

    The effects are between the same two doses and on the link's scale, so that neither a bent curve nor the link can
    pass for a modifier.
    """
    low, high = compared_doses(model, 0)
    products = (
        term.first.slot == core.SLOTS["dose"] and term.second.slot >= 0 for term in model.clusters[0].model.terms
    )
    if model.n_clusters > 1 or low == high or model.settings.adjustment != "flexible" or not any(products):
        return []
    bases = bases_of(model, covariate_percentiles(model, handle), bends_for_all(model))
    factors = [factor for basis in bases.values() for factor in basis.factors]
    between = model.dose.standardise(np.array([low, high])).tolist()
    (sums,) = drawn_sums(model, handle, SlopeQuestion(terms_of(factors), model.smoothed, between))
    ends = np.cumsum([1, *(len(basis.factors) for basis in bases.values())])
    places = {name: slice(*ends[at : at + 2]) for at, name in enumerate(bases)}
    size = len(sums.gram)
    left = np.column_stack([sums.gram, sums.totals, sums.gradient]) / sums.gram[0, 0]
    least, found, last = (_MATERIAL * left[0, size]) ** 2, list[Modifier](), slice(0, 1)
    while places and len(found) < _MOST_NAMED:
        left = left - left[:, last] @ inverse(left[last, last]) @ left[last]
        left[np.abs(left.diagonal()) < 1e-9] = 0  # what repeats those taken
        fits = {name: inverse(left[own, own]) @ left[own, size] for name, own in places.items()}
        gains = {name: float(fits[name] @ left[own, size]) for name, own in places.items()}
        name = max(gains, key=gains.__getitem__)
        last, gradient = places.pop(name), fits[name]
        if gains[name] <= least or not _is_sure(
            model, gains[name], gradient @ left[last, size + 1 :], len(gradient), len(bases)
        ):
            break
        rise, spread = left[last.start, size], left[last.start, last.start]
        straight = isinstance(bases[name], Number) and rise**2 > _STRAIGHT * gains[name] * spread
        found.append(Modifier(name, int(np.sign(rise)) * bool(straight)))
    return found


def _is_sure(model: Model, gain: float, gradient: np.ndarray, shapes: int, candidates: int) -> bool:
    """Scheffé's test, as the data chose the shape, and Bonferroni's for the choice of the covariate."""
    from scipy.special import fdtrc

    covariance = model.summary.covariance
    ways = filter(None, (covariance, covariance.second_way))
    variance = sum(max(gradient @ outcome_covariance(model, way, 0) @ gradient, 0) for way in ways)
    rounding = 1e-12 * gain  # an outcome with no noise has only that for an error
    chance = fdtrc(shapes, model.freedom or model.n_rows, gain**2 / (variance + rounding + 1e-300) / shapes)
    return bool(chance < _FALSE_ALARMS / candidates)
