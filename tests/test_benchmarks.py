"""The scripts in benchmarks/ are too long for a test, but must keep working."""

import features
import numpy as np
import paper
import pytest
from surveys import Survey
from timing import extra_bytes


@pytest.mark.parametrize("method", paper.METHODS)
def test_a_run_of_the_paper_s_motivating_example_is_scored_against_its_truth(method):
    scores = paper.score("paper-motivating", 800, method, seed=0)
    assert scores["right count"] and scores["Rand"] > 0.97 and 0 < scores["curve error"] < 0.25


@pytest.mark.unsanitized
def test_extra_memory_counts_what_the_work_frees_again():
    assert extra_bytes(lambda: np.ones(10**7).sum()) == pytest.approx(8e7, rel=0.15)


def test_the_features_of_a_fit_and_the_readers_can_be_timed():
    timings = features.measure(Survey(400, 3, 2, levels=3, weights=True, gaps=0.02), ["python", "reading"], repeats=1)
    assert {"compare", "report", "sensitivity", "table", "read: xlsx"} <= {timing.feature for timing in timings}
