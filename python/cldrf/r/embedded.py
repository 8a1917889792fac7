"""What the R package calls, when Python runs inside R."""

import dataclasses
import pkgutil
import re
import warnings
from functools import cached_property
from typing import Any

from cldrf import Comparison, DataWarning, Fit, IndependenceWeights, InputError, Table, __version__
from cldrf.caller import CALLER, Caller, shown
from cldrf.data.covariates import check_text_category
from cldrf.data.dates import DATE_CURE
from cldrf.data.events import denies
from cldrf.data.extremes import Extremes
from cldrf.data.field import Field
from cldrf.data.numbers import read_numbers
from cldrf.examples import BIKES
from cldrf.r.values import from_r, table, to_r
from cldrf.result.contrasts import drawn_contrast
from cldrf.result.readings import beside
from cldrf.result.tables import axis_name, by_cluster, drawn_table
from cldrf.saving import save_curves

__all__ = [
    "__version__",
    "bikes",
    "colours",
    "columns",
    "compare",
    "draw",
    "drawn",
    "event",
    "fields",
    "holds_pooled",
    "is_plain_pair",
    "keep",
    "n_rows",
    "refuse_misreadings",
    "rendered",
    "run",
    "table",
]

_HEIGHT = 5  # inches
# Advice that is given in Python's words.
_IN_R = {
    "range(2, 6)": "2:5",
    "as in (0.01, 0.99)": "as in c(0.01, 0.99)",
    "as in (0.1, 0.9)": "as in c(0.1, 0.9)",
    "cldrf.binary.ate": "ate()",
    "as in doses=(0, 10)": "as in doses = c(0, 10)",
    "as in (0, 10)": "as in c(0, 10)",
    "a list of imputed tables": "a mids from mice, or a list of imputed tables",
    "cldrf.load": "read_cldrf()",
    "cldrf.fit": "cldrf()",
    "table['region']": "data$region",
    "a GeoDataFrame, or the path": "the path",
    "C(name) in a formula": "factor(name)",
    DATE_CURE: "Convert it with as.Date().",
}
_PATTERNS_IN_R = {r"missing=\[(.*?)\]": r"missing = c(\1)", r"missing=\{(.*?): \[\]\}": r"missing = list(\1 = NULL)"}


def run(subject: Any, name: str, arguments: dict[str, Any], call: str | None) -> dict[str, Any]:
    """Use a member of `subject`, or else of cldrf. Errors and warnings come back as values, for R to signal."""
    reply: dict[str, Any] = {}
    token = CALLER.set(Caller(first=1, call=call))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        try:
            member = pkgutil.resolve_name(f"cldrf.{name}") if subject is None else getattr(subject, name)
            value = member(**{key: from_r(given) for key, given in arguments.items()}) if callable(member) else member
            reply["value"] = _in_r(value) if name == "__repr__" else to_r(value, name)
        except Exception as error:
            reply["error"] = _error(error)
        finally:
            CALLER.reset(token)
    return reply | {"warnings": [[_in_r(str(one.message)), one.category is DataWarning] for one in caught]}


def fields(result: Any) -> list[str]:
    """What `result$name` gives in R."""
    if isinstance(result, IndependenceWeights):  # A fit's other fields need a model.
        return ["weights", "criterion", "ess", "exact", "n_dropped", "n_clusters", "cautions"]
    members = {name: member for kind in reversed(type(result).__mro__) for name, member in vars(kind).items()}
    names = [name for name, member in members.items() if isinstance(member, property | cached_property)]
    names += [field.name for field in dataclasses.fields(result)] if dataclasses.is_dataclass(result) else []
    # R makes `pooled` a result of its own. Listed, it would hold itself for ever.
    unlisted = ["pooled", "gps"] if isinstance(result, Fit) and result._curves.schema.fixed_effects else ["pooled"]
    return [name for name in names if not name.startswith("_") and name not in unlisted]


def keep(fit: Fit, path: str) -> None:
    """For saveRDS(). The rows are kept beside it, so it is spared the checks that `save` would run on them."""
    save_curves(fit._curves, path)


def holds_pooled(fit: Fit) -> bool:
    """Whether the curve of all rows is there to draw beside the clusters'."""
    return beside(fit._subject(None).curves) is not None


def columns(fit: Fit) -> dict[str, Any]:
    """The names of the columns that a fit reads."""
    schema = fit._curves.schema
    return schema.roles | {"covariates": [variable.name for variable in schema.variables]}


