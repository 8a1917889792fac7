"""Fits side by side."""

import html
import re

import docx
import numpy as np
import pytest
from crossing import fit, refusal, study

import cldrf

DATA = study(300).assign(ill=lambda table: table.y > 5)
MARKUP = r"<b>R&D</b> \input{x} 5%_$#~^|"


@pytest.fixture(scope="module")
def fits():
    named = DATA.rename(columns={"a": MARKUP})
    return {MARKUP: fit(named, covariates=[MARKUP], clusters=1, weights="w"), "Two": fit(DATA)}


def numbers(cell):
    return [float(number) for number in re.findall(r"-?[\d.]+", cell)]


def test_each_column_has_its_fit_s_numbers_and_facts(fits):
    cells = cldrf.table(fits, doses=[0, 2], level=0.9, digits=5).to_pandas()
    expected = {
        "Average slope, all rows": fits["Two"].pooled.average_slope(level=0.9).iloc[0],
        "Average slope, cluster 1": fits["Two"].average_slope(level=0.9).iloc[1],
        "Effect, 2 against 0, cluster 0": fits["Two"].contrast(0, 2, 0.9).iloc[0],
    }
    for name, line in expected.items():
        first = list(cells.index).index(name)
        shown = numbers(" ".join(cells["Two"].iloc[first : first + 3]))
        np.testing.assert_allclose(shown, line[["estimate", "se", "lower", "upper"]], atol=1e-4)
    assert cells.loc["Average slope, cluster 0", MARKUP] == "" and "Fixed effects" not in cells.index
    assert cells.loc[["Weights", "Observations"]].to_numpy().tolist() == [["w", ""], ["300", "300"]]


def test_ratios_are_named_and_a_small_slope_keeps_its_digits():
    risks = fit(DATA.assign(t=DATA.t * 1e5), outcome="ill")
    cells = cldrf.table({"Risk": risks}, doses=[0, 1e5], scale="ratio").to_pandas()["Risk"]
    assert float(cells["Average slope"]) == pytest.approx(risks.average_slope().estimate[0], rel=0.02)
    ratio = risks.contrast(0, 1e5, scale="ratio").estimate[0]
    assert float(cells["Risk ratio, 100000 against 0"]) == pytest.approx(ratio, rel=0.01)


def test_names_stay_text_in_every_format(fits, tmp_path):
    table = cldrf.table(fits)
    latex, page = table.to_latex(tmp_path / "t.tex"), table.to_html(tmp_path / "t.html")
    assert [(tmp_path / name).read_text(encoding="ascii") for name in ("t.tex", "t.html")] == [latex, page]
    assert latex.count(r"R\&D") == 2 and r"\input" not in latex and not re.search(r"[<>|~^]|(?<!\\)[%_#]", latex)
    assert {len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines() if "&" in line} == {2}
    assert "<b>" not in page and html.unescape(page).count(MARKUP) == 2
    table.to_docx(tmp_path / "t.docx")
    lines = [
        [cell.text.replace("\N{MINUS SIGN}", "-") for cell in row.cells]
        for row in docx.Document(tmp_path / "t.docx").tables[0].rows
    ]
    assert lines == [["", *fits], *table.to_pandas().reset_index().to_numpy().tolist()]


def test_what_makes_no_table_is_refused(fits):
    for wrong in ({}, list(fits.values()), {"a": 1}):
        assert "by name" in refusal(cldrf.table, wrong)
    assert "doses" in refusal(cldrf.table, fits, scale="ratio") and "reference" in refusal(cldrf.table, fits, [1])


def test_an_effect_beyond_the_supported_doses_is_marked(fits):
    near, far = (cldrf.table({"Two": fits["Two"]}, doses=[0, dose]) for dose in (1, 50))
    assert "†" not in str(near) and far.to_pandas().loc["Effect, 50 against 0, cluster 1", "Two"].endswith("†")
    assert far.to_latex().count(r"\dag{}") == 4 and r"\dag{} Extrapolated" in far.to_latex()


def test_the_event_and_the_groups_are_named():
    worded = DATA.assign(state=np.where(DATA.ill, "ill", "well"), wave=DATA.index % 2)
    cells = cldrf.table({"Risk": fit(worded, outcome="state", groups="wave")}).to_pandas()["Risk"]
    assert cells["Event"] == "well" and {"Average slope, wave 0", "Average slope, wave 1"} < set(cells.index)


def test_a_refusal_names_its_column(fits):
    assert "'Two': An odds ratio" in refusal(cldrf.table, {"Two": fits["Two"]}, [0, 1], "odds_ratio")
