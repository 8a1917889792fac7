import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from crossing import DOSES, assert_alike, assert_identical, assert_true, fit, heights, study

import cldrf

METHODS = pytest.mark.parametrize("method", ["mixture", "paper"])


@pytest.fixture(scope="module")
def data():
    return study()


@METHODS
@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_number_of_clusters_is_delivered_in_order_of_mean_outcome(count, method, data):
    result = fit(data, clusters=count, method=method)
    assert result.n_clusters == result.membership.shape[1] == count
    assert (np.diff(data["y"] @ result.membership / result.membership.sum(axis=0)) > 0).all()
    assert np.isfinite(result.curves().to_numpy(float)).all()


@METHODS
@pytest.mark.parametrize(("allowed", "expected"), [(range(1, 5), {2}), ([3, 4], {3, 4}), (np.array([2.0, 5.0]), {2})])
def test_a_range_limits_the_choice(allowed, expected, method, data):
    result = fit(data, clusters=allowed, method=method)
    assert result.n_clusters in expected
    assert result.selection.query("chosen")["clusters"].tolist() == [result.n_clusters]


def test_the_least_criterion_among_distinct_clusters_is_chosen(data):
    tried = fit(data).selection.query("distinct").set_index("clusters")
    assert 1 in tried.index and tried["criterion"].idxmin() == 2


def test_groups_keep_their_names_and_rows(data):
    names = np.array(["west", "east"])
    result = fit(data.assign(side=names[data["kind"]]), groups="side")
    assert_true(result)
    np.testing.assert_array_equal(result.labels, data["kind"])
    for table in (result.curves(), result.slopes(), result.contrast(0, 1), result.coefficients()):
        assert table["group"].tolist() == names[table["cluster"]].tolist()


def test_a_yes_no_outcome_has_curves_once_the_clusters_are_given(data):
    binary = data.assign(y=data["y"] > np.where(data["kind"], 8.5, 1))
    assert np.sign(fit(binary, groups="kind").contrast(0, 1)["estimate"]).tolist() in ([1, -1], [-1, 1])
    assert fit(binary, clusters=1).n_clusters == 1


def test_the_paper_s_default_terms_are_the_dose_and_the_gps(data):
    assert_identical(fit(data, method="paper"), fit(data, method="paper", terms=["t", "gps"]))


def test_terms_fix_the_curve_s_shape(data):
    bent = data.eval("y = y + t * t")
    straight, free = (heights(fit(bent, groups="kind", terms=terms)) for terms in ("t", None))
    np.testing.assert_allclose(np.diff(straight, 2), 0, atol=1e-9)
    np.testing.assert_allclose(np.diff(free, 2), 2, atol=0.25)


@pytest.mark.parametrize(("trim", "low", "high"), [(0.05, 30, 570), ((0.1, 1), 60, 600)])
def test_trimming_is_fitting_the_rows_between_two_quantiles(trim, low, high, data):
    kept = data["t"].rank().between(low + 1, high)
    result = fit(data, trim=trim)
    assert_identical(result, fit(data[kept]))
    assert result.n_dropped == (~kept).sum()
    np.testing.assert_array_equal(result.labels >= 0, kept)


@METHODS
def test_whole_weights_are_repeated_rows(method, data):
    """Without penalties, which depend on how many rows were sampled."""
    weighted = data.assign(w=np.where(data["b"] > 0.3, 4, 1))
    options = {"groups": "kind", "terms": ["t", "gps"], "method": method}
    options |= {"adjust": "linear"} if method == "mixture" else {}
    repeated = fit(weighted.loc[weighted.index.repeat(weighted["w"])], **options)
    np.testing.assert_allclose(heights(fit(weighted, weights="w", **options)), heights(repeated), atol=1e-8)


@METHODS
@pytest.mark.parametrize("factor", [1e-200, 5000, 1e200])
def test_the_scale_of_weights_does_not_matter(factor, method, data):
    scaled = fit(data.assign(w=data["w"] * factor), weights="w", method=method)
    assert_alike(scaled, fit(data, weights="w", method=method))


def test_weights_act_in_the_search(data):
    stray = study(300, seed=1).assign(y=lambda rows: rows["a"] - 12 + 0.5 * rows["b"].to_numpy()[::-1], w=1e-6)
    both = pd.concat([data, stray])
    assert fit(both).n_clusters == 3
    assert_true(fit(both, weights="w"))


def test_rows_copied_within_a_unit_add_no_certainty(data):
    options = {"groups": "kind", "terms": ["t", "gps"], "method": "paper"}
    copied = fit(pd.concat([data.assign(unit=data.index)] * 4), correlated_within="unit", **options)
    np.testing.assert_allclose(heights(copied, column="se"), heights(fit(data, **options), column="se"), rtol=0.02)


@METHODS
def test_a_start_is_labels_of_any_type_or_a_column(method, data):
    result = fit(data, start="kind", method=method)
    assert np.mean(result.labels == data["kind"]) > 0.97
    for start in (data["kind"].to_numpy() * 7 + 3, data["kind"].map({0: "p", 1: "q"}).tolist()):
        assert_identical(fit(data, start=start, method=method), result)


