"""The curve of all rows beside the clusters', and the two readings of an effect."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from crossing import assert_alike, assert_identical, fit, refusal, study
from scipy.special import expit

import cldrf

DATA = study()


def kinds(slopes, dose_shift, n=2000):
    """Kind 1 lies ten higher, and takes `dose_shift` more of the dose."""
    rng = np.random.default_rng(0)
    kind, (a, b, of_dose, of_outcome) = rng.integers(2, size=n), rng.normal(size=(4, n))
    t = 0.5 * a + dose_shift * kind + of_dose
    return pd.DataFrame({"y": 10 * kind + np.take(slopes, kind) * t + a + of_outcome, "t": t, "a": a, "b": b})


def two_readings(result):
    return [caution for caution in result.cautions if "two readings" in caution]


@pytest.mark.parametrize(
    ("options", "division"),
    [
        ({}, {}),
        ({"weights": "w", "correlated_within": "unit", "trim": 0.02}, {"clusters": 3}),
        ({"terms": ["t"], "adjust": "linear"}, {"groups": "kind"}),
        ({}, {"start": "kind"}),
        ({"method": "paper"}, {"clusters": 2}),
    ],
    ids=str,
)
def test_pooled_is_the_same_call_with_one_cluster(options, division):
    several, one = fit(DATA, **options, **division), fit(DATA, **options, clusters=1)
    assert several.n_clusters > 1
    assert_identical(several.pooled, one)
    assert str(several.pooled) == str(one)
    pd.testing.assert_frame_equal(several.pooled.balance(), one.balance())
    pd.testing.assert_frame_equal(several.pooled.predict(DATA.head()), one.predict(DATA.head()))
    pd.testing.assert_frame_equal(several.pooled.bootstrap(5).curves, one.bootstrap(5).curves)


@pytest.mark.parametrize("options", [{}, {"method": "paper", "clusters": 2}, {"groups": "kind"}], ids=str)
def test_a_large_table_s_pooled_fit_is_made_when_first_needed_and_moves_no_label(options, tmp_path):
    data = study(21_000)
    result = fit(data, **options)
    result.save(tmp_path / "fit.cldrf")
    assert_identical(
        cldrf.load(tmp_path / "fit.cldrf").pooled, fit(data, method=options.get("method", "mixture"), clusters=1)
    )
    assert "all rows" in str(result) and np.mean(result.labels == data["kind"]) > 0.95


def test_one_cluster_is_its_own_pooled_fit():
    result = fit(DATA.query("kind == 0"))
    assert_identical(result.pooled, result)
    assert "all rows" not in str(result)


def test_the_pooled_fit_and_both_readings_are_saved(tmp_path):
    for slopes in ([1, 1], [1, 2]):
        result = fit(kinds(slopes, 1))
        result.save(tmp_path / "fit.cldrf")
        loaded = cldrf.load(tmp_path / "fit.cldrf")
        assert_identical(loaded.pooled, result.pooled)
        assert str(loaded) == str(result) and two_readings(loaded)


def test_a_fit_saved_without_the_pooled_one_asks_for_the_rows_and_refits(tmp_path):
    result = fit(DATA)
    model = result._model
    cldrf.Fit(replace(model, summary=replace(model.summary, pooled=None)), None).save(path := tmp_path / "fit.cldrf")
    assert "data=" in refusal(lambda: cldrf.load(path).pooled)
    assert_alike(cldrf.load(path, data=DATA).pooled, result.pooled)


def test_the_summary_the_figure_and_the_report_show_all_rows_together(tmp_path):
    result, one = fit(DATA), fit(DATA, clusters=1)
    line, slope = (line for line in str(result).splitlines() if line.lstrip().startswith("all rows"))
    assert "The average slope is {} (95% interval {} to {})".format(*slope.split()[2:4], slope.split()[-1]) in str(one)
    assert line.split()[2:] in [each.split()[1:] for each in str(one).splitlines()]
    (ax,) = result.plot().axes
    drawn = [line.get_xydata().T for line in ax.lines if len(line.get_xdata()) > 1]
    assert any(np.isfinite(t).all() and np.allclose(y, one.curves(t)["estimate"]) for t, y in drawn)
    result.report(tmp_path / "report.html")
    assert "Over all rows together, raising" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_random_dose_that_moves_rows_between_two_modes_keeps_its_effect():
    rng = np.random.default_rng(0)
    t, (a, b, noise) = rng.uniform(0, 10, 2000), rng.normal(size=(3, 2000))
    hours = 20 + 20 * (rng.random(2000) < expit(0.4 * (t - 5))) + a + 3 * noise
    result = fit(pd.DataFrame({"y": hours, "t": t, "a": a, "b": b}))
    (effect,) = result.contrast(2.5, 7.5).itertuples()
    assert effect.lower < 20 * (expit(1) - expit(-1)) < effect.upper


def test_levels_with_different_doses_are_one_cluster_with_two_readings():
    data = kinds([1, 1], 1)
    found, asked = fit(data), fit(data, clusters=2)
    assert found.n_clusters == 1 and "clusters=2" in two_readings(found)[0]
    np.testing.assert_allclose(asked.contrast(0, 1)["estimate"], 1, atol=0.15)
    assert found.contrast(0, 1)["estimate"].item() > 2.5


def test_the_summary_opens_with_both_numbers_where_clusters_choose_their_dose(tmp_path):
    data = kinds([1, 2], 1)
    result, (low, high) = fit(data), data["t"].quantile([0.25, 0.75])
    pooled, within = (float(line.split()[2]) for line in str(result).splitlines() if line.startswith("  - by "))
    assert pooled == pytest.approx(result.pooled.contrast(low, high)["estimate"].item(), rel=0.02)
    assert within == pytest.approx(1.5 * (high - low), rel=0.1)
    result.report(tmp_path / "report.html")
    assert "There are two readings" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("slopes", [[1, 1], [1, 2]], ids=str)
def test_there_is_one_reading_where_the_kinds_get_the_same_doses(slopes):
    assert "readings" not in str(fit(kinds(slopes, 0)))


def test_known_groups_have_one_reading():
    data = kinds([1, 2], 1)
    assert not two_readings(fit(data.assign(kind=fit(data).labels), groups="kind"))
