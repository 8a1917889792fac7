"""The first pass: it checks the cells, counts each partition's rows, and finds the levels that all are coded by."""

from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa

from cldrf.core import core
from cldrf.data import Schema, keep
from cldrf.data.covariates import check_text_category
from cldrf.data.formula import described
from cldrf.data.labels import Labels
from cldrf.data.numbers import Numbers
from cldrf.data.parsed import Parsed, learn_schema
from cldrf.data.roles import require_rows
from cldrf.data.text import mostly_numbers
from cldrf.distributed.ids import partition_layout, require_whole
from cldrf.distributed.lengths import known_lengths
from cldrf.distributed.picked import Positions, shares_of
from cldrf.distributed.reader import Reader
from cldrf.distributed.tally import MOST_TALLIED, Tally, tally_of
from cldrf.distributed.tasks import Parts, Runner
from cldrf.distributed.trim import trimmed_range
from cldrf.distributed.workers import check_workers
from cldrf.errors import InputError

CHANGED = "The frame gave other rows, or another order, when it was read again. Write it to Parquet first."


@dataclass(frozen=True)
class Scan:
    parts: Parts  # the partitions, not yet read
    reader: Reader
    tally: Tally


def scan(frame: Any, reader: Reader, trim: keep.Trim, runner: Runner, seed: int | None = None) -> Scan:
    """It reads once, or again if numbers turn out to be stored as text or there are singletons.

    With a seed, it also picks the rows of that subsample, if the partitions' lengths are known and no row is set aside.
    """
    shares = None if trim is None else keep.tail_shares(trim)
    check_workers()
    parts = Parts.of(columns := reader.select(frame))
    if seed is not None and len(lengths := known_lengths(columns)) == len(parts.items):
        tally = _tallied(parts, reader, runner, shares_of(core.subsample_positions(sum(lengths), False, seed), lengths))
    else:
        tally = _tallied(parts, reader, runner)
    if numeric := _numbers_as_text(reader, tally):
        reader = replace(reader, as_labels=reader.as_labels | dict.fromkeys(numeric, False))
        tally = _tallied(parts, reader, runner)
    require_rows(sum(tally.inputs))
    tally.screening.report(reader.roles.get("weights"))
    if shares:
        reader = replace(reader, doses=trimmed_range(parts, reader, shares, runner))
        tally = _tallied(parts, reader, runner)
    while (singletons := reader.singletons.with_those_in(tally.ids)) != reader.singletons:
        reader = replace(reader, singletons=singletons)
        tally = _tallied(parts, reader, runner)
    keep.report_singletons(tally.singletons, sum(tally.kept))
    reader = replace(reader, layout=partition_layout(tally.ids, reader.roles))
    # The subsample joins pieces of partitions, which may change a column's type.
    as_labels = {name: name in tally.is_text for name in (*reader.covariates, *_outcome(reader))} | reader.as_labels
    return Scan(parts, replace(reader, as_labels=as_labels), tally)


def require_whole_units(frame: Any, reader: Reader) -> None:
    tally = _tallied(Parts.of(reader.select(frame)), reader, Runner(None))
    require_whole(tally.ids, "unit", reader.roles)


def schema_of(scanned: Scan, formula: str | None) -> Schema:
    """Learnt as from rows in memory, from columns that hold each level once."""
    reader, tally = scanned.reader, scanned.tally
    for name, extremes in tally.extremes.items():
        extremes.refuse_codes(name)
    for name, levels in tally.levels.items():
        if name in reader.covariates and tally.is_text.get(name) and name not in reader.categories:
            check_text_category(name, list(levels), sum(tally.kept))
        if len(levels) == MOST_TALLIED:
            raise InputError(f"Column {name!r} has {MOST_TALLIED:,} levels or more. If it is an ID, leave it out.")
    covariates = [
        _labels(name, tally) if name in tally.is_text else _numbers(name, tally) for name in reader.covariates
    ]
    groups = _labels(reader.roles["groups"], tally) if "groups" in reader.roles else None
    outcome = _labels(reader.roles["outcome"], tally) if reader.roles["outcome"] in tally.is_text else None
    schema = learn_schema(Parsed(outcome, None, None, groups, {}, covariates, 0), reader.roles, formula)
    schema = replace(schema, missing=reader.missing, fingerprint=tally.fingerprint.sums)
    if formula is None:
        return schema
    values = [column.values if isinstance(column, Numbers) else column.codes.astype(float) for column in covariates]
    return described(schema, [np.resize(column, max(map(len, values))) for column in values])


def _tallied(parts: Parts, reader: Reader, runner: Runner, *wanted: list[Positions]) -> Tally:
    tally: Tally = runner.total(parts.map(partial(tally_of, reader), *wanted), add)
    if any(tally.refused):
        first = tally.refused.index(True)
        alone = replace(parts, items=[parts.items[first]])
        runner.total(alone.map(partial(_refuse, reader), [sum(tally.inputs[:first])]), add)
        raise InputError(CHANGED)
    return tally


def _refuse(reader: Reader, part: Any, first: int) -> None:
    reader.parse(part, first)


def _numbers_as_text(reader: Reader, tally: Tally) -> list[str]:
    def are_numbers(name: str) -> bool:
        counts = tally.levels[name]
        return mostly_numbers(pa.array(map(str, counts)), pa.array(counts.values()))

    undecided = [name for name in reader.covariates if name not in (*reader.as_labels, *reader.categories)]
    worded = [name for name in undecided if tally.is_text.get(name)]
    worded += [name for name in _outcome(reader) if name in tally.is_text and name not in reader.as_labels]
    return list(filter(are_numbers, worded))


def _outcome(reader: Reader) -> list[str]:
    return [reader.roles["outcome"]] if "outcome" in reader.roles else []


def _labels(name: str, tally: Tally) -> Labels:
    """A declared order holds only if every partition declares the same, so partitioning cannot change it."""
    orders, used = [order for declared, order in tally.orders if declared == name], tally.levels[name]
    levels = [level for level in orders[0] if level in used] if len(orders) == 1 else list(used)
    return Labels(name, np.arange(len(levels), dtype=np.int32), levels, len(orders) == 1)


def _numbers(name: str, tally: Tally) -> Numbers:
    return Numbers(name, np.array(list(tally.levels.get(name, [1])), np.float64), None)