def test_a_start_stays_aligned_when_rows_are_set_aside(data):
    kept = data["t"].rank().between(61, 540)
    options = {"start": "kind", "max_iter": 1}
    assert_identical(fit(data, trim=0.1, **options), fit(data[kept], **options))


def test_max_iter_and_tol_stop_the_loop():
    data = study(gap=2)
    endless, loose, tight = (fit(data, start="kind", max_iter=77, tol=tol) for tol in (0, 1e-2, 1e-7))
    assert (endless.n_iter, endless.converged) == (77, False)
    assert loose.converged and tight.converged and loose.n_iter < tight.n_iter < 77


def test_the_seed_fixes_the_random_starts(data):
    first, again, other = (fit(data, method="paper", clusters=6, seed=seed) for seed in (2**63, 2**63, 1))
    assert_identical(first, again)
    assert (first.labels != other.labels).any()


@METHODS
def test_a_large_fit_is_the_same_to_the_last_bit_on_any_threads(method):
    data = study(110_000)
    one, three = (fit(data, method=method, clusters=2, threads=threads) for threads in (1, 3))
    assert_identical(one, three)
    np.testing.assert_array_equal(one.labels, three.labels)
    assert np.mean(one.labels == data["kind"]) > 0.97


def test_arrays_and_files_give_the_table_s_fit(data, tmp_path):
    result = fit(data)
    assert_identical(cldrf.fit(outcome=data["y"].to_numpy(), dose=list(data["t"]), covariates=data[["a", "b"]]), result)
    data.assign(place="Zürich").to_csv(tmp_path / "old.csv", index=False, encoding="cp1252")
    assert_identical(fit(tmp_path / "old.csv", encoding="cp1252"), result)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        data.head(5).to_excel(book, sheet_name="notes", index=False)
        data.to_excel(book, sheet_name="wave 2", index=False)
    assert_alike(fit(tmp_path / "book.xlsx", sheet="wave 2"), result)


@pytest.mark.parametrize("dtype", ["float64", "Float64"])
@pytest.mark.parametrize("by_name", [True, False])
def test_editing_a_frame_afterwards_does_not_change_the_fit(by_name, dtype, data):
    frame = data.astype(dtype)
    roles = {} if by_name else {"outcome": frame["y"], "dose": frame["t"].to_numpy(), "covariates": frame[["a", "b"]]}
    expected, result = fit(frame, **roles).gps, fit(frame, **roles)
    del roles
    frame.loc[:, ["y", "t", "a"]] = 0.0
    frame.iloc[0, 0] = 1.0
    np.testing.assert_array_equal(result.gps, expected)


def test_editing_the_arrays_behind_a_polars_frame_does_not_change_the_fit(data):
    import polars as pl  # not at the top: the thread sanitizer collects this file, and cannot load it

    columns = {name: data[name].to_numpy(copy=True) for name in data}
    result = fit(pl.DataFrame(columns))
    columns["t"][:] = 0
    np.testing.assert_array_equal(result.gps, fit(data).gps)


def test_editing_the_table_afterwards_does_not_change_the_fit(data):
    columns = {name: data[name].to_numpy().copy() for name in ("y", "t", "a", "kind")}
    options = {"outcome": columns["y"], "dose": columns["t"], "covariates": columns["a"], "groups": columns["kind"]}
    expected, result = cldrf.fit(**options).gps, cldrf.fit(**options)
    for values in columns.values():
        values[:] = 0
    np.testing.assert_array_equal(result.gps, expected)


def test_the_default_grid_spans_the_support_and_marks_what_lies_outside(data):
    shifted = data.eval("t = t + 2 * kind")
    table = fit(shifted, groups="kind").curves()
    assert " ".join(table) == "cluster dose estimate se lower upper band_lower band_upper supported group"
    for cluster, rows in table.groupby("cluster"):
        low, high = shifted.query(f"kind == {cluster}")["t"].quantile([0.01, 0.99])
        clear = (rows["dose"] - low).abs().gt(0.1) & (rows["dose"] - high).abs().gt(0.1)
        assert rows["supported"][clear].equals(rows["dose"].between(low, high)[clear]) and not rows["supported"].all()
    assert len(fit(shifted).curves(DOSES[0])) == 2


def test_the_version_is_the_package_s():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert cldrf.__version__ == project["version"]


@pytest.mark.parametrize("formula", ["a + region", "a + C(region)", "a + C(region, Treatment('q'))"])
def test_a_category_gives_one_answer_by_name_and_in_a_formula(formula, data):
    table = data.assign(region=np.resize(list("pqrs"), len(data)))
    table["y"] += (table["region"] == "r") * table["t"] / 2  # one level alone bends the curve
    assert_alike(fit(table, covariates=formula), fit(table, covariates=["a", "region"]))
