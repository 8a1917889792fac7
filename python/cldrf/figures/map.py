"""The clusters on the user's own boundaries."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cldrf.data.checks import warn
from cldrf.data.labels import listed
from cldrf.data.sample import Floats
from cldrf.errors import InputError
from cldrf.figures.style import FAINT, cluster_names, colour, legend
from cldrf.result import Model


def draw_map(
    ax: Axes,
    model: Model,
    membership: Callable[[], Floats],
    boundaries: Any = None,
    regions: Any = None,
    key: str | None = None,
) -> None:
    """A region takes the cluster that holds most of its rows' membership."""
    shapes = read_boundaries(boundaries)
    shares = _by_position(shapes, membership()) if regions is None else _by_name(shapes, membership(), regions, key)
    labels = np.where(shares.sum(axis=1) > 0, shares.argmax(axis=1), -1)
    names = [*cluster_names(model.groups, len(model.clusters)), "No data"]
    colours = [*map(colour, range(len(model.clusters))), FAINT]
    shapes.geometry.plot(ax=ax, color=[colours[label] for label in labels], edgecolor="white", linewidth=0.3)
    ax.set_axis_off()
    listed_labels = [*range(len(model.clusters)), *[-1] * int((labels < 0).any())]
    legend(ax, [(Patch(color=colours[label]), names[label]) for label in listed_labels])


def read_boundaries(boundaries: Any) -> Any:
    if not find_spec("geopandas"):
        raise InputError("A map needs geopandas. Install it with: pip install geopandas")
    import geopandas
    from pyogrio.errors import DataSourceError

    if isinstance(boundaries, geopandas.GeoDataFrame):
        return boundaries
    if not isinstance(boundaries, str | os.PathLike):
        raise InputError("A map needs boundaries=: a GeoDataFrame, or the path of a boundary file.")
    if not os.path.exists(boundaries):  # noqa: PTH110
        raise InputError(f"There is no file {os.fspath(boundaries)!r}.")
    try:
        shapes = geopandas.read_file(boundaries)
    except DataSourceError:
        shapes = None
    if not isinstance(shapes, geopandas.GeoDataFrame):
        raise InputError(f"{os.fspath(boundaries)!r} holds no boundaries. Give GeoJSON, a GeoPackage or a shapefile.")
    return shapes


def _by_position(shapes: Any, membership: Floats) -> Floats:
    if len(shapes) != len(membership):
        raise InputError(
            f"The fit has {len(membership):,} rows and the map {len(shapes):,}. Give regions=, each row's region."
        )
    return np.nan_to_num(membership)


def _by_name(shapes: Any, membership: Floats, regions: Any, key: str | None) -> Floats:
    if isinstance(regions, str) or len(regions) != len(membership):
        raise InputError(f"regions must hold a name for each of the {len(membership):,} rows, as in table['region'].")
    totals = pd.DataFrame(membership).groupby(np.asarray(regions)).sum()
    totals.index = _spelt(totals.index)
    columns = [name for name in shapes.columns if name != shapes.geometry.name]
    if not columns or (key is not None and key not in columns):
        raise InputError(f"key must be a column of the boundaries that names their regions. They have {columns}.")
    names = max(
        (_spelt(shapes[name]) for name in ([key] if key else columns)), key=lambda n: totals.index.isin(n).sum()
    )
    lost = totals.index.difference(names).tolist()
    if len(lost) == len(totals):
        raise InputError(f"The boundaries name none of the regions ({listed(lost)}). Check regions= and key=.")
    if lost:
        warn(f"The map leaves out {len(lost):,} of {len(totals):,} regions, which have no boundary: {listed(lost)}.")
    return totals.reindex(names, fill_value=0).to_numpy()


def _spelt(names: Any) -> Any:
    """As text, so that 7, 7.0 and "7" are one region."""
    return pd.Index(names).astype(str).str.removesuffix(".0")
