"""The `cldrf` command. Each subcommand is a module with `register(commands)`."""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from cldrf import __version__
from cldrf.cli import baselines, binary, demo, fit, table, validate
from cldrf.errors import DataWarning, InputError

_REFUSED, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _collect_rarely()
        _write_unicode()
    parser = _Parser(prog="cldrf", description="Clustered dose-response curves with honest intervals.")
    parser.add_argument("--version", action="version", version=f"cldrf {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (fit, baselines, binary, table, demo, validate):
        command.register(commands)
    try:
        # Warnings wait for success, so that a refusal is the only line on standard error.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            arguments = parser.parse_args(argv)
            status = arguments.run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (InputError, OSError) as error:
        _say(error)
        return _REFUSED
    except MemoryError:
        _say("Out of memory. Use fewer covariates or rows, or a larger machine.")
        return 1
    except KeyboardInterrupt:
        _say("Stopped.")
        return _INTERRUPTED
    for message in dict.fromkeys(str(warning.message) for warning in caught):  # each imputed table says the same
        _say(message)
    return status or 0


def _collect_rarely() -> None:
    """A quarter of a short run would go to searching the imported libraries for garbage, as they load and at exit."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _write_unicode() -> None:
    """To a file or a pipe, Python 3.14 on Windows writes in a code page, which lacks the letters of most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _say(message: object) -> None:
    print("cldrf:", *str(message).splitlines(), file=sys.stderr)
