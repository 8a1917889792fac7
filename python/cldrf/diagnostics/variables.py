"""The covariates as the user knows them, every level of a category included, and their moments from sums."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.records import Scaling


@dataclass(frozen=True)
class Variables:
    """The covariates, then the dose. Each is `centres + scales * (loadings @ the core's standardised columns)`."""

    names: list[str]
    centres: Floats
    scales: Floats
    loadings: Floats

    @classmethod
    def of(cls, schema: Schema, scaling: Scaling) -> Variables:
        names = [schema.columns[covariate.source] for covariate in scaling.covariates]
        scalings = [covariate.standardisation for covariate in scaling.covariates] + [scaling.dose]
        centres, scales = np.array([(each.centre, each.scale) for each in scalings]).T
        rows = list(zip([*names, schema.dose], centres, scales, np.eye(len(scalings)), strict=True))
        for _, columns in categories(schema):
            reference, *others = sorted(columns.values(), key=schema.columns.__contains__)
            if others and set(others) <= set(names):
                chosen = np.array([name in others for name in names] + [False])
                first = [row[0] for row in rows].index(others[0])
                rows.insert(first, (reference, 1 - centres[chosen].sum(), 1.0, -scales * chosen))
        labels, *numbers = zip(*rows, strict=True)
        return cls(list(labels), *map(np.array, numbers))

    def moments(self, gram: Floats) -> tuple[Floats, Floats]:
        """The standardised means and covariance, from a Gram matrix whose first column is the intercept."""
        average = gram / (gram[0, 0] + 1e-300)
        means = average[0, 1:]
        return self.loadings @ means, self.loadings @ (average[1:, 1:] - np.outer(means, means)) @ self.loadings.T


def deviations(covariance: Floats) -> Floats:
    """Rounding must not give a constant some spread."""
    variances = covariance.diagonal()
    return np.sqrt(np.where(variances > 1e-12, variances, 0))


def ratio(values: Floats, spreads: Floats) -> Floats:
    """Zero where there is no spread."""
    return np.asarray(np.divide(values, spreads, out=np.zeros(len(values)), where=spreads > 0))


def categories(schema: Schema) -> Iterator[tuple[str, dict[Level, str]]]:
    """Each category's name, and the name of each level's column. That of its reference level is not in the schema."""
    if not schema.formula_state:
        for each in (each for each in schema.variables if each.levels):
            yield each.name, {level: f"{each.name}={level}" for level in each.levels or ()}
        return
    for factor, levels in schema.formula_state["levels"].items():
        names = {level: f"{factor}[T.{level}]" for level in levels}
        if sum(name not in schema.columns for name in names.values()) == 1:
            yield factor, names
