"""Independence weights in each group or cluster, and the local curves that they give."""

from cldrf.weighting.local import LocalCurves
from cldrf.weighting.stratum import Stratum

__all__ = ["LocalCurves", "Stratum"]
