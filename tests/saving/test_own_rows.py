"""A loaded fit takes its own rows, and no others."""

import numpy as np
import pytest
from crossing import fit, refusal, study
from kept_fits import FOLDER
from partitioned import cut

import cldrf

DATA = study(300).assign(site=np.resize(["north", "south", "east"], 300))
OTHERS = {
    "fewer rows": (DATA[1:], "299 rows"),
    "another study": (study(300, seed=1).assign(site=DATA.site), "dose differs"),
    "one edit": (DATA.assign(y=DATA.y + (DATA.index == 7)), "outcome differs"),
    "a column out of line": (DATA.assign(a=DATA.a.to_numpy()[::-1]), "'a' differs"),
    "other labels": (DATA.assign(site=np.roll(DATA.site, 1)), "'site' differs"),
    "other weights": (DATA.assign(w=1.0), "weights differs"),
}


@pytest.fixture(scope="module", params=[lambda table: table, lambda table: cut(table, 100)], ids=["memory", "dask"])
def saved(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "fit.cldrf"
    fit(request.param(DATA), covariates=["a", "site"], weights="w").save(path)
    return path


@pytest.mark.parametrize("other", OTHERS)
def test_other_rows_are_refused_by_what_differs(other, saved):
    rows, cause = OTHERS[other]
    assert cause in refusal(cldrf.load, saved, rows)
    assert cause in refusal(cldrf.load(saved).balance, data=cut(rows, 150))


def test_its_own_rows_are_known_in_another_order_and_in_single_precision(saved):
    shuffled = DATA.sample(frac=1, random_state=0).astype(dict.fromkeys("ytaw", "float32"))
    np.testing.assert_array_equal(cldrf.load(saved, shuffled).labels, cldrf.load(saved, DATA).labels[shuffled.index])


def test_a_fit_saved_without_a_fingerprint_warns_of_another_number_of_rows():
    with pytest.warns(cldrf.DataWarning, match="not the table that was fitted: it gives 12 rows"):
        cldrf.load(FOLDER / "format_3" / "mixture.cldrf", FOLDER / "format_3" / "rows.csv")
