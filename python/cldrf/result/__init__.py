"""A fit's `Curves` and its `Handle` on the rows, and the tables and text made from them."""

from cldrf.result.comparison import Comparison
from cldrf.result.curves import Curves
from cldrf.result.handle import AnyHandle, Handle
from cldrf.result.model import Model
from cldrf.result.resampling import Bootstrap, ClusterTest

__all__ = ["AnyHandle", "Bootstrap", "ClusterTest", "Comparison", "Curves", "Handle", "Model"]
