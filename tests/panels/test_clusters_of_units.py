"""unit= keeps all of a unit's rows in one cluster."""

import zipfile
from dataclasses import replace

import geopandas
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from panelled import agreement, fit, panel, two_slopes
from scipy import stats
from scipy.special import logsumexp, softmax
from shapely import box

import cldrf
from cldrf.cli.effects import Asked
from cldrf.cli.results import show_and_write
from cldrf.core import core
from cldrf.figures.style import colour

DATA = two_slopes(0)
YEARS = two_slopes(1, years=2)
EFFECTS = [(), ["unit"], ["unit", "wave"]]


@pytest.fixture(scope="module")
def found():
    return fit(DATA)


@pytest.fixture(scope="module")
def two_way():
    return fit(YEARS, fixed_effects=["unit", "wave"])


def is_whole(result, data):
    return (data.assign(label=result.labels).groupby("unit")["label"].nunique() == 1).all()


def likelihood(result, mixture, detail=1):
    fields = {"mixture": mixture, "detail": detail}
    return core.sum_pass("unit_likelihood", fields, result._handle.arrays, result._model.summary.scaling, 1)


def plain(mixture, parameters):
    """With the columns one, the dose, the unit's mean dose and `a`."""
    design = replace(mixture.design, terms=mixture.design.terms[:1], offset_terms=[], offset=np.empty(0))
    prior = [4, 5, 7]
    return replace(mixture, design=design, parameters=parameters, shared=[9, 10, 11, 12], own=[0, 1, 2, 3, *prior, 8])


def test_the_likelihood_is_that_of_a_mixture_of_multivariate_ts_and_its_gradient_is_exact():
    data = DATA.sample(frac=0.7, random_state=0)
    result = fit(data, clusters=2)
    summary = result._model.summary
    parameters = np.random.default_rng(0).normal(0, 0.4, (13, 2))
    parameters[6], parameters[9:] = 0, [[-0.5], [-1], [0.7], [2]]
    scaling = summary.scaling
    y, t = scaling.outcome.standardise(data.y), scaling.dose.standardise(data.t)
    a = scaling.covariates[0].standardisation.standardise(data.a)

    def twin(parameters):
        total = 0
        for rows in data.groupby("unit").groups.values():
            x = np.c_[np.ones(len(rows)), t[rows], np.full(len(rows), t[rows].mean()), a[rows]]
            densities = []
            for own in parameters.T:
                noise, level, slope, _, freedom = np.exp(own[8:])
                turning = x[:, 1] - own[11]
                shape = noise**2 * np.eye(len(rows)) + level**2 + slope**2 * np.outer(turning, turning)
                densities.append(stats.multivariate_t.logpdf(y[rows], x @ own[:4], shape, freedom))
            total += logsumexp(densities, b=softmax(x.mean(axis=0) @ parameters[4:8]))
        return total

    mixture = plain(summary.assignment.units, parameters)
    value, gradient = likelihood(result, mixture)
    assert_allclose(value.item(), twin(parameters), rtol=1e-9)
    places = [(row, slice(None)) for row in mixture.shared] + [(row, k) for row in mixture.own for k in (0, 1)]
    for place, slope in zip(places, gradient.ravel(), strict=True):
        step = np.zeros_like(parameters)
        step[place] = 1e-6
        high, low = (likelihood(result, replace(mixture, parameters=parameters + s))[0].item() for s in (step, -step))
        assert_allclose(slope, (high - low) / 2e-6, rtol=1e-5, atol=1e-4)


GROUPED_FLEXMIX = """function(y, t, x, unit, start) {
  loadNamespace("flexmix")
  model <- flexmix::flexmix(y ~ t + x | unit, data.frame(y, t, x, unit), cluster = start, control = list(tol = 1e-13))
  list(parameters = flexmix::parameters(model), prior = model@prior, log_likelihood = model@logLik,
       membership = flexmix::posterior(model))
}"""


