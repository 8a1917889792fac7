"""The core's structs cross to Python as the dataclasses declared for them."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from crossing import fit, study

from cldrf import records
from cldrf.records.lookup import declared


def test_a_summary_is_made_of_frozen_records_and_words(core):
    summary = fit(study(200).eval("t = exp(t)"), clusters=1, dose_model="gamma")._model.summary
    law = summary.clusters[0].curve.dose.law
    assert isinstance(law, records.DoseLaw) and (law.family, summary.run.ending) == ("gamma", "converged")
    with pytest.raises(FrozenInstanceError):
        law.family = "normal"


def test_the_core_reads_a_record_as_python_changed_it(core):
    curve = fit(study(200), clusters=1)._model.clusters[0].curve
    square = records.BasisFunction(records.Factor(core.SLOTS["dose"], power=2, origin=1), gps_power=0)
    gradient = core.curve_gradient(replace(curve, basis=[square], coefficients=np.ones(1)), np.array([0.0, 4.0]))
    np.testing.assert_allclose(gradient[:, 0], [1, 9])


@pytest.mark.parametrize(("members", "odd"), [("centre, scale, skew", "skew"), ("centre", "scale")])
def test_a_field_that_only_one_language_has_is_an_error(members, odd):
    with pytest.raises(TypeError, match=odd):
        declared("cldrf::Standardisation", members)
