import formulaic
import numpy as np
import pytest

from cldrf import DataWarning
from cldrf.data import reread_sample


def test_a_formula_gives_its_terms_with_small_integers_widened(table, read, design):
    sample = read(table.astype({"age": "int8"}), covariates="~ I(age**2) + np.log(age) + C(region) + a:age")
    north, south = table.region == "north", table.region == "south"
    expected = np.column_stack([table.age**2, np.log(table.age), north, south, table.a * table.age])
    np.testing.assert_allclose(design(sample), expected)


def test_a_column_s_name_wins_over_a_formula(table, read, design):
    table["a + age"] = table.a * 2
    np.testing.assert_array_equal(design(read(table, covariates="a + age"))[:, 0], table.a * 2)
    np.testing.assert_allclose(design(read(table, covariates="I(`a + age` / 2)"))[:, 0], table.a)


@pytest.mark.parametrize("codes", [[1, 2, 3], ["1", "2", "3+"]])
def test_codes_become_categories_on_request(codes, table, read):
    sample = read(table.assign(size=np.resize(codes, 60)), covariates="C(size)")
    assert sample.schema.columns == ("C(size)[T.2]", f"C(size)[T.{codes[2]}]")


def test_a_formula_learns_from_the_kept_rows(table, read, design):
    table.loc[:9, "y"] = np.nan
    with pytest.warns(DataWarning):
        sample = read(table, covariates="center(a)")
    np.testing.assert_allclose(design(sample)[:, 0], table.a[10:] - table.a[10:].mean())


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("a + agee", "Did you mean 'age'"),
        ("y ~ a", "right side"),
        ("I(a**2) + age^2 + C(region)", "I(age**2)"),
        ("a + (", "formula"),
        ("I(a +* 2)", "formula"),
        ("a + .", "dot"),
        ("a | age", "several parts"),
        ("a + t", "both as dose"),
        ("log(a)", "undefined in"),
        ("log(region)", "formula"),
        ("a + print(age)", "cannot use 'print(age)'"),
        ("I(a.shift())", "cannot use"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(formula, cause, table, refusal):
    assert cause in refusal(table, covariates=formula)


@pytest.mark.parametrize(
    "formula",
    [
        "C(region)",
        "a:age + region + center(a) + C(`a code`)",
        "C(region) + C(`a code`) + a:C(region)",
        "region + C(`a code`) - 1",
        "C(region, Treatment('north')) + C(age > 50)",
    ],
)
def test_the_columns_are_formulaic_s_for_new_rows_too(formula, table, read, design):
    table["a code"] = np.resize([5, -1, 0, 2], 60)
    expected = formulaic.model_matrix(formula, table).drop(columns="Intercept", errors="ignore")
    sample = read(table, covariates=formula)
    assert sample.schema.columns == tuple(expected.columns)
    np.testing.assert_allclose(design(sample), expected)
    np.testing.assert_allclose(design(reread_sample(table[:2], sample.schema)), expected[:2])


def test_a_plain_category_s_indicators_share_one_array(table, read):
    _, north, south = read(table, covariates="I(a**2) + C(region)").covariates
    assert north.values is south.values


@pytest.mark.parametrize(
    ("formula", "by_hand"),
    [
        ("I(center(a) * center(a))", lambda a, b, c: [(a - a.mean()) ** 2]),
        ("I(center(center(a) ** 2) + center(a))", lambda a, b, c: [(a - a.mean()) ** 2 - a.var() + a - a.mean()]),
        ("center(`b c`) + center(`b-c`)", lambda a, b, c: [b - b.mean(), c - c.mean()]),
        ("I(center(`b c`) * center(`b-c`))", lambda a, b, c: [(b - b.mean()) * (c - c.mean())]),
        ("center(`b c`) + center(b_c)", lambda a, b, c: [b - b.mean(), 2 * (c - c.mean())]),
        ("I(`b c d` * `b c`) + scale(`a`)", lambda a, b, c: [c * b, (a - a.mean()) / a.std(ddof=1)]),
        ("log(log) + center(`class`)", lambda a, b, c: [np.log(c), b - b.mean()]),
    ],
)
def test_a_new_row_s_terms_rest_on_the_fit_s_rows_alone(formula, by_hand, table, read, design):
    a, b, c = table.a.to_numpy(), np.sqrt(table.age.to_numpy()), np.arange(1.0, 61) ** 2 % 17 + 1
    table = table.assign(**{"b c": b, "b-c": c, "b_c": 2 * c, "b c d": c, "log": c, "class": b})
    sample, expected = read(table, covariates=formula), np.column_stack(by_hand(a, b, c))
    np.testing.assert_allclose(design(sample), expected, atol=1e-12)
    np.testing.assert_allclose(design(reread_sample(table[5:8], sample.schema)), expected[5:8], atol=1e-12)


@pytest.mark.parametrize("spline", ["cr", "cc"])
def test_a_centred_spline_codes_new_rows_as_it_coded_the_fit_s(spline, table, read, design):
    sample = read(table, covariates=f"{spline}(a, df=4, constraints='center')")
    np.testing.assert_allclose(design(sample).mean(axis=0), np.zeros(4), atol=1e-12)
    np.testing.assert_allclose(design(reread_sample(table[:3], sample.schema)), design(sample)[:3])


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("log(age, a)", "takes 1 plain argument"),
        ("np.log(age, 2)", "log2()"),
        ("np.maximum(a, 0, age)", "takes 2 plain"),
        ("np.sqrt(age, where=a > 0)", "takes 1"),
        ("np.round(a, out=age)", "takes 1 or 2"),
        ("I(a * (a @ age))", "cannot use"),
        ("I(a * np.vecdot(a, age))", "cannot use"),
        ("scale(a, center=age)", "only its first"),
        ("bs(a, df=2000000000)", "2,000,000,000 columns"),
        ("poly(a, 100000)", "100,000 columns"),
        ("cr(a, 400):bs(age, df=400)", "160,000 columns"),
        ("bs(a, df=10**9)", "plain numbers"),
    ],
)
def test_a_term_that_would_overwrite_mix_rows_or_fill_memory_is_refused(formula, cause, table, refusal):
    assert cause in refusal(table, covariates=formula)
