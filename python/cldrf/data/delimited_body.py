"""The rows of a CSV file, read by Arrow."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cldrf.data.field import Cells, cells_of, is_text
from cldrf.data.text import MISSING, without_marks
from cldrf.errors import InputError


@dataclass(frozen=True)
class Body:
    path: Path
    encoding: str
    separator: str
    decimals: str
    lines_above: int
    width: int

    def read(self, columns: Sequence[int], verbatim: Collection[int]) -> list[Cells]:
        table = self._checked_table(columns, columns if len(self.decimals) > 1 else verbatim)
        if pa.binary() in table.schema.types:
            raise _wrong_encoding(self.path, self.encoding)
        if len(table) and not any(column[-1].is_valid for column in table.columns):
            table = table.slice(0, self._rows_before_blank_end())
        cells = [cells_of(column, self.path.name) for column in table.columns]
        return [without_marks(column) if is_text(column) else column for column in cells]

    def place(self, row: int) -> str:
        line, _ = next(islice(self._records(), row, None))
        return f"line {line}"

    def _checked_table(self, columns: Sequence[int], verbatim: Collection[int]) -> Any:
        # Arrow lets a quote that is never closed swallow the rest of the file.
        if _count_quotes(self.path) % 2:
            self._check_rows(strict=True)
        try:
            return self._parse(columns, verbatim, skip_ragged=False)
        except pa.ArrowInvalid, UnicodeError:
            self._check_rows(strict=False)
        try:
            return self._parse(columns, verbatim, skip_ragged=True)  # The check has shown that they are blank.
        except pa.ArrowInvalid as error:
            raise InputError(f"{self.path.name!r} cannot be read as CSV: {' '.join(str(error).split())}") from None

    def _parse(self, columns: Sequence[int], verbatim: Collection[int], skip_ragged: bool) -> Any:
        names = list(map(str, range(self.width)))
        handler = (lambda _: "skip") if skip_ragged else None
        return pyarrow.csv.read_csv(
            self.path,
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=self.lines_above, encoding=self.encoding, use_threads=not skip_ragged
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, invalid_row_handler=handler),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[column] for column in columns],
                column_types={names[column]: pa.string() for column in verbatim},
                null_values=MISSING,
                strings_can_be_null=True,
                decimal_point="," if self.decimals == "," else ".",
            ),
        )

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """The same rows with their lines, which Arrow does not keep. Slow, so only for what is amiss."""
        with opened(self.path, self.encoding) as text:
            reader = csv.reader(islice(text, self.lines_above, None), delimiter=self.separator, strict=strict)
            line = self.lines_above + 1
            try:
                for cells in reader:
                    if len(cells) == self.width or "".join(cells).strip():
                        yield line, cells
                    line = self.lines_above + reader.line_num + 1
            except csv.Error as error:
                raise InputError(f"{self.path.name!r} has a stray quote at line {line} ({error}). Remove it.") from None

    def _rows_before_blank_end(self) -> int:
        return max((row for row, (_, cells) in enumerate(self._records(), 1) if "".join(cells).strip()), default=0)

    def _check_rows(self, strict: bool) -> None:
        line = None
        for line, cells in self._records(strict):
            if len(cells) != self.width:
                raise InputError(
                    f"{self.path.name!r} has {self.width} columns, but line {line} has {len(cells)}. "
                    f"Remove the line if it is a note, or mend its quotes and {self.separator!r} separators."
                )
        if line is None:
            raise InputError(f"{self.path.name!r} has a header but no rows. Export it again.")


@contextmanager
def opened(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding, newline="") as text:
            yield text
    except UnicodeError:
        raise _wrong_encoding(path, encoding) from None
    except LookupError:
        raise InputError(f"encoding={encoding!r} is not known. Give one such as 'cp1252' or 'utf-16'.") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"{path.name!r} cannot be read as CSV: {error}.") from None


def _count_quotes(path: Path) -> int:
    with opened(path, "latin-1") as text:
        blocks = iter(lambda: text.buffer.read(1 << 18), b"")
        return sum(int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"'))) for block in blocks)


def _wrong_encoding(path: Path, encoding: str) -> InputError:
    return InputError(f"{path.name!r} is not {encoding} text. Name its encoding, as in encoding='cp1252' or 'utf-16'.")
