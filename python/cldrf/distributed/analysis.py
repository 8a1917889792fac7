"""From a Dask frame to a fit's model and handle."""

from dataclasses import replace
from functools import partial
from typing import Any

from cldrf.core import core, progress
from cldrf.data import Sample
from cldrf.data.checks import require_varying_dose
from cldrf.data.magnitudes import check_magnitudes
from cldrf.distributed.folder import naming_damage
from cldrf.distributed.frame import open_partitioned, requested
from cldrf.distributed.handle import LazyHandle
from cldrf.distributed.scan import scan, schema_of
from cldrf.distributed.source import Coder, Source
from cldrf.distributed.tasks import Runner
from cldrf.links import suited
from cldrf.options import Settings, completed, with_doses
from cldrf.result import Model
from cldrf.suitability import check_fit, unit_in_several_groups


def analyse_partitions(
    data: Any, settings: Settings, threads: int, covariates: Any, trim: Any, **roles: Any
) -> tuple[Model, LazyHandle]:
    frame = open_partitioned(data)
    reader, formula = requested(frame, covariates, roles)
    with progress() as show, naming_damage(data, reader.columns.values()):
        # A formula's columns are checked as the subsample is picked, and only the scan can tell how to compute them.
        scanned = scan(frame, reader, trim, runner := Runner(show), None if formula else settings.seed)
        schema = schema_of(scanned, formula)
        if schema.unit and schema.groups and not scanned.tally.ids.lies_within("unit", "groups"):
            raise unit_in_several_groups(schema)
        outcomes = (0, 1) if schema.event else scanned.tally.outcomes
        settings = with_doses(completed(settings, schema, trim), scanned.tally.doses)
        settings, schema = suited(settings, schema, outcomes)
        coder = Coder(scanned.reader, schema, () if settings.clusterer == "paper" else None)
        source = Source(scanned, coder, runner, partial(_inspect, settings))
        summary = core.analyse(source, settings, threads, show)
    dropped = sum(scanned.tally.inputs) - source.rows
    model = Model(schema, settings, source.rows, dropped, summary, n_singletons=scanned.tally.singletons)
    return model, LazyHandle(frame, scanned, replace(coder, moves=source.moves), threads, source.subsample)


def _inspect(settings: Settings, sample: Sample) -> None:
    """It sees the search's subsample, with each column's extremes added."""
    check_magnitudes(sample)
    require_varying_dose(sample)
    check_fit(settings, sample)
