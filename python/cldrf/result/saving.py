"""The saved format: a zip file with one JSON document. Its checksum reveals damage, and nothing in it is code."""

from __future__ import annotations

import hashlib
import json
import os
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from cldrf.data import Schema
from cldrf.errors import InputError
from cldrf.output import replacing
from cldrf.result.model import Model

FORMAT = 2  # adds limits and coarse logarithms to the mixture. A document without them has none, so needs no migration
_DOCUMENT = "fit.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    OSError,
)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    document = {"format": FORMAT} | {field.name: getattr(model, field.name) for field in fields(model)}
    text = json.dumps(document, default=_encode).encode()
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        # A ZipInfo carries no time of day, so equal fits give equal files.
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, zipfile.ZIP_DEFLATED, compresslevel=1)
        archive.comment = _seal(text)


def load_model(path: str | os.PathLike[str]) -> Model:
    name, path = repr(os.fspath(path)), Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            text = archive.read(_DOCUMENT)
            document = json.loads(text, object_hook=_decode)
            if (version := document.pop("format")) <= FORMAT:
                if archive.comment != _seal(text):
                    raise ValueError("the document was changed after it was saved")
                return Model(**document | {"schema": Schema.from_dict(document["schema"])})
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged, or is not a saved cldrf fit. Save the fit again.") from error
    raise InputError(
        f"{name} was saved by a newer version of cldrf (format {version}; this one reads up to {FORMAT}). "
        "Upgrade cldrf."
    )


def _seal(text: bytes) -> bytes:
    """The core trusts the summary's sizes. The zip's own checksum would pass a document edited and zipped again."""
    return hashlib.sha256(text).hexdigest().encode()


def _encode(value: Any) -> Any:
    if isinstance(value, Schema):
        return value.to_dict()
    return {"array_shape": value.shape, "values": value.ravel().tolist()}


def _decode(record: dict[str, Any]) -> Any:
    if record.keys() != {"array_shape", "values"}:
        return record
    # In the core's layout, so that products round as they did before saving.
    return np.asfortranarray(np.array(record["values"], np.float64).reshape(record["array_shape"]))
