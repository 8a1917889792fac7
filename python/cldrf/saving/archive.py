"""The saved file: a zip file with one JSON document. Its checksum reveals damage, and nothing in it is code."""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

from cldrf.errors import InputError
from cldrf.output import replacing
from cldrf.result import Curves
from cldrf.result.imputed import Imputed
from cldrf.saving.codecs import Mismatch
from cldrf.saving.document import FORMAT, curves_in, document_of
from cldrf.saving.imputed import KEY, imputed_document, imputed_in
from cldrf.saving.migration import migrated

_ENTRY = "fit.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    OSError,
)


def save_curves(curves: Curves, path: str | os.PathLike[str]) -> None:
    text = json.dumps(imputed_document(curves) if isinstance(curves, Imputed) else document_of(curves)).encode()
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        # A ZipInfo carries no time of day, so equal fits give equal files.
        archive.writestr(zipfile.ZipInfo(_ENTRY), text, zipfile.ZIP_DEFLATED, compresslevel=1)
        archive.comment = _seal(text)


def load_curves(path: str | os.PathLike[str]) -> Curves:
    name, path = repr(os.fspath(path)), Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            text = archive.read(_ENTRY)
            document = json.loads(text)
            if (version := document["format"]) <= FORMAT:
                if archive.comment != _seal(text):
                    raise ValueError("the document was changed after it was saved")
                return imputed_in(document, _read) if KEY in document else _read(document)
        except Mismatch as error:
            raise InputError(
                f"{name} cannot be read: in {'.'.join(error.path) or 'the document'}, {error}. "
                "If a newer version of cldrf saved it, upgrade. Otherwise save the fit again."
            ) from error
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged, or is not a saved cldrf fit. Save the fit again.") from error
    raise InputError(
        f"{name} was saved by a newer version of cldrf (format {version}; this one reads up to {FORMAT}). "
        "Upgrade cldrf."
    )


def _read(document: dict[str, Any]) -> Curves:
    version = document.pop("format")
    return curves_in(migrated(document, version))


def _seal(text: bytes) -> bytes:
    """The core trusts the summary's sizes. The zip's own checksum would pass a document edited and zipped again."""
    return hashlib.sha256(text).hexdigest().encode()
