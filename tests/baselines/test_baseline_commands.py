import re
from pathlib import Path

import pandas as pd
import pytest
from crossing import study
from numpy.testing import assert_allclose

import cldrf
from cldrf.cli import main


@pytest.mark.parametrize(
    ("command", "estimator", "options"),
    [
        ("fit", cldrf.fit, {"dose_model": "lognormal"}),
        ("hirano-imbens", cldrf.hirano_imbens, {"dose_model": "gamma", "terms": "gps", "trim": 0.05}),
        ("independence-weights", cldrf.independence_weights, {"penalty": 1, "groups": "kind", "weights": "w"}),
    ],
)
def test_a_command_prints_and_writes_what_its_function_gives(command, estimator, options, tmp_path, capsys):
    study(300).eval("t = t + 5").to_csv(path := tmp_path / "study.csv", index=False)
    options = {"outcome": "y", "dose": "t", "covariates": "a"} | options
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert main([command, str(path), *flags, "--out", str(tmp_path / "out")]) == 0
    expected = estimator(path, **options)
    assert repr(expected) in capsys.readouterr().out
    assert_allclose(pd.read_csv(tmp_path / "out" / "curves.csv").estimate, expected.curves().estimate)
    assert_allclose(cldrf.load(tmp_path / "out" / "fit.cldrf").curves().estimate, expected.curves().estimate)
    assert f"cldrf.{estimator.__name__}(" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    if command == "independence-weights":
        assert_allclose(pd.read_csv(tmp_path / "out" / "weights.csv").weight, expected.weights)


def test_the_manuals_examples_run(capsys):
    page = (Path(__file__).parents[2] / "docs" / "baselines.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.count("estimate") == 3
