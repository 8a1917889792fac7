"""The printed summary of independence weights."""

from cldrf.result.headline import headline_effects, number
from cldrf.result.text import aligned, careful, effect_cells, effect_note, row_name, wrap
from cldrf.weighting.local import LocalCurves

_HEADER = ["cluster", "rows", "effective", "criterion", "dose rises", "effect", "95% interval"]
_THIN_SHARE = 0.2


def describe(curves: LocalCurves) -> str:
    schema = curves.schema
    aside = f" ({curves.n_dropped:,} set aside)" if curves.n_dropped else ""
    event = f" The event is {schema.event!r}." if schema.event else ""
    paragraphs = [
        wrap(
            f"How {schema.outcome} responds to {schema.dose}, by independence weights on {curves.n_rows:,} "
            f"rows{aside} and {len(schema.columns)} covariate column{'s' * (len(schema.columns) != 1)}.{event}"
        ),
        aligned(cluster_rows(curves)),
        effect_note(curves),
    ]
    return "\n\n".join(paragraphs + careful(cautions(curves)))


def finding(curves: LocalCurves) -> str:
    count = curves.n_clusters
    return f"{f'{count} curves' if count > 1 else 'one curve for all rows'}, by independence weights"


def cluster_rows(curves: LocalCurves) -> list[list[str]]:
    rows = [_HEADER]
    for c, (cluster, headline) in enumerate(zip(curves.clusters, headline_effects(curves), strict=True)):
        sizes = f"{cluster.effective:,.0f}", f"{cluster.ess:,.0f}"
        rows.append([row_name(curves, c), *sizes, number(cluster.criterion), *effect_cells(headline)])
    return rows


def cautions(curves: LocalCurves) -> list[str]:
    notes = []
    if not all(cluster.exact for cluster in curves.clusters):
        notes.append("With this many rows the weights are approximate, and the criterion is an estimate.")
    if any(cluster.ess < _THIN_SHARE * cluster.effective for cluster in curves.clusters):
        notes.append("A few rows carry most of the weight. A penalty, such as 1, evens it out.")
    return notes
