"""Installs programs that the tests need into a private folder: python conda_forge.py PREFIX PACKAGE...

CONDA_SUBDIR names another platform than this one, such as win-64.
"""

import asyncio
import fcntl
import os
import subprocess
import sys
from pathlib import Path


def provide(prefix, packages):
    """Installs on first use, in a process that can end as this script does. Tests side by side wait for one install."""
    with Path(__file__).open() as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not (prefix / ".built").exists():
            subprocess.run([sys.executable, __file__, prefix, *packages], check=True)


async def _install(prefix, packages):
    from rattler import Platform, VirtualPackage, install, solve

    platform = Platform(os.environ.get("CONDA_SUBDIR", str(Platform.current())))
    system = VirtualPackage.detect()
    records = await solve(["conda-forge"], packages, platforms=[platform, "noarch"], virtual_packages=system)
    await install(records, target_prefix=prefix, platform=platform, show_progress=sys.stderr.isatty())
    (prefix / ".built").touch()


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # rattler's threads can outlive the interpreter's shutdown, and then abort it
