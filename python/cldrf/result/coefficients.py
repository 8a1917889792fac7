"""Each cluster's outcome and dose model, in the user's scaling."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf.core import core
from cldrf.data.sample import Floats
from cldrf.dose_models import FAMILIES
from cldrf.records import Cluster, DoseModel, Factor, Feature, Standardisation, Term
from cldrf.result import intervals, rubin
from cldrf.result.curves import Estimates
from cldrf.result.imputed import Imputed
from cldrf.result.model import Model
from cldrf.result.tables import Columns, by_cluster

if TYPE_CHECKING:
    import pandas as pd

# A sum of products of the user's variables. A product is a tuple of (slot, name), so equal names stay apart.
type Polynomial = dict[tuple[tuple[int, str], ...], float]
_SMOOTH = -2  # stands for a slot
type Variables = dict[int, tuple[str, Standardisation]]


def coefficient_table(model: Model, level: float, smooths: bool = True) -> pd.DataFrame:
    """Without `smooths` it lacks their columns, whose coefficients mean little alone."""
    columns = _pooled_columns if isinstance(model, Imputed) else partial(_cluster_columns, smooths=smooths)
    return by_cluster([columns(model, c, level) for c in range(model.n_clusters)], model.groups)


def _pooled_columns(model: Any, c: int, level: float) -> Columns:
    """By Rubin's rules, for the terms that every imputed table has. A smooth's columns differ between them."""
    tables = [(_cluster_columns(table, own, level, False), table.slope_freedom(own)) for table, own in model.each(c)]
    lines = [list(zip(columns["model"], columns["term"], strict=True)) for columns, _ in tables]
    shared, parts = [line for line in lines[0] if all(line in own for own in lines)], []
    for (columns, freedom), own in zip(tables, lines, strict=True):
        places = list(map(own.index, shared))
        parts.append(Estimates(columns["estimate"][places], columns["se"][places, None], freedom))
    (estimate, errors, degrees), (kinds, names) = rubin.combined(parts), map(np.array, zip(*shared, strict=True))
    found = intervals.pointwise(estimate, intervals.standard_errors(errors), level, degrees)
    return {"model": kinds, "term": names} | found


def _cluster_columns(model: Model, c: int, level: float, smooths: bool) -> Columns:
    covariance = model.summary.covariance
    kinds, names, estimates, errors = _cluster_rows(
        model, model.clusters[c], intervals.with_rounding(covariance.coefficients[c]), smooths
    )
    if second := covariance.second_way:
        errors = np.hypot(errors, _cluster_rows(model, model.clusters[c], second.coefficients[c], smooths)[-1])
    return {"model": kinds, "term": names} | intervals.pointwise(estimates, errors, level, model.slope_freedom(c))


def _cluster_rows(model: Model, cluster: Cluster, covariance: Floats, smooths: bool) -> list[Any]:
    variables, dose = _variables(model), cluster.curve.dose
    spread = len(dose.coefficients)
    fitted, response = cluster.model, model.outcome if model.link == "identity" else Standardisation()
    terms: list[Polynomial] = []
    counts = Counter[str]()
    for term in fitted.terms:
        if name := _smooth_name(term, fitted.features, variables):
            counts[name] += 1
            terms.append({((_SMOOTH, f"{name}.{counts[name]}"),): 1.0} if smooths else {})
        else:
            terms.append(_expand_term(term, fitted.features, variables))
    slots = [core.SLOTS["none"], *range(core.SLOTS["covariates"], core.SLOTS["covariates"] + spread - 1)]
    linear = [_expand(Factor(slot), variables) for slot in slots]
    predictor = dose.law.predictor
    if model.schema.fixed_effects:
        terms = _identified(terms, fitted.coefficients, model.absorbed_slots(cluster))
    outcome = _rows(terms, fitted.coefficients, covariance[spread + 1 :, spread + 1 :], response)
    rows = [("outcome", *row) for row in outcome]
    if not model.schema.fixed_effects:  # The dose model knows nothing of them, and the curve does not rest on it.
        rows += [("dose", *row) for row in _rows(linear, dose.coefficients, covariance[:spread, :spread], predictor)]
        rows += [("dose", *row) for row in _spread_rows(dose, math.sqrt(max(covariance[spread, spread], 0)))]
    return list(map(np.array, zip(*rows, strict=True)))


def _identified(terms: list[Polynomial], values: Floats, absorbed: set[int]) -> list[Polynomial]:
    """Without the terms that were left out, and the products of absorbed covariates alone."""

    def varies(product: tuple[tuple[int, str], ...]) -> bool:
        return not product or any(slot not in absorbed for slot, _ in product)

    return [
        {product: factor for product, factor in term.items() if value != 0 and varies(product)}
        for term, value in zip(terms, values, strict=True)
    ]


def _spread_rows(dose: DoseModel, error: float) -> list[tuple[str, float, float]]:
    """`error` is that of the log spread. A negative binomial without overdispersion has become a Poisson."""
    name = FAMILIES[dose.law.family].spread
    if name == "sigma":
        sigma = dose.law.predictor.scale * math.exp(dose.log_spread)
        return [(name, sigma, sigma * error)]
    shape = math.exp(-2 * dose.log_spread)
    return [(name, shape, 2 * shape * error)] if name else []


def _variables(model: Model) -> Variables:
    slots, dose, law = core.SLOTS, model.schema.dose, model.clusters[0].curve.dose.law
    variables = {
        slots["dose"]: (dose, model.dose),
        slots["expected"]: (f"expected({model.dose_model.link.format(dose)})", law.predictor),
        slots["gps"]: ("gps", Standardisation(0, law.gps_unit)),
    }
    for slot, covariate in enumerate(model.summary.scaling.covariates, slots["covariates"]):
        variables[slot] = (model.schema.columns[covariate.source], covariate.standardisation)
    return variables


def _smooth_name(term: Term, features: Sequence[Feature], variables: Variables) -> str:
    """Of the smooth that the term is a column of, if any. An index is the expected dose or outcome, or part of one."""
    factors = [factor for factor in (term.first, term.second) if factor.kind != "constant"]
    kinds = {features[factor.feature].kind for factor in factors if factor.kind == "feature"} - {"jumps"}
    names = ["index" if factor.slot == core.SLOTS["expected"] else variables[factor.slot][0] for factor in factors]
    return f"{'shared' if 'random_levels' in kinds else 's'}({', '.join(names)})" if kinds else ""


def _expand_term(term: Term, features: Sequence[Feature], variables: Variables) -> Polynomial:
    def expand(factor: Factor) -> Polynomial:
        if factor.kind != "feature":
            return _expand(factor, variables)
        feature, (name, scaling) = features[factor.feature], variables[factor.slot]
        return {((factor.slot, f"jump({name}, {scaling.exactly(feature.values[factor.column]):.6g})"),): 1.0}

    return _times(expand(term.first), expand(term.second))


def _expand(factor: Factor, variables: Variables) -> Polynomial:
    slot, power = factor.slot, factor.power
    if slot not in variables:
        return {(): 1.0}
    name, scaling = variables[slot]
    if factor.kind == "spline":
        knots = ", ".join(f"{scaling.restore(knot):.6g}" for knot in factor.knots)
        return {((slot, f"spline({name}, {knots})"),): 1 / scaling.scale}
    shift = scaling.standardise(0) - factor.origin
    powers = [k for k in range(power + 1) if k == power or abs(shift) > 1e-12]
    return {
        ((slot, name if k == 1 else f"{name}^{k}"),) * (k > 0): math.comb(power, k)
        * shift ** (power - k)
        / scaling.scale**k
        for k in powers
    }


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    return {a + b: x * y for a, x in first.items() for b, y in second.items()}


def _rows(
    terms: list[Polynomial], values: Floats, covariance: Floats, response: Standardisation
) -> list[tuple[str, float, float]]:
    """Name, estimate and standard error of each product in the sum of values × terms."""
    loadings: defaultdict[Any, Floats] = defaultdict(lambda: np.zeros(len(terms)))
    for column, term in enumerate(terms):
        for product, factor in term.items():
            loadings[product][column] += factor
    return [
        (
            "*".join(name for _, name in product) or "intercept",
            response.scale * float(loading @ values) + (0 if product else response.centre),
            response.scale * math.sqrt(max(float(loading @ covariance @ loading), 0)),
        )
        for product, loading in sorted(loadings.items(), key=lambda item: any(slot == _SMOOTH for slot, _ in item[0]))
    ]