def n_rows(fit: Fit) -> int:
    return fit._curves.n_rows


def event(fit: Fit) -> str | None:
    """The label that counts as one, where the outcome was two labels."""
    return fit._curves.schema.event


def refuse_misreadings(columns: Any) -> None:
    """Of text that R has made a factor, and of numbers that R has computed a term from."""
    for name, column in columns.items():
        if column.dtype == "category":
            check_text_category(name, column.cat.categories[column.value_counts(sort=False) > 0].tolist(), len(column))
        else:
            Extremes.of(read_numbers(Field(name, column.to_numpy())), None).refuse_codes(name)


def is_plain_pair(labels: list[str]) -> bool:
    """Whether the words themselves say which arm is treated."""
    return denies(*labels) or denies(*labels[::-1])


def compare(fit: Fit, first: Any, second: Any, **options: Any) -> Comparison:
    a, b, choices = _named(fit, first), _named(fit, second), _choices(fit)
    if a is None or b is None or a == b:
        raise InputError(f"first and second must be two different ones of {choices}, not {first!r} and {second!r}.")
    return dataclasses.replace(fit.compare(a, b, **options), first=first, second=second)


def colours() -> list[str]:
    """So that R's curves have the colours of Python's figures."""
    from cldrf.figures.style import colour

    return [colour(cluster) for cluster in range(100)]


@dataclasses.dataclass(repr=False)
class Drawing:
    """What R needs to draw a figure itself."""

    table: Any
    label: str  # of the vertical axis
    rug: Any  # the percentiles of each cluster's doses


def drawn(result: Fit, kind: str, level: float, doses: Any = None, reference: Any = None, scale: str = "") -> Drawing:
    """Curves and slopes are at the doses of R's curves()."""
    curves = result._curves
    if kind == "contrast":
        table, label = drawn_contrast(curves, reference, scale, level)
    else:
        table, label = drawn_table(curves, kind, curves.grid(doses), level), axis_name(curves, kind)
    rug = [{"dose": [curves.percentile(c, percent) for percent in range(1, 100)]} for c in range(curves.n_clusters)]
    return Drawing(table, label, by_cluster(rug, ()))


def rendered(parts: dict[str, Any], format: str, path: str | None = None) -> Any:
    return getattr(Table(**parts), f"to_{format}")(path)


def bikes() -> str:
    return str(BIKES)


def draw(result: Any, kind: str, path: str, dpi: float, data: Any = None, **options: Any) -> None:
    """A figure as the report has it, made without pyplot and its windows."""
    from matplotlib.figure import Figure

    from cldrf.figures.kinds import new_figure
    from cldrf.figures.style import WIDTH

    if "cluster" in options:
        options["cluster"] = _named(result, given := options["cluster"])
        if options["cluster"] is None:
            raise InputError(f"cluster must be one of {_choices(result)}, not {given!r}.")
    if isinstance(result, Fit):
        figure = new_figure(result._subject(data), kind, options)
    else:
        figure = Figure(figsize=(WIDTH, _HEIGHT), layout="constrained")
        result.plot(kind, figure.add_subplot())
    figure.savefig(path, dpi=dpi)


def _named(fit: Fit, name: Any) -> Any:
    """Python's name for a cluster, or None. Names come before numbers: a factor's level "2" is not the second one."""
    groups = fit._curves.groups
    known = {str(shown(c)): own for c, own in enumerate(groups or range(fit.n_clusters))}
    known |= {str(own): own for own in groups}
    # R spells its logical levels in capitals.
    return known.get(str(name), known.get(str(name).upper()) if isinstance(name, bool) else None)


def _choices(fit: Fit) -> str:
    return ", ".join(map(str, fit._curves.groups or map(shown, range(fit.n_clusters))))


def _error(error: Exception) -> list[Any]:
    """The message, and whether the input is at fault."""
    if isinstance(error, InputError):
        return [_in_r(str(error)), True]
    if isinstance(error, OSError) and error.filename:
        return [f"{error.strerror}: {error.filename!r}.", True]
    return [f"{type(error).__name__}: {error}", False]


def _in_r(text: str) -> str:
    for python, r in _IN_R.items():
        text = text.replace(python, r)
    for pattern, r in _PATTERNS_IN_R.items():
        text = re.sub(pattern, r, text)
    return text
