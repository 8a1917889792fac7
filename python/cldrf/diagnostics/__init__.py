"""What a fit learns from its rows when asked: its checks, predictions, average slopes and covariates' strengths."""

from cldrf.diagnostics.balance import balance_table
from cldrf.diagnostics.faults import find_faults
from cldrf.diagnostics.modifiers import find_modifiers
from cldrf.diagnostics.overlap import overlap_table
from cldrf.diagnostics.predict import prediction_table
from cldrf.diagnostics.profiles import profile_table
from cldrf.diagnostics.slopes import average_slopes, slopes_by
from cldrf.diagnostics.strengths import find_strengths
from cldrf.diagnostics.sums import balance_sums

__all__ = [
    "average_slopes",
    "balance_sums",
    "balance_table",
    "find_faults",
    "find_modifiers",
    "find_strengths",
    "overlap_table",
    "prediction_table",
    "profile_table",
    "slopes_by",
]
