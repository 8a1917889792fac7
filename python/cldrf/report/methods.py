"""How a fit was made: the facts for the methods paragraph, and the call that repeats it."""

from typing import Any

from cldrf.data.schema import ROLES
from cldrf.result import Model
from cldrf.terms import TERMS

_DEFAULTS = {"covariates": [], "clusters": "auto", "method": "mixture", "dose_model": "normal", "max_iter": 200}


class _Variable(str):
    """Stands for an array of the user's, which a fit does not keep."""

    def __repr__(self) -> str:
        return str(self)


def facts(model: Model) -> dict[str, Any]:
    settings = model.settings
    return {
        "count": len(model.clusters),
        "paper": bool(model.summary.paper),
        "mixture": bool(model.summary.assignment.mixture),
        "earlier_fit": settings.groups_are_a_fit,
        "chosen": len(model.summary.selection) > 1,
        "with_covariates": settings.estimator == "regression",
        "terms": _terms(model),
        "dose_model": model.dose_model.name.replace("_", " ").replace("sqrt", "square-root normal"),
        "trim": settings.trim,
        "rows": f"{model.n_rows:,}",
    }


def call(model: Model) -> str:
    settings = model.settings
    is_baseline = settings.estimator == "hirano_imbens"
    options = _columns(model) | {"terms": _terms(model), "dose_model": model.dose_model.name}
    options["trim"] = tuple(settings.trim) if isinstance(settings.trim, list) else settings.trim
    if not is_baseline:
        allowed = settings.allowed
        options["clusters"] = allowed[0] if len(allowed) == 1 else allowed or "auto"
        options["method"] = "paper" if settings.estimator == "gps_terms" else "mixture"
        options["start"] = _Variable("start") if settings.start else None
        options |= vars(settings.limits) | {"seed": settings.seed}
    data = settings.file.name if settings.file else _Variable("data")
    options |= settings.file.options if settings.file else {}
    given = {name: value for name, value in options.items() if value is not None and value != _DEFAULTS.get(name)}
    lines = "".join(f"    {name}={value!r},\n" for name, value in given.items())
    return f"import cldrf\n\nfit = cldrf.{'hirano_imbens' if is_baseline else 'fit'}(\n    {data!r},\n{lines})"


def _columns(model: Model) -> dict[str, Any]:
    schema = model.schema
    columns = {role: _Variable(role) if role in schema.array_roles else getattr(schema, role) for role in ROLES}
    if model.settings.groups_are_a_fit:
        columns["groups"] = _Variable("earlier_fit")
    return columns | {"covariates": schema.formula or [variable.name for variable in schema.variables]}


def _terms(model: Model) -> list[str] | None:
    powers, names = model.settings.powers, {pair: name for name, pair in TERMS.items()}
    return None if powers is None else [names[dose, gps] for dose, gps in powers]
