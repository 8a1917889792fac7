import numpy as np
import pandas as pd
import polars as pl
import pytest

from cldrf import InputError, limits


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"covariates": ["regoin"]}, "Did you mean 'region'"),
        ({"covariates": "regoin"}, "Did you mean 'region'"),
        ({"outcome": "income"}, "The columns are 'y', 't'"),
        ({"outcome": "region", "covariates": ()}, "numbers or two labels, but has 'south', 'north', 'east'"),
        ({"dose": "region", "covariates": ()}, "'south' at position 0, which is not a number"),
        ({"covariates": ["T"]}, "both as dose and as covariates"),
        ({"groups": "region"}, "both as groups and as covariates"),
        ({"weights": "a"}, "negative"),
        ({"weights": np.zeros(60)}, "all zero"),
        ({"weights": np.ones(59)}, "59 rows"),
        ({"weights": 2}, "one column"),
        ({"dose": np.ones(60)}, "constant"),
        ({"dose": np.ones((60, 2))}, "one column"),
        ({"dose": np.r_[1, -np.inf, np.ones(58)]}, "infinite value at position 1"),
        ({"dose": np.full(60, np.nan)}, "No rows are left"),
        ({"dose": [None] * 60}, "No rows are left"),
        ({"dose": np.arange(60) * 1j}, "not a number"),
        ({"dose": pd.Series(range(60))[::-1]}, "different orders"),
        ({"dose": None}, "outcome and a dose"),
        ({"trim": 0.5}, "trim"),
        ({"trim": (5, 95)}, "trim"),
        ({"trim": "some"}, "trim"),
    ],
)
def test_a_refusal_names_its_cause(options, cause, table, refusal):
    assert cause in refusal(table, **options)


def test_what_is_no_table_is_refused(table, refusal):
    assert "no rows" in refusal(table[:0])
    assert "no data" in refusal(None)
    assert "not LazyFrame" in refusal(pl.from_pandas(table).lazy())
    assert "same name" in refusal(pd.concat([table, table.y], axis=1))


@pytest.mark.parametrize("cell", ["refused", "12%", "1.2.3"])
def test_a_stray_word_never_makes_a_column_a_category(cell, table, refusal):
    table["age"] = table.age.astype(object).where(table.index != 17, cell)
    assert f"'age' has {cell!r} at position 17" in refusal(table)


def test_a_word_in_most_rows_is_still_stray(table, refusal):
    table["a"] = table.a.astype(str).where(table.index < 10, "refused")
    assert "'refused' at position 10" in refusal(table)


def test_errors_may_be_correlated_within_a_covariate(table, read):
    assert read(table, correlated_within="region").units.max() == 2


def test_sizes_past_the_limits_are_refused(read, refusal):
    rows = np.arange(1200)
    table = pd.DataFrame({"y": rows, "t": rows} | {f"c{n}": [f"id{row % n}" for row in rows] for n in (250, 300, 301)})
    assert len(read(table, covariates=["c300"]).covariates) == 299
    assert "301 levels" in refusal(table, covariates=["c301"])
    assert "548 columns" in refusal(table, covariates=["c250", "c300"])
    assert "74,451 columns" in refusal(table, covariates="c250:c300")
    assert "1,200 levels" in refusal(table.assign(id=rows), covariates="C(id * 2)")
    assert "501 columns" in refusal(table, covariates=np.ones((1200, 501)))
    assert "250 groups" in refusal(table, covariates=(), groups="c250")


@pytest.mark.parametrize(("check", "limit"), [(limits.check_clusters, 20), (limits.check_grid, 10_000)])
def test_counts_are_allowed_from_one_to_their_limit(check, limit):
    check(1)
    check(limit)
    for count in (0, limit + 1):
        with pytest.raises(InputError, match=f"{limit:,}"):
            check(count)


@pytest.mark.parametrize("wild", [1e20, -9.97e36, 8.99e307])
@pytest.mark.parametrize("name", ["y", "t", "a"])
def test_a_huge_code_for_a_missing_value_is_refused_by_its_value(name, wild, table, refusal):
    table.loc[7, name] = wild
    assert f"{name!r} has the value {wild:g}" in refusal(table)


def test_columns_too_large_or_too_small_to_compute_with_are_refused(table, read, refusal):
    assert "rescale" in refusal(table.eval("t = t * 1e45")) and "larger numbers" in refusal(table.eval("t = t / 1e45"))
    assert "exp(age)" in refusal(table.eval("age = 2 * age"), covariates="exp(age)")
    assert read(table.eval("t = t * 1e35").eval("y = y / 1e35").eval("a = a + 1e17")).n_rows == len(table)


def test_an_extreme_dose_may_be_trimmed_away(table, read):
    table.loc[7, "t"] = 1e99
    assert read(table, trim=0.05).dose.max() < 10
