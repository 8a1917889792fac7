"""How many processors this process may keep busy."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path


def available(root: Path = Path("/")) -> int:
    """Those that it may run on, or fewer if its container or job has a quota of processor time."""
    return min([os.process_cpu_count() or 1, *_quotas(root)])


@cache
def _quotas(root: Path) -> list[int]:
    """Of each Linux control group that holds the process. joblib reads only the outermost, and is slow to import."""
    try:
        memberships = (root / "proc/self/cgroup").read_bytes().splitlines()
    except OSError:
        return []
    quotas = []
    for _, controllers, group in (os.fsdecode(line).split(":", 2) for line in memberships):
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        mount, inner = root / "sys/fs/cgroup" / ("cpu" if controllers else ""), Path(group.lstrip("/"))
        # A container sees its own group at the mount, whatever its name outside.
        for folder in (inner, *inner.parents):
            with suppress(OSError, ValueError):  # no such group, or "max"
                quota, period = (int(word) for name in files for word in (mount / folder / name).read_bytes().split())
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas
