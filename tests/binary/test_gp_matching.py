from functools import cache
from itertools import product

import numpy as np
import pytest
from binary_designs import ROLES, columns_of, curved, fading_zeros
from job_training import mixtape_with_survey
from scipy import signal, stats

from cldrf.binary import gp_matching
from cldrf.binary.convergence import mixing
from cldrf.binary.process import inverse_gamma, process_of, softened


def test_the_job_training_effect_includes_the_treated_means_own_error():
    table = mixtape_with_survey()
    result = gp_matching(table, outcome="improvement", treatment="treat", covariates=["educ", "age"])
    assert np.ptp(table.groupby("treat").improvement.mean()) == pytest.approx(3587.7636, abs=0.01)
    assert (result.estimate, result.lower, result.upper) == pytest.approx((2930, 1690, 4170), abs=40)
    assert result.rhat < 1.01 and result.ess > 1000 and len(result.draws) == len(result.posterior()) == 4000


@cache
def exact_posterior():
    """Of the untreated mean and the lengthscale: the exact kernel, summed over a grid of hyperparameters."""
    table = curved(150, 0, columns=1)
    x, y, treated = table[["x1"]].to_numpy(), table.y.to_numpy(), table.d.to_numpy()
    process, soft = process_of(x, y, treated)[1], softened(x[:, 0])
    centre, scale = y[~treated].mean(), y[~treated].std(ddof=1)
    z, y = soft / soft.std(), (y[~treated] - centre) / scale
    trend = np.vander(stats.zscore(x[:, 0]), 3)
    noise, parts = np.geomspace(0.2, 1.5, 80)[:, None], []
    for length, amplitude in product(np.geomspace(0.1, 10, 40), np.geomspace(0.02, 4, 30)):
        kernel = amplitude**2 * np.exp(-(np.subtract.outer(z, z) ** 2) / (2 * length**2)) + trend @ trend.T
        values, vectors = np.linalg.eigh(kernel[~treated][:, ~treated])
        variances, turned = values + noise**2, y @ vectors
        cross = kernel[treated][:, ~treated].mean(axis=0) @ vectors
        log_density = -(np.log(variances) + turned**2 / variances).sum(axis=1, keepdims=True) / 2
        log_density += stats.invgamma.logpdf(length, process.shapes[0], scale=process.scales[0])
        log_density += stats.halfnorm.logpdf(amplitude, scale=1 / 3) + stats.halfnorm.logpdf(noise)
        mean = (cross * turned / variances).sum(axis=1)
        variance = kernel[treated][:, treated].mean() - (cross**2 / variances).sum(axis=1)
        parts.append([(log_density + np.log(length * amplitude * noise))[:, 0], mean, variance, length + 0 * mean])
    log_density, mean, variance, length = np.concatenate(parts, axis=1)
    mass = np.exp(log_density - log_density.max()) / np.exp(log_density - log_density.max()).sum()
    deviation = np.sqrt(mass @ (variance + mean**2) - (mass @ mean) ** 2)
    return centre + scale * mass @ mean, scale * deviation, soft.std() * mass @ length


@pytest.mark.usefixtures("core")
def test_the_draws_are_those_of_the_exact_gaussian_process():
    table = curved(150, 0, columns=1)
    mean, deviation, length = exact_posterior()
    draws = gp_matching(table, **ROLES, covariates=["x1"], draws=20_000).posterior()
    assert draws["untreated_mean"].mean() == pytest.approx(mean, abs=0.05 * deviation)
    assert draws["untreated_mean"].std() == pytest.approx(deviation, rel=0.03)
    assert draws["lengthscale x1"].mean() == pytest.approx(length, rel=0.03)


@pytest.mark.parametrize(
    "design",
    [{"zeros": 0.2, "bounded": True}, {}, {"surface": "exponential"}, {"zeros": fading_zeros}],
    ids=["a point mass at zero", "treated beyond the controls", "a steep rise there", "zeros that vary"],
)
def test_intervals_cover(design):
    tables = (curved(500, seed, 1, **design) for seed in range(150))
    results = (gp_matching(table, **ROLES, covariates=["x1"], draws=400) for table in tables)
    assert 0.91 <= np.mean([each.lower < 1 < each.upper for each in results]) <= 0.99


