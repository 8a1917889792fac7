"""Terms and mixtures that between them reach every branch of the kernels."""

import numpy_twin as twin
from numpy_twin import DOSE, FIRST_COVARIATE, GPS


def term(*factors):
    return dict(zip(("first", "second"), factors, strict=False))


T, X, INDICATOR = {"slot": DOSE}, {"slot": FIRST_COVARIATE}, {"slot": FIRST_COVARIATE + 1}
SPLINE = {"slot": DOSE, "power": 0, "knots": [-1.0, -0.2, 0.9]}
OUTCOME_TERMS = [term(), term(T), term(T | {"power": 3, "origin": 0.4}), term({"slot": GPS}), term(T, {"slot": GPS})]

PLAIN = {
    "components": 3,
    "own": [term(), term(T), term(X)],
    "shared": [],
    "gate": [term(), term(T), term(INDICATOR)],
    "spread": [],
    "tail": "gaussian",
    "skewed": False,
    "recording": {"point_masses": []},
    "logarithm": None,
}
CHANGES = {
    "gaussian": {},
    "cauchy": {"tail": "t1"},
    "t3": {"tail": "t3"},
    "t7": {"tail": "t7"},
    "one component": {"components": 1},
    "seven components": {"components": 7},
    "shared terms": {"shared": [term(SPLINE), term(X | {"power": 2}), term(T, INDICATOR)]},
    "varying noise": {"spread": [term(T), term(X)]},
    "skewed": {"skewed": True, "tail": "t7"},
    "point mass": {"recording": {"point_masses": [0.5]}},
    "logarithm": {"logarithm": {"origin": -2.0, "least": 0.01, "standardisation": {"centre": 0.5, "scale": 0.7}}},
}
CHANGES["all at once"] = {key: value for change in CHANGES.values() for key, value in change.items()}


LIMITS = {"recording": {"point_masses": [], "censoring": [{"value": 0.5, "side": 1}, {"value": -1.0, "side": -1}]}}
CENSORED = {
    f"censored, {name}": CHANGES[name] | LIMITS
    for name in ("gaussian", "cauchy", "t3", "t7", "varying noise", "skewed", "logarithm")
}


def random_mixture(name, rows):
    """The record that the core takes, and its twin at the same parameters."""
    form = PLAIN | (CHANGES | CENSORED)[name]
    mixture = twin.Mixture(form, rows.variables)
    parameters = rows.rng.normal(0, 0.15, sum(mixture.sizes))
    return {"form": form, "parameters": parameters}, mixture.at(parameters)
