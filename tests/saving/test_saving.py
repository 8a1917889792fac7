import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from crossing import assert_identical, fit, refusal, study
from kept_fits import KINDS, answers, survey

import cldrf

EVERY_KIND = KINDS | {
    "trimmed": {"trim": 0.1},
    "started": {"start": "kind"},
    "started paper": {"start": "kind", "method": "paper"},
    "no covariates": {"covariates": []},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.cldrf"


@pytest.fixture
def saved(path):
    """The bytes of a small saved fit."""
    fit(study(100), covariates=[], clusters=1, terms=["t"]).save(path)
    return path.read_bytes()


def document_of(content):
    return zipfile.ZipFile(io.BytesIO(content)).read("fit.json").decode()


def zipped(text, name="fit.json"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_loaded_fit_gives_the_same_answers_at_any_dose(kind, path):
    result = fit(survey(), **EVERY_KIND[kind])
    result.save(path)
    loaded, doses = cldrf.load(str(path)), [0.001, 0.777, 40]
    assert_identical(loaded, result)
    assert (str(loaded), loaded.n_iter, loaded.n_dropped) == (str(result), result.n_iter, result.n_dropped)
    for ask in (lambda f: f.slopes(doses), lambda f: f.contrast(*doses[1:]), lambda f: f.selection):
        pd.testing.assert_frame_equal(ask(loaded), ask(result), check_exact=True)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_with_its_data_a_loaded_fit_has_its_rows_again(kind, path):
    result = fit(survey(), **EVERY_KIND[kind])
    result.save(path)
    loaded = cldrf.load(path, survey())
    if "paper" in kind:  # a row's cluster depends on where it was before, which is not saved
        assert np.mean(loaded.labels == result.labels) > 0.97
    else:
        np.testing.assert_equal(answers(loaded), answers(result))
    if kind == "two_way":
        with pytest.raises(cldrf.InputError, match="correlated_within"):
            loaded.bootstrap(6)
        return
    ours, theirs = cldrf.load(path).bootstrap(6, data=survey()), result.bootstrap(6)
    assert ours.n_degenerate == theirs.n_degenerate
    if "start" not in kind:
        pd.testing.assert_frame_equal(ours.curves, theirs.curves)


def test_what_needs_rows_asks_for_data(path):
    result = fit(study(200))
    result.save(path)
    loaded = cldrf.load(path)
    for ask in (
        lambda: loaded.labels,
        lambda: loaded.membership,
        lambda: loaded.gps,
        loaded.bootstrap,
        loaded.test_clusters,
    ):
        assert "data=" in refusal(ask)
    assert loaded.test_clusters(19, data=study(200)) == result.test_clusters(19)
    assert "'b'" in refusal(cldrf.load, path, study(200).drop(columns="b"))


@pytest.mark.parametrize(
    "names", [[False, True], [3, 2**60], [0.5, 1.5], ["01", "ü"], pd.date_range("2020", periods=2)], ids=str
)
def test_group_names_keep_their_type(names, path):
    data = study(100)
    result = fit(data.assign(kind=np.array(names)[data["kind"]]), groups="kind")
    result.save(path)
    assert_identical(cldrf.load(path), result)


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"groups": "kind"}], ids=str)
def test_a_saved_fit_holds_no_row_s_outcome_covariate_or_unit(options, path):
    data = study(200).assign(unit=[f"person {i // 2}" for i in range(200)])
    result = fit(data, weights="w", correlated_within="unit", **options)
    assert len(result.labels) == len(result.gps) == 200
    result.save(path)
    text, numbers = document_of(path.read_bytes()), []
    scaling = json.loads(text)["fit"]["standardisation"]
    json.loads(text, parse_float=lambda digits: numbers.append(float(digits)))
    for name, by in zip(
        "yab", [scaling["outcome"], *(c["standardisation"] for c in scaling["covariates"])], strict=True
    ):
        private = np.r_[data[name], (data[name] - by["centre"]) / by["scale"], data["w"]]
        assert np.abs(np.subtract.outer(private, numbers)).min() > 1e-12
    assert "person" not in text


