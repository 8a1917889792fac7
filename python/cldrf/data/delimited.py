"""The head of a CSV file: where its names are, and how it writes separators and decimals."""

import csv
import re
from collections.abc import Set
from itertools import islice
from pathlib import Path

from cldrf.data.delimited_body import Body, opened
from cldrf.data.names import HEAD_ROWS, count_wanted, find_header
from cldrf.data.table import Table
from cldrf.data.text import decimal_marks
from cldrf.errors import InputError

_SEPARATORS = ",;\t|"


def open_delimited(path: Path, keys: Set[str], encoding: str | None) -> Table:
    encoding = encoding or "utf-8"
    with opened(path, encoding) as text:
        head = [line.removeprefix("\ufeff") for line in islice(text, HEAD_ROWS)]
        if not "".join(head).strip():
            raise InputError(f"{path.name!r} is empty: it has no rows. Export it again.")
        title = find_header([re.split(f'["{_SEPARATORS}]+', line.strip()) for line in head], keys)
        separator = _separator(head[title], keys)
        reader = csv.reader(head[title:], delimiter=separator, skipinitialspace=True)
        names, header_end = next(reader), title + reader.line_num
        decimals = _possible_decimals(decimal_marks({cell for row in reader for cell in row}), separator)
    body = Body(path, encoding, separator, decimals, header_end, len(names))
    body.refuse_swallowed_rows(names, title + 1)
    return Table(names, body.read, body.place, decimals, may_end_in_totals=True, is_untyped=True)


def _separator(header: str, keys: Set[str]) -> str:
    """The one that reveals most of the wanted names. Rows are not asked: decimal commas would mislead."""
    splits = [next(csv.reader([header], delimiter=mark, skipinitialspace=True), []) for mark in _SEPARATORS]
    scores = [(count_wanted(names, keys), len(names)) for names in splits]
    return _SEPARATORS[scores.index(max(scores))]


def _possible_decimals(shown: str, separator: str) -> str:
    if separator == "," and "." in shown:
        return "."
    # Semicolons go with decimal commas too often for 1.234 to be taken on trust.
    return shown or (".," if separator == ";" else "")
