"""Dates, times and durations, as days. A date counts them from 1970, as in R."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cldrf.data.field import Cells, Field
from cldrf.data.sample import Floats
from cldrf.errors import InputError

ISO_DATE = r"^\d{4}[-/]\d\d?[-/]\d\d?([T ]\d\d?:.*)?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
OTHER_DATE = (
    rf"(?i)^(\w+, )?(\d\d?[-/.] ?\d\d?[-/.] ?|\d\d?\w*[-/. ]*{_MONTH}[-/, ]*|{_MONTH} \d\d?\w*,? )\d\d(\d\d)?\b"
)
DATE_CURE = "Write dates as in 2024-01-31, or give a column of dates."


def days_of(cells: Cells) -> Floats:
    if pa.types.is_time(cells.type):
        cells = cells.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    times = cells.to_numpy(zero_copy_only=False)
    return np.asarray((times - times.dtype.type(0, "D")) / np.timedelta64(1, "D"))


def parse_dates(field: Field, text: Cells) -> Floats:
    import pandas as pd

    dated = pc.if_else(pc.match_substring_regex(text, ISO_DATE), text, None)
    days = days_of(pa.array(pd.to_datetime(dated.to_pandas(), format="ISO8601", utc=True, errors="coerce")))
    if (wrong := np.isnan(days) & text.is_valid().to_numpy(zero_copy_only=False)).any():
        raise InputError(f"{field.showing(int(wrong.argmax()))}, which is not a date. Correct it, or leave it empty.")
    return days
