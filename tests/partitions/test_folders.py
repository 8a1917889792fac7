"""A folder of Parquet files gives the fit of the table that was written to it."""

import numpy as np
import pandas as pd
import pytest
from crossing import fit, refusal, study
from partitioned import assert_same_curves

pytestmark = pytest.mark.filterwarnings("ignore::cldrf.DataWarning")
TABLE = study(300).drop(columns="b")


@pytest.mark.parametrize(
    "key",
    [
        [2001, 2002, 2010],
        [0.5, 1.5, 4, None],
        ["01", "1", "x"],
        ["north", "south", None],
        pd.Categorical([10, 20, 99]),
        pd.to_datetime(["2020-01-01", "2020-03-01", "2021-01-01"]),
        [True, False],
    ],
    ids=["years", "numbers and a null", "codes", "words and a null", "categories", "dates", "booleans"],
)
def test_a_key_in_the_folders_names_keeps_its_kind(key, tmp_path):
    table = TABLE.assign(b=pd.Series(key).take(np.arange(300) % len(key)).array)
    table.to_parquet(tmp_path, partition_cols=["b"])
    options = {"covariates": ["a", "b"] if "x" not in list(key) else "a + C(b)", "clusters": 1, "adjust": "linear"}
    found, expected = fit(tmp_path, **options), fit(table, **options)
    assert found.coefficients().term.tolist() == expected.coefficients().term.tolist()
    assert_same_curves(found, expected)


@pytest.mark.parametrize("index", [None, "a", ["a", "unit"]])
def test_a_saved_index_is_a_column_like_any_other(index, tmp_path):
    table = TABLE.sample(frac=1, random_state=0)
    for number, part in enumerate((table[:100], table[100:])):
        (part.set_index(index) if index else part).to_parquet(tmp_path / f"{number}.parquet")
    found, expected = fit(tmp_path, covariates="a"), fit(table, covariates="a")
    assert_same_curves(found, expected)
    np.testing.assert_array_equal(found.labels.compute(), expected.labels)
    np.testing.assert_allclose(found.predict(tmp_path).compute().expected, expected.predict(table).expected, atol=1e-4)


def test_a_file_that_lacks_a_column_is_named(tmp_path):
    TABLE.to_parquet(tmp_path / "0.parquet")
    TABLE.drop(columns="a").to_parquet(tmp_path / "1.parquet")
    assert "1.parquet' lacks the column 'a'" in refusal(fit, tmp_path, covariates="a")
