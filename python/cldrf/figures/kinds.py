"""Each kind of figure: what it draws on, and how tall it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.figures import clusters
from cldrf.figures.balance import balance_height, draw_balance
from cldrf.figures.curves import draw_curves, draw_slopes
from cldrf.figures.effects import draw_average_slope, draw_contrast
from cldrf.figures.map import draw_map
from cldrf.figures.selection import draw_selection
from cldrf.figures.sensitivity import draw_sensitivity
from cldrf.figures.style import WIDTH, net_of_effects
from cldrf.options import one_of
from cldrf.records import BalanceSums
from cldrf.result import Curves, Model

_OF_ANY_CURVES = ("curves", "slopes", "contrast", "average_slope", "balance")
KINDS = (*_OF_ANY_CURVES, "sensitivity", "selection", "overlap", "membership", "profiles", "map")


@dataclass(frozen=True)
class Subject:
    """A fit, as the figures see it. What needs rows is fetched only by the kinds that use it."""

    curves: Curves
    has_rows: bool
    balance: Callable[[], pd.DataFrame]
    cluster_sums: Callable[[], Sequence[BalanceSums]]
    membership: Callable[[], Floats]
    slopes: Callable[..., pd.DataFrame]  # as Fit.average_slope, at the values that a figure needs
    weighed: Callable[[], Curves]  # able to give their sensitivity


def plot(subject: Subject, kind: str, ax: Axes | None, options: dict[str, Any]) -> Figure:
    """Draw on `ax`, or on a new figure that pyplot can show."""
    if ax is None:
        from matplotlib import pyplot

        return new_figure(subject, kind, options, pyplot.figure)
    _prepare(subject, kind, options)[0](ax)
    return ax.get_figure(root=True)  # type: ignore[return-value]


def new_figure(subject: Subject, kind: str, options: dict[str, Any], make: Callable[..., Figure] = Figure) -> Figure:
    draw, height = _prepare(subject, kind, options)
    figure = make(figsize=(WIDTH, height), layout="constrained")
    draw(ax := figure.add_subplot())
    if legend := ax.get_legend():  # It must not hang below the axes, whose own labels take most of an inch.
        figure.set_figheight(max(height, legend.get_window_extent().height / figure.dpi + 0.8))
    return figure


def _prepare(subject: Subject, kind: str, options: dict[str, Any]) -> tuple[Callable[[Axes], None], float]:
    kinds = KINDS if isinstance(subject.curves, Model) else _OF_ANY_CURVES
    draw, arguments, height = _recipe(subject, one_of("kind", kind, kinds))
    allowed = list(signature(draw).parameters)[1 + len(arguments) :]
    if unknown := [name for name in options if name not in allowed]:
        raise InputError(f"The {kind} figure has no option {unknown[0]!r}. It has: {', '.join(allowed) or 'none'}.")
    return lambda ax: draw(ax, *arguments, **options), min(height, 9)


def _recipe(subject: Subject, kind: str) -> tuple[Callable[..., None], tuple[Any, ...], float]:
    model, count = subject.curves, subject.curves.n_clusters
    match kind:
        case "curves" | "slopes" | "contrast":
            draws: dict[str, Any] = {"curves": draw_curves, "slopes": draw_slopes, "contrast": draw_contrast}
            return draws[kind], (model,), 4.2 if count < 6 else 5
        case "average_slope":
            return draw_average_slope, (model, subject.slopes), 3.6
        case "sensitivity":
            return draw_sensitivity, (subject.weighed,), 4.4
        case "balance":
            table = subject.balance()
            return (
                draw_balance,
                (table, f"Correlation with the dose{net_of_effects(model.schema)}"),
                balance_height(table),
            )
        case "selection":
            return draw_selection, (model,), 2.8
        case "overlap":
            return clusters.draw_overlap, (model, subject.cluster_sums()), max(0.8 + 0.6 * count, 1.9)
        case "membership":
            return clusters.draw_membership, (model, subject.cluster_sums()), max(0.8 + 0.4 * count, 1.7)
        case "profiles":
            rows = min(len(model.schema.columns) + 2, clusters.MOST_PROFILED)
            return clusters.draw_profiles, (model, subject.cluster_sums()), max(0.8 + 0.32 * rows, 3)
    return draw_map, (model, subject.membership), 5.5
