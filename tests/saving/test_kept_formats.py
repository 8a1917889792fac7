import json

import numpy as np
import pytest
from kept_fits import FOLDER, KINDS, MAKERS, SINCE, kept_answers, weights_answers

import cldrf
from cldrf.saving import FORMAT


@pytest.mark.parametrize(
    ("version", "kind"), [(v, kind) for kind in MAKERS for v in range(SINCE.get(kind, 1), FORMAT + 1)]
)
def test_a_fit_saved_by_an_earlier_release_gives_the_answers_it_gave(version, kind, core):
    folder = FOLDER / f"format_{version}"
    now = kept_answers(folder, kind)
    for name, then in json.loads((folder / f"{kind}.json").read_text()).items():
        np.testing.assert_allclose(now[name], then, rtol=1e-6, atol=1e-9, err_msg=name)
    assert f"responds to {KINDS.get(kind, {}).get('dose', 't')}:" in str(cldrf.load(folder / f"{kind}.cldrf"))


@pytest.mark.parametrize("version", range(3, FORMAT + 1))
def test_saved_independence_weights_give_the_answers_they_gave(version):
    now = weights_answers(folder := FOLDER / f"format_{version}")
    for name, then in json.loads((folder / "weights.json").read_text()).items():
        np.testing.assert_allclose(now[name], then, rtol=1e-6, atol=1e-9, err_msg=name)
