import numpy as np
import pytest
from crossing import DOSES, TRUTH, fit, refusal, study
from numpy.testing import assert_allclose, assert_array_equal

import cldrf

ROLES = {"outcome": "y", "dose": "t", "covariates": ["a", "b"]}
ESTIMATORS = pytest.mark.parametrize("estimator", [cldrf.fit, cldrf.hirano_imbens, cldrf.independence_weights])


def test_a_fit_given_itself_as_groups_is_unchanged():
    data = study(gap=1.5)
    first = fit(data, start="kind")
    again = fit(data, groups=first)
    assert_array_equal(again.membership, first.membership)
    assert_allclose(again.curves()[["estimate", "se"]], first.curves()[["estimate", "se"]])


def test_memberships_weight_the_rows_and_clusters_keep_their_numbers():
    data = study(gap=1.5)
    first, other = fit(data, start="kind"), data.assign(y=-data.y)
    options = {"method": "paper", "terms": ["t", "gps"]}
    curves = fit(other, groups=first, **options).curves(DOSES)
    for cluster, weights in enumerate(first.membership.T):
        alone = fit(other, weights=weights, clusters=1, **options).curves(DOSES)
        assert_allclose(curves[curves.cluster == cluster].estimate, alone.estimate, atol=1e-6)


@ESTIMATORS
def test_rows_stay_aligned_when_the_two_set_aside_different_ones(estimator):
    data = study().assign(c=lambda d: np.where(d.w > 1, "p", "q"))
    roles = ROLES | {"covariates": ["a", "c"]}
    with pytest.warns(cldrf.DataWarning):
        first = fit(data.assign(b=data.b.mask(data.index % 50 == 3)))
        second = estimator(data.assign(a=data.a.mask(data.index % 60 == 3)), **roles, groups=first)
    kept = (data.index % 50 != 3) & (data.index % 60 != 3)
    known = estimator(data[kept], **roles, groups="kind")
    assert second.n_dropped == np.sum(~kept)
    by_row = second.weights if estimator is cldrf.independence_weights else second.membership
    assert_array_equal(np.isnan(by_row)[:, 0], ~kept)
    assert_allclose(second.curves(DOSES).estimate, known.curves(DOSES).estimate, atol=0.15)


@ESTIMATORS
def test_known_groups_keep_their_names(estimator):
    data = study().assign(kind=lambda d: np.where(d.kind, "a high", "b low"))
    result = estimator(data, **ROLES, groups=fit(data, groups="kind"))
    assert result.curves([0]).group.tolist() == ["b low", "a high"]
    assert "b low" in repr(result)


@ESTIMATORS
def test_intervals_carry_the_error_of_crossing_clusters(estimator):
    found, errors, if_known = [], [], []
    for seed in range(150):
        data = study(400, seed, gap=3, noise=0.7)
        first = fit(data, start="kind")
        # In other units the mixture cannot be reused.
        table, known = (estimator(rows, **ROLES, groups=first).curves(DOSES) for rows in (data, data.eval("b = 2 * b")))
        found.append(table.estimate), errors.append(table.se), if_known.append(known.se)
    # Hirano and Imbens's model is biased here, so it is judged about its own mean.
    truth = np.mean(found, axis=0) if estimator is cldrf.hirano_imbens else (TRUTH - [[0], [6]]).ravel()
    covered, covered_if_known = (np.mean(np.abs(found - truth) < 1.96 * np.array(se)) for se in (errors, if_known))
    assert 0.93 < covered < 0.98
    assert covered_if_known < covered - 0.01


@ESTIMATORS
def test_a_fit_of_other_rows_is_refused(estimator, tmp_path):
    data = study()
    first = fit(data)
    first.save(tmp_path / "fit")
    assert "600 rows" in refusal(estimator, data[:500], **ROLES, groups=first)
    assert "another order" in refusal(estimator, data[::-1], **ROLES, groups=first)
    assert "no rows" in refusal(estimator, data, **ROLES, groups=cldrf.load(tmp_path / "fit"))


def test_a_saved_fit_places_rows_only_if_it_took_over_the_mixture(tmp_path):
    data = study()
    first = fit(data)
    fit(data, groups=first, terms=["t"]).save(tmp_path / "same")
    fit(data, groups=first, covariates=["a"]).save(tmp_path / "other")
    assert_array_equal(cldrf.load(tmp_path / "same", data).labels, first.labels)
    assert "earlier fit" in refusal(lambda: cldrf.load(tmp_path / "other", data).labels)
