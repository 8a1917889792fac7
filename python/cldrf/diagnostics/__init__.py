"""Checks on a fit, as tables. All but the predictions come from the sums of one pass over the rows."""

from cldrf.diagnostics.balance import balance_table
from cldrf.diagnostics.faults import find_faults
from cldrf.diagnostics.overlap import overlap_table
from cldrf.diagnostics.predict import prediction_table
from cldrf.diagnostics.profiles import profile_table
from cldrf.diagnostics.sums import balance_sums

__all__ = ["balance_sums", "balance_table", "find_faults", "overlap_table", "prediction_table", "profile_table"]
