"""The core's mathematics in plain numpy, written from the formulas. Variables are a dict from slot to values."""

import numpy as np
from scipy import special, stats

from cldrf.core import core

OUTCOME, DOSE, GPS, FIRST_COVARIATE = 0, core.SLOTS["dose"], core.SLOTS["gps"], core.SLOTS["covariates"]
NOISES = {"t1": stats.t(1), "t3": stats.t(3), "t7": stats.t(7), "gaussian": stats.norm()}


def standardised(y, t, covariates, scaling):
    def standard(values, by):
        return (np.asarray(values) - by["centre"]) / by["scale"]

    variables = {OUTCOME: standard(y, scaling["outcome"]), DOSE: standard(t, scaling["dose"])}
    for slot, covariate in enumerate(scaling["covariates"], FIRST_COVARIATE):
        variables[slot] = standard(covariates[covariate["source"]], covariate["standardisation"])
    return variables


def spline(x, knots):
    """The natural cubic spline on three knots, as truncated cubes."""
    return sum(np.maximum(x - k, 0) ** 3 / (3 * np.prod([k - j for j in knots if j != k])) for k in knots)


def design(terms, variables):
    def factor(slot=-1, power=1, origin=0, knots=(), feature=-1, column=0):
        assert (feature, column) == (-1, 0)
        if slot < 0:
            return np.ones(len(variables[DOSE]))
        return (variables[slot] - origin) ** power if power else spline(variables[slot], knots)

    columns = [factor(**term.get("first", {})) * factor(**term.get("second", {})) for term in terms]
    return np.reshape(columns, (len(terms), len(variables[DOSE]))).T


def gram(columns, weights):
    return columns.T @ (weights[:, None] * columns)


def least_squares(columns, response, weights):
    return np.linalg.solve(gram(columns, weights), columns.T @ (weights * response))


def derivative(function, at, step=1e-5):
    """Central differences, with one entry on the last axis for each coordinate."""
    return np.stack([(function(at + h) - function(at - h)) / (2 * step) for h in step * np.eye(len(at))], axis=-1)


class Mixture:
    """A gated mixture of regressions. Its arrays are rows × components."""

    def __init__(self, form, variables):
        self.form, self.count = form, form["components"]
        self.own, self.shared, self.gate, self.spread = (
            design(form[part], variables) for part in ("own", "shared", "gate", "spread")
        )
        self.outcome = variables[OUTCOME]
        self.continuous = ~np.isin(self.outcome, form["recording"]["point_masses"])
        limits = [(limit["side"], limit["value"]) for limit in form["recording"].get("censoring", [])]
        self.censored = [(side, side * (self.outcome - value) >= 0) for side, value in limits]
        for side, value in limits:  # a row beyond a limit says only that it reached it
            self.outcome = side * np.minimum(side * self.outcome, side * value)
        if log := form["logarithm"]:
            by = log["standardisation"]
            self.outcome = (np.log(self.outcome - log["origin"]) - by["centre"]) / by["scale"]
        own, shared, gate, spread = (part.shape[1] for part in (self.own, self.shared, self.gate, self.spread))
        self.sizes = [own * self.count, shared, self.count, gate * (self.count - 1), spread, int(form["skewed"])]

    def at(self, parameters):
        own, shared, scales, gate, spread, skew = np.split(parameters, np.cumsum(self.sizes)[:-1])
        self.residual = (self.outcome - self.shared @ shared)[:, None] - self.own @ own.reshape(self.count, -1).T
        scale = np.exp(scales + (self.spread @ spread)[:, None])
        self.side_scale = scale * (1 + np.sign(self.residual) * np.tanh(skew.sum()))
        logits = self.gate @ gate.reshape(self.count - 1, self.gate.shape[1]).T
        self.prior = special.softmax(np.column_stack([np.zeros(len(logits)), logits]), axis=1)
        noise = NOISES[self.form["tail"]]
        joint = self.prior * noise.pdf(self.residual / self.side_scale) / scale
        for side, rows in self.censored:
            tail = noise.sf(np.abs(self.residual) / self.side_scale) * self.side_scale / scale
            joint[rows] = (self.prior * np.where(side * self.residual > 0, tail, 1 - tail))[rows]
        self.log_likelihoods = np.log(joint.sum(axis=1)) * self.continuous
        self.posterior = joint / joint.sum(axis=1, keepdims=True)
        return self

    @property
    def trust(self):
        """The expected precision of a Student-t row, given its residual."""
        if not (freedom := NOISES[self.form["tail"]].args):
            return np.ones_like(self.residual)
        return (freedom[0] + 1) / (freedom[0] + (self.residual / self.side_scale) ** 2)
