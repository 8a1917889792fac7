"""The printed summary."""

import textwrap
from typing import NamedTuple

from cldrf.caller import shown
from cldrf.result.cautions import cautions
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
    if notes := cautions(model):
        paragraphs.append("\n".join(["Be careful:", *(wrap(note, "  - ") for note in notes)]))
    return "\n\n".join(paragraphs)


def finding(model: Model) -> str:
    count, settings = len(model.clusters), model.settings
    if model.groups:
        return f"{count} known group{'s' * (count > 1)} of {model.schema.groups}"
    if settings.groups_are_a_fit:
        return f"{count} cluster{'s' * (count > 1)} of an earlier fit"
    if settings.estimator == "hirano_imbens":
        return "one curve for all rows, by Hirano and Imbens's method"
    if len(settings.allowed) == 1 or settings.start:
        return f"{count} cluster{'s' * (count > 1)}, as asked"
    return f"{count} clusters found" if count > 1 else "one cluster, with no clear sign of hidden groups"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def basis(model: Model) -> str:
    schema = model.schema
    names = [variable.name for variable in schema.variables] or list(schema.columns)
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    parts = [
        f"{model.n_rows:,} rows" + (f" ({model.n_dropped:,} set aside)" if model.n_dropped else ""),
        f"adjusted for {', '.join(names[:_MOST_NAMES])}{more}" if names else "",
        f"weighted by {schema.weights}" if schema.weights else "",
        f"correlated within {schema.correlated_within}" if schema.correlated_within else "",
        "by the paper's method" if model.summary.paper else "",
    ]
    return "; ".join(filter(None, parts)) + "."


def headline_effects(model: Model) -> list[Headline]:
    total = sum(cluster.size.weight for cluster in model.clusters)
    headlines = []
    for c, cluster in enumerate(model.clusters):
        low, high = model.percentile(c, 25), model.percentile(c, 75)
        if high - low < 1e-9 * model.dose.scale:
            low, high = model.support(c)
        columns = effect(model, c, low, high)
        change = [float(columns[name][0]) for name in ("estimate", "lower", "upper")]
        low, high = (dose if abs(dose) > 1e-9 * model.dose.scale else 0 for dose in (low, high))
        headlines.append(Headline(cluster.size.weight / total, low, high, *change))
    return headlines


def cluster_rows(model: Model) -> list[list[str]]:
    rows = [["cluster", "rows", "share", "mean outcome", "dose rises", "effect", "95% interval"]]
    for c, (cluster, headline) in enumerate(zip(model.clusters, headline_effects(model), strict=True)):
        rows.append(
            [
                f"{shown(c)} ({model.groups[c]})" if model.groups else str(shown(c)),
                f"{cluster.size.rows:,.0f}",
                f"{headline.share:.0%}",
                number(model.outcome.restore(cluster.size.mean_outcome)),
                f"{number(headline.low)} to {number(headline.high)}",
                number(headline.estimate),
                f"{number(headline.lower)} to {number(headline.upper)}",
            ]
        )
    return rows


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.rjust, row, widths)) for row in rows)


def wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet))
