"""A user's first hour. It needs an installed cldrf and none of its extras, and writes into the current folder."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

import cldrf
from cldrf.examples import BIKES

assert Path(cldrf.__file__).is_relative_to(sys.prefix), f"{cldrf.__file__} is not an installed copy"

fit = cldrf.fit(BIKES, outcome="casual_share", dose="temperature", covariates=["humidity", "wind", "weather", "year"])
curves = fit.curves()
assert fit.n_clusters == 2 and np.isfinite(curves[["estimate", "band_lower", "band_upper"]].to_numpy()).all()

fit.plot().savefig("curves.png")
fit.report("report.html")
assert "casual_share" in Path("report.html").read_text(encoding="utf-8")

fit.save("fit.cldrf")
assert cldrf.load("fit.cldrf").curves().equals(curves)

subprocess.run([Path(sysconfig.get_path("scripts"), "cldrf"), "demo"], check=True)
assert np.allclose(cldrf.load("cldrf-demo/fit.cldrf").curves()["estimate"], curves["estimate"])
