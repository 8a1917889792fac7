from itertools import combinations

import numpy as np
import numpy_twin as twin
import pytest
from kernel_forms import CENSORED, CHANGES, random_mixture


def check_moments(rows, record, mixture, posterior, **fields):
    scalars, sizes, gate_slope, spread, *grams = rows.sum("moments", mixture=record, **fields)
    shares = posterior * mixture.continuous[:, None]
    precision = mixture.trust / mixture.side_scale**2
    rows.assert_sum(scalars[0], rows.weights @ mixture.log_likelihoods)
    rows.assert_sum(sizes[:, :2].T, [rows.weights @ shares, rows.weights @ (shares * mixture.trust)])
    surprise = (shares - mixture.prior) * (rows.weights * mixture.continuous)[:, None]
    rows.assert_sum(gate_slope, mixture.gate.T @ surprise[:, 1:])
    for k in range(mixture.count):
        rows.assert_gram(grams[k], [mixture.own, mixture.shared, mixture.outcome], shares[:, k] * precision[:, k])
    pairs = sorted(combinations(range(mixture.count), 2), key=max)
    for (j, k), summed in zip(pairs, grams[mixture.count :], strict=True):
        rows.assert_gram(summed, [mixture.gate], mixture.prior[:, j] * mixture.prior[:, k] * mixture.continuous)
    squares = shares * precision * mixture.residual**2
    if record["form"]["spread"]:
        rows.assert_gram(spread, [np.ones(len(shares)), mixture.spread, squares.sum(axis=1) - 1], mixture.continuous)
    if record["form"]["skewed"]:
        rows.assert_sum(scalars[1], rows.weights @ (squares * (mixture.residual > 0)).sum(axis=1))


@pytest.mark.parametrize("form", CHANGES)
def test_an_iteration_sums_the_moments_of_the_posterior(form, rows):
    record, mixture = random_mixture(form, rows)
    check_moments(rows, record, mixture, mixture.posterior)


def test_labels_can_stand_in_for_the_posterior(rows):
    check_moments(rows, *random_mixture("t7", rows), np.eye(3)[rows.labels], from_labels=True)


@pytest.mark.parametrize("form", CHANGES)
def test_pooled_sums_keep_each_component_s_own_moments_and_the_total_of_the_rest(form, rows):
    record, mixture = random_mixture(form, rows)
    _, sizes, _, _, *grams = rows.sum("moments", mixture=record, pooled=True, with_curvature=False)
    precise = (rows.weights * mixture.continuous)[:, None] * mixture.posterior * mixture.trust / mixture.side_scale**2
    columns, own = np.column_stack([mixture.own, mixture.shared, mixture.outcome]), mixture.own.shape[1]
    rows.assert_sum(sizes[:, 2], (precise * mixture.residual**2).sum(axis=0))
    rows.assert_sum(np.tril(sum(grams)), np.tril(twin.gram(columns, precise.sum(axis=1))))
    for gram, weights in zip(grams, precise.T, strict=True):
        rows.assert_sum(gram[:, :own], twin.gram(columns, weights)[:, :own])


@pytest.mark.parametrize("form", CENSORED)
def test_the_normal_equations_of_censored_rows_are_the_likelihood_s(form, rows):
    record, mixture = random_mixture(form, rows)
    grams = rows.sum("moments", mixture=record, with_curvature=False)[4:]
    own = record["parameters"][: mixture.sizes[0]].reshape(mixture.count, -1)
    slopes = [
        gram[-1, :-1] - (np.tril(gram) + np.tril(gram, -1).T)[:-1, :-1] @ at
        for gram, at in zip(grams, own, strict=True)
    ]
    numerical = twin.derivative(lambda at: rows.weights @ mixture.at(at).log_likelihoods, record["parameters"], 1e-6)
    np.testing.assert_allclose(np.ravel(slopes), numerical[: own.size], rtol=1e-6, atol=1e-5)


@pytest.mark.parametrize("form", CHANGES | CENSORED)
def test_the_scores_are_the_derivatives_of_the_log_likelihood(form, rows):
    record, mixture = random_mixture(form, rows)
    value, slope = rows.sum("scores", mixture=record)
    rows.assert_sum(value, rows.weights @ mixture.log_likelihoods)
    numerical = twin.derivative(lambda at: rows.weights @ mixture.at(at).log_likelihoods, record["parameters"], 1e-6)
    np.testing.assert_allclose(slope.ravel(), numerical, rtol=1e-6, atol=1e-5)


@pytest.mark.parametrize("name", ["moments", "scores"])
@pytest.mark.parametrize("form", ["gaussian", "t7", "censored, gaussian", "censored, t7"])
def test_a_row_far_from_every_component_leaves_the_sums_finite(name, form, rows):
    record, _ = random_mixture(form, rows)
    rows.arrays.outcome[0], rows.arrays.dose[-1] = 1e30, 1e6
    assert all(np.isfinite(part).all() for part in rows.sum(name, mixture=record))


def test_threads_add_the_same_sums_to_the_last_bit(many_rows):
    record, mixture = random_mixture("all at once", many_rows)
    check_moments(many_rows, record, mixture, mixture.posterior, threads=3)
    np.testing.assert_equal(*(many_rows.sum("moments", threads, mixture=record) for threads in (1, 3)))
