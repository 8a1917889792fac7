"""Curves and slopes, with their bands and each cluster's doses."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from cldrf.caller import shown
from cldrf.errors import InputError
from cldrf.figures.style import INK, MUTED, cluster_names, colour, dress, legend, ratio_ticks
from cldrf.result import Curves
from cldrf.result.readings import ALL_ROWS, beside
from cldrf.result.tables import axis_name, drawn_table

_DOTTED = (0, (1, 2))
_BASELINE_DASHES = ((0, (5, 2)), (0, (6, 1.5, 1, 1.5)), (0, (2, 1)))
_MOST_RUGS = 10

type Entries = list[tuple[Artist, str]]


def draw_curves(ax: Axes, curves: Curves, level: float = 0.95, baselines: Mapping[str, Any] | None = None) -> None:
    others = _pooled(ax, curves, "curves") + _overlay(ax, baselines or {}, "curves")
    draw_table(ax, curves, drawn_table(curves, "curves", None, level), level, others)
    dress(ax, curves.schema.dose, axis_name(curves, "curves"))


def draw_slopes(ax: Axes, curves: Curves, level: float = 0.95, baselines: Mapping[str, Any] | None = None) -> None:
    ax.axhline(0, color=MUTED, linewidth=0.8)
    others = _pooled(ax, curves, "slopes") + _overlay(ax, baselines or {}, "slopes")
    draw_table(ax, curves, drawn_table(curves, "slopes", None, level), level, others)
    dress(ax, curves.schema.dose, axis_name(curves, "slopes"))


def draw_table(ax: Axes, curves: Curves, table: pd.DataFrame, level: float, baselines: Entries) -> None:
    count = curves.n_clusters
    weights = np.array(curves.cluster_weights)
    tables = [curve for _, curve in table.groupby("cluster")]
    _fix_heights(ax, table[table["in_range"]], table[table["supported"]])
    entries: Entries = []
    for c, (curve, name) in enumerate(zip(tables, cluster_names(curves.groups, count), strict=True)):
        line = _draw_stretches(ax, curve[~curve["point"]], colour(c))
        _draw_points(ax, curve[curve["point"] & curve["in_range"]], colour(c), joined=all(curve["point"]))
        entries.append((line, f"{name} ({weights[c] / weights.sum():.0%})" if count > 1 else name))
        if count > 1:
            _number(ax, c, *curve.loc[curve["in_range"], ["dose", "estimate"]].iloc[-1])
    _add_rugs(ax, curves)
    keys: Entries = [(Patch(color=MUTED, alpha=0.25, linewidth=0), f"{100 * level:g}% band")]
    if not (table["supported"] | table["point"]).all():
        keys.append((Line2D([], [], color=MUTED, linewidth=1, linestyle=_DOTTED), "Extrapolated"))
    if (table["point"] & table["in_range"] & ~table["supported"]).any():
        keys.append((Line2D([], [], color=MUTED, marker="o", markerfacecolor="white", linestyle=""), "Extrapolated"))
    if count <= _MOST_RUGS:
        keys.append((Line2D([], [], color=MUTED, marker="|", linestyle=""), "1% of the doses"))
    legend(ax, entries[::-1] + baselines + keys)


def _draw_stretches(ax: Axes, curve: pd.DataFrame, hue: str) -> Line2D:
    """Solid where supported. Among the cluster's own doses, the rest keeps a paler band."""
    band = curve["dose"], curve["band_lower"], curve["band_upper"]
    ax.fill_between(*band, where=curve["supported"], color=hue, alpha=0.12, linewidth=0)
    ax.fill_between(*band, where=curve["in_range"], color=hue, alpha=0.07, linewidth=0)
    (line,) = ax.plot(curve["dose"], curve["estimate"].where(curve["supported"]), color=hue, linewidth=2)
    ax.plot(curve["dose"], curve["estimate"], color=hue, linewidth=1, linestyle=_DOTTED, zorder=1.5)
    return line


