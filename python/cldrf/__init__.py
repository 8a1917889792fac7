"""Clustered dose-response curves with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING

from cldrf.errors import DataWarning, InputError

__version__ = "0.2.0"
__all__ = [
    "Bootstrap",
    "ClusterTest",
    "Comparison",
    "DataWarning",
    "Fit",
    "ImputedFit",
    "IndependenceWeights",
    "InputError",
    "Table",
    "binary",
    "fit",
    "hirano_imbens",
    "independence_weights",
    "load",
    "simulate",
    "table",
]

# Each is imported when first used, so that a program pays only for the parts that it runs.
_HOMES = {
    "baselines": ("IndependenceWeights", "hirano_imbens", "independence_weights"),
    "fitted": ("Fit",),
    "fitting": ("fit",),
    "imputation": ("ImputedFit",),
    "loading": ("load",),
    "result": ("Bootstrap", "ClusterTest", "Comparison"),
    "simulation": ("simulate",),
    "tabulation": ("Table", "table"),
}

if TYPE_CHECKING:
    from cldrf import binary
    from cldrf.baselines import IndependenceWeights, hirano_imbens, independence_weights
    from cldrf.fitted import Fit
    from cldrf.fitting import fit
    from cldrf.imputation import ImputedFit
    from cldrf.loading import load
    from cldrf.result import Bootstrap, ClusterTest, Comparison
    from cldrf.simulation import simulate
    from cldrf.tabulation import Table, table
else:

    def __getattr__(name):
        if name == "binary":
            return import_module("cldrf.binary")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"cldrf.{home}"), name))
        raise AttributeError(f"module 'cldrf' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
