"""The one input path: a table, a file or arrays become a numeric `Sample`.

Importing it costs only numpy. Table and file libraries are imported on use.
"""

from cldrf.data.checks import has_two_values
from cldrf.data.read import read_label_column, read_own_rows, read_sample, reread_sample
from cldrf.data.sample import Column, Rows, Sample
from cldrf.data.schema import Schema, Variable

__all__ = [
    "Column",
    "Rows",
    "Sample",
    "Schema",
    "Variable",
    "has_two_values",
    "read_label_column",
    "read_own_rows",
    "read_sample",
    "reread_sample",
]
