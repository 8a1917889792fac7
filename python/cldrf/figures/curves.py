"""Curves and slopes, with their bands and each cluster's doses."""

from __future__ import annotations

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
from cldrf.figures.style import INK, MUTED, cluster_names, colour, dress, legend
from cldrf.result import Curves
from cldrf.result.tables import curve_table

_DOTTED = (0, (1, 2))
_BASELINE_DASHES = ((0, (5, 2)), (0, (6, 1.5, 1, 1.5)), (0, (2, 1)))
_MOST_RUGS = 10

Entries = list[tuple[Artist, str]]


def draw_curves(ax: Axes, curves: Curves, level: float = 0.95, baselines: Mapping[str, Any] | None = None) -> None:
    table = curve_table(curves, curves.curve, _doses(curves), level)
    _draw(ax, curves, table, level, _overlay(ax, baselines or {}, "curves"))
    dress(ax, curves.schema.dose, curves.schema.outcome)


def draw_slopes(ax: Axes, curves: Curves, level: float = 0.95, baselines: Mapping[str, Any] | None = None) -> None:
    ax.axhline(0, color=MUTED, linewidth=0.8)
    table = curve_table(curves, curves.slope, _doses(curves), level)
    _draw(ax, curves, table, level, _overlay(ax, baselines or {}, "slopes"))
    dress(ax, curves.schema.dose, f"Slope of {curves.schema.outcome}")


def _doses(curves: Curves) -> Any:
    ends = [curves.support(cluster) for cluster in range(curves.n_clusters)]
    doses = np.union1d(np.linspace(np.min(ends), np.max(ends), 120), ends)
    return np.unique(doses.round()) if curves.dose_model.counts else doses


def _draw(ax: Axes, curves: Curves, table: pd.DataFrame, level: float, baselines: Entries) -> None:
    count = curves.n_clusters
    weights = np.array(curves.cluster_weights)
    tables = [curve for _, curve in table.groupby("cluster")]
    entries: Entries = []
    for c, (curve, name) in enumerate(zip(tables, cluster_names(curves.groups, count), strict=True)):
        inside = curve[curve["supported"]]
        ax.fill_between(inside["dose"], inside["band_lower"], inside["band_upper"], color=colour(c), alpha=0.18, lw=0)
        (line,) = ax.plot(inside["dose"], inside["estimate"], color=colour(c), linewidth=2)
        entries.append((line, f"{name} ({weights[c] / weights.sum():.0%})" if count > 1 else name))
        if count > 1:
            _number(ax, c, inside["dose"].iloc[-1], inside["estimate"].iloc[-1])
    _fix_heights(ax, table[table["supported"]])
    _add_rugs(ax, curves)
    for c, curve in enumerate(tables):
        ax.plot(curve["dose"], curve["estimate"], color=colour(c), linewidth=1, linestyle=_DOTTED, zorder=1.5)
    keys: Entries = [(Patch(color=MUTED, alpha=0.25, linewidth=0), f"{100 * level:g}% band")]
    if not table["supported"].all():
        keys.append((Line2D([], [], color=MUTED, linewidth=1, linestyle=_DOTTED), "Extrapolated"))
    if count <= _MOST_RUGS:
        keys.append((Line2D([], [], color=MUTED, marker="|", linestyle=""), "1% of the doses"))
    legend(ax, entries[::-1] + baselines + keys)


def _number(ax: Axes, cluster: int, x: float, y: float) -> None:
    """So that curves can be told apart in black and white."""
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour(cluster)}
    ax.text(x, y, str(shown(cluster)), color=INK, fontsize=7, ha="center", va="center_baseline", bbox=badge)


def _fix_heights(ax: Axes, supported: pd.DataFrame) -> None:
    """Neither extrapolation nor a band that flares at one end may flatten the curves."""
    reach = supported["band_upper"] - supported["estimate"]
    reach = reach.clip(upper=3 * reach.quantile(0.85))
    lines = [np.asarray(line.get_ydata(), float) for line in ax.lines]
    heights = np.concatenate([supported["estimate"] - reach, supported["estimate"] + reach, *lines])
    margin = 0.05 * np.ptp(heights) + 1e-9 * np.abs(heights).max()
    ax.set_ylim(heights.min() - margin, heights.max() + margin)


def _add_rugs(ax: Axes, curves: Curves) -> None:
    """Below the curves, a tick at each percentile of each cluster's doses."""
    rugs = curves.n_clusters * (curves.n_clusters <= _MOST_RUGS)
    row = min(0.035, 0.16 / max(rugs, 1))
    low, high = ax.get_ylim()
    ax.set_ylim(high - (high - low) / (1 - row * (rugs + 0.5)), high)
    if rugs:
        ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= high])
    ax.axhspan(ax.get_ylim()[0], low, color="white", zorder=1.7)  # hides any extrapolation that would cross them
    for c in range(rugs):
        doses = [curves.percentile(c, percent) for percent in range(1, 100)]
        bottom = row * (c + 0.3)
        ax.vlines(doses, bottom, bottom + 0.75 * row, color=colour(c), lw=0.7, transform=ax.get_xaxis_transform())


def _overlay(ax: Axes, baselines: Mapping[str, Any], method: str) -> Entries:
    if not (isinstance(baselines, Mapping) and all(hasattr(result, method) for result in baselines.values())):
        raise InputError(f'baselines must name results that have {method}(), as in {{"Pooled": result}}.')
    entries: Entries = []
    for (name, result), dashes in zip(baselines.items(), cycle(_BASELINE_DASHES)):
        table = getattr(result, method)()
        for _, curve in table[table["supported"]].groupby("cluster"):
            (line,) = ax.plot(curve["dose"], curve["estimate"], color=INK, linewidth=1.2, linestyle=dashes, zorder=2.5)
        entries.append((line, str(name)))
    return entries
