"""Seeded searches for a table on which a promise fails."""

import warnings

import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, assert_alike, assert_identical, fit, heights, study
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cldrf

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
seeds = st.integers(0, 2**32 - 1)
factors = st.integers(-35, 35).map(lambda power: 3.7 * 10.0**power)
analyses = st.sampled_from(
    [{}, {"weights": "w", "correlated_within": "unit"}, {"method": "paper"}, {"groups": "kind"}, {"clusters": 3}]
)


@st.composite
def studies(draw):
    data = study(draw(st.integers(120, 700)), draw(seeds), gap=draw(st.sampled_from([3, 9])))
    recorded = draw(st.sampled_from(["y = y", "y = floor(y)", "y = (y + abs(y)) / 2", "t = floor(2 * t) / 2"]))
    return data.eval(recorded)


@settings(seeded, max_examples=30)
@given(studies(), analyses, seeds)
def test_the_order_of_rows_does_not_matter(data, options, seed):
    shuffled = data.sample(frac=1, random_state=seed)
    result, other = fit(data, **options), fit(shuffled, **options)
    assert_alike(result, other, 1e-5)
    np.testing.assert_allclose(result.membership[shuffled.index], other.membership, atol=1e-5)


@settings(seeded, max_examples=30)
@given(studies(), analyses)
def test_the_order_of_columns_does_not_matter(data, options):
    assert_alike(fit(data, **options), fit(data.iloc[:, ::-1], covariates=["b", "a"], **options), 1e-4)


@settings(seeded, max_examples=30)
@given(studies(), analyses, factors, factors, factors, st.floats(-1000, 1000))
def test_units_do_not_matter(data, options, of_outcome, of_dose, of_covariate, shift):
    changed = {"y": data["y"] * of_outcome, "t": (data["t"] + shift) * of_dose, "a": (data["a"] - shift) * of_covariate}
    result, other = fit(data, **options), fit(data.assign(**changed), **options)
    for column in ("estimate", "se"):
        restored = heights(other, (DOSES + shift) * of_dose, column) / of_outcome
        np.testing.assert_allclose(restored, heights(result, column=column), atol=1e-4)


@settings(seeded, max_examples=20)
@given(studies(), analyses, st.integers(2, 9))
def test_the_number_of_threads_does_not_matter(data, options, threads):
    assert_identical(fit(data, threads=1, **options), fit(data, threads=threads, **options))


SHAPES = {
    "as it is": lambda x, rng: x,
    "rounded": lambda x, rng: x.round(),
    "three values": lambda x, rng: np.clip(x.round(), 0, 2),
    "two values": lambda x, rng: 1.0 * (x > np.median(x)),
    "censored": lambda x, rng: np.clip(x, *np.quantile(x, [0.4, 0.8])),
    "many point masses": lambda x, rng: np.where(rng.random(len(x)) < 0.7, (2 * x).round(), x),
    "nearly constant": lambda x, rng: np.where(np.arange(len(x)) < 3, x, 1.0),
    "constant but for rounding": lambda x, rng: 1 + 2e-16 * x,
    "long tail": lambda x, rng: np.exp(3 * x),
    "cauchy": lambda x, rng: x + rng.standard_cauchy(len(x)),
    "all magnitudes": lambda x, rng: x * 10.0 ** rng.uniform(-30, 30, len(x)),
    "far twins": lambda x, rng: x + 1e9 * (rng.random(len(x)) < 0.5),
    "another row's": lambda x, rng: rng.permutation(x),
}
wild_values = st.one_of(st.sampled_from([0, 9999, 1e6, -1e9, 1e14, 1e20, -1e160, 1.7e308, 5e-324]), st.floats())


@st.composite
def hostile_tables(draw):
    n = draw(st.sampled_from([150, 60, 400, 33, 21, 14, 9, 7, 3]))
    data, rng = study(n, draw(seeds), noise=draw(st.sampled_from([0.5, 0, 1e-9]))), np.random.default_rng(draw(seeds))
    columns = {name: values.to_numpy(copy=True) for name, values in data.items()}
    names = st.sampled_from("ytabw")
    with np.errstate(all="ignore"):
        for name, shape in draw(st.lists(st.tuples(names, st.sampled_from(list(SHAPES))), max_size=4)):
            columns[name] = SHAPES[shape](columns[name], rng)
        for name, power in draw(st.lists(st.tuples(names, st.integers(-39, 39) | st.integers(-320, 308)), max_size=1)):
            columns[name] *= 10.0**power
    for name, value in draw(st.lists(st.tuples(names, wild_values), max_size=2)):
        columns[name][rng.integers(n)] = value
    table = pd.DataFrame(columns | {"w": np.abs(columns["w"])})
    return pd.concat([table] * draw(st.sampled_from([1, 1, 1, 5])))


