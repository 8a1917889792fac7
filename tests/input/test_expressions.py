"""An outcome or a dose that is computed from columns."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from crossing import assert_alike, fit, refusal, study

import cldrf

DATA = study(300).assign(prize=lambda table: np.exp(table.t), state=lambda table: np.where(table.y > 4, "ill", "well"))
DATA["the base"] = DATA.b
SAME = {
    "dose=log(prize)": np.log(DATA.prize),
    "outcome=y - `the base`^2": DATA.y - DATA.b**2,
    "outcome=asinh(y) + sqrt(prize) - log1p(prize)": np.asinh(DATA.y) + np.sqrt(DATA.prize) - np.log1p(DATA.prize),
    "outcome=state == 'ill'": DATA.y > 4,
}


@pytest.mark.parametrize("case", SAME)
def test_an_expression_gives_the_fit_of_its_values(case):
    role, expression = case.split("=", 1)
    expected = fit(DATA, **{role: SAME[case].to_numpy()}, clusters=1)
    assert_alike(fit(DATA, **{role: expression}, clusters=1), expected)
    assert_alike(fit(dd.from_pandas(DATA, 2), **{role: expression}, clusters=1), expected)


def test_a_loaded_fit_computes_it_for_new_rows(tmp_path):
    fit(DATA, dose="log(prize)").save(tmp_path / "fit.cldrf")
    predicted = cldrf.load(tmp_path / "fit.cldrf").predict(DATA[["y", "prize", "a", "b"]].head())
    pd.testing.assert_frame_equal(predicted, fit(DATA).predict(DATA.head()), atol=1e-5)


def test_a_column_of_that_very_name_comes_first():
    assert_alike(fit(DATA.assign(**{"log(prize)": -DATA.t}), dose="log(prize)"), fit(DATA.assign(t=-DATA.t)))


def test_a_gap_or_a_code_in_a_column_is_a_gap_in_the_expression():
    gaps = DATA.assign(state=DATA.state.mask(DATA.index == 0), prize=DATA.prize.mask(DATA.index == 1, 9999))
    roles = {"outcome": "state == 'ill'", "dose": "log(prize)"}
    with pytest.warns(cldrf.DataWarning, match="2 of 300"):
        assert_alike(fit(gaps, **roles, missing=[9999]), fit(DATA[2:], **roles))


@pytest.mark.parametrize(
    ("dose", "cause"),
    [
        ("log(t)", "undefined"),
        ("log(price)", "'price'"),
        ("dose (mg)", "no column 'dose (mg)'"),
        ("ln(prize)", "cannot use 'ln(prize)'"),
        ("log(prize, 10)", "log10()"),
        ("scale(t)", "own values"),
        ("log(state)", "cannot be computed"),
        ("open('t')", "no column"),
    ],
)
def test_what_is_no_number_of_a_row_s_own_is_refused(dose, cause):
    assert cause in refusal(fit, DATA, dose=dose)


def test_new_rows_may_lack_a_column_that_is_named_like_a_call():
    result = fit(DATA.assign(**{"ln(prize)": DATA.y}), outcome="ln(prize)", clusters=1)
    pd.testing.assert_frame_equal(result.predict(DATA), result.predict(DATA[["t", "a", "b"]]))


def test_a_formula_has_the_same_functions():
    computed = DATA.assign(root=np.sqrt(DATA.prize / np.exp(DATA.t - DATA.a)), bent=np.asinh(DATA.b))
    written = fit(computed.assign(size=computed.root**2), covariates="sqrt(size) + asinh(b)", clusters=1)
    assert_alike(written, fit(computed, covariates=["root", "bent"], clusters=1))
