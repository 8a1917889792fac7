"""Independence weights have what every result with curves has."""

import pickle
import re
import zipfile
from html import unescape

import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, TRUTH, fit, refusal, study
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import cldrf

KINDS = {
    "all rows": {},
    "groups": {"groups": "kind", "weights": "w", "correlated_within": "unit", "trim": 0.01},
    "options": {"penalty": 1, "span": 0.5, "covariates": "a + I(b**2)"},
}


def weigh(data, **options):
    return cldrf.independence_weights(data, **{"outcome": "y", "dose": "t", "covariates": ["a", "b"]} | options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights.cldrf"


def test_contrasts_and_gaps_have_the_errors_that_repeated_studies_show():
    results = [weigh(study(300, seed=seed), groups="kind") for seed in range(100)]
    contrasts = pd.concat(result.contrast(DOSES[0], DOSES[1]).head(1) for result in results)
    gaps = pd.concat(result.compare(0, 1, DOSES[1:2]).gap for result in results)
    for table, truth in ((contrasts, TRUTH[0, 1] - TRUTH[0, 0]), (gaps, TRUTH[1, 1] - TRUTH[0, 1])):
        assert ((table.lower < truth) & (truth < table.upper)).mean() > 0.88
        assert 0.8 < table.se.mean() / np.sqrt(((table.estimate - truth) ** 2).mean()) < 1.4


@pytest.mark.parametrize(("within", "factor"), [(None, 1), ("own", 1), ("shared", 2)])
def test_a_gap_allows_for_any_correlation_where_groups_share_units(within, factor):
    data = study().assign(shared=lambda d: d.index % 50, own=lambda d: 2 * d.shared + d.kind)
    result = weigh(data, groups="kind", correlated_within=within)
    variances = (result.curves(DOSES).se ** 2).to_numpy().reshape(2, -1)
    assert_allclose(result.compare(0, 1, DOSES).gap.se ** 2, factor * variances.sum(axis=0))


def test_values_asked_for_apart_keep_their_covariance():
    result = weigh(study())
    curves = result._curves
    change = curves.curve(0, DOSES[1:2]) - curves.curve(0, DOSES[:1])
    assert_allclose(np.linalg.norm(curves.errors(change)), result.contrast(*DOSES[:2]).se)


@pytest.mark.parametrize("kind", KINDS)
def test_saved_curves_are_exact_at_the_default_doses_and_close_between(kind, path):
    (result := weigh(study(), **KINDS[kind])).save(path)
    loaded = cldrf.load(path)
    assert isinstance(loaded, cldrf.IndependenceWeights) and str(loaded) == str(result)
    doses = np.linspace(*result.curves().dose.iloc[[0, -1]], 333)
    for name in ("curves", "slopes"):
        pd.testing.assert_frame_equal(getattr(loaded, name)(), getattr(result, name)())
        ours, exact = (getattr(one, name)(doses).query("supported") for one in (loaded, result))
        assert (abs(ours.estimate - exact.estimate) / exact.se).max() < 0.1
        # A chosen window's allowance for smoothing sets in abruptly, so its exact errors are jagged in the dose.
        misses = abs(ours.se / exact.se - 1)
        assert misses.mean() < 0.01 and misses.max() < (0.05 if "span" in KINDS[kind] else 0.21)
    assert "data=" in refusal(loaded.curves, [doses[-1] + 1]) and "data=" in refusal(lambda: loaded.weights)


@pytest.mark.parametrize("kind", KINDS)
def test_with_their_data_or_pickled_they_are_whole_again(kind, path):
    (result := weigh(study(), **KINDS[kind])).save(path)
    for again in (cldrf.load(path, study()), pickle.loads(pickle.dumps(result))):
        np.testing.assert_array_equal(again.weights, result.weights)
        pd.testing.assert_frame_equal(again.curves([-9, 0.123]), result.curves([-9, 0.123]), check_exact=True)
    pd.testing.assert_frame_equal(cldrf.load(path).balance(data=study()), result.balance())


def test_other_data_are_refused(path):
    weigh(study()).save(path)
    for other in (study(300), study().eval("y = y + 1")):
        assert "not the table" in refusal(cldrf.load, path, other)
    weigh(study(), groups=fit(study())).save(path)
    assert cldrf.load(path).n_clusters == 2 and "earlier fit" in refusal(cldrf.load, path, study())


def test_the_file_holds_no_row_s_outcome_covariate_or_weight(path):
    (result := weigh(data := study(200))).save(path)
    text = zipfile.ZipFile(path).read("fit.json").decode()
    numbers = np.array(re.findall(r"-?\d+\.\d+(?:e-?\d+)?", text), float)
    private = np.r_[data.y, data.a, data.b, result.weights[result.weights > 1e-3]]
    assert len(numbers) > 1000 and not np.isin(private, numbers).any()


@pytest.mark.parametrize("kind", KINDS)
def test_the_report_has_the_weights_method_and_a_call_that_repeats_them(kind, tmp_path):
    (result := weigh(study(300), **KINDS[kind])).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'<figure id="(\w+)"', page) == ["curves", "slopes", "balance"]
    assert "Huling" in page and "propensity" not in page
    exec(unescape(re.search(r'<pre id="call">(.*)</pre>', page, re.DOTALL)[1]), scope := {"data": study(300)})
    pd.testing.assert_frame_equal(scope["fit"].curves(), result.curves())


def test_the_figure_draws_the_curve():
    result, ax = weigh(study()), Figure().add_subplot()
    result.plot(ax=ax)
    doses, drawn = ax.lines[0].get_data()
    assert_allclose(drawn, result.curves(doses).estimate)


def test_what_needs_a_model_is_refused():
    result = weigh(data := study(100))
    for ask in (result.coefficients, result.bootstrap, result.overlap, lambda: result.predict(data)):
        assert "independence weights have neither" in refusal(ask)
    assert "independence weights have neither" in refusal(fit, data, groups=result)
    assert "curves, slopes, contrast, average_slope, balance, not" in refusal(result.plot, "profiles")


@pytest.mark.parametrize("doses", [[0, 1, 10, 100, 1000], [*range(14), 300, 1000]], ids=["five", "sixteen"])
def test_across_a_gap_in_the_doses_the_curve_is_an_unsupported_straight_line(doses, tmp_path):
    arm = np.arange(1600) % len(doses)
    levels = np.minimum(np.arange(len(doses)) / (len(doses) - 2), 1) * 3
    data = study(1600).assign(t=np.array(doses, float)[arm]).assign(y=lambda d: levels[arm] + d.a + 0.3 * d.b)
    result = cldrf.independence_weights(data, outcome="y", dose="t", covariates="a")
    result.save(tmp_path / "weights")
    asked = [*doses[-2:], 650, 0, 1]
    for each in (result, cldrf.load(tmp_path / "weights")):
        curve = each.curves(asked)
        np.testing.assert_allclose(curve.estimate, np.interp(asked, doses, levels), atol=0.15)
        assert curve.supported.tolist() == [True, True, False, True, True]


def test_saved_weights_give_their_estimates_between_the_table_s_doses_too(tmp_path):
    result = cldrf.independence_weights(study(), outcome="y", dose="t", covariates="a")
    result.save(tmp_path / "weights")
    exact, loaded = (each.curves(np.linspace(-1, 2, 200)) for each in (result, cldrf.load(tmp_path / "weights")))
    assert (abs(loaded.estimate - exact.estimate) / exact.se).max() < 0.005
