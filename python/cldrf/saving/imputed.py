"""The document of imputed tables' fits: each one's own whole document, and how their clusters match."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cldrf.result import Curves
from cldrf.result.imputed import Imputed
from cldrf.saving.codecs import WHOLE, Mismatch, Part, list_of, plain, record
from cldrf.saving.document import FORMAT, document_of

KEY = "imputations"


@dataclass(frozen=True)
class _Imputation:
    document: dict[str, Any]
    matches: Sequence[int]
    count: int


_IMPUTATIONS = list_of(
    record(
        _Imputation,
        fit=Part(plain(dict), "document"),
        own_number_of_each_cluster=Part(list_of(WHOLE), "matches"),
        clusters_chosen=Part(WHOLE, "count"),
    )
)


def imputed_document(curves: Imputed) -> dict[str, Any]:
    parts = map(_Imputation, map(document_of, curves.tables), curves.matches, curves.counts, strict=True)
    return {"format": FORMAT, KEY: _IMPUTATIONS.write(parts, {})}


def imputed_in(document: dict[str, Any], read: Callable[[dict[str, Any]], Curves]) -> Imputed:
    parts = _IMPUTATIONS.read(document[KEY], {})
    tables: list[Any] = [read(part.document) for part in parts]
    if len(parts) < 2 or any(sorted(part.matches) != list(range(tables[0].n_clusters)) for part in parts):
        raise Mismatch("the imputed tables' clusters do not match")
    return Imputed.of(tables, [part.matches for part in parts], [part.count for part in parts])
