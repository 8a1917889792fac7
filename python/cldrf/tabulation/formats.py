"""A table of text as LaTeX and HTML, by pandas' Styler, and for Word, by python-docx."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cldrf.output import replacing

if TYPE_CHECKING:
    import pandas as pd

type Lines = Sequence[Sequence[str]]
type Path = str | os.PathLike[str]

_MINUS = "\N{MINUS SIGN}"
_SPACES = re.compile(r"[\s\x00-\x1f\x7f\ufffe\uffff]+")
# pandas leaves these, which LaTeX's default font prints as other signs.
_LATEX = str.maketrans({_MINUS: "$-$", "†": r"\dag{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"})
_RULE = "1px solid"


@dataclass(frozen=True, repr=False)
class Table:
    """Fits side by side. Print it to see it. In every format, names are text and never markup."""

    headings: Sequence[str]
    estimates: Lines
    facts: Lines
    note: str

    def __repr__(self) -> str:
        return f"{self.to_pandas().to_string()}\n\n{self.note}"

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_pandas(self) -> pd.DataFrame:
        """The cells, as text."""
        import pandas as pd

        lines = [*self.estimates, *self.facts]
        return pd.DataFrame([line[1:] for line in lines], [line[0] for line in lines], list(self.headings[1:]))

    def to_latex(self, path: Path | None = None) -> str:
        """A `tabular` that needs the package booktabs. With a `path`, it is written there too."""
        columns = len(self.headings)
        text = self._styler("latex").to_latex(hrules=True, column_format="l" + "c" * (columns - 1))
        lines = text.translate(_LATEX).splitlines()
        lines.insert(-2 - len(self.facts), r"\midrule")
        note = self.note.replace("%", r"\%").translate(_LATEX)
        lines.insert(-1, rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {note}}} \\")
        return _written("\n".join(lines) + "\n", path)

    def to_html(self, path: Path | None = None) -> str:
        """A table with its own style. With a `path`, it is written there too."""
        rules = {
            "": f"border-collapse: collapse; border-top: {_RULE}; border-bottom: {_RULE}",
            "th, td": "padding: 0.1em 0.8em; text-align: center",
            "td.col0": "text-align: left",
            f"td.row0, td.row{len(self.estimates)}": f"border-top: {_RULE}",
            "caption": "caption-side: bottom; text-align: left; font-size: smaller",
        }
        styles = [{"selector": selector, "props": rule} for selector, rule in rules.items()]
        text = self._styler("html").set_table_styles(styles).set_caption(html.escape(self.note)).to_html()
        return _written(text.encode("ascii", "xmlcharrefreplace").decode(), path)  # It declares no encoding.

    def to_docx(self, path: Path) -> None:
        """Write a Word document with the table in it."""
        from docx import Document
        from docx.enum.text import WD_ALIGN_PARAGRAPH

        document, lines = Document(), self._typeset()
        table = document.add_table(len(lines), len(self.headings), "Table Grid")
        for row, line in zip(table.rows, lines, strict=True):
            for column, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
                cell.paragraphs[0].add_run(text).bold = line is lines[0]
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER if column else WD_ALIGN_PARAGRAPH.LEFT
        document.add_paragraph(self.note)
        document.core_properties.author = document.core_properties.comments = ""
        with replacing(path) as temporary:
            document.save(str(temporary))

    def _typeset(self) -> list[list[str]]:
        estimates = [[name, *(cell.replace("-", _MINUS) for cell in cells)] for name, *cells in self.estimates]
        return [[_SPACES.sub(" ", text) for text in line] for line in (self.headings, *estimates, *self.facts)]

    def _styler(self, escape: Any) -> Any:
        import pandas as pd

        headings, *lines = self._typeset()
        styler = pd.DataFrame(lines, columns=headings).style.set_uuid("cldrf")
        return styler.hide().format(escape=escape).format_index(escape=escape, axis="columns")


def _written(text: str, path: Path | None) -> str:
    if path is not None:
        with replacing(path) as temporary:
            temporary.write_text(text, encoding="utf-8")
    return text
