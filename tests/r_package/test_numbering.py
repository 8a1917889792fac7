"""Under R, every cluster number that a reader sees counts from 1."""

import base64
import re

import pytest

import cldrf
from cldrf.r.embedded import run

COLUMNS = {"outcome": "y", "dose": "t", "covariates": ["x1", "x2"]}


@pytest.fixture(scope="module")
def data():
    return cldrf.simulate("paper-3", 120).data


@pytest.fixture(scope="module")
def fit(data):
    return cldrf.fit(data, **COLUMNS, clusters=3)


def first_column(text):
    return re.findall(r"^ +(\d) ", text, re.MULTILINE)


def test_printed_text_counts_from_one_and_python_is_left_as_it_was(fit, data):
    for result, tables in ((fit, 2), (cldrf.independence_weights(data, **COLUMNS, groups=fit), 1)):
        assert first_column(run(result, "__repr__", {}, None)["value"]) == ["1", "2", "3"] * tables
        assert first_column(repr(result)) == ["0", "1", "2"] * tables
    assert any("thin in clusters 1, 2 and 3" in caution for caution in run(fit, "cautions", {}, None)["value"])


def test_a_row_is_named_from_one(data):
    data = data.assign(y=data["y"].mask(data.index == 0, float("inf")))
    assert "position 1." in run(None, "fit", {"data": data, **COLUMNS}, None)["error"][0]


def test_the_report_and_its_figures_count_from_one_and_show_r_s_call(fit, tmp_path):
    assert "error" not in run(fit, "report", {"path": str(tmp_path / "report.html")}, "fit = cldrf(y ~ t)")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    figures = [base64.b64decode(image).decode() for image in re.findall(r"base64,([^\"]+)", page)]
    assert set(re.findall(r"[Cc]lusters? (\d)\b", " ".join([page, *figures]))) == {"1", "2", "3"}
    assert set(re.findall(r"&nbsp;(\d)</td>", page)) == {"1", "2", "3"}
    assert "fit = cldrf(y ~ t)" in page and "import cldrf" not in page
