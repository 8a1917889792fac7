"""R gives what Python gives, counted from 1, and has all that Python has."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

import cldrf
from cldrf import binary

pytestmark = pytest.mark.unsanitized

COLUMNS = {"outcome": "y", "dose": "t", "covariates": ["x1", "x2", "side"]}
YES_NO = {"outcome": "y", "treatment": "side", "treated": "left"}
ESTIMATORS = {
    "cldrf": cldrf.fit,
    "hirano_imbens": cldrf.hirano_imbens,
    "independence_weights": cldrf.independence_weights,
    "ate": binary.ate,
    "gp_matching": binary.gp_matching,
    "three_stage": binary.three_stage,
}
# Each call in R, and the same in Python. `fit` is the default fit of `data`.
TABLES = {
    "curves(fit, 0:2, 0.9)": lambda fit, data: fit.curves([0, 1, 2], 0.9),
    "slopes(fit)": lambda fit, data: fit.slopes(),
    "contrast(fit, 0, 1.5)": lambda fit, data: fit.contrast(0, 1.5),
    "contrast(fit, 0, 1:2, 0.9)": lambda fit, data: fit.contrast(0, [1, 2], 0.9),
    "average_slope(fit, 'x1', 0.5, 0.9)": lambda fit, data: fit.average_slope("x1", [0.5], 0.9),
    "sensitivity(fit, 2)": lambda fit, data: fit.sensitivity(2),
    "curves(fit$pooled)": lambda fit, data: fit.pooled.curves(),
    "coef(fit)": lambda fit, data: fit.coefficients(),
    "fit$selection": lambda fit, data: fit.selection,
    "balance(fit)": lambda fit, data: fit.balance(),
    "overlap(fit)": lambda fit, data: fit.overlap(),
    "profiles(fit)": lambda fit, data: fit.profiles(),
    "bootstrap(fit, 3, 1, seed = 4)$curves": lambda fit, data: fit.bootstrap(3, [1], seed=4).curves,
    "curves(read_cldrf('python.cldrf'))": lambda fit, data: fit.curves(),
    "curves(update(fit, method = 'paper', clusters = 2:3, terms = 't', trim = c(0.02, 0.99), seed = 3))": (
        lambda fit, data: cldrf.fit(
            data, **COLUMNS, method="paper", clusters=[2, 3], terms=["t"], trim=(0.02, 0.99), seed=3
        ).curves()
    ),
    "curves(update(fit, start = x1 > 0.5, max_iter = 2, tol = 0))": (
        lambda fit, data: cldrf.fit(
            data, **COLUMNS, start=(data["x1"] > 0.5).astype("category"), max_iter=2, tol=0
        ).curves()
    ),
    "curves(hirano_imbens(formula(fit), data, weights = w, correlated_within = unit))": (
        lambda fit, data: cldrf.hirano_imbens(data, **COLUMNS, weights="w", correlated_within="unit").curves()
    ),
    "curves(independence_weights(formula(fit), data, penalty = 1, groups = fit))": (
        lambda fit, data: cldrf.independence_weights(data, **COLUMNS, penalty=1, groups=fit).curves()
    ),
    "as.data.frame(ate(y ~ side | x1, data, propensity_covariates = ~ x2 + t, trim = 0.3, treated = 'left'))[1:2]": (
        lambda fit, data: fields(
            binary.ate(data, **YES_NO, covariates=["x1"], propensity_covariates=["x2", "t"], trim=0.3)
        )
    ),
    "convergence(gp_matching(y ~ side | x1, data, 'left', draws = 100, seed = 2))": (
        lambda fit, data: binary.gp_matching(data, **YES_NO, covariates=["x1"], draws=100, seed=2).convergence()
    ),
    "as.data.frame(three_stage(y ~ side | x1 + x2, data, 2, 'left', weights = w, level = 0.9))": (
        lambda fit, data: binary.three_stage(data, **YES_NO, features=["x1", "x2"], weights="w", level=0.9).effects
    ),
}
SCRIPT = """
library(cldrf)
data <- read.csv("data.csv")
fit <- cldrf(y ~ t | x1 + x2 + side, data)
write_cldrf(fit, "r.cldrf")
calls <- readLines("calls.R")
for (i in seq_along(calls)) write.csv(eval(str2lang(calls[i])), paste0(i - 1, ".csv"), row.names = FALSE)
exports <- mget(getNamespaceExports("cldrf"), asNamespace("cldrf"), inherits = TRUE)
exports$bootstrap <- getS3method("bootstrap", "cldrf")
defaults <- lapply(exports, function(f) lapply(formals(f), function(value) if (!is.name(value)) value))
jsonlite::write_json(list(defaults = defaults, fields = fit$fields), "interface.json", auto_unbox = TRUE, null = "null")
"""


def fields(effect):
    return pd.DataFrame({"estimate": [effect.estimate], "se": [effect.se]})


@pytest.fixture(scope="module")
def data():
    rows = np.arange(400)
    # Binary fractions, which R and Python read alike.
    table = (cldrf.simulate("paper-3", 400).data * 1024).round() / 1024
    return table.assign(side=np.where(rows % 3, "left", "right"), w=1 + rows % 4, unit=rows // 8)


@pytest.fixture(scope="module")
def fit(data):
    return cldrf.fit(data, **COLUMNS)


@pytest.fixture(scope="module")
def folder(rscript, tmp_path_factory, data, fit):
    folder = tmp_path_factory.mktemp("beside")
    data.to_csv(folder / "data.csv", index=False)
    fit.save(folder / "python.cldrf")
    (folder / "calls.R").write_text("\n".join(TABLES) + "\n")
    rscript(SCRIPT, folder)
    return folder


@pytest.mark.parametrize(("number", "call"), list(enumerate(TABLES)))
def test_a_table_is_python_s_with_clusters_from_one(folder, fit, data, number, call):
    expected = TABLES[call](fit, data)
    expected = expected.assign(cluster=expected["cluster"] + 1) if "cluster" in expected else expected
    pd.testing.assert_frame_equal(pd.read_csv(folder / f"{number}.csv"), expected, check_dtype=False, rtol=1e-9)


def test_python_reads_the_file_that_r_wrote(folder, fit, data):
    assert (cldrf.load(folder / "r.cldrf", data).labels == fit.labels).all()


def test_r_has_every_option_with_python_s_default(folder):
    in_r = json.loads((folder / "interface.json").read_text())["defaults"]
    methods = {name: member for name, member in vars(cldrf.Fit).items() if name in in_r and name != "report"}
    for name, function in (
        ESTIMATORS | methods | {"simulate_study": cldrf.simulate, "results_table": cldrf.table}
    ).items():
        for option in inspect.signature(function).parameters.values():
            if option.name not in ("self", *COLUMNS, "treatment", "features", "encoding", "sheet"):
                default = None if option.default in (option.empty, ()) else option.default  # R's NULL is empty too
                assert in_r[name].get(option.name, "absent") == default, (name, option.name)


def test_r_has_every_member_of_a_fit(folder):
    interface = json.loads((folder / "interface.json").read_text())
    members = {name for name in vars(cldrf.Fit) if not name.startswith("_")}
    by_other_means = {"coefficients", "covariance", "plot", "pooled", "predict", "save", "units"}  # generics, or `$`
    assert members - {*interface["defaults"], *interface["fields"]} == by_other_means
