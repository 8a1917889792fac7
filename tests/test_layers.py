"""Data flows one way through the package, and imports follow it."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import cldrf

PACKAGE = Path(cldrf.__file__).parent
# As in docs/architecture.md. A part may import itself and those before it.
LAYERS = [
    *("processors", "errors", "caller", "limits", "terms", "output", "examples", "simulation", "data", "crossfitting"),
    *("records", "dose_models", "options", "links", "suitability", "core", "result", "diagnostics", "weighting"),
    *("saving", "figures", "report", "distributed", "fitted", "earlier", "learning", "imputation", "fitting"),
    *("baselines", "loading", "tabulation", "binary", "r", "cli", "__main__"),
]
CORE_LAYERS = [
    *(
        "base",
        "algebra",
        "rows",
        "terms",
        "dose",
        "absorption",
        "smoothing",
        "mixture",
        "search",
        "panel",
        "membership",
        "paper",
        "curves",
        "influence",
    ),
    *("pipeline", "clusterers", "estimators", "analysis", "diagnostics", "independence", "binary", "bindings"),
]
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imported_by(module):
    """Also inside functions, and for types only."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "cldrf":
            for name in (f"{node.module}.{alias.name}".removeprefix("cldrf.") for alias in node.names):
                found.add(name if name in MODULES else name.rpartition(".")[0])
    return found & MODULES.keys()


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_no_part_imports_a_later_one():
    assert [(one, other) for one in MODULES for other in imported_by(one) if layer(other) > layer(one)] == []


def test_no_folder_of_the_core_includes_a_later_one():
    core = Path(__file__).parents[1] / "cpp"
    includes = {
        (path.relative_to(core).parts[0], folder)
        for path in core.rglob("*.?pp")
        for folder in re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8"))
    }
    assert ("search", "mixture") in includes
    assert [pair for pair in includes if CORE_LAYERS.index(pair[1]) > CORE_LAYERS.index(pair[0])] == []


def test_no_modules_import_each_other_in_a_circle():
    order = list(TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order())
    assert order.index("data.read") < order.index("fitting")


@pytest.mark.parametrize(
    ("code", "spared"),
    [
        ("import cldrf; assert set(cldrf.__all__) <= set(dir(cldrf))", {"numpy"}),
        ("from cldrf.cli import main; main([])", {"numpy"}),
        ("from cldrf import *", {"dask", "formulaic", "matplotlib", "pandas", "pyarrow", "scipy"}),
    ],
)
def test_libraries_are_imported_only_once_they_are_used(code, spared):
    subprocess.run([sys.executable, "-c", f"import sys; {code}; assert not {spared} & set(sys.modules)"], check=True)
