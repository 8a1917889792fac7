"""install_cldrf(), and which Python a new R then uses."""

import subprocess
import sys
import venv
import zipfile

import pytest

pytestmark = pytest.mark.unsanitized

FIRST_CALL = """
assignInNamespace("python_config_ephemeral_uv_venv", function(...) stop("tried a download"), "reticulate")
tryCatch(cldrf::cldrf(mpg ~ hp, mtcars), cldrf_setup_error = function(error) cat(conditionMessage(error)))
"""
NO_CHOICE = dict.fromkeys(["RETICULATE_PYTHON", "RETICULATE_USE_MANAGED_VENV", "VIRTUAL_ENV", "PYTHONPATH"])
# A build backend that needs no download.
BACKEND = """
import glob, shutil
def build_wheel(folder, *settings):
    [wheel] = glob.glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel
"""


def write_wheel(folder, name, mark, needs=""):
    """A stand-in, as the real package takes minutes to compile."""
    folder.mkdir(exist_ok=True)
    files = {
        f"{name}/__init__.py": "",
        f"{name}/r/embedded.py": f"{needs and f'import {needs}'}\nmark = {mark!r}",
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
        + (needs and f"Requires-Dist: {needs}\n"),
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def write_sources(folder, mark):
    write_wheel(folder, "cldrf", mark)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "pyproject.toml").write_text('[build-system]\nrequires=[]\nbuild-backend="backend"\nbackend-path=["."]\n')


def test_each_kind_of_source_is_installed_and_then_used_without_a_restart(rscript, tmp_path):
    write_wheel(tmp_path / "one wheel", "cldrf", "wheel")
    write_wheel(tmp_path / "wheels", "cldrf", "wheels", needs="dependency")
    write_wheel(tmp_path / "index", "dependency", "")
    write_sources(tmp_path / "sources", "sources")
    write_sources(tmp_path / "repository", "git")
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m sources"):
        subprocess.run(["git", *command.split()], cwd=tmp_path / "repository", check=True, capture_output=True)
    url = (tmp_path / "repository").as_uri()
    script = f"""{FIRST_CALL}
    for (source in c("one wheel/cldrf-1-py3-none-any.whl", "sources", "{url}", "wheels")) {{
      python <- cldrf::install_cldrf(source)
      system2(python, c("-B", "-c", shQuote("import cldrf.r.embedded as module; print('from', module.mark)")))
    }}
    cat("R has", cldrf:::import_embedded()$mark)
    """
    index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "index")}
    homes = {"WORKON_HOME": str(tmp_path / "environments"), "RETICULATE_VIRTUALENV_STARTER": sys.base_prefix}
    said = rscript(script, tmp_path, PATH="/usr/bin:/bin", **index, **homes, **NO_CHOICE)
    for expected in ("install_cldrf(", "from wheel\n", "from sources", "from git", "from wheels", "R has wheels"):
        assert expected in said


def test_a_missing_python_gets_the_way_to_install(rscript, tmp_path):
    said = rscript(f"Sys.setenv(PATH = ''){FIRST_CALL}", tmp_path, WORKON_HOME=str(tmp_path), **NO_CHOICE)
    assert "install_cldrf(" in said and "download" not in said and "restart" not in said


def test_a_chosen_python_without_cldrf_is_named_with_the_way_to_install(rscript, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    said = rscript(FIRST_CALL, tmp_path, RETICULATE_PYTHON=str(tmp_path / "bare/bin/python"), PYTHONPATH=None)
    assert "install_cldrf(" in said and "bare/bin/python" in said and "No module named 'cldrf'" in said
    assert "Traceback" not in said and "py_last_error" not in said


@pytest.mark.parametrize(("choice", "used"), [("", "r-cldrf"), ("reticulate::use_virtualenv('./.venv')", ".venv")])
def test_a_stray_environment_wins_only_if_it_is_chosen(rscript, tmp_path, choice, used):
    for name in ("r-cldrf", ".venv"):
        venv.create(tmp_path / name, symlinks=True)
    assert f"{used}/bin/python" in rscript(choice + FIRST_CALL, tmp_path, WORKON_HOME=str(tmp_path), **NO_CHOICE)
