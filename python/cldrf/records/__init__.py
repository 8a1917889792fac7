"""The core's structs and enums, under their C++ names. Their headers say what each field means.

To add a field, list it in the struct's CLDRF_FIELDS and declare it here. A Literal has its enum's order.
"""

from cldrf.records.clustering import *  # noqa: F403
from cldrf.records.columns import *  # noqa: F403
from cldrf.records.curves import *  # noqa: F403
from cldrf.records.pipeline import *  # noqa: F403
