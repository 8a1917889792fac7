"""Contrasts with one dose."""

from typing import Any

from matplotlib.axes import Axes

from cldrf.figures.curves import draw_table
from cldrf.figures.style import MUTED, dress
from cldrf.options import one_of
from cldrf.result import Curves
from cldrf.result.contrasts import SCALES, contrast_table, ratio_name
from cldrf.result.headline import number
from cldrf.result.tables import drawn_doses, with_marks


def draw_contrast(
    ax: Axes, curves: Curves, reference: Any = None, scale: str = "difference", level: float = 0.95
) -> None:
    """By default against the median dose of the largest cluster."""
    ratios = one_of("scale", scale, SCALES) != "difference"
    if reference is None:
        reference = curves.percentile(max(range(curves.n_clusters), key=curves.cluster_weights.__getitem__), 50)
    doses = drawn_doses(curves, curves.grid(reference))
    table = with_marks(curves, contrast_table(curves, reference, doses, scale, level), doses, points=True)
    ax.set_yscale("log" if ratios else "linear")
    ax.axhline(float(ratios), color=MUTED, linewidth=0.8)
    draw_table(ax, curves, table, level, [])
    measure = {"difference": "Change in", "ratio": f"{ratio_name(curves)} of", "odds_ratio": "Odds ratio of"}[scale]
    against = f"against {curves.schema.dose} = {number(curves.grid(reference)[0])}"
    dress(ax, curves.schema.dose, f"{measure.capitalize()} {curves.schema.outcome}, {against}")