def test_without_spread_between_units_it_is_the_grouped_mixture_of_flexmix(r):
    data = two_slopes(2, units=200, waves=4, levels=0)
    result = fit(data)
    scaling = result._model.summary.scaling
    y, t = scaling.outcome.standardise(data.y), scaling.dose.standardise(data.t)
    a = scaling.covariates[0].standardisation.standardise(data.a)
    columns = y, t, a, data.unit.factorize()[0], 1 + data.steep
    theirs = r.call(GROUPED_FLEXMIX, *(np.asarray(column, float) for column in columns))
    parameters = np.zeros((13, 2))
    parameters[[0, 1, 3]], parameters[4] = theirs["parameters"][:3], np.log(theirs["prior"]).ravel()
    parameters[8], parameters[9:11], parameters[12] = np.log(theirs["parameters"][3]), -30, 18
    ours = likelihood(result, plain(result._model.summary.assignment.units, parameters))[0]
    assert_allclose(ours.item(), theirs["log_likelihood"].item(), rtol=1e-6)
    steeper = result.contrast(0, 1).estimate.argmax()
    assert np.abs(result.membership[:, steeper] - theirs["membership"][:, 1]).mean() < 0.02


@pytest.mark.parametrize("effects", EFFECTS)
def test_units_that_differ_only_in_slope_are_told_apart(effects):
    data = YEARS if len(effects) == 2 else DATA
    result = fit(data, fixed_effects=effects)
    assert result.n_clusters == 2 and result.converged and is_whole(result, data)
    assert agreement(result.labels, data.steep) > 0.95
    slopes = result.contrast(-1, 1).sort_values("estimate")
    assert ((slopes.estimate / 2 - [0.2, 1.7]).abs() < 3 * slopes.se / 2).all() and slopes.se.max() / 2 < 0.12


LOOK_ALIKES = {
    "normal slopes": lambda rng: panel(rng, rng.normal(1, 0.6, 150)),
    "skewed slopes": lambda rng: panel(rng, rng.exponential(1, 150), 30),
    "flat slopes": lambda rng: panel(rng, rng.uniform(0, 3, 150), 30),
    "two levels": lambda rng: panel(rng, np.ones(150), levels=8 * rng.integers(2, size=150)),
    "one curve": lambda rng: panel(rng, np.ones(150), bend=0.3, shifts=4 * rng.integers(2, size=150)),
    "a floor": lambda rng: panel(rng, np.ones(150), levels=rng.normal(size=150)).eval("y = y * (y > 0)"),
    "skewed noise": lambda rng: panel(rng, np.ones(150), 6, noise=lambda n: rng.lognormal(size=n)),
    "drifting noise": lambda rng: panel(
        rng, np.ones(150), noise=lambda n: rng.normal(size=(150, 12)).cumsum(1).ravel()
    ),
}


@pytest.mark.parametrize("effects", EFFECTS[:2])
@pytest.mark.parametrize("design", LOOK_ALIKES)
def test_what_only_looks_like_clusters_is_one(design, effects):
    tables = (LOOK_ALIKES[design](np.random.default_rng(seed)) for seed in range(4))
    assert [fit(data, fixed_effects=effects).n_clusters for data in tables] == [1] * 4


def test_a_modifier_that_is_a_covariate_makes_no_clusters():
    assert fit(DATA, covariates=["a", "steep"]).n_clusters == 1


def test_slopes_that_regions_share_count_as_the_regions():
    def clusters(seed, **options):
        rng = np.random.default_rng(seed)
        data = panel(rng, rng.normal(0, 2, 6).repeat(30)).assign(region=np.arange(6).repeat(360))
        return fit(data, **options).n_clusters

    assert np.mean([clusters(seed) for seed in range(4)]) > 2
    assert max(clusters(seed, correlated_within="region") for seed in range(4)) == 1


def test_the_nested_effect_does_not_move_a_membership(two_way):
    shifted = YEARS.assign(y=YEARS.y + 5 * (YEARS.unit.factorize()[0] % 2) + YEARS.wave)
    again = fit(shifted, fixed_effects=["unit", "wave"])
    assert_allclose(*(np.sort(each.membership, axis=1) for each in (again, two_way)), atol=0.03)


