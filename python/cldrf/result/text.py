"""The printed summary."""

import textwrap
from collections.abc import Iterable, Iterator

from cldrf.caller import shown
from cldrf.data import Schema
from cldrf.result import slopes
from cldrf.result.cautions import cautions
from cldrf.result.curves import Curves
from cldrf.result.headline import Headline, explanation, headline_effects, number, some_of
from cldrf.result.model import Model
from cldrf.result.readings import ALL_ROWS, beside, readings

_WIDTH = 100


def describe(model: Model) -> str:
    schema = model.schema
    opening, *both = readings(model) or [""]
    paragraphs = [
        wrap(f"How {schema.outcome} responds to {schema.dose}: {finding(model)}") + "\n" + wrap(basis(model)),
        *(["\n".join([wrap(opening), *(wrap(one, "  - ") for one in both)])] if opening else []),
        aligned(cluster_rows(model)),
        effect_note(model),
        *slope_paragraphs(model),
    ]
    return "\n\n".join(paragraphs + careful(cautions(model)))


def slope_paragraphs(model: Model) -> list[str]:
    if not (rows := slope_rows(model)):
        return []
    if len(rows) > 2:
        return [aligned(rows), wrap(f"The average slope is {slopes.meaning(model)}.")]
    varies = slopes.variation(model)
    advice = f" {varies} See average_slope(by={model.effects.modifiers[0].name!r})." if varies else ""
    return [wrap(f"The average slope is {rows[1][1]} (95% interval {rows[1][2]}): {slopes.meaning(model)}.{advice}")]


def slope_rows(curves: Curves) -> list[list[str]]:
    """None for a fit that was saved without them."""
    if isinstance(curves, Model) and not curves.knows_slopes:
        return []
    rows = [["cluster", "average slope", "95% interval"]]
    rows += [[row_name(curves, c), *slopes.slope_cells(curves, c)] for c in range(curves.n_clusters)]
    pooled = beside(curves)
    return rows + ([[ALL_ROWS, *slopes.slope_cells(pooled, 0)]] if pooled and pooled.knows_slopes else [])


def effect_note(curves: Curves) -> str:
    hidden = curves.n_clusters > 1 and not curves.groups and not curves.schema.unit
    premise = ", and the dose does not change a row's cluster" * hidden
    causes = f"{adjusters(curves.schema)} hold every common cause of the two"
    return wrap(f"{explanation(curves)} It is causal if {causes}{premise}.")


def adjusters(schema: Schema) -> str:
    return "the covariates and the fixed effects" if schema.fixed_effects else "the covariates"


def careful(notes: Iterable[str]) -> list[str]:
    """The paragraph of cautions, if there are any."""
    lines = [wrap(note, "  - ") for note in notes]
    return ["\n".join(["Be careful:", *lines])] if lines else []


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
    if model.schema.fixed_effects and not model.schema.unit:
        return "one cluster, as with fixed effects they are sought only if unit= is given"
    if len(settings.allowed) == 1 or settings.start:
        return f"{count} cluster{'s' * (count > 1)}, as asked"
    if model.levels and count > 1:
        return f"{count} clusters found, whose rows lie at {model.levels.n_clusters} levels"
    if model.levels:
        return f"one cluster, whose rows lie at {model.levels.n_clusters} levels that respond much alike"
    return f"{count} clusters found" if count > 1 else "one cluster, with no clear sign of hidden groups"


def basis(curves: Curves) -> str:
    schema = curves.schema
    names = [variable.name for variable in schema.variables] or list(schema.columns)
    parts = [
        f"{curves.n_rows:,} rows" + _set_aside(curves),
        f"{curves.n_units:,} units of {schema.unit}" if schema.unit and isinstance(curves, Model) else "",
        f"pooled over {curves.n_imputations} imputed tables" if curves.n_imputations else "",
        f"as a rate in {schema.person_time}" if schema.person_time else "",
        f"the event is {schema.event!r}" if schema.event else "",
        f"with a {curves.settings.link} link" if curves.settings.link != "identity" else "",
        f"adjusted {'linearly ' * (curves.settings.adjustment == 'linear')}for {some_of(names)}" if names else "",
        "with a cross-fitted learner" if curves.settings.learner else "",
        f"with fixed effects of {' and '.join(schema.fixed_effects)}" if schema.fixed_effects else "",
        *sampling(schema),
        "by the paper's method" if isinstance(curves, Model) and curves.summary.paper else "",
    ]
    return "; ".join(filter(None, parts)) + "."


def _set_aside(curves: Curves) -> str:
    singletons = f", {curves.n_singletons:,} as singletons" if isinstance(curves, Model) and curves.n_singletons else ""
    return f" ({curves.n_dropped:,} set aside{singletons})" if curves.n_dropped else ""


def sampling(schema: Schema) -> list[str]:
    named = {"weighted by": schema.weights, "stratified by": schema.strata, "correlated within": schema.correlation}
    return [f"{words} {column}" for words, column in named.items() if column]


def cluster_rows(model: Model) -> list[list[str]]:
    units = ["units"] if model.schema.unit else []
    rows = [
        [
            "cluster",
            *units,
            "rows",
            "share",
            "rate" if model.schema.person_time else "mean outcome",
            "dose rises",
            "effect",
            "95% interval",
        ]
    ]
    rows += [[row_name(model, c), *cells] for c, cells in enumerate(_cells(model))]
    if pooled := beside(model):
        rows += [[ALL_ROWS, *cells] for cells in _cells(pooled)]
    return rows


def _cells(model: Model) -> Iterator[list[str]]:
    for cluster, headline in zip(model.clusters, headline_effects(model), strict=True):
        mean = number(model.outcome.exactly(cluster.size.mean_outcome))
        units = [f"{cluster.size.units:,.0f}"] if model.schema.unit else []
        yield [*units, f"{cluster.size.rows:,.0f}", f"{headline.share:.0%}", mean, *effect_cells(headline)]


def row_name(curves: Curves, cluster: int) -> str:
    return f"{shown(cluster)} ({curves.groups[cluster]})" if curves.groups else str(shown(cluster))


def effect_cells(headline: Headline) -> list[str]:
    estimate, lower, upper = map(number, headline[3:])
    return [headline.doses, estimate, f"{lower} to {upper}"]


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.rjust, row, widths, strict=True)) for row in rows)


def wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet))
