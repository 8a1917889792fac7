"""How a fit was made: the facts for the methods paragraph, and the call that repeats it."""

from typing import Any

from cldrf.core import core
from cldrf.data.schema import Variable, option_of
from cldrf.result import Curves, Model
from cldrf.result.headline import listed
from cldrf.terms import TERMS
from cldrf.weighting import LocalCurves

_DEFAULTS = {"covariates": [], "clusters": "auto", "method": "mixture", "dose_model": "normal", "max_iter": 200}
_DEFAULTS |= {"adjust": "flexible"}
_LEARNERS = {"boosting": "gradient boosting", "forest": "random forests"}


class _Variable(str):
    """Stands for an array of the user's, which a fit does not keep."""

    def __repr__(self) -> str:
        return str(self)


def facts(curves: Curves) -> dict[str, Any]:
    settings = curves.settings
    shared = {
        "count": curves.n_clusters,
        "earlier_fit": settings.groups_are_a_fit,
        "trim": settings.trim and " and ".join(f"{100 * share:g}%" for share in _trimmed_at(settings.trim)),
        "rows": f"{curves.n_rows:,}",
        "all_rows": f"{curves.n_rows + curves.n_dropped:,}",
        "dropped": curves.n_dropped and f"{curves.n_dropped:,}",
        "reasons": _reasons(curves),
        "covariates": listed([_described(variable) for variable in curves.schema.variables] or curves.schema.columns),
        "left_out": listed(curves.set_aside) if isinstance(curves, Model) else "",
        "imputations": curves.n_imputations,
    }
    if not isinstance(curves, Model):
        return shared | _method(curves)[1]
    terms, regression = _terms(curves), settings.estimator == "regression"
    effects = curves.schema.fixed_effects
    flexible = (
        regression and settings.adjustment == "flexible" and bool(curves.schema.columns and not settings.stepwise)
    )
    chose = flexible or curves.smoothed or curves.summary.assignment.estimated
    return shared | {
        "paper": bool(curves.summary.paper),
        "mixture": curves.summary.assignment.estimated,
        "chosen": len(curves.summary.selection) > 1,
        "sought": _sought(curves),
        "allowed": listed(list(map(str, settings.allowed)), "or"),
        "started": bool(settings.start),
        "with_covariates": regression,
        "terms": terms,
        "with_gps": "gps" in "".join(terms) if terms else (flexible or settings.stepwise) and not effects,
        "effects": " and ".join(effects),
        "singletons": f"{curves.n_singletons:,}" if curves.n_singletons else None,
        "absorbed": ", ".join(curves.absorbed),
        "stepwise": settings.stepwise,
        "smoothed": curves.smoothed,
        "flexible": flexible,
        "penalised": flexible or curves.smoothed,
        "few_doses": len(settings.dose_values),
        "jumps": [f"{dose:g}" for dose in sorted({d for c in range(curves.n_clusters) for d in curves.point_doses(c)})],
        "link": settings.link,
        "learner": settings.learner and _LEARNERS.get(settings.learner, settings.learner),
        "drawn": f"{core.SUBSAMPLE_ROWS:,}" if chose and curves.n_rows > core.SUBSAMPLE_ROWS else None,
        "shared_doses": any(each.kind == "random_levels" for one in curves.clusters for each in one.model.features),
        "own_slopes": curves.has_own_slopes,
        "corrected": bool(curves.summary.covariance.freedom),
        "point_masses": bool(curves.summary.assignment.point_masses.profile_bounds) and curves.n_clusters > 1,
        "given": _taken_as_given(curves, flexible or curves.smoothed),
        "dose_model": curves.dose_model.name.replace("_", " ").replace("sqrt", "square-root normal"),
    }


def _sought(model: Model) -> bool:
    """Whether the data chose the number of clusters."""
    settings = model.settings
    return settings.clusterer in ("mixture", "paper") and len(settings.allowed) != 1 and not settings.start


def _trimmed_at(trim: float | list[float]) -> list[float]:
    return trim if isinstance(trim, list) else [trim, 1 - trim]


def _reasons(curves: Curves) -> str:
    """Those for which rows may have been set aside. A fit counts only the singletons apart."""
    schema, singletons = curves.schema, curves.n_singletons if isinstance(curves, Model) else 0
    possible = {
        "for a missing value": singletons < curves.n_dropped,
        "for a weight of zero": schema.weights,
        "by trimming": curves.settings.trim,
        "by the earlier fit": curves.settings.groups_are_a_fit,
        "as singletons": singletons,
    }
    return listed([reason for reason, applies in possible.items() if applies], "or")


def _described(variable: Variable) -> str:
    return f"{variable.name} ({len(variable.levels)} categories)" if variable.levels else variable.name


def _taken_as_given(model: Model, penalised: bool) -> str:
    """What was chosen from the data, and yet is not in the intervals."""
    chosen = {
        "the number of clusters": _sought(model),
        "the clusters themselves": model.summary.paper,
        "the penalties": penalised,
        "the terms chosen": model.settings.stepwise,
        "the learner's predictions": model.settings.learner,
    }
    return listed([what for what, applies in chosen.items() if applies])


def call(curves: Curves) -> str:
    settings, (function, own) = curves.settings, _method(curves)
    options = _columns(curves) | {"terms": _terms(curves), "dose_model": curves.dose_model.name}
    options["trim"] = tuple(settings.trim) if isinstance(settings.trim, list) else settings.trim
    options |= {"missing": curves.schema.missing} | own | (settings.file.options if settings.file else {})
    data = settings.file.name if settings.file and not curves.n_imputations else _Variable("data")
    given = {name: value for name, value in options.items() if value is not None and value != _DEFAULTS.get(name)}
    lines = "".join(f"    {name}={value!r},\n" for name, value in given.items())
    return f"import cldrf\n\nfit = cldrf.{function}(\n    {data!r},\n{lines})"


def _method(curves: Curves) -> tuple[str, dict[str, Any]]:
    """The function that made the fit, and the options that only it has."""
    settings, learner = curves.settings, curves.settings.learner
    if isinstance(curves, LocalCurves):
        return "independence_weights", {"penalty": curves.penalty, "span": curves.span, "seed": settings.seed}
    if settings.estimator == "hirano_imbens":
        return "hirano_imbens", {}
    return "fit", {
        "clusters": settings.allowed[0] if len(settings.allowed) == 1 else settings.allowed or "auto",
        "method": "paper" if settings.estimator == "gps_terms" else "mixture",
        "link": None if settings.auto_link else settings.link,
        "adjust": _Variable(learner) if learner and learner not in _LEARNERS else learner or settings.adjustment,
        "start": _Variable("start") if settings.start else None,
        **vars(settings.limits),
        "seed": settings.seed,
    }


def _columns(curves: Curves) -> dict[str, Any]:
    schema = curves.schema
    given: dict[str, list[str]] = {}
    for role, name in schema.roles.items():
        given.setdefault(option_of(role), []).append(_Variable(role) if role in schema.array_roles else name)
    columns: dict[str, Any] = {option: names if names[1:] else names[0] for option, names in given.items()}
    if curves.settings.groups_are_a_fit:
        columns["groups"] = _Variable("earlier_fit")
    return columns | {"covariates": schema.formula or [variable.name for variable in schema.variables]}


def _terms(curves: Curves) -> list[str] | None:
    powers, names = curves.settings.powers, {pair: name for name, pair in TERMS.items()}
    return None if powers is None else [names[dose, gps] for dose, gps in powers]
