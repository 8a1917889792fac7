"""Rewrites a document of an older format as one of today's. Nothing else knows those formats.

Formats 1 and 2 held the core's structs as they then were, so the numbers and names here never change. Format 1 lacks
only censoring limits and a logarithm's rounding step.
"""

from typing import Any

type Json = dict[str, Any]

_FAMILIES = ("normal", "lognormal", "sqrt", "gamma", "poisson", "negative_binomial")
_ENDINGS = ("converged", "max_iter", "cycled", "collapsed")
_NOISES = ("t1", "t3", "t7", "gaussian")
_LABELS = {-1: "none", 5: "groups", 6: "partition"}
_TERMS = {(1, 0): "t", (2, 0): "t^2", (3, 0): "t^3", (0, 1): "gps", (0, 2): "gps^2", (0, 3): "gps^3", (1, 1): "t*gps"}
_FIRST_COVARIATE = 9


def migrated(document: Json, version: int) -> Json:
    return _from_format_2(document) if version <= 2 else document


def _from_format_2(old: Json) -> Json:
    return _renamed(old, data="schema", rows="n_rows", rows_set_aside="n_dropped", fit="summary") | {
        "data": _renamed(old["schema"], covariate_columns="columns", given_as_arrays="array_roles"),
        "settings": _settings(old["settings"]),
        "fit": _Summary(old["schema"]["columns"], old["summary"]).migrated(),
    }


def _renamed(old: Json, **was: str) -> Json:
    now = {before: after for after, before in was.items()}
    return {now.get(key, key): value for key, value in old.items()}


def _numbers(old: Json) -> list[Any]:
    values: list[Any] = old["values"]
    rows, *columns = old["array_shape"]
    return [values[row * columns[0] : (row + 1) * columns[0]] for row in range(rows)] if columns else values


def _settings(old: Json) -> Json:
    specification, file = old["specification"], old.get("file")
    if specification.get("corrected_spread"):
        clusterer, estimator = "mixture", "hirano_imbens"
    else:
        clusterer, estimator = ("paper", "gps_terms") if old["paper"] else ("mixture", "regression")
    powers = specification["powers"]
    return {
        "clusterer": "earlier" if old.get("earlier") else "groups" if old["groups"] else clusterer,
        "curve_estimator": estimator,
        "allowed_clusters": old["allowed"],
        "group_labels": old["groups"],
        "groups_are_a_fit": "earlier" in old,
        "starting_clusters": old["start"],
        "terms": None if powers is None else [_TERMS[dose, gps] for dose, gps in powers],
        "terms_chosen_by_bic": estimator == "regression",
        "dose_family": _FAMILIES[old["family"]],
        "stopping": old.get("limits", {"max_iter": 200, "tol": None}),
        "seed": old["seed"],
        "trim": old["trim"],
        "file": file and {"name": file["name"], **file["options"]},
    }


def _dose_model(old: Json) -> Json:
    return {
        "coefficients": _numbers(old["coefficients"]),
        "log_spread": old["log_spread"],
        "distribution": _renamed(old["law"], linear_predictor="predictor")
        | {"family": _FAMILIES[old["law"]["family"]]},
    }


def _log_odds(old: Json) -> Json:
    return {"by_component": _numbers(old["shares"]), "by_distance": old["pull"], "common": _numbers(old["common"])}


def _point_masses(old: Json) -> Json:
    bounds = [{"point_mass": one["pile"], "bounds": list(map(_log_odds, one["extremes"]))} for one in old["doubts"]]
    return {"log_odds": list(map(_log_odds, old["tilts"])), "profile_bounds": bounds}


def _recording(old: Json) -> Json:
    limits = [{"value": cut["value"], "side": "upper" if cut["side"] > 0 else "lower"} for cut in old.get("cuts", [])]
    return {"point_masses": old["piles"], "rounding_step": old["step"], "censoring_limits": limits}


def _logarithm(old: Json) -> Json:
    return _renamed({"step": 0.0} | old, least_distance="least", standardisation="units", rounding_step="step")


