"""The printed summary."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from cldrf.caller import shown
from cldrf.data import Schema
from cldrf.result.cautions import cautions
from cldrf.result.curves import Curves
from cldrf.result.model import Model
from cldrf.result.tables import effect

_WIDTH = 100
_MOST_NAMES = 8


class Headline(NamedTuple):
    """A cluster's share, and its effect when the dose rises from `low` to `high`."""

    share: float
    low: float
    high: float
    estimate: float
    lower: float
    upper: float


def describe(model: Model) -> str:
    schema = model.schema
    paragraphs = [
        wrap(f"How {schema.outcome} responds to {schema.dose}: {finding(model)}") + "\n" + wrap(basis(model)),
        aligned(cluster_rows(model)),
        wrap(
            f"The effect is the change in {schema.outcome} when {schema.dose} rises through the middle half of the "
            "cluster's doses. It is causal if the covariates hold every common cause of the two."
        ),
    ]
    return "\n\n".join(paragraphs + careful(cautions(model)))


def careful(notes: Iterable[str]) -> list[str]:
    """The paragraph of cautions, if there are any."""
    lines = [wrap(note, "  - ") for note in notes]
    return ["\n".join(["Be careful:", *lines])] if lines else []


def some_of(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMES
    return ", ".join(distinct[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


def finding(model: Model) -> str:
    count, settings = len(model.clusters), model.settings
    if model.groups:
        return f"{count} known group{'s' * (count > 1)} of {model.schema.groups}"
    if settings.groups_are_a_fit:
        return f"{count} cluster{'s' * (count > 1)} of an earlier fit"
    if settings.estimator == "hirano_imbens":
        return "one curve for all rows, by Hirano and Imbens's method"
    if settings.yes_no:
        return "one cluster, as a yes/no outcome cannot reveal hidden ones"
    if len(settings.allowed) == 1 or settings.start:
        return f"{count} cluster{'s' * (count > 1)}, as asked"
    return f"{count} clusters found" if count > 1 else "one cluster, with no clear sign of hidden groups"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def basis(curves: Curves) -> str:
    schema = curves.schema
    names = [variable.name for variable in schema.variables] or list(schema.columns)
    parts = [
        f"{curves.n_rows:,} rows" + (f" ({curves.n_dropped:,} set aside)" if curves.n_dropped else ""),
        f"the event is {schema.event!r}" if schema.event else "",
        f"with a {curves.settings.link} link" if curves.settings.link != "identity" else "",
        f"adjusted for {some_of(names)}" if names else "",
        *sampling(schema),
        "by the paper's method" if isinstance(curves, Model) and curves.summary.paper else "",
    ]
    return "; ".join(filter(None, parts)) + "."


def sampling(schema: Schema) -> list[str]:
    named = {"weighted by": schema.weights, "correlated within": schema.correlated_within}
    return [f"{words} {column}" for words, column in named.items() if column]


def headline_effects(curves: Curves) -> list[Headline]:
    total, headlines = sum(curves.cluster_weights), []
    for c, weight in enumerate(curves.cluster_weights):
        low, high = curves.percentile(c, 25), curves.percentile(c, 75)
        if high - low < 1e-9 * curves.dose.scale:
            low, high = curves.support(c)
        columns = effect(curves, c, low, high)
        change = [float(columns[name][0]) for name in ("estimate", "lower", "upper")]
        low, high = (dose if abs(dose) > 1e-9 * curves.dose.scale else 0 for dose in (low, high))
        headlines.append(Headline(weight / total, low, high, *change))
    return headlines


def cluster_rows(model: Model) -> list[list[str]]:
    rows = [["cluster", "rows", "share", "mean outcome", "dose rises", "effect", "95% interval"]]
    for c, (cluster, headline) in enumerate(zip(model.clusters, headline_effects(model), strict=True)):
        rows.append(
            [
                row_name(model, c),
                f"{cluster.size.rows:,.0f}",
                f"{headline.share:.0%}",
                number(model.outcome.restore(cluster.size.mean_outcome)),
                *effect_cells(headline),
            ]
        )
    return rows


def row_name(curves: Curves, cluster: int) -> str:
    return f"{shown(cluster)} ({curves.groups[cluster]})" if curves.groups else str(shown(cluster))


def effect_cells(headline: Headline) -> list[str]:
    low, high, estimate, lower, upper = map(number, headline[1:])
    return [f"{low} to {high}", estimate, f"{lower} to {upper}"]


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.rjust, row, widths)) for row in rows)


def wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet))
