"""The saved document is of its declared type, or it is refused."""

import hashlib
import json
import zipfile
from dataclasses import dataclass

import pytest
from crossing import refusal
from kept_fits import FOLDER

import cldrf
from cldrf.saving import FORMAT
from cldrf.saving.codecs import NUMBER, TEXT, Part, record


@pytest.fixture
def document():
    return json.loads(zipfile.ZipFile(FOLDER / f"format_{FORMAT}" / "mixture.cldrf").read("fit.json"))


@pytest.fixture
def reason(document, tmp_path):
    """Why the document, as it now stands, is refused though its file is intact."""

    def load():
        text = json.dumps(document).encode()
        with zipfile.ZipFile(tmp_path / "fit", "w") as archive:
            archive.writestr("fit.json", text)
            archive.comment = hashlib.sha256(text).hexdigest().encode()
        return refusal(cldrf.load, tmp_path / "fit")

    return load


def one_of_each_record(value, path=(), found=None):
    found = {} if found is None else found
    if isinstance(value, dict):
        found.setdefault(path, value)
        for key, part in value.items():
            one_of_each_record(part, (*path, key), found)
    for item in value if isinstance(value, list) else ():
        one_of_each_record(item, path, found)
    return found


def test_an_unknown_key_is_refused_anywhere(document, reason):
    records = one_of_each_record(document)
    assert len(records) > 25
    for path, part in records.items():
        part["colour"] = 1
        assert f"{'.'.join(path)}, 'colour' is unknown" in reason()
        del part["colour"]


def test_a_missing_key_is_refused_and_named(document, reason):
    cluster = document["fit"]["clusters"][0]
    for part, key in [(cluster["curve"], "coefficients"), (document["settings"], "seed"), (document, "rows")]:
        value = part.pop(key)
        assert f"{key!r} is missing" in reason()
        part[key] = value


@pytest.mark.parametrize(
    ("key", "value"), [("ending", 0), ("ending", "tired"), ("iterations", 1.5), ("objective", "1")]
)
def test_a_value_of_another_type_is_refused(key, value, document, reason):
    document["fit"]["final_run"][key] = value
    assert f"in fit.final_run.{key}, {value!r} is" in reason()


def test_variables_families_and_endings_go_by_name(document):
    terms = document["fit"]["clusters"][0]["outcome_model"]["terms"]
    assert {"dose", "covariate a", "covariate region=île"} <= {factor["variable"] for term in terms for factor in term}
    assert (document["settings"]["dose_family"], document["fit"]["final_run"]["ending"]) == ("normal", "converged")


@dataclass
class Line:
    slope: float
    link: str


def test_an_optional_part_is_left_out_only_where_it_has_its_declared_value():
    codec = record(Line, slope=NUMBER, link=Part(TEXT, absent="identity"))
    for line, saved in [(Line(2, "identity"), {"slope": 2}), (Line(2, "log"), {"slope": 2, "link": "log"})]:
        assert (codec.write(line, {}), codec.read(saved, {})) == (saved, line)


def test_a_member_that_would_not_be_saved_is_an_error():
    with pytest.raises(TypeError, match="link"):
        record(Line, slope=NUMBER)
