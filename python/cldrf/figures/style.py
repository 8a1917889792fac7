"""What every figure shares."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, ScalarFormatter

from cldrf.caller import shown
from cldrf.data import Schema
from cldrf.data.schema import Level

WIDTH = 7.0  # inches: a page's text
INK, MUTED, FAINT = "#222222", "#666666", "#e6e6e6"
# Okabe and Ito's colours, then Tol's: readers with any common colour blindness can tell them apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933")


def colour(cluster: int) -> str:
    return _COLOURS[cluster % len(_COLOURS)]


def plain(text: object, width: int = 60, lines: int = 2) -> str:
    """The user's text, wrapped, and never read as mathematics."""
    printable = "".join(character if character.isprintable() else " " for character in str(text))
    wrapped = textwrap.wrap(printable, width)
    if len(wrapped) > lines:  # Long names often differ only at the end.
        wrapped = [*wrapped[: lines - 1], "… " + textwrap.wrap(printable[::-1], width - 2)[0][::-1]]
    return "\n".join(wrapped).replace("$", r"\$")


def net_of_effects(schema: Schema) -> str:
    """To end the label of a check's axis."""
    return ", net of the fixed effects" if schema.fixed_effects else ""


def cluster_names(groups: Sequence[Level], count: int) -> list[str]:
    if groups:
        return [f"{shown(cluster)}: {group}" for cluster, group in enumerate(groups)]
    return [f"Cluster {shown(cluster)}" for cluster in range(count)] if count > 1 else ["All rows"]


def dress(ax: Axes, x: str = "", y: str = "", grid: Any = "y", width: int = 70) -> None:
    ax.set_xlabel(plain(x, width), color=INK)
    ax.set_ylabel(plain(y, 45, 3), color=INK)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=9)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=FAINT, linewidth=0.6)
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            formatter.set_useOffset(False)


def ratio_ticks(ax: Axes, low: float, high: float) -> None:
    """Plain numbers on a log axis, such as 0.5, 1 and 2."""
    span = high / low
    steps = (1, 1.5, 2, 3, 5, 7) if span < 20 else (1, 2, 5) if span < 1000 else (1,)
    locator = MaxNLocator(8, steps=[1, 2, 2.5, 5, 10]) if span < 5 else LogLocator(subs=steps, numticks=9)
    ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
    ax.set_yticks(ticks, [f"{tick:.8g}" for tick in ticks])
    ax.set_yticks([], minor=True)


def label_rows(ax: Axes, names: Sequence[str]) -> None:
    """One named row at each whole number, from the top."""
    ax.set_yticks(range(len(names)), [plain(name, 28) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """Beside the axes, where it covers nothing."""
    most = 16
    ax.legend(
        [artist for artist, _ in entries[-most:]],
        [plain(name, 22, 3) for _, name in entries[-most:]],
        loc="upper left",
        bbox_to_anchor=(1.03, 1),
        borderaxespad=0,
        frameon=False,
        fontsize=9,
        labelcolor=INK,
        title=f"The last {most} of {len(entries)}" if len(entries) > most else None,
    )


def note(ax: Axes, text: str) -> None:
    """In place of a figure that has nothing to show."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", va="center", color=MUTED)
