"""The choice of the number of clusters."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cldrf.figures.style import INK, MUTED, dress, legend, note
from cldrf.result import Model
from cldrf.result.tables import selection_table


def draw_selection(ax: Axes, model: Model) -> None:
    table = selection_table(model)
    if len(table) < 2:
        return note(ax, "The number of clusters was given, not chosen.")
    apart = table["distinct"] if "distinct" in table else table["clusters"] > 0
    ax.plot(table["clusters"], table["criterion"], color=MUTED, linewidth=1)
    if model.settings.clusterer == "paper":
        ax.plot(table["clusters"].iloc[[0, -1]], table["criterion"].iloc[[0, -1]], color=MUTED, lw=0.8, ls=":")
    marks: dict[str, tuple[Any, dict[str, Any]]] = {
        "Chosen": (table["chosen"], {"marker": "o", "markersize": 13, "color": INK, "markerfacecolor": "white"}),
        "Tried": (apart, {"marker": "o", "color": INK}),
        "Tried, but not distinct": (~apart, {"marker": "X", "color": MUTED, "markeredgecolor": "white", "ms": 9}),
    }
    entries: list[tuple[Line2D, str]] = []
    for name, (rows, style) in marks.items():
        if rows.any():
            entries.append((ax.plot(table["clusters"][rows], table["criterion"][rows], ls="", **style)[0], name))
    ax.set_xticks(table["clusters"])
    ax.margins(0.08, 0.12)
    dress(
        ax,
        "Number of clusters",
        "Information criterion" if model.settings.clusterer == "paper" else "BIC (lower is better)",
    )
    legend(ax, entries)
