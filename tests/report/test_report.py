import base64
import re
import xml.etree.ElementTree as ET
from html import unescape

import numpy as np
import pytest
from browser import browser, visit  # noqa: F401
from crossing import assert_identical, fit, study
from kept_fits import FOLDER
from sklearn.linear_model import LinearRegression

import cldrf

DATA = study(400)
MARKUP = "<script>document.title='run'</script><b>$x$ & {{ 7 }}"


@pytest.fixture
def page(tmp_path):
    def write(result, **options):
        result.report(tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


@pytest.fixture(scope="module")
def awkward_report(tmp_path_factory):
    names = {"y": MARKUP, "t": "dose_" + "very_long_" * 9, "a": "年齢 </style>"}
    data = DATA.assign(kind=np.where(DATA["kind"], "<i>in", '"><img src=x>')).rename(columns=names)
    path = tmp_path_factory.mktemp("report") / "report.html"
    cldrf.fit(data, outcome=MARKUP, dose=names["t"], covariates=[names["a"], "b"], groups="kind").report(path)
    return path


def figure_ids(html):
    return re.findall(r'<figure id="(\w+)"', html)


@pytest.mark.parametrize("width", [1280, 360])
def test_in_a_browser_it_fits_the_screen_loads_nothing_and_shows_names_as_text(browser, awkward_report, width):  # noqa: F811
    visit(browser, awkward_report, width)
    ask = browser.execute_script
    ask("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert ask("return innerWidth") == width >= ask("return document.documentElement.scrollWidth")
    assert ask("return [...document.images].map(image => image.naturalWidth > 0)") == [True] * 6
    assert ask("return performance.getEntriesByType('resource').length + document.scripts.length") == 0
    assert MARKUP in browser.title and MARKUP in ask("return document.querySelector('h1').innerText")
    assert ask("return document.querySelector('.effects').getBoundingClientRect().top") < 800


def test_it_names_no_address_and_its_figures_hold_names_as_text(awkward_report):
    html = awkward_report.read_text(encoding="utf-8")
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', html))
    curves = ET.fromstring(base64.b64decode(re.search(r'base64,([^"]*)', html)[1]))
    assert MARKUP.replace(" ", "") in "".join("".join(curves.itertext()).split())


def test_it_opens_with_the_true_effects_in_words(page):
    html = page(fit(DATA))
    found = re.findall(r"raising t from (\S+) to (\S+) (raises|lowers) y by (\S+)", html)
    slopes = [float(size) / (float(high) - float(low)) for low, high, _, size in found]
    assert [words[2] for words in found] == ["raises", "lowers"] and slopes == pytest.approx([2, 1], abs=0.2)
    assert html.index("2 clusters found") < html.index("Be careful") < html.index("<figure")
    assert figure_ids(html) == [
        "curves",
        "slopes",
        "selection",
        "profiles",
        "membership",
        "overlap",
        "balance",
        "sensitivity",
    ]
    assert "Overlap is poor" not in html and "does not balance" not in html


def test_failed_checks_become_cautions_of_the_report_the_summary_and_a_saved_fit(page, tmp_path):
    confounded = fit(DATA.assign(t=DATA["t"] + 5 * DATA["a"]), clusters=1)
    for words, result in [
        ("Overlap is poor", confounded),
        ("does not balance a.", confounded),
        ("confuse the dose with a:", cldrf.hirano_imbens(DATA, outcome="y", dose="t", covariates=["a", "b"])),
    ]:
        result.save(tmp_path / "fit")
        assert words in page(result) and words in str(result) and words in str(cldrf.load(tmp_path / "fit"))


@pytest.mark.parametrize(
    ("make", "said", "unsaid"),
    [
        (lambda: fit(DATA, groups="kind"), ["penalised splines", "marginal likelihood"], ["BIC", "link", "s(t)"]),
        (lambda: fit(DATA, clusters=1, terms=["t"], adjust="linear"), ["as written"], ["penalised", "Hirano"]),
        (lambda: fit(DATA, outcome="kind"), ["with a logit link", "Wilson"], ["mixture"]),
        (lambda: fit(DATA.eval("t = unit % 4"), clusters=1), ["each of the dose's 4 values"], ["splines"]),
        (lambda: fit(DATA.eval("t = t * (t > 0)"), clusters=1), ["separate level at 0"], []),
        (lambda: fit(DATA, method="paper"), ["the terms t, gps", "Hirano"], ["penalised", "as written"]),
        (lambda: cldrf.load(FOLDER / "format_2" / "groups.cldrf"), ["chosen by BIC"], ["penalised"]),
        (lambda: fit(DATA), ["covariates were a and b.", "chosen by BIC, and was 2", "Hunter (1976). An"], ["aside"]),
        (lambda: fit(DATA, clusters=2), ["fixed at 2", "(HC2)", "Cinelli and Hazlett (2020)"], ["BIC", "E-value"]),
        (
            lambda: fit(DATA, clusters=1, trim=0.05, correlated_within="unit"),
            ["Of 400 in the data, 40 were set aside", "5% and 95% quantiles", "No latent", "McCaffrey (2002). Bias"],
            ["HC2", "Cerqua"],
        ),
        (lambda: fit(DATA, outcome="kind", person_time="w"), ["with w as the person-time", "E-value"], ["logit"]),
        (
            lambda: fit([DATA, DATA.assign(a=DATA["a"].round())], clusters=1),
            ["Each of 2 imputed tables", "Barnard and Rubin (1999). Small"],
            ["matched"],
        ),
        (
            lambda: fit(DATA, clusters=1, adjust=LinearRegression()),
            ["covariates were a and b.", "by LinearRegression(), with five-fold", "and others (2018). Double"],
            ["learnt dose"],
        ),
    ],
    ids=[
        "default",
        "least squares",
        "yes/no",
        "few doses",
        "a mass",
        "paper",
        "an older fit",
        "search",
        "two",
        "trimmed",
        "rates",
        "imputed",
        "a learner",
    ],
)
def test_the_methods_paragraph_describes_the_model_that_was_fitted(make, said, unsaid, page):
    methods = " ".join(unescape(re.search(r'id="methods">(.*?)</section>', page(make()), re.DOTALL)[1]).split())
    assert [words for words in said + unsaid if words in methods] == said


def test_it_gives_the_average_slope_its_sensitivity_and_what_it_varies_with(page):
    result = fit(DATA.eval("y = t * (1 + a) + w"), clusters=1)
    html, found = " ".join(page(result).split()), result.sensitivity().iloc[0]
    assert f"<td>{found.estimate:.3g}</td>" in html and "varies with a" in html and "average_slope" in figure_ids(html)
    assert f"would have to explain {found.robustness:.0%} of the remaining variance" in html


@pytest.mark.parametrize(
    "make",
    [
        lambda data: fit(data, covariates="a + I(b**2)", clusters=[2, 3], weights="w", trim=(0.02, 0.9), seed=3),
        lambda data: fit(data, covariates=[], method="paper", terms=["t", "t^2"], correlated_within="unit", max_iter=3),
        lambda data: fit(data, outcome="w", link="log", adjust="linear", clusters=1),
        lambda data: cldrf.hirano_imbens(data, outcome="y", dose="unit", groups="kind", dose_model="poisson"),
    ],
)
def test_the_printed_call_reproduces_the_fit(make, page):
    result, scope = make(DATA), {"data": DATA}
    exec(unescape(re.search(r'<pre id="call">(.*)</pre>', page(result), re.DOTALL)[1]), scope)
    assert_identical(scope["fit"], result)


def test_the_call_names_a_file_and_its_encoding_but_not_its_folder(page, tmp_path, monkeypatch):
    DATA.to_csv(tmp_path / "wave 2.csv", encoding="utf-16")
    html, scope = page(result := fit(tmp_path / "wave 2.csv", encoding="utf-16")), {}
    monkeypatch.chdir(tmp_path)
    exec(unescape(re.search(r'<pre id="call">(.*)</pre>', html, re.DOTALL)[1]), scope)
    assert_identical(scope["fit"], result)
    assert tmp_path.name not in html


def test_a_loaded_fit_reports_what_it_can_and_with_rows_the_same_file(page, tmp_path):
    result = fit(DATA, clusters=1)
    result.save(tmp_path / "fit")
    loaded = cldrf.load(tmp_path / "fit")
    assert figure_ids(page(loaded)) == ["curves", "slopes", "sensitivity"]
    assert page(loaded, data=DATA) == page(result)


def test_a_notebook_shows_the_finding_and_the_curves_with_names_as_text():
    html = fit(DATA.rename(columns={"y": MARKUP}), outcome=MARKUP)._repr_html_()
    assert "2 clusters found" in html and "<img" in html and "<script" not in html and MARKUP in unescape(html)
