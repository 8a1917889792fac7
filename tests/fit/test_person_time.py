"""Counts and events in person-time."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from crossing import assert_alike, assert_identical, refusal
from study_designs import counted

import cldrf

PLAIN = {"terms": ["t"], "adjust": "linear", "clusters": 1}
DOSES = [-0.5, 0.5, 1.5]


def fit(data, **options):
    return cldrf.fit(data, **{"outcome": "y", "dose": "t", "covariates": ["a"], "person_time": "years"} | options)


def table(follow_up=False, n=2000, seed=0):
    return counted(np.random.default_rng(seed), n, follow_up).table


@pytest.mark.parametrize("follow_up", [False, True])
def test_a_plain_fit_is_a_weighted_poisson_regression_averaged_over_person_time(follow_up):
    data = table(follow_up).astype(float).assign(w=np.tile([1, 3], 1000))
    poisson = smf.glm("y ~ t + a", data, family=sm.families.Poisson(), exposure=data.years, var_weights=data.w)
    theirs, ours = poisson.fit(cov_type="HC0"), fit(data, weights="w", **PLAIN)
    ratio = ours.contrast(0, 1, scale="ratio").iloc[0]
    np.testing.assert_allclose(np.log(ratio.estimate), theirs.params["t"], rtol=1e-4)
    np.testing.assert_allclose(ratio.se / ratio.estimate, theirs.bse["t"], rtol=0.05)  # HC2 against HC0
    rates = [np.average(theirs.predict(data.assign(t=dose)), weights=data.w * data.years) for dose in DOSES]
    np.testing.assert_allclose(ours.curves(DOSES).estimate, rates, rtol=1e-4)
    np.testing.assert_allclose(ours.predict(data[["t", "a"]]).expected, theirs.predict(data), rtol=1e-4)


@pytest.mark.parametrize("follow_up", [False, True])
def test_unequal_times_make_neither_clusters_nor_needlessly_wide_intervals(follow_up):
    fits = [(fit(data := table(follow_up, seed=seed)), fit(data, **PLAIN)) for seed in range(5)]
    assert [smooth.n_clusters for smooth, _ in fits] == [1] * 5
    assert np.median([smooth.contrast(-0.5, 1.5).se / line.contrast(-0.5, 1.5).se for smooth, line in fits]) < 1.6


def test_clusters_of_rates_are_found_and_new_rows_are_placed_by_their_rate():
    rng, data = np.random.default_rng(1), table(n=800)
    kind = rng.integers(2, size=800)
    data["y"] = rng.poisson(data.years * np.exp(np.where(kind, 6 - data.t / 4, 3 + data.t / 2) + data.a / 5))
    result = fit(data)
    assert result.n_clusters == 2 and (result.labels == kind).mean() > 0.97
    np.testing.assert_allclose(result.predict(data).filter(like="membership"), result.membership, atol=1e-9)
    assert result.predict(data.drop(columns="years")).membership_0.between(0.2, 0.8).mean() > 0.9


def test_the_unit_of_time_scales_the_rates_wherever_the_rows_are(tmp_path):
    data = table(n=600)
    result, per_100 = fit(data, clusters=1), fit(dd.from_pandas(data, 3), person_time="years / 100", clusters=1)
    columns = ["estimate", "se"]
    np.testing.assert_allclose(per_100.curves(DOSES)[columns], 100 * result.curves(DOSES)[columns], rtol=1e-3)
    assert_identical(fit(data, person_time=data.years.to_numpy(), clusters=1), result)
    result.save(tmp_path / "fit.cldrf")
    pd.testing.assert_frame_equal(cldrf.load(tmp_path / "fit.cldrf", data).balance(), result.balance())
    assert "years" in refusal(cldrf.load, tmp_path / "fit.cldrf", data.drop(columns="years"))


def test_an_event_may_be_a_label_and_a_missing_time_sets_its_row_aside():
    data = table(True, 600)
    worded = data.assign(y=np.where(data.y, "dead", "alive"), years=data.years.mask(data.index == 0))
    with pytest.warns(cldrf.DataWarning, match="1 in 'years'"):
        assert_alike(fit(worded), fit(data[1:]))


def test_what_can_be_no_rate_is_refused():
    data = table(n=200)
    assert "position 7" in refusal(fit, data.assign(years=data.years * (data.index != 7)))
    assert "logarithm" in refusal(fit, data, person_time="log(years)")
    assert "zero or more" in refusal(fit, data.assign(y=data.y - 1))
    assert "rates" in refusal(fit, data, link="logit")
    assert "cldrf.fit" in refusal(cldrf.hirano_imbens, data, outcome="y", dose="t", person_time="years")


def test_few_events_get_a_caution_however_many_rows_there_are():
    data = table(True)
    eight, ten = (fit(data.assign(y=data.y & (data.y.cumsum() <= events))) for events in (8, 10))
    assert "under 3 events" in " ".join(eight.cautions) and "under 3" not in " ".join(ten.cautions)
    assert "two values" in refusal(ten.test_clusters)


def test_a_status_of_one_and_two_is_not_counted_as_events():
    data = table(True, 600)
    coded = data.assign(status=data.y + 1)
    assert "status == 2" in refusal(fit, coded, outcome="status")
    assert_identical(fit(coded, outcome="status == 2"), fit(data))


def test_a_rate_has_no_odds_even_where_it_is_below_one():
    result = fit(table(True, 600), **PLAIN)
    assert result.curves([0, 1]).estimate.between(0, 1).all()
    assert "no odds" in refusal(result.contrast, 0, 1, scale="odds_ratio")
