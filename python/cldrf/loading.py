"""From a saved file to a result."""

import os
from typing import Any

from cldrf.baselines import IndependenceWeights
from cldrf.fitted import Fit
from cldrf.learning import LearntFit
from cldrf.saving import load_curves
from cldrf.weighting import LocalCurves


def load(path: str | os.PathLike[str], data: Any = None) -> Fit:
    """Read a saved fit. With `data`, the table that it was fitted to, it also has what needs rows."""
    curves = load_curves(path)
    kind = IndependenceWeights if isinstance(curves, LocalCurves) else LearntFit if curves.settings.learner else Fit
    return kind(curves, None)._with_rows(data)