def test_intervals_cover_where_the_controls_that_resemble_the_treated_are_the_noisier():
    def covers(seed):
        table = curved(500, seed, 1, bounded=True)
        noise = 6 * np.random.default_rng([1, seed]).normal(size=500) * ~table.d * (table.x1 > 1)
        result = gp_matching(table.assign(y=table.y + noise), **ROLES, covariates=["x1"], draws=400)
        return result.lower < 1 < result.upper

    assert 0.91 <= np.mean([covers(seed) for seed in range(150)]) <= 0.99


def test_a_long_tail_is_matched_as_well_as_its_logarithm():
    table = curved(3000, 0).eval("long = exp(x1)")
    long, short = (gp_matching(table, **ROLES, covariates=[x, "x2"], draws=400) for x in ("long", "x1"))
    assert long.estimate == pytest.approx(short.estimate, abs=short.se / 2)
    assert long.se == pytest.approx(short.se, rel=0.1)


def test_an_outcome_without_noise_is_matched_exactly():
    result = gp_matching(curved(400, 0).eval("y = x1 * x2 + sin(x1) + d"), **ROLES, covariates=["x1", "x2"], draws=400)
    assert result.estimate == pytest.approx(1, abs=0.005)


def test_four_covariates_are_matched():
    table = curved(3000, 0, columns=4)
    result = gp_matching(table, **ROLES, covariates=columns_of(table), draws=100)
    assert result.lower < 1 < result.upper < np.ptp(table.groupby("d").y.mean()) - 0.5


def test_units_and_threads_do_not_change_the_answer():
    table = curved(400, 0, columns=1)
    one, two = (gp_matching(table, **ROLES, covariates=["x1"], threads=threads) for threads in (1, 2))
    moved = gp_matching(table.assign(y=1e6 + 100 * table.y, x1=table.x1 / 1e5 + 7), **ROLES, covariates=["x1"])
    assert (one.draws == two.draws).all()
    assert (moved.estimate / 100, moved.se / 100) == pytest.approx((one.estimate, one.se), rel=1e-3)


def test_the_summary_warns_of_treated_rows_beyond_the_controls_and_of_a_coarse_basis():
    table = curved(400, 0, columns=1, bounded=True)
    rough = curved(1000, 0, bounded=True).eval("y = y + 3 * sin(9 * x1)")
    rough.loc[0, ["x1", "x2"]] = 30
    assert "basis is too coarse" in repr(gp_matching(rough, **ROLES, covariates=["x1", "x2"], draws=100))
    assert "Be careful" not in repr(gp_matching(table, **ROLES, covariates=["x1"]))
    assert "beyond the controls' range" in repr(gp_matching(table.eval("x1 = x1 + 2 * d"), **ROLES, covariates=["x1"]))


@pytest.mark.parametrize(("low", "high"), [(0.01, 3.0), (1.0, 4.0)])
def test_the_lengthscales_prior_has_the_most_entropy_for_its_mass(low, high):
    shapes, scales = np.meshgrid(np.geomspace(1, 20, 700), np.geomspace(0.1, 10 * high, 700))
    laws, (shape, scale) = stats.invgamma(shapes, scale=scales), inverse_gamma(low, high)
    entropies = (stats.invgamma(shapes[0]).entropy() + np.log(scales))[laws.cdf(high) - laws.cdf(low) >= 0.95]
    ours = stats.invgamma(shape, scale=scale)
    assert ours.cdf(high) - ours.cdf(low) == pytest.approx(0.95)
    assert ours.entropy() == pytest.approx(entropies.max(), abs=0.005)


def test_convergence_sees_autocorrelation_and_a_stray_chain():
    chains = signal.lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=(4, 10_000)))
    assert mixing(chains) == pytest.approx((1, 40_000 * 0.4 / 1.6), rel=0.08)
    assert mixing(chains)[0] < 1.002 and mixing(chains + np.eye(4, 1))[0] > 1.04