any_options = st.fixed_dictionaries(
    {},
    optional={
        "method": st.just("paper"),
        "weights": st.just("w"),
        "correlated_within": st.just("unit"),
        "covariates": st.sampled_from([[], ["a"]]),
        "terms": st.sampled_from([["gps"], ["t", "t^2", "t^3", "gps", "gps^2", "gps^3", "t*gps"]]),
    },
)
any_clusters = st.sampled_from([{}, {}, {"clusters": 2}, {"clusters": 4}, {"groups": "kind"}, {"start": "kind"}])


DOSE_MODELS = {"lognormal": np.abs, "sqrt": np.abs, "gamma": np.abs}
DOSE_MODELS |= dict.fromkeys(["poisson", "negative_binomial"], lambda t: np.ceil(np.abs(t)))


def is_answered(data, options):
    """False for a refusal. An answer must be finite throughout."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cldrf.DataWarning)
        try:
            result = fit(data, **options)
        except cldrf.InputError:
            return False
    doses = result.curves()["dose"]
    tables = [result.curves(), result.slopes(), result.contrast(doses.min(), doses.max()), result.coefficients()]
    for table in [*tables, result.selection]:
        assert np.isfinite(table.select_dtypes("number")).all(axis=None), table
    used = result.labels >= 0
    assert used.sum() == len(data) - result.n_dropped and np.isfinite(result.gps[used]).all()
    np.testing.assert_allclose(result.membership[used].sum(axis=1), 1)
    assert not {"nan", "inf", "-inf"} & set(str(result).split())
    return True


def test_any_numeric_table_gives_finite_results_or_a_refusal_and_many_are_answered():
    answered = []

    @settings(seeded, max_examples=400)
    @given(hostile_tables(), any_options, any_clusters)
    def search(data, options, clusters):
        answered.append(is_answered(data, options | clusters))

    search()
    assert np.mean(answered) > 0.3


@pytest.mark.parametrize("seed", [15, 38, 62])
def test_a_wild_covariate_in_a_row_that_barely_belongs_to_a_cluster_leaves_its_curve_finite(seed):
    data = study(60, seed).eval("t = abs(t)")
    data.loc[37, "a"] = 1e6
    assert is_answered(data, {"dose_model": "lognormal"})


def test_counts_too_vast_to_add_one_to_have_finite_slopes():
    data = study(150).assign(t=[1e20, 2, 2, *[1] * 147])
    assert is_answered(data, {"dose_model": "poisson"})


@pytest.mark.parametrize("seed", [30, 84, 123])
def test_a_covariate_that_rounding_has_ruined_gives_finite_curves_or_a_refusal_that_says_so(seed):
    """Which of the two depends on the last bit, and so on the processor."""
    data = study(14, seed).eval("t = ceil(abs(5 * t))")
    data.loc[3, "a"] = -3e16
    try:
        curves = fit(pd.concat([data] * 5), dose_model="poisson").curves()
    except cldrf.InputError as error:
        assert "lost in rounding" in str(error)
    else:
        assert np.isfinite(curves.select_dtypes("number")).all(axis=None)


def test_so_it_is_under_each_dose_model():
    answered = {name: [] for name in DOSE_MODELS}

    @settings(seeded, max_examples=150)
    @given(hostile_tables(), any_options, any_clusters)
    def search(data, options, clusters):
        for dose_model, into_range in DOSE_MODELS.items():
            in_range = data.assign(t=into_range(data["t"]))
            answered[dose_model].append(is_answered(in_range, options | clusters | {"dose_model": dose_model}))

    search()
    assert min(map(np.mean, answered.values())) > 0.1


@pytest.mark.parametrize("shape", ["rounded", "censored", "many point masses", "long tail", "cauchy", "another row's"])
@pytest.mark.parametrize("name", "yta")
def test_an_awkward_column_that_leaves_a_question_gets_its_answer(name, shape):
    data = study(300)
    assert is_answered(data.assign(**{name: SHAPES[shape](data[name].to_numpy(), np.random.default_rng(0))}), {})
