"""The rows of a CSV file, read by Arrow."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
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

_BLOCK = 1 << 20  # bytes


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
        with suppress(pa.ArrowInvalid, UnicodeError):
            table = self._parse(columns, verbatim)
            if _may_span_lines(self.path, self.lines_above + len(table)):
                self._check_rows()
            return table
        try:
            return self._parse(columns, verbatim, longest=self._check_rows())
        except pa.ArrowInvalid as error:
            raise InputError(f"{self.path.name!r} cannot be read as CSV: {' '.join(str(error).split())}") from None

    def _parse(self, columns: Sequence[int], verbatim: Collection[int], longest: int = 0) -> Any:
        """The `longest` row is known only once a check has also shown that the ragged lines are blank."""
        names = list(map(str, range(self.width)))
        handler = (lambda _: "skip") if longest else None
        return pyarrow.csv.read_csv(
            self.path,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=self.lines_above,
                encoding=self.encoding,
                use_threads=not longest,
                block_size=_BLOCK + 4 * longest,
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

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """The same rows with their lines, which Arrow does not keep. Slow, so only for what is amiss."""
        with opened(self.path, self.encoding) as text:
            reader = csv.reader(islice(text, self.lines_above, None), delimiter=self.separator)
            line = self.lines_above + 1
            for cells in reader:
                if len(cells) == self.width or "".join(cells).strip():
                    yield line, cells
                line = self.lines_above + reader.line_num + 1

    def _rows_before_blank_end(self) -> int:
        return max((row for row, (_, cells) in enumerate(self._records(), 1) if "".join(cells).strip()), default=0)

    def _check_rows(self) -> int:
        """Gives the length of the longest."""
        longest = 0
        for line, cells in self._records():
            text = self.separator.join(cells)
            if "\n" in text or "\r" in text:
                self.refuse_swallowed_rows(cells, line)
            if len(cells) != self.width:
                raise InputError(
                    f"{self.path.name!r} has {self.width} columns, but line {line} has {len(cells)}. "
                    f"Remove the line if it is a note, or mend its quotes and {self.separator!r} separators."
                )
            longest = max(longest, len(text))
        if not longest:
            raise InputError(f"{self.path.name!r} has a header but no rows. Export it again.")
        return longest

    def refuse_swallowed_rows(self, cells: Sequence[str], line: int) -> None:
        """A note may have several lines too, but not a row's worth of separators to each, with numbers between."""
        number = re.compile(rf"(?m)(^|[{self.separator}])[-+. ]*\d[\d.,eE+-]* *([{self.separator}\r]|$)")
        for cell in cells:
            later = len(re.findall(r"[\r\n]\s*\S", cell))
            if later and number.search(cell) and cell.count(self.separator) >= later * (self.width - 1):
                raise InputError(
                    f"{self.path.name!r} has a stray quote at line {line}, which takes the next lines into its cell. "
                    "Remove it."
                )


@contextmanager
def opened(path: Path, encoding: str) -> Iterator[TextIO]:
    limit = csv.field_size_limit(2**31 - 1)
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding, newline="") as text:
            yield text
    except UnicodeError:
        raise _wrong_encoding(path, encoding) from None
    except LookupError:
        raise InputError(f"encoding={encoding!r} is not known. Give one such as 'cp1252' or 'utf-16'.") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"{path.name!r} cannot be read as CSV: {error}.") from None
    finally:
        csv.field_size_limit(limit)


def _may_span_lines(path: Path, lines_read: int) -> bool:
    """Arrow lets a stray quote swallow lines. Only a file with quotes, and more lines than rows, can have lost any."""

    def blocks() -> Iterator[bytes]:
        with pa.input_stream(path) as stream:
            yield from iter(lambda: stream.read(_BLOCK), b"")

    if not any(b'"' in block for block in blocks()):
        return False
    feeds = returns = 0
    for block in blocks():
        letters = np.frombuffer(block, np.uint8)
        feeds, returns = feeds + int(np.count_nonzero(letters == 10)), returns + int(np.count_nonzero(letters == 13))
    return bool(returns not in (0, feeds) or feeds + (not block.endswith(b"\n")) != lines_read)


def _wrong_encoding(path: Path, encoding: str) -> InputError:
    return InputError(f"{path.name!r} is not {encoding} text. Name its encoding, as in encoding='cp1252' or 'utf-16'.")
