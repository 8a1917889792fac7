import re

import numpy as np
import pytest
from crossing import fit, study

import cldrf

DATA = study()
CAUTIONS = {
    "had not converged": (DATA, {"start": "kind", "max_iter": 1, "tol": 0}),
    "test_clusters()": (DATA, {"method": "paper"}),
    "only through the generalised propensity score": (DATA, {"method": "paper", "groups": "kind"}),
    "do not keep 4 clusters apart": (DATA, {"clusters": 4}),
    "Separation is weak": (study(gap=1.5, noise=1.2), {"clusters": 2}),
    "level only": (DATA.eval("y = y + 3 * t * kind"), {"clusters": 2}),
    "exactly 0": (DATA.assign(y=DATA["y"].where(DATA.index % 5 > 0, 0)), {}),
    "Support is thin": (DATA.head(70), {"groups": "kind"}),
    "extrapolated": (DATA.eval("t = t + 6 * kind"), {"groups": "kind"}),
    "only 10 units": (DATA.eval("unit = unit % 10"), {"correlated_within": "unit"}),
    "No covariates": (DATA, {"covariates": []}),
}


def test_the_summary_s_figures_are_those_of_the_rows_and_of_the_contrast():
    result = fit(DATA, groups="kind")
    for cluster, rows in DATA.groupby("kind"):
        line = next(line for line in repr(result).splitlines() if line.strip().startswith(f"{cluster} ("))
        count, share, mean, low, high, *effect = map(float, re.findall(r"-?[\d.]+", line)[2:])
        assert (count, share) == (len(rows), round(100 * len(rows) / len(DATA)))
        np.testing.assert_allclose([mean, low, high], [rows["y"].mean(), *rows["t"].quantile([0.25, 0.75])], atol=0.02)
        contrast = result.contrast(low, high).loc[cluster, ["estimate", "lower", "upper"]]
        np.testing.assert_allclose(effect, contrast.astype(float), atol=0.02)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (DATA, {}, "How y responds to t: 2 clusters found 600 rows; adjusted for a, b."),
        (DATA.query("kind == 0"), {}, "one cluster"),
        (DATA, {"clusters": 3}, "3 clusters, as asked"),
        (DATA, {"groups": "kind"}, "2 known groups of kind"),
        (DATA, {"trim": 0.05}, "540 rows (60 set aside)"),
        (DATA, {"weights": "w", "correlated_within": "unit"}, "weighted by w; correlated within unit"),
    ],
)
def test_the_summary_says_what_was_done(data, options, words):
    assert words in " ".join(str(fit(data, **options)).split())


def test_a_clean_fit_has_no_cautions():
    assert fit(DATA).cautions == [] and "careful" not in str(fit(DATA))


@pytest.mark.parametrize("caution", CAUTIONS)
def test_the_summary_cautions_where_a_statistician_would(caution):
    data, options = CAUTIONS[caution]
    text = str(fit(data, **options))
    assert caution in " ".join(text.partition("Be careful:")[2].split())
    assert max(map(len, text.splitlines())) <= 100


def test_covariates_set_aside_are_named_in_a_warning_and_in_the_summary():
    with pytest.warns(cldrf.DataWarning, match="sum"):
        result = fit(DATA.eval("sum = a + b"), covariates=["a", "b", "sum"])
    assert any("sum" in caution for caution in result.cautions)
