"""How a fit was made: the facts for the methods paragraph, and the call that repeats it."""

from typing import Any

from cldrf.data.schema import option_of
from cldrf.result import Curves, Model
from cldrf.terms import TERMS
from cldrf.weighting import LocalCurves

_DEFAULTS = {"covariates": [], "clusters": "auto", "method": "mixture", "dose_model": "normal", "max_iter": 200}
_DEFAULTS |= {"adjust": "flexible"}


class _Variable(str):
    """Stands for an array of the user's, which a fit does not keep."""

    def __repr__(self) -> str:
        return str(self)


def facts(curves: Curves) -> dict[str, Any]:
    settings = curves.settings
    shared = {
        "count": curves.n_clusters,
        "earlier_fit": settings.groups_are_a_fit,
        "trim": settings.trim,
        "rows": f"{curves.n_rows:,}",
    }
    if not isinstance(curves, Model):
        return shared | _method(curves)[1]
    terms, regression = _terms(curves), settings.estimator == "regression"
    effects = curves.schema.fixed_effects
    flexible = (
        regression and settings.adjustment == "flexible" and bool(curves.schema.columns and not settings.stepwise)
    )
    return shared | {
        "paper": bool(curves.summary.paper),
        "mixture": curves.summary.assignment.estimated,
        "chosen": len(curves.summary.selection) > 1,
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
        "dose_model": curves.dose_model.name.replace("_", " ").replace("sqrt", "square-root normal"),
    }


def call(curves: Curves) -> str:
    settings, (function, own) = curves.settings, _method(curves)
    options = _columns(curves) | {"terms": _terms(curves), "dose_model": curves.dose_model.name}
    options["trim"] = tuple(settings.trim) if isinstance(settings.trim, list) else settings.trim
    options |= own | (settings.file.options if settings.file else {})
    data = settings.file.name if settings.file else _Variable("data")
    given = {name: value for name, value in options.items() if value is not None and value != _DEFAULTS.get(name)}
    lines = "".join(f"    {name}={value!r},\n" for name, value in given.items())
    return f"import cldrf\n\nfit = cldrf.{function}(\n    {data!r},\n{lines})"


def _method(curves: Curves) -> tuple[str, dict[str, Any]]:
    """The function that made the fit, and the options that only it has."""
    settings = curves.settings
    if isinstance(curves, LocalCurves):
        return "independence_weights", {"penalty": curves.penalty, "span": curves.span, "seed": settings.seed}
    if settings.estimator == "hirano_imbens":
        return "hirano_imbens", {}
    return "fit", {
        "clusters": settings.allowed[0] if len(settings.allowed) == 1 else settings.allowed or "auto",
        "method": "paper" if settings.estimator == "gps_terms" else "mixture",
        "link": None if settings.auto_link else settings.link,
        "adjust": settings.adjustment,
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
