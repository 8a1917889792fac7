"""`adjust=` a scikit-learn regressor."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, assert_identical, assert_true, fit, heights, refusal, study
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from study_designs import COVARIATES, corner, risk

import cldrf

TREE = DecisionTreeRegressor(max_leaf_nodes=6, min_samples_leaf=20)


class Noisy(RegressorMixin, BaseEstimator):
    """Knows the confounder, and adds noise of its own to each prediction."""

    def fit(self, x, y):
        self.line_ = np.polyfit(self.confounder(x), y, 1)
        self.random_, self.spread_ = np.random.default_rng(int(1e9 * abs(y[0]))), y.std() / 5
        return self

    def predict(self, x):
        return np.polyval(self.line_, self.confounder(x)) + self.random_.normal(0, self.spread_, len(x))

    @staticmethod
    def confounder(x):
        return np.sign(np.sin(40 * x[:, 0]))


class Memory(RegressorMixin, BaseEstimator):
    """Fails if it is asked about a value of the first covariate that it has learnt from."""

    def fit(self, x, y):
        self.seen_, self.line_ = x[:, 0], LinearRegression().fit(x, y)
        return self

    def predict(self, x):
        assert not np.isin(x[:, 0], self.seen_).any()
        return self.line_.predict(x)


def test_a_learner_removes_confounding_that_no_smooth_surface_holds():
    table = corner(np.random.default_rng(0), 6000).table
    smooth, learnt = (fit(table, covariates=COVARIATES, adjust=each, clusters=1) for each in ("flexible", TREE))
    assert smooth.average_slope().lower[0] > 1
    assert learnt.average_slope().lower[0] < 1 < learnt.average_slope().upper[0] < 1.06


def test_a_learner_s_own_noise_biases_no_result():
    """As mere covariates, these predictions would leave a slope of about 1.2."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (10_000, 2))
    t = Noisy.confounder(x) + rng.normal(size=10_000)
    data = pd.DataFrame(
        {"y": t + 6 * Noisy.confounder(x) + rng.normal(size=10_000), "t": t, "a": x[:, 0], "b": x[:, 1]}
    )
    result = fit(data, adjust=Noisy(), terms=["t"], clusters=1)
    line = result.coefficients().query("model == 'outcome' and term == 't'")
    slopes = pd.concat([result.contrast(0, 1), result.average_slope(), result.average_slope("b", [0]), line])
    np.testing.assert_allclose(slopes.estimate, 1, atol=0.06)
    np.testing.assert_allclose(slopes.se.iloc[0], np.sqrt((1 + 6.1**2 / 25) / 10_000), rtol=0.25)
    np.testing.assert_allclose(np.diff(result.predict(data, [0, 1]).groupby("dose").expected.mean()), 1, atol=0.06)


def test_a_risk_stays_in_range_and_is_right():
    found = risk(np.random.default_rng(0), 6000)
    curves = fit(found.table, covariates=COVARIATES, adjust=TREE).curves(DOSES)
    np.testing.assert_allclose(curves.estimate, found.curve(DOSES), atol=0.025)
    assert 0 < curves.band_lower.min() < curves.band_upper.max() < 1


def test_clusters_are_found_beside_a_learner():
    data = study()
    result = fit(data, adjust=make_pipeline(StandardScaler(), Ridge()), weights="w")
    assert_true(result)
    assert (result.labels == data.kind).mean() > 0.97 and "learner" in str(result)
    np.testing.assert_allclose(heights(result.pooled), heights(fit(data, weights="w").pooled), atol=0.5)


def test_no_unit_is_predicted_from_its_own_rows():
    data = study(400).assign(a=lambda table: table.groupby("unit").a.transform("first"))
    fit(data, adjust=Memory(), correlated_within="unit", clusters=1)
    with pytest.raises(AssertionError):
        fit(data, adjust=Memory(), clusters=1)


def test_the_seed_fixes_the_result_and_the_regressor_is_left_as_it_was():
    data, tree = study(300), DecisionTreeRegressor(max_depth=3, max_features=1)
    first, again, other = (fit(data, adjust=tree, clusters=1, seed=seed) for seed in (0, 0, 1))
    assert_identical(first, again)
    assert (heights(first) != heights(other)).all() and tree.random_state is None and not hasattr(tree, "tree_")


def test_the_curves_are_saved_without_the_learner(tmp_path):
    data = study(300)
    (result := fit(data, adjust=TREE)).save(tmp_path / "fit.cldrf")
    loaded = cldrf.load(tmp_path / "fit.cldrf")
    assert_identical(loaded, result), assert_identical(loaded.pooled, result.pooled)
    assert str(loaded) == str(result) and loaded.sensitivity().equals(result.sensitivity())
    loaded.report(tmp_path / "report.html")
    for needs_it in (lambda: loaded.predict(data), loaded.balance, lambda: cldrf.load(tmp_path / "fit.cldrf", data)):
        assert "without the learner" in refusal(needs_it)
    assert pickle.loads(pickle.dumps(result)).predict(data).equals(result.predict(data))


def test_what_a_learner_cannot_do_is_refused():
    data = study(200)
    for adjust in (LogisticRegression(), Ridge, None, 3):
        assert "scikit-learn regressor" in refusal(fit, data, adjust=adjust)
    assert "boosting" in refusal(fit, data, adjust="trees")
    assert "n_neighbors" in refusal(fit, data, adjust=KNeighborsRegressor(500))
    assert "Dask" in refusal(fit, dd.from_pandas(data, 2), adjust=TREE)
    lacking = {"covariates": [], "fixed_effects": "unit", "terms": ["t^2"], "method": "paper"}
    for option, value in lacking.items():
        assert option in refusal(fit, data, adjust=TREE, **{option: value})
    assert "not 2" in refusal(fit, data, adjust=TREE, correlated_within="kind")
    assert "learner" in refusal(fit(data, adjust=TREE, clusters=1).bootstrap)
    with pytest.warns(cldrf.DataWarning, match="sample_weight"):
        fit(data, adjust=KNeighborsRegressor(), weights="w", clusters=1)
