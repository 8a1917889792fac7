"""The input path on one partition. What only all rows together can decide is left to `scan`."""

import dataclasses
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cldrf.data import Column, Rows, Schema, keep
from cldrf.data.events import is_worded
from cldrf.data.expressions import computed
from cldrf.data.field import Field, cells_of, is_categorical, is_named, is_text, position
from cldrf.data.ids import coded_ids
from cldrf.data.labels import Labels
from cldrf.data.layout import Layout
from cldrf.data.missing import marked
from cldrf.data.parsed import Parsed, coded, parse, screened, within_doses
from cldrf.data.schema import Missing, is_id
from cldrf.distributed.ids import Singletons


@dataclass(frozen=True)
class Reader:
    roles: dict[str, str]
    covariates: tuple[str, ...]
    columns: dict[str, Any]  # the frame's own spelling of each name
    categories: frozenset[str]  # the covariates that a formula wraps in C()
    as_labels: dict[str, bool]  # where the type of a covariate or the outcome is not to decide
    sources: dict[str, list[str]]  # the columns behind each role's name, which may be an expression
    missing: Missing
    doses: tuple[float, float] | None = None  # what trimming leaves
    singletons: Singletons = dataclasses.field(default_factory=Singletons)
    layout: Layout = dataclasses.field(default_factory=Layout)

    def select(self, frame: Any) -> Any:
        """Only the columns that are used, so that Dask reads no others."""
        return frame[list(dict.fromkeys(self.columns.values()))]

    def field(self, part: Any, name: str, first: int = 0) -> Field:
        if name not in self.columns:
            return computed(name, [self.field(part, source, first) for source in self.sources[name]])
        cells = cells_of(part[self.columns[name]], name)
        return marked(Field(name, cells, lambda row: position(first + row)), self.missing)

    def parse(self, part: Any, first: int = 0) -> tuple[Parsed, keep.Screening]:
        """`first` is the number of input rows before this partition, for messages. It may keep no row."""
        fields = [self.field(part, name, first) for name in self.covariates]
        as_labels = [self.as_labels.get(field.name, self._may_be_labels(field)) for field in fields]
        roles = {role: self.field(part, name, first) for role, name in self.roles.items()}
        outcome = roles.get("outcome")
        labelled = ["outcome"] if outcome and self.as_labels.get(outcome.name, is_worded(outcome.cells)) else []
        parsed, screening = screened(parse(roles, fields, as_labels, labelled))
        return self.singletons.set_aside(within_doses(parsed, *self.doses) if self.doses else parsed), screening

    def rows(self, part: Any, schema: Schema) -> Rows:
        parsed, _ = self.parse(part)
        if parsed.n_rows:
            return coded(parsed, schema, self.layout)
        return replace(self.no_rows(schema), kept=parsed.kept, n_input=parsed.n_input)

    def no_rows(self, schema: Schema) -> Rows:
        none, codes = np.empty(0), np.empty(0, np.int32)
        ids = {role: Labels(name, codes, []) for role, name in self.roles.items() if is_id(role)}
        units, others = coded_ids(ids, None, self.layout)
        return Rows(schema, none, none, (Column(none),) * len(schema.columns), None, codes, units, None, 0, 0, others)

    def _may_be_labels(self, field: Field) -> bool:
        return is_categorical(field.cells) or (is_named if field.name in self.categories else is_text)(field.cells)
