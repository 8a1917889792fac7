"""`make release-check`: what is shipped, installed as users would, on every Python that pyproject.toml names."""

import os
import platform
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from conda_forge import provide
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
PYTHONS = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
OLDEST, NEWEST = PYTHONS
ENVIRONMENT = os.environ | {"PYTHONPATH": "", "RPY2_CFFI_MODE": "ABI"}
UV = find_uv_bin()

# The tests that lean on other libraries. The rest try the core's statistics, which no version changes.
SUITE = """
    cli diagnostics input partitions report saving r_bridge/test_session.py test_manual.py
    fit/test_options.py fit/test_refusals.py fit/test_summary.py binary/test_average_effect.py
    binary/test_binary_interface.py baselines/test_baseline_commands.py
""".split()  # noqa: SIM905


def run(*command, cwd, **variables):
    subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, check=True)


def committed(folder="."):
    return set(subprocess.check_output(["git", "ls-files"], cwd=ROOT / folder, text=True).splitlines())


def interpreter(version):
    home = Path(sys.prefix) / "pythons" / version
    provide(home, [f"python {version}.*", f"python_abi {version}.* *_cp{version.replace('.', '')}"])
    return home / "bin" / "python"


def check_installed(version, package, folder, *options):
    """The main job comes before the extras, which could hide a dependency that is not declared."""
    python = folder / ".venv" / "bin" / "python"
    install = [UV, "pip", "install", "--python", python, *options]
    run(UV, "venv", "--python", interpreter(version), cwd=folder)
    run(*install, package, cwd=folder)
    run(python, ROOT / "release" / "main_job.py", cwd=folder)
    run(*install, "--requirement", ROOT / "pyproject.toml", "--extra", "test", "--extra", "benchmark", cwd=folder)
    run(python, "-c", "import numpyro.contrib.hsgp.spectral_densities, numpyro.infer", cwd=folder)
    # reticulate needs Python as a shared library, which conda-forge's newest is not.
    run(python, "-m", "pytest", "-q", "-k", "not reticulate", *(ROOT / "tests" / part for part in SUITE), cwd=folder)


@pytest.fixture(scope="module")
def lowest(tmp_path_factory):
    """A file that pins each requirement to its lower bound."""
    groups = [SETTINGS["build-system"]["requires"], PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    pins = tmp_path_factory.mktemp("lowest") / "pins.txt"
    pins.write_text("\n".join(re.sub(r"(\[.*\])?>=", "==", line) for group in groups for line in group))
    return pins


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(UV, "build", "--sdist", "--python", sys.executable, "--out-dir", folder, cwd=ROOT)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="module")
def wheel(sdist, lowest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    options = ["--python", interpreter(OLDEST), "--build-constraints", lowest, "--out-dir", folder]
    run(UV, "build", "--wheel", sdist, *options, cwd=folder, CLDRF_LEVELS="all")
    return next(folder.glob("*.whl"))


def test_the_classifiers_run_without_a_gap_from_the_oldest_python_allowed():
    assert PROJECT["requires-python"] == f">={OLDEST}"
    assert [f"3.{int(OLDEST[2:]) + step}" for step in range(len(PYTHONS))] == PYTHONS


@pytest.mark.parametrize(
    "file", ["python/cldrf/__init__.py", "r-bridge/cldrf/DESCRIPTION", "CITATION.cff", "CHANGELOG.md"]
)
def test_each_file_gives_the_same_version(file):
    stated = re.search(
        r'^(?:__version__ = "|[Vv]ersion: |## )(\d[\d.]*)', (ROOT / file).read_text("utf-8"), re.MULTILINE
    )
    assert stated[1] == PROJECT["version"]


def test_the_source_package_holds_the_committed_files_and_no_others(sdist):
    with tarfile.open(sdist) as archive:
        assert {name.split("/", 1)[1] for name in archive.getnames()} == committed() | {"PKG-INFO"}


def test_the_wheel_holds_the_package_its_modules_and_the_licences_and_no_more(wheel):
    with zipfile.ZipFile(wheel) as archive:
        files = {entry.filename for entry in archive.infolist() if not entry.is_dir()}
    modules = {name for name in files if re.fullmatch(r"cldrf/_(cpu|core_\w+)\.cpython-.*\.so", name)}
    levels = ["plain", "v3", "v4"] if platform.machine() == "x86_64" else ["plain"]
    assert {name.split(".")[0] for name in modules} == {"cldrf/_cpu", *(f"cldrf/_core_{level}" for level in levels)}
    metadata = ["METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE", "licenses/NOTICE.md"]
    assert files - modules == {
        *committed("python"),
        *(f"cldrf/r-reference/{name}" for name in committed("r-bridge/reference")),
        *(f"cldrf-{PROJECT['version']}.dist-info/{name}" for name in metadata),
    }


def test_the_wheel_works_on_the_oldest_python_with_the_oldest_dependencies(wheel, lowest, tmp_path):
    check_installed(OLDEST, wheel, tmp_path, "--constraints", lowest)


def test_the_git_url_works_on_the_newest_python(tmp_path):
    """The address is new each time, or uv would answer with the wheel of an earlier run."""
    run("git", "clone", "--bare", ROOT, "cldrf.git", cwd=tmp_path)
    check_installed(NEWEST, f"git+{(tmp_path / 'cldrf.git').as_uri()}", tmp_path)