def _draw_points(ax: Axes, points: pd.DataFrame, hue: str, joined: bool) -> None:
    if points.empty:
        return
    ax.vlines(points["dose"], points["band_lower"], points["band_upper"], color=hue, alpha=0.25, linewidth=6, zorder=1)
    if joined:
        ax.plot(points["dose"], points["estimate"], color=hue, linewidth=0.8)
    fills = [hue if supported else "white" for supported in points["supported"]]
    ax.scatter(points["dose"], points["estimate"], s=26, c=fills, edgecolors=hue, zorder=2.2)


def _number(ax: Axes, cluster: int, x: float, y: float) -> None:
    """So that curves can be told apart in black and white."""
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour(cluster)}
    ax.text(x, y, str(shown(cluster)), color=INK, fontsize=7, ha="center", va="center_baseline", bbox=badge)


def _fix_heights(ax: Axes, in_range: pd.DataFrame, supported: pd.DataFrame) -> None:
    """Neither a curve beyond its cluster's doses nor a band that flares may flatten the rest."""
    usual = supported if len(supported) else in_range
    scale = ax.yaxis.get_transform()
    most = 1.5 * np.quantile(scale.transform(usual["band_upper"]) - scale.transform(usual["band_lower"]), 0.85)
    lower, middle, upper = (scale.transform(in_range[name]) for name in ("band_lower", "estimate", "band_upper"))
    ends = np.maximum(lower, middle - most), np.minimum(upper, middle + most)
    lines = [scale.transform(np.asarray(line.get_ydata(), float)) for line in ax.lines]
    heights = np.concatenate([*ends, *lines])
    heights = heights[~np.isnan(heights)]
    margin = 0.05 * np.ptp(heights) + 1e-9 * np.abs(heights).max()
    ax.set_ylim(*scale.inverted().transform([heights.min() - margin, heights.max() + margin]))


def _add_rugs(ax: Axes, curves: Curves) -> None:
    """Below the curves, a tick at each percentile of each cluster's doses."""
    rugs = curves.n_clusters * (curves.n_clusters <= _MOST_RUGS)
    row = min(0.035, 0.16 / max(rugs, 1))
    (low, high), scale = ax.get_ylim(), ax.yaxis.get_transform()
    bottom, top = scale.transform([low, high])
    ax.set_ylim(*scale.inverted().transform([top - (top - bottom) / (1 - row * (rugs + 0.5)), top]))
    if ax.get_yscale() == "log":
        ratio_ticks(ax, low, high)
    elif rugs:
        ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= high])
    ax.axhspan(ax.get_ylim()[0], low, color="white", zorder=1.7)  # hides any extrapolation that would cross them
    for c in range(rugs):
        doses = [curves.percentile(c, percent) for percent in range(1, 100)]
        bottom = row * (c + 0.3)
        ax.vlines(doses, bottom, bottom + 0.75 * row, color=colour(c), lw=0.7, transform=ax.get_xaxis_transform())


def _pooled(ax: Axes, curves: Curves, kind: str) -> Entries:
    """All rows together, so that no effect can hide in the clusters."""
    if not (pooled := beside(curves)):
        return []
    table = drawn_table(pooled, kind, None, 0.95).query("in_range")
    (line,) = ax.plot(table["dose"], table["estimate"], color=MUTED, linewidth=1.6, zorder=1.8)
    return [(line, ALL_ROWS.capitalize())]


def _overlay(ax: Axes, baselines: Mapping[str, Any], method: str) -> Entries:
    if not (isinstance(baselines, Mapping) and all(hasattr(result, method) for result in baselines.values())):
        raise InputError(f'baselines must name results that have {method}(), as in {{"Pooled": result}}.')
    entries: Entries = []
    for (name, result), dashes in zip(baselines.items(), cycle(_BASELINE_DASHES)):
        table = getattr(result, method)()
        for _, curve in table.groupby("cluster"):
            solid = curve["estimate"].where(curve["supported"])
            (line,) = ax.plot(curve["dose"], solid, color=INK, linewidth=1.2, linestyle=dashes, zorder=2.5)
        entries.append((line, str(name)))
    return entries
