"""Contrasts with one dose, and average slopes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cldrf.figures.curves import Entries, draw_table
from cldrf.figures.style import MUTED, cluster_names, colour, dress, label_rows, legend
from cldrf.result import Curves
from cldrf.result.contrasts import drawn_contrast

_MOST_POINTS = 12  # more values of a number are drawn as a line
_BESIDE_NAMES = 45  # characters in a line of the lower label
_DODGE = 0.5  # of the space between two levels, over which the clusters spread


def draw_contrast(
    ax: Axes, curves: Curves, reference: Any = None, scale: str = "difference", level: float = 0.95
) -> None:
    table, name = drawn_contrast(curves, reference, scale, level)
    ax.set_yscale("linear" if scale == "difference" else "log")
    ax.axhline(float(scale != "difference"), color=MUTED, linewidth=0.8)
    draw_table(ax, curves, table, level, [])
    dress(ax, curves.schema.dose, name)


def draw_average_slope(
    ax: Axes, curves: Curves, slopes: Callable[..., pd.DataFrame], by: Any = None, at: Any = None, level: float = 0.95
) -> None:
    table, names = slopes(by, at, level), cluster_names(curves.groups, curves.n_clusters)
    measure = f"Average slope of {curves.measure}"
    if by is None:
        _draw_levels(ax, table, table["cluster"].to_numpy(), names)
        dress(ax, measure, grid="x", width=_BESIDE_NAMES)
        return label_rows(ax, names)
    values = list(table["value"].unique())
    if table["value"].dtype.kind == "f" and len(values) > _MOST_POINTS:
        entries = _draw_lines(ax, table, names)
        dress(ax, by, measure)
        keys: Entries = [(Patch(color=MUTED, alpha=0.25, linewidth=0), f"{100 * level:g}% interval")]
        return legend(ax, entries + keys)
    offsets = _DODGE * ((table["cluster"] + 0.5) / len(names) - 0.5)
    entries = _draw_levels(ax, table, (table["value"].map(values.index) + offsets).to_numpy(), names)
    dress(ax, f"{measure}, with its {100 * level:g}% interval", by, grid="x", width=_BESIDE_NAMES)
    label_rows(ax, [f"{value:g}" if isinstance(value, float) else value for value in values])
    if len(names) > 1:
        legend(ax, entries)


def _draw_lines(ax: Axes, table: pd.DataFrame, names: list[str]) -> Entries:
    ax.axhline(0, color=MUTED, linewidth=0.8)
    entries: Entries = []
    for c, name in enumerate(names):
        own = table[table["cluster"] == c].sort_values("value")
        ax.fill_between(own["value"], own["lower"], own["upper"], color=colour(c), alpha=0.18, linewidth=0)
        entries.append((ax.plot(own["value"], own["estimate"], color=colour(c), linewidth=2)[0], name))
    return entries


def _draw_levels(ax: Axes, table: pd.DataFrame, places: np.ndarray, names: list[str]) -> Entries:
    ax.axvline(0, color=MUTED, linewidth=0.8)
    entries: Entries = []
    for c, name in enumerate(names):
        own, heights = table[table["cluster"] == c], places[table["cluster"] == c]
        ax.hlines(heights, own["lower"], own["upper"], color=colour(c), linewidth=2)
        entries.append((ax.plot(own["estimate"], heights, "o", color=colour(c))[0], name))
    return entries