def test_neither_the_order_of_the_rows_nor_the_seed_matters(found):
    shuffled = DATA.sample(frac=1, random_state=0)
    assert_allclose(fit(shuffled, seed=5).membership, found.membership[shuffled.index], atol=1e-4)


def test_intervals_carry_the_doubt_about_each_units_cluster():
    """The clusters overlap, so taking the memberships as known gives errors that are too small."""
    estimates, errors, known = [], [], []
    for seed in range(100):
        data = two_slopes(seed, units=150, waves=3, levels=0)
        result = fit(data, clusters=2, terms=["t"], adjust="linear")
        steep = result.contrast(0, 1).sort_values("estimate").iloc[1]
        estimates.append(steep.estimate), errors.append(steep.se)
        rest = {"unit": None, "correlated_within": "unit", "terms": ["t"], "adjust": "linear"}
        known.append(fit(data, groups=result, **rest).contrast(0, 1).se[steep.name])
    assert 0.85 < np.mean(errors) / np.std(estimates) < 1.25
    assert np.mean(np.less(known, errors)) > 0.95
    assert np.mean(np.abs(np.array(estimates) - 1.7) < 1.98 * np.array(errors)) >= 0.9


def test_beyond_the_subsample_all_units_are_fitted():
    data = two_slopes(3, units=5000, waves=10, years=1).sample(frac=0.9, random_state=0)
    result = fit(data, fixed_effects=["unit", "wave"], terms=["t"], adjust="linear")
    assert result.converged and is_whole(result, data) and agreement(result.labels, data.steep) > 0.96
    assert_allclose(np.sort(result.contrast(0, 1).estimate), [0.2, 1.7], atol=0.025)


@pytest.mark.parametrize("method", ["mixture", "paper"])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_number_asked_for_is_delivered(count, method):
    data = panel(rng := np.random.default_rng(0), rng.normal(1, 0.1, 80)).sample(frac=1, random_state=0)
    result = fit(data, clusters=count, method=method)
    assert result.n_clusters == count == len(set(result.labels)) and is_whole(result, data)


def test_the_papers_method_moves_each_unit_to_the_cluster_that_misses_it_least():
    data = two_slopes(4, levels=0).sample(frac=1, random_state=0)
    result = fit(data, method="paper", terms=["t"], clusters=2)
    lines = [np.polyfit(data.t[result.labels == c], data.y[result.labels == c], 1) for c in range(2)]
    misses = data[["unit"]].assign(**{str(c): (data.y - np.polyval(lines[c], data.t)) ** 2 for c in range(2)})
    assert_array_equal(misses.groupby("unit").transform("sum").to_numpy().argmin(axis=1), result.labels)
    assert agreement(result.labels, data.steep) > 0.9
    assert_array_equal(result.predict(data.assign(y=data.y.mask(data.wave == 0))).cluster[:5], result.labels[:5])


@pytest.mark.parametrize("method", ["mixture", "paper"])
def test_a_start_is_followed_by_whole_units(method):
    result = fit(DATA, start=DATA.steep ^ (DATA.wave < 2), method=method)
    assert is_whole(result, DATA) and agreement(result.labels, DATA.steep) > 0.85


def test_the_summary_and_the_table_count_units(found):
    units = found.units()
    assert_array_equal(units.set_index("unit").cluster[DATA.unit], found.labels)
    assert (units["rows"] == 12).all() and "120 units of unit" in repr(found)
    lines = [line.split() for line in repr(found).splitlines() if line.startswith("  ")]
    assert [line[lines[0].index("units")] for line in lines[1:3]] == [
        f"{units[f'membership_{c}'].sum():.0f}" for c in "01"
    ]


def test_the_shell_writes_each_units_cluster(found, tmp_path):
    show_and_write(found, tmp_path, Asked())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "units.csv"), found.units())


def test_sampling_weights_that_vary_within_units_hide_no_cluster():
    result = fit(DATA, weights=np.random.default_rng(0).lognormal(size=len(DATA)))
    assert result.n_clusters == 2 and agreement(result.labels, DATA.steep) > 0.95


