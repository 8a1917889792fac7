"""`make old-cpu`: the choice of a vector level, on processors that qemu emulates."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import cldrf


def emulated(processor, code, *options, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_CORETYPE"} | variables
    # glibc's own AVX2 routines take BMI1 for granted. cldrf asks the processor, so it does not see this.
    environment["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX2,-BMI2"
    command = ["qemu-x86_64", "-cpu", processor, sys.executable, *options, "-c", code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def levels_on(processor):
    return emulated(processor, "from cldrf import _cpu; print(*_cpu.levels())").stdout.split()


def test_the_first_processor_with_avx2_runs_that_level():
    assert levels_on("Haswell") == ["v3", "plain"]


# qemu's name for LZCNT is abm.
@pytest.mark.parametrize("lacking", ["avx2", "fma", "bmi1", "bmi2", "abm", "f16c", "movbe", "xsave", "popcnt"])
def test_a_processor_that_lacks_one_instruction_set_of_a_level_does_not_run_it(lacking):
    assert levels_on(f"Haswell,-{lacking}") == ["plain"]


def test_a_build_moved_to_an_older_processor_says_so(tmp_path):
    shutil.copytree(Path(cldrf.__file__).parent, tmp_path / "cldrf", ignore=shutil.ignore_patterns("*.so"))
    for module in ("cldrf._cpu", "cldrf._core_v3"):
        shutil.copy(find_spec(module).origin, tmp_path / "cldrf")
    # Without `site`, an editable install cannot answer for the copy.
    path = os.pathsep.join([str(tmp_path), *(folder for folder in sys.path if folder.endswith("-packages"))])
    done = emulated("Nehalem", "from cldrf import fit", "-S", PYTHONPATH=path)
    assert done.returncode == 1
    assert "ImportError: cldrf was compiled for a processor with AVX2, and this one is older" in done.stderr
