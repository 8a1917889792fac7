"""Saved fits that every later release must open, with the answers they gave. Run it once for each new format."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from crossing import fit, study

import cldrf
from cldrf.saving import FORMAT

FOLDER = Path(__file__).with_name("saving")
DOSES = [0.5, 1.0, 3.0]
KINDS = {
    "mixture": {"covariates": ["a", "region"], "weights": "w"},
    "paper": {"method": "paper", "clusters": 2},
    "groups": {"groups": "side", "covariates": "bs(a, df=4) + region", "correlated_within": "unit"},
    "gamma": {"clusters": 1, "dose_model": "gamma"},
    "cut": {"outcome": "capped"},
    "logarithm": {"outcome": "growth"},
    "yes_no": {"outcome": "passed"},
    "log_link": {"outcome": "growth", "link": "log", "dose": "spent", "clusters": 1},
    "few_doses": {"dose": "grade", "adjust": "linear", "clusters": 1},
    "panel": {"unit": "unit", "fixed_effects": ["unit"], "covariates": ["a"]},
    "survey": {"strata": "region", "correlated_within": "unit", "clusters": 1},
    "two_way": {"correlated_within": ["unit", "grade"], "clusters": 1},
}
MAKERS = {name: partial(fit, **options) for name, options in KINDS.items()} | {
    "hirano_imbens": partial(cldrf.hirano_imbens, outcome="y", dose="t", covariates=["a", "b"], trim=0.01),
    "earlier": lambda data: fit(data, groups=fit(data), terms=["t", "gps"]),
}
WEIGHTS = {"outcome": "y", "dose": "t", "covariates": ["a"], "penalty": 1}
SINCE = dict.fromkeys(["cut", "logarithm", "hirano_imbens", "earlier"], 2)  # the first format to have a kind
SINCE |= dict.fromkeys(["yes_no", "log_link", "few_doses", "panel", "survey", "two_way"], 3)


def survey(n=600):
    """With a category, named groups, a positive and bent dose, and an outcome with a point mass at zero."""
    data = study(n)
    return data.assign(
        y=data["y"].mask(data.index % 6 == 0, 0),
        capped=data["y"].clip(upper=data["y"].quantile(0.85)),
        growth=np.exp(data["y"] / 3),
        t=np.exp(data["t"] / 2),
        passed=np.where(data["y"] > data["y"].median(), "yes", "no"),
        spent=np.exp(data["t"] / 2).mask(data.index % 4 == 0, 0),
        grade=np.exp(data["t"] / 2).round().clip(upper=4),
        region=np.array(["north", "south", "île"])[data.index % 7 % 3],
        side=np.where(data["kind"], "right", "left"),
    )


def answers(result):
    """Of a fit with rows."""
    tables = {
        "curves": result.curves(DOSES),
        "slopes": result.slopes(DOSES),
        "contrast": result.contrast(*DOSES[:2]),
        "coefficients": result.coefficients(),
    }
    numbers = {name: table[["estimate", "se"]].to_numpy() for name, table in tables.items()}
    gps = {} if result._model.schema.fixed_effects else {"gps": result.gps}
    return numbers | {"membership": result.membership} | gps


def kept_answers(folder, kind):
    """Of a kept fit, with the rows that lie beside it."""
    loaded = cldrf.load(folder / f"{kind}.cldrf", rows := folder / "rows.csv")
    return answers(loaded) | {"predicted": loaded.predict(rows, DOSES)["expected"].to_numpy()}


def weights_answers(folder):
    loaded = cldrf.load(folder / "weights.cldrf")
    tables = {"curves": loaded.curves(DOSES), "slopes": loaded.slopes(DOSES), "contrast": loaded.contrast(*DOSES[:2])}
    return {name: table[["estimate", "se"]].to_numpy() for name, table in tables.items()} | {"ess": loaded.ess}


def keep(folder):
    folder.mkdir(exist_ok=True)
    survey().head(12).to_csv(folder / "rows.csv", index=False)
    for name, make in MAKERS.items():
        make(survey()).save(folder / f"{name}.cldrf")
        write(folder / f"{name}.json", kept_answers(folder, name))
    cldrf.independence_weights(survey(), **WEIGHTS).save(folder / "weights.cldrf")
    write(folder / "weights.json", weights_answers(folder))


def write(path, given):
    path.write_text(json.dumps(given, default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    keep(FOLDER / f"format_{FORMAT}")
