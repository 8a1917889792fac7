"""Cinelli and Hazlett's contour plot: the average slope, were a confounder of each strength adjusted for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cldrf.caller import shown
from cldrf.data.schema import Level
from cldrf.figures.curves import Entries
from cldrf.figures.style import INK, MUTED, colour, dress, legend
from cldrf.result import Curves
from cldrf.result.comparison import cluster_named
from cldrf.result.headline import number
from cldrf.result.sensitivity import bias, sensitivity_columns

_MARKERS = "Ds^v"  # one for each covariate shown
_ZERO = "#B2182B"


def draw_sensitivity(ax: Axes, weighed: Callable[[], Curves], cluster: Level | None = None, times: Any = 1) -> None:
    """By default of the largest cluster."""
    curves = weighed()
    c = curves.largest if cluster is None else cluster_named(curves, cluster)
    found = sensitivity_columns(curves, c, times)
    estimate, robustness = found["estimate"][0], found["robustness"][0]
    listed = [at for at, name in enumerate(found["covariate"][: len(_MARKERS)]) if name]
    marked = [at for at in listed if math.isfinite(found["adjusted"][at])]  # The others would dwarf the contours.
    shares = np.array([found[name][marked] for name in ("dose_share", "outcome_share")])
    reach = min(max(1.6 * robustness, 1.15 * shares.max(initial=0), 0.01), 1)
    of_dose, of_outcome = np.meshgrid(*[np.linspace(0, math.sqrt(min(reach, 0.99)), 120) ** 2] * 2)
    adjusted = estimate - math.copysign(1, estimate) * bias(curves.strengths(c), of_dose, of_outcome)
    last = adjusted[-12, -12]  # the corner's values run off towards infinity
    levels = [
        value for value in MaxNLocator(7).tick_values(*sorted([estimate, last])) if abs(value) > 1e-9 * abs(estimate)
    ]
    if np.ptp(adjusted) > 0:
        lines = ax.contour(of_dose, of_outcome, adjusted, levels, colors=MUTED, linewidths=0.7, linestyles="solid")
        ax.clabel(lines, fmt=number, fontsize=8)
        ax.contour(of_dose, of_outcome, adjusted, [0], colors=_ZERO, linewidths=1.8, linestyles="dashed")
    (own,) = ax.plot(0, 0, "o", color=INK, clip_on=False, zorder=3)
    entries: Entries = [(own, f"As fitted: {number(estimate)}")]
    strength = "Like" if times == 1 else f"{times:g} ×"
    for at, place, marker in zip(marked, shares.T, _MARKERS, strict=False):
        (point,) = ax.plot(*place, marker, color=colour(c), markeredgecolor="white", ms=8, clip_on=False, zorder=4)
        entries.append((point, f"{strength} {found['covariate'][at]}: {number(found['adjusted'][at])}"))
    blank = Line2D([], [], linestyle="none")
    entries += [(blank, f"{strength} {found['covariate'][at]}: no bound") for at in listed if at not in marked]
    entries.append((Line2D([], [], color=_ZERO, linewidth=1.8, linestyle="dashed"), "No effect left"))
    ax.set(xlim=(0, reach), ylim=(0, reach))
    schema = curves.schema
    dress(ax, f"Confounder's partial R² with {schema.dose}", f"Its partial R² with {schema.outcome}", grid=None)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=int(reach < 0.25)))
    whose = f" of cluster {shown(c)}" * (curves.n_clusters > 1)
    ax.set_title(f"The average slope{whose}, adjusted for the confounder", loc="left", fontsize=10, color=INK)
    legend(ax, entries)
