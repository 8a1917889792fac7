"""The sizes cldrf accepts. Each is checked before the memory it would need is taken."""

from cldrf.errors import InputError

MAX_COVARIATE_COLUMNS = 500
MAX_LEVELS = 300
MAX_CLUSTERS = 20
MAX_GROUPS = 100
MAX_GRID = 10_000
MAX_MAGNITUDE = 1e40
MAX_SPREADS_AWAY = 1e15  # a value this far from the rest leaves them no digit in a sum


def check_covariate_columns(n: int) -> None:
    if n > MAX_COVARIATE_COLUMNS:
        raise InputError(
            f"The covariates make {n:,} columns, counting each category's indicators, and the limit is "
            f"{MAX_COVARIATE_COLUMNS}. Use fewer covariates, or merge rare levels."
        )


def check_levels(n: int, name: str) -> None:
    if n > MAX_LEVELS:
        raise InputError(
            f"The covariate {name!r} has {n:,} levels, and the limit is {MAX_LEVELS}. "
            "Give it as fixed_effects, which takes any number. Or leave it out, or merge rare levels."
        )


def check_clusters(n: int) -> None:
    if not 1 <= n <= MAX_CLUSTERS:
        raise InputError(f"clusters must be between 1 and {MAX_CLUSTERS}, not {n:,}.")


def check_groups(n: int, name: str) -> None:
    if n > MAX_GROUPS:
        raise InputError(
            f"{name!r} makes {n:,} groups, and the limit is {MAX_GROUPS}. "
            "If it is an ID, give it as correlated_within; otherwise merge small groups."
        )


def check_grid(n: int) -> None:
    if not 1 <= n <= MAX_GRID:
        raise InputError(f"Give between 1 and {MAX_GRID:,} doses, not {n:,}.")
