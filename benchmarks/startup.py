"""How long cldrf takes to start, beside numpy. Each is a new process, timed by the clock on the wall."""

import os
import subprocess
import sys
import tempfile
import time

from timing import report

COMMANDS = {
    "import numpy": ["-c", "import numpy"],
    "import cldrf": ["-c", "import cldrf"],
    "from cldrf import fit": ["-c", "from cldrf import fit"],  # which loads numpy and the core
    "cldrf --help": ["-m", "cldrf", "--help"],
}


def startup_seconds(repeats: int = 15) -> dict[str, float]:
    """The quickest run of each of COMMANDS. They take turns, and have their bytecode cached, as once installed."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}

        def once(arguments: list[str]) -> float:
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], env=environment, check=True, stdout=subprocess.DEVNULL)
            return time.perf_counter() - start

        rounds = [[once(arguments) for arguments in COMMANDS.values()] for _ in range(repeats)]
    return dict(zip(COMMANDS, map(min, *rounds, strict=True), strict=True))


def main() -> None:
    taken = startup_seconds()
    numpy = taken.pop("import numpy")
    for name, ours in taken.items():
        report(name, ours, "import numpy", numpy, 1.5)


if __name__ == "__main__":
    main()
