"""Figures with a row or a column for each cluster: overlap, membership and profiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from cldrf.caller import shown
from cldrf.diagnostics import profile_table
from cldrf.diagnostics.overlap import common_support, thirds
from cldrf.figures.style import (
    FAINT,
    INK,
    MUTED,
    cluster_names,
    colour,
    dress,
    label_rows,
    legend,
    net_of_effects,
    plain,
)
from cldrf.records import BalanceSums
from cldrf.result import Model
from cldrf.result.headline import number

MOST_PROFILED = 20
_THIRDS = (("Low doses", "v"), ("Middle doses", "o"), ("High doses", "^"))
_SURENESS = (("Over 90%", 9, 10, 1.0), ("70% to 90%", 7, 9, 0.6), ("50% to 70%", 5, 7, 0.33), ("Under 50%", 0, 5, 0.12))
_STRIPE: Any = {"linewidth": 4, "solid_capstyle": "butt", "clip_on": False, "scalex": False, "scaley": False}


def draw_overlap(ax: Axes, model: Model, cluster_sums: Sequence[BalanceSums]) -> None:
    by_cluster = [thirds(sums) for sums in cluster_sums]
    lows, highs = np.transpose([common_support(quantiles) for quantiles in by_cluster])
    ax.barh(range(len(cluster_sums)), highs - lows, 0.8, left=lows, color=FAINT)
    rows, quantiles = np.add.outer(np.arange(len(cluster_sums)), [-0.25, 0, 0.25]).ravel(), np.concatenate(by_cluster)
    colours = [colour(c) for c in range(len(cluster_sums)) for _ in _THIRDS]
    ax.hlines(rows, quantiles[:, 0], quantiles[:, 4], colors=colours, linewidth=1)
    ax.hlines(rows, quantiles[:, 1], quantiles[:, 3], colors=colours, linewidth=4)
    for third, (_, marker) in enumerate(_THIRDS):
        ax.plot(quantiles[third::3, 2], rows[third::3], marker, color=INK, markerfacecolor="white", markersize=6)
    entries: list[tuple[Artist, str]] = [
        (Line2D([], [], marker=marker, color=INK, markerfacecolor="white", ls=""), name) for name, marker in _THIRDS
    ]
    _finish_rows(
        ax, model, f"Rank of the {model.schema.dose} that the covariates predict{net_of_effects(model.schema)}"
    )
    legend(ax, [*entries, (Patch(color=FAINT), "Common support")])


def draw_membership(ax: Axes, model: Model, cluster_sums: Sequence[BalanceSums]) -> None:
    for c, sums in enumerate(cluster_sums):
        shares = np.array([sums.sureness[low:high].sum() for _, low, high, _ in _SURENESS])
        shares /= shares.sum() + 1e-300
        shades = [to_rgba(colour(c), strength) for *_, strength in _SURENESS]
        ax.barh(c, shares, 0.65, left=shares.cumsum() - shares, color=shades, edgecolor="white", linewidth=0.8)
        if shares[0] > 0.12:
            ax.text(0.015, c, f"{shares[0]:.0%}", color="white", fontsize=9, weight="bold", va="center_baseline")
    _finish_rows(ax, model, "Share of the cluster, by its rows' probability of belonging")
    legend(ax, [(Patch(color=INK, alpha=strength, linewidth=0), name) for name, *_, strength in _SURENESS])


def draw_profiles(ax: Axes, model: Model, cluster_sums: Sequence[BalanceSums]) -> None:
    """Of many variables, those that differ most are drawn."""
    table, count = profile_table(model, cluster_sums), len(cluster_sums)
    means, spreads, differences = (table[name].to_numpy().reshape(count, -1).T for name in ("mean", "sd", "difference"))
    drawn = np.sort(np.argsort(-np.abs(differences).max(axis=1), kind="stable")[:MOST_PROFILED])
    reach = max(np.abs(differences).max(), 0.5)
    edges = np.arange(count + 1) - 0.5, np.arange(len(drawn) + 1) - 0.5
    cells = ax.pcolormesh(*edges, differences[drawn], cmap="PuOr_r", vmin=-reach, vmax=reach, edgecolors="white")
    for (row, c), difference in np.ndenumerate(differences[drawn] if count <= 10 else np.empty((0, 0))):
        ink = "white" if abs(difference) > 0.6 * reach else INK
        text = _to_suit(means.item(drawn[row], c), spreads[drawn[row]].max())
        ax.text(c, row, text, ha="center", va="center", color=ink, fontsize=9 - count // 6)
    dress(ax, f"The {len(drawn)} of {len(means)} that differ most" if len(drawn) < len(means) else "", grid=None)
    label_rows(ax, table["variable"].iloc[drawn].tolist())
    names = cluster_names(model.groups, count)
    roomy = count * max(map(len, names)) <= 45
    ax.set_xticks(range(count), [plain(name) if roomy else str(shown(c)) for c, name in enumerate(names)])
    ax.tick_params(axis="x", length=0, labeltop=True, labelbottom=False, pad=7)
    ax.spines["bottom"].set_visible(False)
    above = ax.get_xaxis_transform() + ScaledTranslation(0, 3.5 / 72, ax.figure.dpi_scale_trans)
    for c in range(count):
        ax.plot([c - 0.48, c + 0.48], [1, 1], color=colour(c), transform=above, **_STRIPE)
    scale = ax.figure.colorbar(cells, ax=ax, shrink=0.9, aspect=25)
    scale.set_label("Deviations from the overall mean", fontsize=9, color=INK)
    scale.ax.tick_params(labelsize=8, color=MUTED)
    scale.ax.set_frame_on(False)


def _to_suit(mean: float, spread: float) -> str:
    """With the decimals that show two figures of the spread."""
    if not 1e-4 < spread < 1e9:
        return number(mean)
    return f"{mean:z,.{max(1 - int(np.floor(np.log10(spread))), 0)}f}"


def _finish_rows(ax: Axes, model: Model, measure: str) -> None:
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    dress(ax, measure, grid=None)
    label_rows(ax, cluster_names(model.groups, len(model.clusters)))
