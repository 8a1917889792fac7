"""The influence pass is checked through the standard errors that it yields, in tests/fit/test_sandwich.py."""

from dataclasses import replace

import numpy as np
import pytest
from kernel_forms import OUTCOME_TERMS, SPLINE, X, random_mixture, term

from cldrf.core import core

LABEL_SLOT = core.SLOTS["label"]


@pytest.fixture(params=["labels", "known memberships", "merged components"])
def assigned(request, rows):
    """An assignment to two clusters, and each row's membership of them."""
    merge = {"cluster_of": [1, 0, 1]}
    if request.param == "labels":
        assignment, parts = merge | {"slot": LABEL_SLOT}, np.eye(3)[rows.labels]
    elif request.param == "known memberships":
        assignment, parts = merge | {"known": True}, rows.rng.dirichlet(np.ones(3), rows.arrays.rows)
        rows.arrays = replace(rows.arrays, memberships=tuple(parts.T.copy()))
    else:
        record, mixture = random_mixture("t7", rows)
        assignment, parts = merge | {"mixture": record}, mixture.posterior
    return assignment, (parts @ np.eye(2)[merge["cluster_of"]]).T


def test_cluster_moments_count_each_cluster_and_sum_its_dose_model(rows, assigned):
    assignment, memberships = assigned
    sums = rows.sum("cluster_moments", assignment=assignment)
    for totals, gram, bins, share in zip(sums[::3], sums[1::3], sums[2::3], memberships, strict=True):
        weights = rows.weights * share
        rows.assert_sum(totals, [share.sum(), weights @ rows.weights, weights @ rows.outcome, weights @ share])
        rows.assert_gram(gram, [rows.dose_design, rows.dose], share)
        rows.assert_sum(bins.sum(axis=np.argmax(bins.shape)), [weights.sum(), weights @ rows.dose])


def test_each_cluster_s_outcome_model_is_summed_with_its_own_terms_and_gps(rows, assigned):
    assignment, memberships = assigned
    doses, terms = rows.dose_models(2), [OUTCOME_TERMS, [*OUTCOME_TERMS[:4], term(SPLINE), term(SPLINE, X), term(X)]]
    bins = [{"start": -5.0, "width": 0.5, "count": 20}] * 2
    steps = [{"model": {"terms": own, "coefficients": np.zeros(len(own))}} for own in terms]
    sums = rows.sum("outcome", assignment=assignment, doses=doses, steps=steps, bins=bins)
    grams = sums[:: len(sums) // 2]
    for gram, dose, own_terms, share in zip(grams, doses, terms, memberships, strict=True):
        rows.assert_gram(gram, [rows.outcome_design(own_terms, rows.gps(dose)), rows.outcome], share)
