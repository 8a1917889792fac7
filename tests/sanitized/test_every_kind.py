"""The shortest walk through the whole core, for `make sanitize-quick`."""

import numpy as np
import pytest
from kept_fits import MAKERS, answers, survey


@pytest.mark.parametrize("kind", MAKERS)
def test_every_kind_of_fit_gives_finite_curves_and_errors(kind):
    found = answers(MAKERS[kind](survey()))
    assert all(np.isfinite(found[table]).all() for table in ("curves", "slopes", "contrast"))
