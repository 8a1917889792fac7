"""What cldrf raises and warns with."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and what to do."""


class DataWarning(UserWarning):
    """Rows or columns were set aside."""


@contextmanager
def refusals_in(part: str) -> Iterator[None]:
    """Says which of several tables or fits an `InputError` is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {part}: {error}") from None
