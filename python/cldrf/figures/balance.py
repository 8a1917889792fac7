"""Each covariate's correlation with the dose, before and after weighting."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from cldrf.diagnostics.balance import BALANCED
from cldrf.figures.style import FAINT, MUTED, cluster_names, colour, dress, label_rows, legend, note

_MOST_LINES = 56


def balance_height(table: pd.DataFrame) -> float:
    clusters = max(table["cluster"].nunique(), 1)
    return float(np.clip(0.9 + min(len(table) / clusters, _room(clusters)) * max(0.3, 0.12 * clusters + 0.08), 2.4, 9))


def draw_balance(ax: Axes, table: pd.DataFrame, measure: str) -> None:
    """`table` has the columns of `Fit.balance`. Of many covariates, the worst balanced are drawn."""
    if table.empty:
        return note(ax, "There are no covariates to balance.")
    count = table["cluster"].nunique()
    before, after = (table[name].to_numpy().reshape(count, -1) for name in ("before", "after"))
    shown = np.sort(np.argsort(-np.abs(after).max(axis=0), kind="stable")[: _room(count)])
    names = cluster_names(table.groupby("cluster")["group"].first().tolist() if "group" in table else (), count)
    ax.axvspan(-BALANCED, BALANCED, color=FAINT, alpha=0.7, linewidth=0)
    ax.axvline(0, color=MUTED, linewidth=0.8)
    entries: list[tuple[Artist, str]] = []
    for c in range(count):
        rows = np.arange(len(shown)) + 0.8 * ((c + 0.5) / count - 0.5)
        ax.hlines(rows, before[c, shown], after[c, shown], color=colour(c), linewidth=1, alpha=0.6)
        ax.plot(before[c, shown], rows, "o", color=colour(c), markerfacecolor="white", markersize=4.5)
        ax.plot(after[c, shown], rows, "o", color=colour(c), markersize=5)
        entries += [(Patch(color=colour(c)), names[c])] * (count > 1)
    ax.hlines(np.arange(1, len(shown)) - 0.5, 0, 1, color=FAINT, linewidth=0.6, transform=ax.get_yaxis_transform())
    reach = 1.08 * max(np.abs([before[:, shown], after[:, shown]]).max(), 2 * BALANCED)
    ax.set_xlim(-reach, reach)
    some = f" (the {len(shown)} worst of {after.shape[1]})" if len(shown) < after.shape[1] else ""
    dress(ax, measure + some, grid=None)
    label_rows(ax, table["covariate"].iloc[shown].tolist())
    for name, fill in (("Before", "white"), ("After weighting", MUTED)):
        entries.append((Line2D([], [], marker="o", color=MUTED, markerfacecolor=fill, linestyle="", ms=5), name))
    legend(ax, [*entries, (Patch(color=FAINT), f"Within ±{BALANCED}")])


def _room(clusters: int) -> int:
    return min(max(_MOST_LINES // clusters, 3), 24)
