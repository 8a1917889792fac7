"""From a saved file to a result."""

import os
from typing import Any

from cldrf.baselines import IndependenceWeights
from cldrf.fitted import Fit
from cldrf.imputation import ImputedFit
from cldrf.learning import LearntFit
from cldrf.result import Curves
from cldrf.result.imputed import Imputed
from cldrf.saving import load_curves
from cldrf.weighting import LocalCurves


def load(path: str | os.PathLike[str], data: Any = None) -> Fit:
    """Read a saved fit. With `data`, the table or tables that it was fitted to, it also has what needs rows."""
    return _fit_of(load_curves(path))._with_rows(data)


def _fit_of(curves: Curves) -> Fit:
    if isinstance(curves, Imputed):
        return ImputedFit(list(map(_fit_of, curves.tables)), curves.matches, curves.counts)
    if isinstance(curves, LocalCurves):
        return IndependenceWeights(curves, None)
    return (LearntFit if curves.settings.learner else Fit)(curves, None)
