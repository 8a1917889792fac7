"""What `--out` gets."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cldrf.output import replacing, replacing_folder, write_csv

if TYPE_CHECKING:
    from cldrf import Fit
    from cldrf.cli.effects import Asked

_PARTITIONED_LABELS = "labels.parquet"
_AT_TIMES = ("pooled.csv", "slopes_by.csv", "sensitivity.csv", "units.csv", "labels.csv", "weights.csv")
_TITLES = {"curves": "Curves", "effects": "Effects", "slopes_by": "Average slopes", "sensitivity": "Sensitivity"}


def show_and_write(fit: Fit, folder: Path | None, asked: Asked, **on_map: Any) -> None:
    shown = asked.shown(fit)
    print(fit)
    for name, table in shown.items():
        print(f"\n{_TITLES[name]}:\n{table.to_string(index=False, float_format='{:.4g}'.format)}")
    if folder is None:
        return
    writers: dict[str, Callable[[Path], None]] = {
        **{f"{name}.csv": partial(write_csv, table) for name, table in asked.written(fit, shown).items()},
        **_row_writer(fit),
        "fit.cldrf": fit.save,
        "report.html": partial(fit.report, **on_map),
    }
    _write_together(writers, folder)
    if older := [name for name in _AT_TIMES if name not in writers and (folder / name).exists()]:
        print(f"Not of this fit, and left as they were: {', '.join(older)}")


def write_tables(tables: dict[str, Any], folder: Path) -> None:
    """Each table, or dict of columns, as a CSV file of its name."""
    import pandas as pd

    _write_together({f"{name}.csv": partial(write_csv, pd.DataFrame(table)) for name, table in tables.items()}, folder)


def _write_together(writers: Mapping[str, Callable[[Path], None]], folder: Path) -> None:
    """No file is replaced until all are complete, so the folder never mixes two results."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for name, write in writers.items():
            guard = replacing_folder if name == _PARTITIONED_LABELS else replacing
            write(stack.enter_context(guard(folder / name)))
    print(f"\nWrote {', '.join(writers)} to {folder}")


def _row_writer(fit: Fit) -> dict[str, Callable[[Path], None]]:
    import pandas as pd

    from cldrf import IndependenceWeights
    from cldrf.result import Handle
    from cldrf.result.tables import label_table

    if isinstance(fit, IndependenceWeights):
        weights = pd.DataFrame({"row": range(1, len(fit.weights) + 1), "weight": fit.weights})
        return {"weights.csv": partial(write_csv, weights)}
    handle: Any = fit._rows()
    if isinstance(handle, Handle):
        units = {"units.csv": lambda path: write_csv(fit.units(), path)} if fit._model.schema.unit else {}
        return {"labels.csv": lambda path: write_csv(label_table(fit.labels, fit.membership), path), **units}
    return {_PARTITIONED_LABELS: lambda path: handle.write_labels(fit._model, path)}