def test_the_file_does_not_grow_with_the_rows(path):
    def size(n, **options):
        fit(study(n), groups="kind", **options).save(path)
        return path.stat().st_size

    fixed = {"terms": ["t", "gps"], "adjust": "linear"}
    assert size(100_000, **fixed) < 1.5 * size(1000, **fixed)
    assert size(200_000) < 300_000  # More rows earn more smooth terms, up to a limit.


def test_saving_a_loaded_fit_gives_the_same_bytes(saved, path):
    cldrf.load(path).save(path)
    assert path.read_bytes() == saved


def test_a_failed_save_leaves_the_old_file(saved, path, monkeypatch):
    def fail(*_, **__):
        raise OSError("disk full")

    monkeypatch.setattr(zipfile.ZipFile, "writestr", fail)
    with pytest.raises(OSError, match="disk full"):
        fit(study(100)).save(path)
    assert path.read_bytes() == saved and list(path.parent.iterdir()) == [path]


def test_a_file_cut_short_anywhere_is_refused(saved, path):
    for length in [*range(0, len(saved), 37), len(saved) - 1]:
        path.write_bytes(saved[:length])
        assert "damaged" in refusal(cldrf.load, path)


def test_a_flipped_bit_is_refused_or_changes_nothing(saved, path):
    expected, refused = cldrf.load(path), 0
    places = [*range(60), *range(60, len(saved) - 200, 29), *range(len(saved) - 200, len(saved))]
    for place in places:
        path.write_bytes(saved[:place] + bytes([saved[place] ^ 1 << place % 8]) + saved[place + 1 :])
        try:
            assert_identical(cldrf.load(path), expected)
        except cldrf.InputError:
            refused += 1
    assert refused > len(places) / 2


OTHER_FILES = {
    "a table": lambda _: b"y,t\n1,2\n",
    "a pickle": lambda _: pickle.dumps({"format": 1}),
    "another zip": lambda saved: zipped(document_of(saved), "sheet1.xml"),
    "no JSON": lambda _: zipped("{"),
    "a list": lambda _: zipped("[1]"),
    "deep nesting": lambda _: zipped("[" * 100_000),
    "no version": lambda _: zipped('{"format": "one"}'),
    "no summary": lambda _: zipped('{"format": 1}'),
    "edited by hand": lambda saved: zipped(document_of(saved).replace('"exponent": 1', '"exponent": 2')),
    "sent as text": lambda saved: saved.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_what_is_not_an_intact_fit_is_refused(kind, saved, path):
    path.write_bytes(OTHER_FILES[kind](saved))
    assert "damaged, or is not a saved cldrf fit" in refusal(cldrf.load, path)


def test_a_file_from_a_newer_version_says_to_upgrade(path):
    path.write_bytes(zipped('{"format": 1000, "anything": "else"}'))
    assert "newer version" in refusal(cldrf.load, path)


def test_a_path_that_is_no_file_is_refused(path):
    assert "no file" in refusal(cldrf.load, path) and "no file" in refusal(cldrf.load, path.parent)


def test_a_fit_reads_its_own_file_again_from_the_same_sheet(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as sheets:
        study(100).to_excel(sheets, sheet_name="pilot")
        study(300).to_excel(sheets, sheet_name="main")
    (result := fit(book, sheet="main")).save(tmp_path / "fit")
    loaded = cldrf.load(tmp_path / "fit", data=book)
    np.testing.assert_array_equal(loaded.labels, result.labels)
    np.testing.assert_array_equal(loaded.predict(book)["cluster"], result.labels)


def test_a_tilde_stands_for_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (result := fit(study(100))).save("~/fit.cldrf")
    assert (tmp_path / "fit.cldrf").exists()
    assert_identical(cldrf.load("~/fit.cldrf", study(100)), result)
