"""Several fits side by side, for a paper."""

from cldrf.tabulation.content import table
from cldrf.tabulation.formats import Table

__all__ = ["Table", "table"]
