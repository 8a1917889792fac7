"""R in a child process.

An R from conda needs a newer C++ runtime than the one that pandas or the core has already loaded into this process.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]

HOW_TO_GET_R = (
    "Install R with its packages mgcv, osqp and flexmix (conda-forge has r-base, r-mgcv, r-osqp and r-flexmix), "
    "put it on PATH or set R_HOME, then run: pip install 'cldrf[r]'"
)


class RError(RuntimeError):
    """R could not be started, or an R function failed."""

    def with_cure(self) -> str:
        return str(self) if HOW_TO_GET_R in str(self) else f"{self}. {HOW_TO_GET_R}"


def _scripts() -> list[Path]:
    """CMake installs them beside the compiled modules, which an editable install keeps apart from the sources."""
    compiled = find_spec("cldrf._cpu")
    assert compiled and compiled.origin
    return sorted(Path(compiled.origin).with_name("r-reference").glob("*.R"))


class Session:
    """An R with the reference implementations loaded. `home` is its R_HOME, by default that of the R on PATH."""

    def __init__(self, home: Path | None = None) -> None:
        self._console = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._worker = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py"), *_scripts()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._console,
            env={**os.environ, "R_HOME": str(home)} if home else None,
        )

    def call(self, function: str, *arguments: ArrayLike) -> dict[str, Floats]:
        """Calls an R function, given by name or as source, that returns a named list of vectors and matrices."""
        assert self._worker.stdin and self._worker.stdout
        try:
            pickle.dump((function, [np.asarray(value) for value in arguments]), self._worker.stdin)
            self._worker.stdin.flush()
            reply: dict[str, Floats] | str = pickle.load(self._worker.stdout)
        except BrokenPipeError, EOFError:
            raise RError(f"R is not running ({self._last_words()}). {HOW_TO_GET_R}") from None
        if isinstance(reply, str):
            raise RError(reply)
        return reply

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self._worker.kill()
        with suppress(BrokenPipeError):
            self._worker.communicate()
        self._console.close()

    def _last_words(self) -> str:
        self._worker.wait()
        self._console.seek(0)
        return self._console.read().strip().rpartition("\n")[2]
