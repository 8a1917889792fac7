import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, fit, heights, refusal, study

import cldrf

DATA = study(600)
FIT = fit(DATA)


def memberships(table):
    return table.filter(like="membership").to_numpy()


def gated(n=6000, seed=0, zeros=(0, 0)):
    """`a` tells the kind, and the kind moves the dose."""
    rng = np.random.default_rng(seed)
    a, b, of_dose, of_outcome = rng.normal(size=(4, n))
    chance = 1 / (1 + np.exp(-1.5 * a))
    kind = (rng.random(n) < chance).astype(int)
    t = kind + of_dose
    y = np.where(rng.random(n) < np.take(zeros, kind), 0, 10 + 10 * kind + 0.5 * t + of_outcome)
    return pd.DataFrame({"y": y, "t": t, "a": a, "b": b, "kind": kind, "chance": chance})


@pytest.mark.parametrize("options", [{}, {"groups": "kind"}, {"dose_model": "gamma"}])
def test_the_fit_s_own_rows_get_its_memberships(options):
    data = DATA.assign(t=DATA["t"] + 4)
    result = fit(data, **options)
    table = result.predict(data)
    np.testing.assert_allclose(memberships(table), result.membership)
    np.testing.assert_array_equal(table["cluster"], result.labels)


def test_predictions_average_to_the_curves():
    result = fit(DATA, groups="kind")
    means = result.predict(DATA, DOSES).groupby(["cluster", "dose"])["expected"].mean()
    np.testing.assert_allclose(means.to_numpy().reshape(2, -1), heights(result), atol=1e-6)


def test_new_rows_get_their_true_means():
    new = study(300, seed=5)
    truth = np.where(new["kind"], 9 - new["t"], 2 * new["t"]) + 0.8 * new["a"]
    assert np.median(np.abs(FIT.predict(new)["expected"] - truth)) < 0.1


def test_membership_uses_whatever_each_row_has():
    data = gated()
    result, new = fit(data, clusters=2), gated(600, seed=1)
    given_dose = 1 / (1 + (1 / new["chance"] - 1) * np.exp(0.5 - new["t"]))
    new.loc[200:, "y"] = np.nan
    new.loc[400:, "t"] = np.nan
    table = result.predict(new)
    np.testing.assert_allclose(table["membership_1"][:200], new["kind"][:200], atol=0.01)
    np.testing.assert_allclose(table["membership_1"][200:400], given_dose[200:400], atol=0.05)
    np.testing.assert_allclose(table["membership_1"][400:], new["chance"][400:], atol=0.05)
    assert table["expected"].isna().tolist() == new["t"].isna().tolist()
    absent = result.predict(new[["a", "b"]], [0.0])
    np.testing.assert_allclose(memberships(absent)[400:], memberships(table)[400:])


def test_membership_without_an_outcome_counts_the_point_mass_at_zero():
    data = gated(zeros=(0.5, 0.05))
    table = fit(data, clusters=2).predict(data.drop(columns="y"))
    assert data["kind"][data["y"] != 0].mean() > data["kind"].mean() + 0.1
    assert table["membership_1"].mean() == pytest.approx(data["kind"].mean(), abs=0.03)


def test_without_an_outcome_the_paper_s_method_gives_the_shares():
    result = fit(DATA, method="paper", clusters=3)
    np.testing.assert_allclose(memberships(result.predict(DATA.drop(columns="y")))[0], result.membership.mean(axis=0))


def test_a_loaded_fit_predicts_alike_from_a_file(tmp_path):
    FIT.save(tmp_path / "fit")
    DATA[["b", "t", "a"]].to_parquet(tmp_path / "new.parquet")
    loaded = cldrf.load(tmp_path / "fit").predict(tmp_path / "new.parquet")
    pd.testing.assert_frame_equal(loaded, FIT.predict(DATA.drop(columns="y")))


def test_a_row_without_a_covariate_keeps_its_place():
    with pytest.warns(cldrf.DataWarning, match="1 in 'a'"):
        table = FIT.predict(DATA.head(3).assign(a=[0, np.nan, 1]), [0, 1])
    assert table["row"].tolist() == [0, 0, 1, 1, 2, 2] and table["cluster"].eq(-1).tolist() == [0, 0, 1, 1, 0, 0]
    assert table["expected"].isna().sum() == 2


def test_fits_of_arrays_and_fits_without_covariates_predict_too():
    by_arrays = cldrf.fit(outcome=DATA["y"].values, dose=DATA["t"].values, covariates=DATA[["a", "b"]].values)
    pd.testing.assert_frame_equal(by_arrays.predict(DATA[["a", "b"]].values, 1), FIT.predict(DATA[["a", "b"]], 1))
    assert len(fit(DATA, covariates=[]).predict(DATA[["t"]])) == len(DATA)


def test_rows_that_cannot_be_used_are_refused_with_the_cause():
    data = DATA.assign(b=np.where(DATA["b"] > 0, "north", "south"), t=DATA["t"] + 4)
    result = fit(data, dose_model="lognormal")
    assert "'west', which the fit has not seen" in refusal(result.predict, data.assign(b="west"))
    assert "doses=" in refusal(result.predict, data[["a", "b"]])
    assert "'a'" in refusal(result.predict, data[["t", "b"]])
    assert "positive" in refusal(result.predict, data.assign(t=-1.0))
