"""Predictions for a Dask frame, partition by partition."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from cldrf.data.expressions import is_there
from cldrf.data.new_rows import bare_rows, optional_roles, with_optional
from cldrf.data.sample import Floats
from cldrf.diagnostics.predict import no_doses, predictions
from cldrf.distributed.frame import column_names, open_partitioned, reader_for
from cldrf.distributed.handle import map_lazily, refuse_placing_anew
from cldrf.distributed.reader import Reader
from cldrf.distributed.scan import require_whole_units
from cldrf.result import Model


def lazy_predictions(model: Model, data: Any, grid: Floats | None) -> Any:
    """The frame's index stands in for the column `row`, which only a pass could count."""
    frame, names = open_partitioned(data), model.schema.roles
    present = column_names(frame)
    roles = {
        role: name
        for role in (*optional_roles(model.schema), "groups")
        if (name := names.get(role)) and is_there(role, name, present)
    }
    if grid is None and "dose" not in roles:
        raise no_doses(model)
    reader = reader_for(frame, roles, model.schema)
    if model.n_clusters > 1 and not model.groups and {"outcome", "unit"} <= roles.keys():
        refuse_placing_anew(model)
        require_whole_units(frame, reader_for(frame, {"unit": roles["unit"]}, model.schema))
    return map_lazily(reader.select(frame), partial(_predict, reader, model, grid))


def _predict(reader: Reader, model: Model, grid: Floats | None, part: Any) -> pd.DataFrame:
    required = replace(
        reader, roles={role: name for role, name in reader.roles.items() if role not in optional_roles(model.schema)}
    )
    has_required = required.roles or required.covariates
    rows = required.rows(part, model.schema) if has_required else bare_rows(model.schema, len(part))
    optional = {
        role: reader.field(part, name) for role, name in reader.roles.items() if role in optional_roles(model.schema)
    }
    table = predictions(model, with_optional(rows, optional), grid, threads=1)
    if model.groups:  # One type, whether or not this partition has a row without a group.
        table["group"] = table["group"].astype(pd.Series(model.groups).convert_dtypes().dtype)
    return table.set_index(part.index.take(table.pop("row").to_numpy()))
