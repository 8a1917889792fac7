# What arm.sh and windows.sh share. Each runs from the project's root, with the Makefile's environment first on PATH.
set -euo pipefail
unset PYTHONPATH OPENBLAS_CORETYPE
root=$PWD
work=$root/build/$(basename "$0" .sh)
version=$(cat .python-version)
cpython=("python $version.*" "python_abi $version.* *_cp${version/./}")

# need PROGRAM DEBIAN_PACKAGE
need() {
  command -v "$1" >/dev/null || { echo "$1 is missing. On Debian: apt install $2" >&2 && exit 1; }
}

# provide PLATFORM FOLDER PACKAGE...
provide() {
  [[ -e $work/$2/.built ]] || CONDA_SUBDIR=$1 python tests/conda_forge.py "$work/$2" "${@:3}"
}

# build_wheel PYTHON_PLATFORM EXTENSION_SUFFIX CMAKE_ARGUMENT...
# The build's tools stay in one place, so that a second run compiles only what has changed.
build_wheel() {
  provide linux-64 host "${cpython[@]}"
  python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['build-system']['requires'], sep='\n')" |
    uv pip install --quiet --python "$work/host" --requirement - cmake ninja
  PATH=$work/host/bin:$PATH _PYTHON_HOST_PLATFORM=$1 SETUPTOOLS_EXT_SUFFIX=$2 CMAKE_ARGS="${*:3}" \
    CLDRF_LEVELS=${CLDRF_LEVELS:-all} uv build --wheel --clear --python "$work/host" --no-build-isolation \
    --config-setting build-dir="$work/build" --out-dir "$work/dist"
}

# install_wheel UV_PLATFORM SITE_PACKAGES
# The script's `emulated` runs the platform's Python. Its own pip takes the wheel, and so checks the wheel's tags.
install_wheel() {
  uv pip install --quiet --python "$work/host" --python-platform "$1" --only-binary :all: --compile-bytecode \
    --target "$work/python/$2" --requirement pyproject.toml pip pytest
  emulated -m pip install --quiet --no-index --no-deps --no-warn-script-location --root-user-action ignore \
    --force-reinstall "$work"/dist/*.whl
}

# check TEST...
check() {
  rm -rf "$work/job" && mkdir "$work/job"
  (cd "$work/job" && emulated "$root/release/main_job.py")
  emulated -m pytest --quiet "$@"
}
