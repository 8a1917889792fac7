import numpy as np
import pytest
from binary_designs import MIXTURES, ROLES, columns_of, confounded, mixed, mixed_effects
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

import cldrf
from cldrf.binary import ate, three_stage
from cldrf.r import reference


def fit(table, **options):
    return three_stage(table, **ROLES, features=columns_of(table), **options)


@pytest.mark.usefixtures("core")
@pytest.mark.parametrize("name", MIXTURES)
def test_bic_finds_the_clusters_that_scikit_learn_reaches_from_the_truth(name):
    table = mixed(name, 4000, 0)
    result, x, truth = fit(table, clusters="auto"), table[columns_of(table)], table.groupby("cluster")
    start = {
        "means_init": truth[list(x)].mean(),
        "precisions_init": [np.linalg.inv(part[list(x)].cov()) for _, part in truth],
    }
    theirs = GaussianMixture(truth.ngroups, tol=1e-10, max_iter=5000, random_state=0, **start).fit(x)
    assert result.n_clusters == truth.ngroups and result.converged
    assert np.abs(result.membership - theirs.predict_proba(x)).mean() < 1e-3
    assert result.selection.query("chosen").criterion.item() == pytest.approx(theirs.bic(x), abs=0.05)
    assert_allclose(result.profiles()["mean"], theirs.means_.ravel(), atol=0.01)
    assert (np.abs(result.effects.estimate - mixed_effects(name)) < 3 * result.effects.se).all()


@pytest.mark.parametrize(("name", "survey"), [("same mean", False), ("apart", True), ("three", False)])
def test_effects_and_errors_agree_with_stacked_equations_in_r(r, name, survey):
    table = mixed(name, 5000, 1)
    weights, units = (1 + np.arange(5000) % 3, np.arange(5000) % 200) if survey else (None, None)
    ours = fit(table, clusters=len(MIXTURES[name]), weights=weights, correlated_within=units)
    rows = table.y, table.d, table[columns_of(table)].to_numpy()
    theirs = reference.three_stage(
        r, *rows, start=ours.membership, **{"weights": weights, "units": units} if survey else {}
    )
    assert_allclose(ours.effects.estimate, theirs.estimate, atol=0.05 * theirs.se.min())
    assert_allclose(ours.effects.se, theirs.se, rtol=0.005)


def test_intervals_cover_clusters_with_one_mean():
    tables = np.array([fit(mixed("same mean", 1000, seed)).effects[["lower", "upper"]] for seed in range(600)])
    covered = ((tables[..., 0] < mixed_effects("same mean")) & (mixed_effects("same mean") < tables[..., 1])).mean(
        axis=0
    )
    assert ((covered >= 0.93) & (covered <= 0.97)).all()


def test_one_gaussian_is_one_cluster_with_the_plain_difference():
    table = confounded(1000, 0)
    result, plain = fit(table, clusters="auto"), ate(table, **ROLES, method="difference")
    assert_allclose(result.effects[["estimate", "se"]], [[plain.estimate, plain.se]])
    assert "may be noise" in repr(fit(table)) and "Be careful" not in repr(fit(mixed("apart", 2000, 0)))


def test_the_summary_says_when_a_cluster_is_a_pile_of_ties():
    assert "share one value of x1" in repr(fit(mixed("apart", 500, 0).eval("x1 = x1 * (x1 > 0.5)")))


def test_more_rows_than_the_search_sees_are_polished_on_all_of_them():
    table = mixed("apart", 70_000, 0)
    one, two = fit(table, threads=1), fit(table, threads=2)
    assert one.converged and one.effects.equals(two.effects)
    assert_allclose(one.membership.mean(axis=0), one.shares, atol=1e-5)


def test_a_row_with_a_missing_feature_keeps_its_place():
    table = mixed("apart", 500, 0)
    table.loc[3, "x1"] = np.nan
    with pytest.warns(cldrf.DataWarning):
        result = fit(table)
    assert result.labels[3] == -1 and np.isnan(result.membership[3]).all()
    assert_allclose(np.delete(result.membership, 3, axis=0), fit(table.dropna()).membership)
