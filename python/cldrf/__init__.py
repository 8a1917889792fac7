"""Clustered dose-response curves with honest intervals."""

from cldrf.errors import DataWarning, InputError
lazy from cldrf import binary
lazy from cldrf.baselines import IndependenceWeights, hirano_imbens, independence_weights
lazy from cldrf.fitted import Fit
lazy from cldrf.fitting import fit
lazy from cldrf.loading import load
lazy from cldrf.result import Bootstrap, ClusterTest, Comparison
lazy from cldrf.simulation import simulate

__version__ = "0.1.0"
__all__ = [
    "Bootstrap",
    "ClusterTest",
    "Comparison",
    "DataWarning",
    "Fit",
    "IndependenceWeights",
    "InputError",
    "binary",
    "fit",
    "hirano_imbens",
    "independence_weights",
    "load",
    "simulate",
]
