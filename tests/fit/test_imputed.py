"""A list of imputed tables."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, assert_identical, assert_true, fit, heights, refusal, study
from sklearn.linear_model import Ridge
from study_designs import imputed, with_gaps

import cldrf
from cldrf.report.methods import call
from cldrf.result import rubin
from cldrf.result.curves import Estimates

PLAIN = {"terms": ["t"], "adjust": "linear", "clusters": 1}
MITOOLS = """function(estimates, se) {
  found <- mitools::MIcombine(as.list(estimates), as.list(se^2))
  list(upper = c(coef(found) + qt(0.975, found$df) * sqrt(vcov(found))))
}"""


def blurred(data, count=4, column="a", spread=0.3):
    rng = np.random.default_rng(0)
    return [
        data.assign(**{column: data[column] + (data.index % 3 == 0) * rng.normal(0, spread, len(data))})
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def tables():
    return blurred(study(400))


@pytest.fixture(scope="module")
def result(tables):
    return fit(tables)


def test_every_estimate_is_pooled_by_rubin_s_rules(result, tables):
    each = [fit(table) for table in tables]
    answers = (
        lambda one: one.curves(DOSES),
        lambda one: one.slopes(DOSES),
        lambda one: one.contrast(0, 1),
        lambda one: one.average_slope(),
        lambda one: one.average_slope("b", [-1, 1]),
        lambda one: one.compare(0, 1, DOSES).gap,
        lambda one: one.pooled.curves(DOSES),
        lambda one: one.coefficients().query("term == 'a'"),
    )
    for answer in answers:
        estimates, se = np.transpose([answer(one)[["estimate", "se"]] for one in each])
        np.testing.assert_allclose(answer(result).estimate, estimates.mean(axis=1))
        np.testing.assert_allclose(answer(result).se ** 2, (se**2).mean(axis=1) + 1.25 * estimates.var(axis=1, ddof=1))
    np.testing.assert_allclose(result.covariance(DOSES).to_numpy().diagonal(), result.curves(DOSES).se ** 2)


def test_the_interval_is_that_of_r_s_mitools(r):
    result = fit(blurred(study(400).query("kind == 0"), 5, spread=1), **PLAIN)
    each = pd.concat(one.contrast(0, 1) for one in result.imputations)
    theirs = r.call(MITOOLS, each.estimate, each.se)
    np.testing.assert_allclose(result.contrast(0, 1).upper, theirs["upper"])


def test_few_units_give_the_degrees_of_freedom_of_r_s_mice():
    """As mice 3.19.0 prints them for pool.scalar(estimates, se^2, n = 31, k = 1)."""
    tables = zip([1, 1.3, 0.8, 1.1], [0.2, 0.25, 0.22, 0.21], strict=True)
    estimate, errors, degrees = rubin.combined([Estimates(np.array([one]), np.array([[se]]), 30) for one, se in tables])
    np.testing.assert_allclose([*estimate, np.linalg.norm(errors), *degrees], [1.05, 0.320806275915, 5.979198451757])


def test_imputation_mends_the_bias_of_the_complete_rows_that_the_warning_names():
    rng = np.random.default_rng(0)
    table = with_gaps(rng, 4000).table
    with pytest.warns(cldrf.DataWarning, match="list of imputed tables"):
        assert fit(table, covariates=["a"], **PLAIN).average_slope().upper[0] < 1
    slope = fit(imputed(table, "a", ["y", "t"], 5, rng), covariates=["a"], **PLAIN).average_slope().iloc[0]
    assert 0.93 < slope.lower < 1 < slope.upper < 1.07


def test_clusters_are_matched_by_their_rows_and_not_by_their_order():
    """The two clusters have one mean outcome, so a small change swaps their numbers."""
    data = study(600, gap=0)
    data["y"] -= data.groupby("kind").y.transform("mean")
    tables = [data.assign(y=data.y + shift * data.kind) for shift in (-0.05, 0.05, 0.05)]
    result = fit(tables, clusters=2)
    assert [round(one.average_slope().estimate[0]) for one in result.imputations] == [-1, 2, 2]
    for slopes in (result.contrast(0, 1), result.average_slope(), result.average_slope("b", [0])):
        np.testing.assert_allclose(slopes.estimate, [-1, 2], atol=0.15)
    np.testing.assert_allclose(result.membership, result.imputations[0].membership, atol=0.15)
    np.testing.assert_allclose(result.predict(data).membership_0, result.membership[:, 0], atol=0.15)
    pd.testing.assert_frame_equal(result.profiles(), result.imputations[0].profiles(), atol=0.02, rtol=0.02)


def test_all_tables_get_the_count_that_most_chose_and_a_caution_says_so():
    data = study(400)
    one_kind = data.assign(y=2 * data.t + np.random.default_rng(1).normal(size=400))
    result = fit([one_kind, *blurred(data, 2)])
    assert [one.n_clusters for one in result.imputations] == [2, 2, 2] and "2 clusters found" in str(result)
    assert any("2 in 2, 1 in 1" in caution for caution in result.cautions)


def test_it_is_saved_loaded_and_reported(result, tables, tmp_path):
    assert_true(result)
    result.save(tmp_path / "fit.cldrf")
    for again in (cldrf.load(tmp_path / "fit.cldrf"), pickle.loads(pickle.dumps(result))):
        assert_identical(again, result), assert_identical(again.pooled, result.pooled)
        assert str(again) == str(result) and "4 imputed tables" in " ".join(str(again).split())
        pd.testing.assert_frame_equal(again.sensitivity(), result.sensitivity())
    np.testing.assert_array_equal(cldrf.load(tmp_path / "fit.cldrf", tables).labels, result.labels)
    assert "list" in refusal(cldrf.load, tmp_path / "fit.cldrf", tables[0])
    result.report(tmp_path / "report.html")
    assert "Rubin" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_groups_units_and_a_learner_work_on_imputed_tables(result, tables):
    assert_true(fit(tables, groups="kind", adjust=Ridge()))
    np.testing.assert_allclose(heights(fit(tables, groups=result)), heights(result), atol=1e-3)
    units = fit([table.assign(unit=2 * table.unit + table.kind) for table in tables[:2]], unit="unit").units()
    assert (units.cluster == units.unit % 2).all() and units.rows.sum() == 400


def test_what_are_no_copies_of_one_table_are_refused(result, tables):
    assert "at least two" in refusal(fit, tables[:1])
    assert "400 and 399" in refusal(fit, [tables[0], tables[1][1:]])
    assert "every column" in refusal(fit, [tables[0], study(400, seed=1)])
    assert "every column" in refusal(fit, [tables[0], tables[1].sample(frac=1, random_state=0)])
    assert "table 1: There is no column 'b'" in refusal(fit, [tables[0], tables[1].drop(columns="b")])
    assert "Dask" in refusal(fit, [dd.from_pandas(table, 2) for table in tables])
    assert "imputations" in refusal(result.bootstrap) and "imputations" in refusal(result.test_clusters)


def test_the_report_s_call_repeats_a_fit_of_several_files(tables, tmp_path):
    paths = [tmp_path / f"{place}.parquet" for place in range(2)]
    for table, path in zip(tables, paths, strict=False):
        table.to_parquet(path)
    result = fit(paths, clusters=1)
    exec(call(result._curves), scope := {"data": paths})
    assert_identical(scope["fit"], result)


def test_the_gps_and_the_overlap_are_means_over_the_tables(result):
    each = result.imputations
    np.testing.assert_allclose(result.gps, np.mean([one.gps for one in each], axis=0))
    numbers = [one.overlap().select_dtypes("number") for one in each]
    np.testing.assert_allclose(result.overlap().select_dtypes("number"), np.mean(numbers, axis=0))


def test_it_has_converged_only_if_every_table_has(result, tables):
    assert result.converged and not fit(tables, max_iter=1, tol=0).converged
