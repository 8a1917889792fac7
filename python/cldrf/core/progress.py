"""A line on the terminal while long work runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 0.5


@contextmanager
def progress() -> Iterator[Callable[[str], None] | None]:
    """Yield a function that shows the current stage, or None if standard error is not a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    started = time.monotonic()
    status: Any = None

    def show(stage: str) -> None:
        nonlocal status
        elapsed = time.monotonic() - started
        if elapsed < _QUIET_SECONDS:
            return
        if status is None:
            from rich.console import Console

            status = stack.enter_context(Console(stderr=True).status(stage))
        status.update(f"{stage} ({elapsed:.0f} s)")

    with ExitStack() as stack:
        yield show
