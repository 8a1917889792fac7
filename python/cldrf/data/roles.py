"""From the user's arguments, names or arrays, to one field for each role."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cldrf.data.expressions import computed, sources
from cldrf.data.field import Field
from cldrf.data.frames import open_frame
from cldrf.data.missing import marked
from cldrf.data.names import find_column
from cldrf.data.schema import Missing, is_id
from cldrf.data.snapshot import snapshot, transposed
from cldrf.data.table import Table
from cldrf.errors import InputError
from cldrf.limits import check_covariate_columns

# A weight or a person-time may also be a covariate. IDs may serve in several roles, and as a covariate or the groups.
_MAY_SHARE = [{"weights", "covariates"}, {"person_time", "covariates"}, {"id"}, {"id", "covariates"}, {"id", "groups"}]


def gather(
    table: Table | None,
    roles: Mapping[str, Any],
    covariates: Sequence[str | Field],
    verbatim: Collection[str | None],
    missing: Missing = None,
) -> tuple[dict[str, Field], list[Field]]:
    """The fields of the given roles, and of the covariates. Names in `verbatim` hold text, whatever it looks like."""
    check_covariate_columns(len(covariates))
    given = [(role, value) for role, value in roles.items() if value is not None]
    asked = given + [("covariates", covariate) for covariate in covariates]
    named = _read_named(table, [(role, value) for role, value in asked if isinstance(value, str)], verbatim, missing)
    fields = [
        named[each] if isinstance(each, str) else marked(_array_field(each, role), missing) for role, each in asked
    ]
    _check_lengths(fields)
    return {role: field for (role, _), field in zip(given, fields, strict=False)}, fields[len(given) :]


def names_or_fields(covariates: Any) -> Sequence[str | Field]:
    """Names, a table, a dict, a 2-D array, a list of lists (rows) or of arrays (columns), or one array."""
    if covariates is None:
        return []
    if isinstance(covariates, Mapping):
        return [Field(str(name), snapshot(column, str(name))) for name, column in covariates.items()]
    if hasattr(covariates, "columns"):
        frame = open_frame(covariates)
        return list(map(Field, frame.names, frame.read(range(len(frame.names)), ()), strict=True))
    if isinstance(covariates, set | frozenset):
        covariates = sorted(covariates)
    if type(covariates) is np.ndarray and covariates.ndim == 2 and covariates.dtype.kind in "fiub" and covariates.size:
        check_covariate_columns(covariates.shape[1])
        return [Field(f"x{number}", column) for number, column in enumerate(transposed(covariates), 1)]
    if isinstance(covariates, Iterable) and not _is_series(covariates):
        covariates = covariates if hasattr(covariates, "ndim") else list(covariates)
        if all(isinstance(name, str) for name in covariates):
            return list(dict.fromkeys(map(str, covariates)))
    fields = [_array_field(column, f"x{number}") for number, column in enumerate(_columns(covariates), 1)]
    if len({field.name for field in fields}) == len(fields):
        return fields
    return [Field(f"x{number}", field.cells) for number, field in enumerate(fields, 1)]


def check_same_index(arguments: Iterable[Any]) -> None:
    """Rows are matched by position, which would silently undo what a pandas index says."""
    indexes = [argument.index for argument in arguments if hasattr(argument, "iloc")]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and len(index) == len(indexes[0]) and index.isin(indexes[0]).all():
            raise InputError("The pandas inputs have the same index in different orders. Align them with reindex().")


def _is_series(value: Any) -> bool:
    return hasattr(value, "to_frame") and not hasattr(value, "get_loc")


def _columns(covariates: Any) -> list[Any]:
    if isinstance(covariates, list) and all(getattr(item, "shape", ()) for item in covariates):
        return covariates
    if isinstance(covariates, list):
        covariates = np.array(covariates, dtype=object)
    return list(covariates.T) if getattr(covariates, "ndim", 1) == 2 else [covariates]


def _array_field(value: Any, default_name: str) -> Field:
    if isinstance(value, Field):
        return value
    return Field(array_name(value, default_name), snapshot(value, default_name))


def array_name(value: Any, default: str) -> str:
    name = getattr(value, "name", None)
    return name if name and isinstance(name, str) else default


def _read_named(
    table: Table | None, asked: list[tuple[str, str]], verbatim: Collection[str | None], missing: Missing
) -> dict[str, Field]:
    if not asked:
        return {}
    if table is None:
        raise InputError(f"{asked[0][1]!r} names a column, but there is no data. Give a table or a file, or arrays.")
    parts = {name: sources(role, name, table.names) for role, name in asked}
    columns = {name: find_column(name, table.names, table.advice) for names in parts.values() for name in names}
    _check_one_role(asked, columns)
    used = sorted(set(columns.values()))
    cells = dict(zip(used, table.read(used, {columns[name] for name in columns if name in verbatim}), strict=True))
    fields = {name: marked(table.field(name, column, cells[column]), missing) for name, column in columns.items()}
    return {name: computed(name, [fields[source] for source in names]) for name, names in parts.items()}


def _check_one_role(asked: list[tuple[str, str]], columns: dict[str, int]) -> None:
    first_role: dict[int | str, str] = {}
    for role, name in asked:
        other = first_role.setdefault(columns.get(name, name), role)
        if other != role and {"id" if is_id(each) else each for each in (other, role)} not in _MAY_SHARE:
            raise InputError(f"Column {name!r} is given both as {other} and as {role}. Keep it in one role.")


def _check_lengths(fields: list[Field]) -> None:
    for field in fields:
        if len(field.cells) != len(fields[0].cells):
            raise InputError(
                f"{field.name!r} has {len(field.cells):,} rows, but {fields[0].name!r} has "
                f"{len(fields[0].cells):,}. Give one value for each row."
            )
    if fields:
        require_rows(len(fields[0].cells))


def require_rows(count: int) -> None:
    if not count:
        raise InputError("The data has no rows. Check the file, or the filter that made the table.")
