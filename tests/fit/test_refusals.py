import numpy as np
import pytest
from crossing import fit, refusal, study

DATA = study(300)
ROW = np.arange(300)

BAD_OPTIONS = [
    ({"method": "kmeans"}, "mixture, paper"),
    ({"method": None}, "method"),
    ({"clusters": "three"}, "auto"),
    ({"clusters": 0}, "clusters"),
    ({"clusters": 2.5}, "whole number"),
    ({"clusters": True}, "whole number"),
    ({"clusters": None}, "clusters"),
    ({"clusters": 21}, "20"),
    ({"clusters": range(1, 10**12)}, "20"),
    ({"clusters": []}, "empty"),
    ({"terms": []}, "empty"),
    ({"terms": ["t", "t^4"]}, "t^4"),
    ({"terms": 3}, "terms"),
    ({"max_iter": 0}, "max_iter"),
    ({"tol": -1}, "tol"),
    ({"tol": np.nan}, "tol"),
    ({"tol": "small"}, "tol"),
    ({"seed": -1}, "seed"),
    ({"seed": 2**64}, "seed"),
    ({"threads": 0}, "threads"),
    ({"trim": (0.9, 0.1)}, "trim"),
    ({"trim": "tails"}, "trim"),
    ({"outcome": "why"}, "'why'"),
    ({"covariates": ["a", "knd"]}, "'kind'"),
    ({"start": [0, 1]}, "300 rows"),
    ({"start": []}, "no rows"),
    ({"start": np.where(ROW == 7, np.nan, ROW % 2)}, "missing"),
    ({"start": ROW}, "20"),
    ({"start": ROW < 2, "method": "paper"}, "too few rows"),
    ({"start": "kind", "groups": "kind"}, "groups or start"),
    ({"start": "kind", "clusters": 3}, "start has 2"),
    ({"groups": "kind", "clusters": 3}, "groups has 2"),
    ({"groups": ROW}, "100"),
    ({"groups": np.where(ROW < 3, "islands", "mainland")}, "islands"),
    ({"correlated_within": np.zeros(300)}, "several units"),
    ({"weights": "b"}, "negative"),
]
BAD_DATA = {
    "no rows": (DATA.head(0), {}, "rows"),
    "five rows": (DATA.head(5), {}, "rows"),
    "too few rows for the clusters": (DATA.head(30), {"clusters": 8}, "rows"),
    "too few rows for the paper's clusters": (DATA.head(30), {"clusters": 8, "method": "paper"}, "rows"),
    "only missing values": (DATA.assign(a=np.nan), {}, "'a'"),
    "an infinite value": (DATA.assign(b=np.where(ROW == 9, -np.inf, 1)), {}, "infinite"),
    "a constant dose": (DATA.assign(t=2.0), {}, "constant"),
    "a yes/no dose": (DATA.assign(t=DATA["kind"] * 3), {}, "binary"),
    "a dose that a covariate repeats": (DATA.eval("b = 2 * t - a"), {}, "determine the dose"),
    "a dose that is constant in a group": (DATA.eval("t = t * kind"), {"groups": "kind"}, "group 0"),
    "a constant outcome": (DATA.assign(y=1.0), {}, "constant"),
    "clusters of a yes/no outcome": (DATA.assign(y=DATA["kind"]), {"clusters": 2}, "groups"),
}
BAD_QUESTIONS = [
    ("curves", {"doses": []}, "10,000"),
    ("curves", {"doses": np.arange(10_001)}, "10,000"),
    ("curves", {"doses": ["low"]}, "numbers"),
    ("curves", {"doses": [0, np.nan]}, "finite"),
    ("curves", {"doses": [1e300]}, "scale"),
    ("slopes", {"doses": [[0, 1], [2, 3]]}, "list"),
    ("curves", {"level": 95}, "0.95"),
    ("coefficients", {"level": 0}, "level"),
    ("contrast", {"a": 0, "b": np.inf}, "finite"),
    ("contrast", {"a": [1, 2], "b": 0}, "one dose"),
    ("compare", {"first": 0, "second": 2}, "[0, 1]"),
    ("compare", {"first": -1, "second": 0}, "[0, 1]"),
    ("compare", {"first": 1, "second": 1}, "different"),
    ("bootstrap", {"draws": 1}, "draws"),
    ("bootstrap", {"level": 2}, "level"),
    ("bootstrap", {"data": DATA.drop(columns="y")}, "'y'"),
    ("test_clusters", {"draws": 5}, "19"),
]


@pytest.mark.parametrize(("options", "cause"), BAD_OPTIONS)
def test_a_bad_option_is_refused_by_name(options, cause):
    assert cause in refusal(fit, DATA, **options)


@pytest.mark.parametrize(("data", "options", "cause"), BAD_DATA.values(), ids=BAD_DATA)
def test_data_without_an_answer_are_refused_with_the_cause(data, options, cause):
    assert cause in refusal(fit, data, **options)


@pytest.mark.parametrize(("question", "options", "cause"), BAD_QUESTIONS)
def test_a_bad_question_to_a_fit_is_refused_with_the_cause(question, options, cause):
    assert cause in refusal(getattr(fit(DATA), question), **options)


def test_a_yes_no_outcome_cannot_be_tested_for_clusters():
    assert "two values" in refusal(fit(DATA.assign(y=DATA["kind"]), clusters=1).test_clusters)
