"""The R package as a whole. Its own tests, in r-bridge/cldrf/tests, run under R CMD check."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.unsanitized

# All that CRAN checks, but for what asks the network or depends on how busy the machine is.
CHECK = {
    "_R_CHECK_CRAN_INCOMING_REMOTE_": "false",
    "_R_CHECK_SYSTEM_CLOCK_": "false",
    "_R_CHECK_EXAMPLE_TIMING_THRESHOLD_": "600",
    "_R_CHECK_TESTS_NLINES_": "0",
}


def test_r_cmd_check_has_nothing_to_note(run_r, tarball, tmp_path):
    options = "--as-cran", "--no-manual", "--no-vignettes"  # The build has run the vignette.
    log = run_r("R", "CMD", "check", *options, tarball, cwd=tmp_path, **CHECK)
    assert "Status: OK" in log, log
    tests = (tmp_path / "cldrf.Rcheck" / "tests" / "testthat.Rout").read_text(encoding="utf-8")
    assert "FAIL 0 | WARN 0 | SKIP 0" in tests, tests


def test_the_manual_s_examples_run_without_a_warning(rscript, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "r.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```r\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    claim = "stopifnot(mean((fit$labels == 2) == (days$day == 'off')) > 0.9)"
    assert "2 clusters found" in rscript("\n".join(["options(warn = 2)", *examples, claim]), tmp_path)
