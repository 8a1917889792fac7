"""Tables that are wide or long enough for the search or the fit to start from a smaller problem."""

import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, TRUTH, fit, heights, study
from partitioned import assert_same_curves, cut


def wide(levels, numbers, slopes, n):
    """Every column matters, and the kinds' shares differ between regions. Returns the labels of the true model too."""
    rng = np.random.default_rng(levels)
    x, region = rng.normal(size=(n, numbers)), rng.integers(levels, size=n)
    kind = rng.random(n) < 0.5 + 0.4 * np.cos(region + np.pi / 2)
    background = 4 * x.sum(axis=1) / np.sqrt(numbers) + np.sin(3 * region)
    t = background / 8 + rng.normal(size=n)
    lines = np.array([background + slope * (t - 2) for slope in slopes])
    y = np.where(kind, *lines) + rng.normal(size=n)
    data = pd.DataFrame(x).add_prefix("x").assign(region=pd.Categorical(region), y=y, t=t)
    return data.drop(columns=["region"] * (levels == 1)), np.abs(y - lines).argmin(axis=0)


@pytest.mark.parametrize(("levels", "numbers", "n"), [(80, 3, 2000), (1, 130, 6000)])
def test_among_many_columns_rows_are_placed_as_by_the_true_lines_and_one_line_is_one_cluster(levels, numbers, n):
    data, labels = wide(levels, numbers, (1, -1), n)
    covariates = list(data.columns[:-2])
    found = fit(data, covariates=covariates)
    assert found.n_clusters == 2 and np.mean(found.labels == labels) > 0.95
    slopes = found.average_slope()
    assert (np.abs(slopes["estimate"] - [1, -1]) < 3.5 * slopes["se"]).all()
    assert fit(wide(levels, numbers, (1, 1), n)[0], covariates=covariates).n_clusters == 1


@pytest.fixture(scope="module")
def millions():
    return study(2_000_000)


def test_two_million_rows_give_curves_as_close_to_the_truth_as_their_errors_say_also_in_partitions(millions):
    whole = fit(millions)
    errors = heights(whole, DOSES, "se")
    assert errors.max() < 0.003 and (np.abs(heights(whole) - TRUTH) < 3.5 * errors).all()
    assert_same_curves(fit(cut(millions, 700_001)), whole)