class _Summary:
    """The parts that hold terms, whose variables were slot numbers."""

    def __init__(self, columns: list[str], old: Json) -> None:
        self._old, self._variables = old, {1: "dose", 2: "expected dose", 3: "gps"}
        for slot, covariate in enumerate(old["scaling"]["covariates"], _FIRST_COVARIATE):
            name = f"covariate {columns[covariate['source']]}"
            while name in self._variables.values():
                name += "'"
            self._variables[slot] = name

    def migrated(self) -> Json:
        old = self._old
        scaling, covariance = old["scaling"], old["covariance"]
        covariates = [_renamed(one, column="source", standardisation="units") for one in scaling["covariates"]]
        return {
            "standardisation": _renamed(scaling, weight_multiplier="weight") | {"covariates": covariates},
            "assignment": self._assignment(old["assignment"]),
            "paper_model": old["paper"] and self._paper_model(old["paper"]),
            "selection": old["selection"],
            "final_run": old["run"] | {"ending": _ENDINGS[old["run"]["ending"]]},
            "clusters": list(map(self._cluster, old["clusters"])),
            "covariance": {
                "curves": [
                    {"clusters": list(divmod(at, len(old["clusters"]))), "matrix": _numbers(block)}
                    for at, block in enumerate(covariance["curves"])
                    if block["values"]
                ],
                "coefficients": list(map(_numbers, covariance["coefficients"])),
                "correlated_units": covariance["units"],
            },
        }

    def _factor(self, old: Json) -> Json:
        if old["slot"] < 0:
            return {"kind": "constant"}
        variable = self._variables[old["slot"]]
        if old["power"] == 0:
            return {"kind": "spline", "variable": variable, "knots": old["knots"]}
        return {"kind": "power", "variable": variable, "exponent": old["power"], "origin": old["origin"]}

    def _terms(self, old: list[Json]) -> list[list[Json]]:
        return [[self._factor(term["first"]), self._factor(term["second"])] for term in old]

    def _assignment(self, old: Json) -> Json:
        return {
            "cluster_of_each_part": old["cluster_of"],
            "labels": _LABELS[old["slot"]],
            "known_memberships": old["known"],
            "mixture": old["mixture"] and self._mixture(old["mixture"]),
            "point_masses": _point_masses(old["piles"]),
            "information": _numbers(old["information"]),
        }

    def _mixture(self, old: Json) -> Json:
        form = old["form"]
        return {
            "form": {
                "components": form["components"],
                "component_terms": self._terms(form["own"]),
                "shared_terms": self._terms(form["shared"]),
                "prior_terms": self._terms(form["gate"]),
                "log_scale_terms": self._terms(form["spread"]),
                "noise": _NOISES[form["tail"]],
                "skewed": form["skewed"],
                "recording": _recording(form["recording"]),
                "logarithm": form["logarithm"] and _logarithm(form["logarithm"]),
            },
            "parameters": _numbers(old["parameters"]),
        }

    def _paper_model(self, old: Json) -> Json:
        return {
            "terms": self._terms(old["terms"]),
            "dose_models": list(map(_dose_model, old["doses"])),
            "coefficients": list(map(_numbers, old["coefficients"])),
        }

    def _cluster(self, old: Json) -> Json:
        return {
            "size": _renamed(old["headcount"], effective_rows="effective", mean_membership="certainty"),
            "dose_percentiles": _numbers(old["dose_percentiles"]),
            "outcome_model": {"terms": self._terms(old["terms"]), "coefficients": _numbers(old["coefficients"])},
            "residual_sd": old["noise"],
            "curve": self._curve(old["curve"]),
        }

    def _curve(self, old: Json) -> Json:
        return {
            "basis_functions": [piece | {"dose": self._factor(piece["dose"])} for piece in old["pieces"]],
            "coefficients": _numbers(old["heights"]),
            "dose_model": _dose_model(old["dose"]),
            "expected_dose_quadrature": {part: _numbers(values) for part, values in old["expected"].items()},
            "expected_dose_knots": _numbers(old["anchors"]),
        }