def test_a_multiplicative_outcome_is_clustered_on_its_logarithm():
    levels = DATA.assign(y=np.exp(0.3 * DATA.t + 2 * DATA.steep + np.random.default_rng(0).normal(0, 0.2, len(DATA))))
    assert fit(levels).n_clusters == 1
    assert agreement(fit(DATA.assign(y=np.exp(DATA.y / 3))).labels, DATA.steep) > 0.95


def test_a_units_other_rows_place_one_without_an_outcome(found):
    future = DATA[DATA.wave == 0].assign(y=np.nan, t=3.0, wave=12)
    placed = found.predict(DATA.merge(future, how="outer"))
    rows = DATA.merge(future, how="outer")
    assert_array_equal(placed.cluster, found.units().set_index("unit").cluster[rows.unit])
    strangers = found.predict(future)
    assert_allclose(strangers.membership_0.mean(), found.membership[:, 0].mean(), atol=0.02)
    assert strangers.membership_0.std() < 0.15
    alone = found.predict(DATA.drop(columns="unit"))
    assert 0.55 < agreement(alone.cluster, DATA.steep) < 0.9


def test_a_saved_fit_names_no_unit_and_places_the_rows_again(two_way, tmp_path):
    two_way.save(path := tmp_path / "fit.cldrf")
    with zipfile.ZipFile(path) as archive:
        assert not any(b"unit-0" in archive.read(name) for name in archive.namelist())
    backwards = YEARS[::-1]
    assert_allclose(cldrf.load(path, data=backwards).membership[::-1], two_way.membership, atol=1e-4)
    assert_allclose(two_way.predict(backwards).membership_0[::-1], two_way.membership[:, 0], atol=1e-4)
    with pytest.raises(cldrf.InputError, match="at least 20 units"):
        two_way.predict(YEARS[:24])
    with pytest.raises(cldrf.InputError, match="lacks 'unit'"):
        cldrf.load(path, data=YEARS.drop(columns="unit"))


def test_as_groups_a_fit_gives_its_own_curves_and_intervals(found):
    assert_allclose(fit(DATA, groups=found).curves().se, found.curves().se)


def test_the_bootstrap_and_the_test_find_the_clusters_again(found):
    again = found.bootstrap(20)
    assert again.stability.overlap.min() > 0.85 and again.counts.set_index("clusters").share[2] >= 0.7
    assert found.test_clusters(19).p_value == 0.05
    assert fit(LOOK_ALIKES["normal slopes"](np.random.default_rng(0))).test_clusters(19).p_value > 0.1


@pytest.mark.parametrize("options", [{}, {"strata": "stratum"}], ids=str)
def test_each_copy_of_a_unit_in_a_resample_is_a_unit(options):
    """Two clusters need six units, and few resamples of seven have so many distinct ones."""
    data = panel(np.random.default_rng(0), [0, 0, 0, 0, 3, 3, 3], waves=30).assign(stratum=1)
    assert fit(data, clusters=2, **options).bootstrap(20).n_degenerate == 0


def test_the_map_and_the_report_go_by_unit(found, tmp_path):
    units = found.units()[::-1]
    shapes = geopandas.GeoDataFrame({"name": units.unit}, geometry=[box(i, 0, i + 1, 1) for i in range(120)])
    fills = found.plot("map", boundaries=shapes).axes[0].collections[0].get_facecolors()
    assert_allclose(fills[:, 0], [int(colour(c)[1:3], 16) / 255 for c in units.cluster])
    found.report(tmp_path / "report.html", boundaries=shapes)
    assert "linear mixed models" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (DATA[:96], {"clusters": 3}, "Too few units for 3 clusters"),
        (DATA, {"groups": DATA.wave % 2}, "several groups"),
        (DATA, {"method": "paper", "fixed_effects": ["unit"]}, "fixed_effects"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(data, options, cause):
    with pytest.raises(cldrf.InputError, match=cause):
        fit(data, **options)
