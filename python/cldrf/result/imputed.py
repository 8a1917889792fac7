"""The curves of several imputed tables, as one."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from statistics import median_low
from typing import Any

import numpy as np

from cldrf.data.sample import Floats
from cldrf.records import ClusterSize
from cldrf.result import rubin
from cldrf.result.curves import Estimates, Linear, Strengths
from cldrf.result.intervals import Degrees
from cldrf.result.model import Model

_BETWEEN = "between"  # the key of each table's departure from the mean, which any linear step carries along


@dataclass(frozen=True)
class Imputed(Model):
    """What is no estimate, such as the search and the checks, is that of the first table that chose this count."""

    tables: Sequence[Model] = ()
    matches: Sequence[Sequence[int]] = ()  # for each table, its own number of each cluster
    counts: Sequence[int] = ()  # the number of clusters that each table chose by itself

    @classmethod
    def of(cls, tables: Sequence[Model], matches: Sequence[Sequence[int]], counts: Sequence[int]) -> Imputed:
        first = tables[counts.index(tables[0].n_clusters)]
        clusters = [
            replace(
                cluster, size=_mean_size(first, [(each, own[c]) for each, own in zip(tables, matches, strict=True)])
            )
            for c, cluster in enumerate(first.clusters)
        ]
        members = {field.name: getattr(first, field.name) for field in fields(Model)}
        members["summary"] = replace(first.summary, clusters=clusters)
        return cls(**members, tables=tables, matches=matches, counts=counts)

    @property
    def n_imputations(self) -> int:
        return len(self.tables)

    @cached_property
    def pooled(self) -> Model | None:
        if self.n_clusters == 1 and not self.settings.groups:
            return self
        return _in_their_order([table.pooled for table in self.tables])

    @cached_property
    def levels(self) -> Model | None:
        return _in_their_order([table.levels for table in self.tables])

    @property
    def knows_slopes(self) -> bool:
        return all(table.knows_slopes for table in self.tables)

    def each(self, cluster: int) -> list[tuple[Model, int]]:
        """Each table, with its own number of the cluster."""
        return [(table, own[cluster]) for table, own in zip(self.tables, self.matches, strict=True)]

    def percentile(self, cluster: int, percent: int) -> float:
        return median_low(table.percentile(own, percent) for table, own in self.each(cluster))

    def supported(self, cluster: int, doses: Floats) -> Any:
        return np.mean([table.supported(own, doses) for table, own in self.each(cluster)], axis=0) >= 0.5

    def curve(self, cluster: int, doses: Floats) -> Linear:
        return self._mean(Model.curve, cluster, doses)

    def slope(self, cluster: int, doses: Floats) -> Linear:
        return self._mean(Model.slope, cluster, doses)

    def estimates(self, linear: Linear) -> Estimates:
        parts = []
        for place, table in enumerate(self.tables):
            own = {key[1]: values for key, values in linear.gradients.items() if key != _BETWEEN and key[0] == place}
            parts.append(table.estimates(Linear(linear.gradients[_BETWEEN][:, place], own)))
        return rubin.combined(parts)._replace(estimate=linear.estimate)

    def errors(self, linear: Linear) -> Floats:
        return self.estimates(linear).errors

    def freedom_of(self, linear: Linear) -> Degrees:
        return self.estimates(linear).freedom

    def average_slope(self, cluster: int) -> Estimates:
        return rubin.combined([table.average_slope(own) for table, own in self.each(cluster)])

    def strengths(self, cluster: int) -> Strengths:
        parts = [table.strengths(own) for table, own in self.each(cluster)]
        names = [name for name in parts[0].covariates if all(name in part.covariates for part in parts)]
        shares = [
            np.stack([part.dose_shares, part.outcome_shares])[:, list(map(part.covariates.index, names))]
            for part in parts
        ]
        outcome, dose = np.mean([(part.outcome_variance, part.dose_variance) for part in parts], axis=0)
        return Strengths(outcome, dose, names, *np.mean(shares, axis=0))

    def own_cautions(self) -> Iterator[str]:
        if len(chosen := Counter(self.counts)) > 1:
            counts = ", ".join(f"{count} in {tables}" for count, tables in chosen.most_common())
            yield (
                f"The imputed tables disagree on the number of clusters ({counts} of them). All were given "
                f"{self.n_clusters}, and the intervals take that as known."
            )
        if self.ending == "converged" and (unfinished := sum(table.ending != "converged" for table in self.tables)):
            yield f"The fit did not converge in {unfinished} of the imputed tables. See each in imputations."

    def _mean(self, quantity: Callable[[Model, int, Floats], Linear], cluster: int, doses: Floats) -> Linear:
        parts = [quantity(table, own, doses) for table, own in self.each(cluster)]
        estimates = np.column_stack([part.estimate for part in parts])
        gradients: dict[Any, Floats] = {
            (place, key): gradient for place, part in enumerate(parts) for key, gradient in part.gradients.items()
        }
        estimate = estimates.mean(axis=1)
        return Linear(estimate, gradients | {_BETWEEN: estimates - estimate[:, None]}, parts[0].limits)


def _in_their_order(tables: Sequence[Any]) -> Imputed | None:
    """None unless all the tables have a model, with one count."""
    if not all(tables) or len(set(counts := [table.n_clusters for table in tables])) > 1:
        return None
    return Imputed.of(tables, [range(count) for count in counts], counts)


def _mean_size(first: Model, clusters: Sequence[tuple[Model, int]]) -> ClusterSize:
    """Each table is standardised in its own way."""
    sizes = [(table.outcome, table.clusters[own].size) for table, own in clusters]
    alike = [
        replace(size, mean_outcome=first.outcome.standardise(own.restore(size.mean_outcome))) for own, size in sizes
    ]
    return ClusterSize(*np.mean([list(vars(size).values()) for size in alike], axis=0).tolist())
