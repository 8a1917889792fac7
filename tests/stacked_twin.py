"""The curves as one M-estimator in plain numpy, in the user's units, and its sandwich by numerical derivatives."""

import numpy as np
import numpy_twin as twin

COVARIATES = ["a", "b"]


def named_design(names, variables):
    """The columns that `Fit.coefficients` names."""

    def factor(name):
        variable, _, power = name.partition("^")
        return variables[variable] ** int(power or 1)

    return np.column_stack([np.prod([factor(name) for name in term.split("*")], axis=0) for term in names])


def coefficients(result, cluster, model, column="estimate"):
    table = result.coefficients()
    return table[(table["cluster"] == cluster) & (table["model"] == model)].set_index("term")[column]


class Cluster:
    """Its parameters are the dose model's coefficients and sigma, the outcome model's, and the curve at `doses`."""

    def __init__(self, data, terms, doses):
        self.variables = {name: data[name].to_numpy() for name in ["t", *COVARIATES]} | {
            "intercept": np.ones(len(data))
        }
        self.y, self.t, self.x = (
            data["y"].to_numpy(),
            self.variables["t"],
            named_design(["intercept", *COVARIATES], self.variables),
        )
        self.terms, self.doses = terms, doses
        self.cuts = np.cumsum([self.x.shape[1], 1, len(terms)])

    def design(self, dose, beta, sigma):
        expected = self.x @ beta
        gps = np.exp(-(((dose - expected) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))
        return named_design(self.terms, self.variables | {"t": dose + 0 * gps, "gps": gps})

    def predictions(self, beta, sigma, alpha):
        return np.column_stack([self.design(dose, beta, sigma) @ alpha for dose in self.doses])

    def solve(self, weights):
        beta = twin.least_squares(self.x, self.t, weights)
        sigma = np.sqrt(np.average((self.t - self.x @ beta) ** 2, weights=weights))
        alpha = twin.least_squares(self.design(self.t, beta, sigma), self.y, weights)
        return np.r_[beta, sigma, alpha, np.average(self.predictions(beta, sigma, alpha), axis=0, weights=weights)]

    def equations(self, parameters, weights, corrected, units):
        beta, sigma, alpha, curve = np.split(parameters, self.cuts)
        z, surprise = self.design(self.t, beta, sigma), self.t - self.x @ beta
        residual = self.y - z @ alpha
        factors = mean_factors(weights, units) if corrected else 1
        if corrected:
            residual = corrected_residuals(z, weights, residual, units) / factors
        parts = [self.x * surprise[:, None], surprise**2 - sigma**2, z * residual[:, None]]
        return (factors * weights)[:, None] * np.column_stack([*parts, self.predictions(beta, sigma, alpha) - curve])


def mean_factors(weights, units):
    """Bell and McCaffrey's correction for a mean, in each row."""
    return 1 if units is None else (1 - np.bincount(units, weights)[units] / weights.sum()) ** -0.5


def inverse_root(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.where(values > 1e-9, np.abs(values) ** -0.5, 0) @ vectors.T


def corrected_residuals(z, weights, residual, units):
    """HC2, or with units CR2."""
    root = np.sqrt(weights + 1e-300)
    rooted, inverse = z * root[:, None], np.linalg.inv(twin.gram(z, weights))
    if units is None:
        return residual / np.sqrt(1 - (rooted @ inverse * rooted).sum(axis=1))
    corrected = root * residual
    for rows in (units == unit for unit in np.unique(units)):
        corrected[rows] = inverse_root(np.eye(rows.sum()) - rooted[rows] @ inverse @ rooted[rows].T) @ corrected[rows]
    return corrected / root


def sandwich(equations, at, units=None):
    """The covariance of the solution of `equations(parameters, corrected)`, which has a row for each row of data."""
    bread = np.linalg.inv(twin.derivative(lambda parameters: equations(parameters, False).sum(axis=0), at, 1e-4))
    influence = equations(at, True) @ bread.T
    if units is None:
        return influence.T @ influence
    totals = np.array([influence[units == unit].sum(axis=0) for unit in np.unique(units)])
    return totals.T @ totals


def stack(result, data, doses, shares, weights, units=None, start=(), scores=None):
    """Every cluster's estimates and their joint covariance, with each cluster's places among them.

    `shares(start)` is rows × clusters. `scores(start)` are the equations that determine `start`, if any do.
    """
    clusters = [Cluster(data, coefficients(result, c, "outcome").index, doses) for c in range(result.n_clusters)]
    solved = [cluster.solve(weights * share) for cluster, share in zip(clusters, shares(start).T, strict=True)]
    at = np.concatenate([start, *solved])
    first, *places = np.split(np.arange(len(at)), np.cumsum([len(start), *map(len, solved)])[:-1])

    def equations(parameters, corrected):
        factors = mean_factors(weights, units) if corrected else 1
        parts = [(factors * weights)[:, None] * scores(parameters[first])] if scores else []
        for cluster, place, share in zip(clusters, places, shares(parameters[first]).T, strict=True):
            parts.append(cluster.equations(parameters[place], weights * share, corrected, units))
        return np.hstack(parts)

    return at, sandwich(equations, at, units), places
