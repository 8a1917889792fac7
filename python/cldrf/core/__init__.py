"""The compiled core, at the best vector level that this processor has, and what a call into it needs."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cldrf import _cpu
from cldrf.core.arrays import Arrays
from cldrf.core.progress import progress

__all__ = ["Arrays", "core", "levels", "progress"]


def _built(level: str) -> bool:
    return find_spec(f"cldrf._core_{level}") is not None


def levels() -> list[str]:
    """The vector levels that were built and that this processor can run, best first."""
    return [level for level in _cpu.levels() if _built(level)]


def _level() -> str:
    if not levels():
        raise ImportError(
            f"cldrf was compiled for a processor with {'AVX2' if _built('v3') else 'AVX-512'}, and this one is older. "
            "Install it again on this machine, with pip's --force-reinstall and --no-cache-dir. "
            "To serve every processor, set CLDRF_LEVELS=all while installing."
        )
    wanted = os.environ.get("CLDRF_LEVEL") or levels()[0]
    if wanted not in levels():
        raise ImportError(f"CLDRF_LEVEL is {wanted!r}, and this machine has {', '.join(levels())}.")
    return wanted


if TYPE_CHECKING:
    from cldrf import _core_plain as core
else:
    core = import_module(f"cldrf._core_{_level()}")
