"""Local regressions under independence weights, as `Curves`: from the rows, or once saved from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from cldrf.core import core
from cldrf.data.checks import FEW_DOSES
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.errors import InputError
from cldrf.records import Standardisation
from cldrf.records.independence import LocalCurve
from cldrf.result.curves import Curves, Linear
from cldrf.result.intervals import root_of
from cldrf.weighting.gaps import bridged
from cldrf.weighting.stratum import Stratum

_MOST_DOSES = 500  # each is a regression of its own, and all have one covariance matrix
_FARTHEST_DOSE = 100  # ranges of the data's doses; from further off they all look like one
_TABULATED_PERCENTS = (1, *range(5, 100, 5), 99)
_ONE_DOSE = 1e-9  # ranges; doses that are closer differ by rounding
_FINE_DOSES, _FINE_WORK = 2000, 10**7  # at most: doses, and doses times rows


@dataclass(frozen=True, eq=False)
class Tabulated:
    doses: Floats
    values: LocalCurve
    gap_starts: Floats = field(default_factory=partial(np.empty, 0))
    gap_ends: Floats = field(default_factory=partial(np.empty, 0))
    # What the spline misses, at evenly spaced doses: a window of the nearest rows puts small kinks in the curve.
    ripples: Floats = field(default_factory=partial(np.empty, 0))

    @classmethod
    def of(cls, stratum: Stratum, doses: Floats) -> Tabulated:
        """Ripples fade as rows are added. They keep three digits, too few to give away a row."""
        table = cls(doses, stratum.smooth(doses), *stratum.gaps)
        count = min(_FINE_DOSES, _FINE_WORK // len(stratum.dose))
        if count < 2 * len(doses) or len(stratum.values) <= FEW_DOSES:
            return table
        fine = np.linspace(doses[0], doses[-1], count)
        splined = core.interpolation(doses, fine) @ table.values.estimates
        missed = stratum.smooth(fine, with_covariance=False).estimates - splined
        return replace(table, ripples=np.array([float(f"{each:.3g}") for each in missed]))

    def curve(self, doses: Floats) -> LocalCurve:
        return bridged(self._smooth, doses, *self.gaps)

    @property
    def gaps(self) -> tuple[Floats, Floats]:
        return self.gap_starts, self.gap_ends

    def _smooth(self, doses: Floats) -> LocalCurve:
        weights, values = core.interpolation(self.doses, doses), self.values
        both, estimates = np.kron(np.eye(2), weights), weights @ values.estimates
        if self.ripples.size:
            fine = np.linspace(self.doses[0], self.doses[-1], len(self.ripples))
            estimates += np.interp(doses, fine, self.ripples) * ~np.isin(doses, self.doses)
        return LocalCurve(estimates, weights @ values.slopes, both @ values.covariance @ both.T)


@dataclass(frozen=True, eq=False)
class LocalCluster:
    weight: float
    effective: float  # rows, before the independence weights
    ess: float  # and after
    criterion: float
    exact: bool
    freedom: int | None
    dose_percentiles: Floats  # the 1st to the 99th
    source: Stratum | Tabulated

    @classmethod
    def of(cls, stratum: Stratum) -> LocalCluster:
        found = stratum.solution
        percentiles = np.percentile(stratum.dose, range(1, 100), method="inverted_cdf", weights=stratum.base)
        sizes = float(stratum.base.sum()), stratum.effective, found.ess
        return cls(*sizes, found.criterion, found.exact, stratum.freedom, percentiles, stratum)


@dataclass(frozen=True, eq=False)
class _Values:
    """One cluster's curve or slope at some doses. A local curve has no parameters but these."""

    cluster: int
    doses: Floats
    are_slopes: bool
    covariance: Floats  # of the estimates, then the slopes

    def places(self, first: int, total: int) -> range:
        """In the covariance at `total` doses, among which these start at `first`."""
        start = first + total * self.are_slopes
        return range(start, start + len(self.doses))


@dataclass(frozen=True)
class LocalCurves(Curves):
    penalty: float
    span: float | None
    dose_range: Standardisation  # the doses' mean, and their largest less their least
    group_names: Sequence[Level]  # in the clusters' order
    independent: bool  # no two clusters share a row or a unit
    clusters: Sequence[LocalCluster]

    @property
    def cluster_weights(self) -> list[float]:
        return [cluster.weight for cluster in self.clusters]

    @property
    def groups(self) -> Sequence[Level]:
        return self.group_names

    @property
    def dose(self) -> Standardisation:
        return self.dose_range

    @property
    def jointly_known(self) -> bool:
        return self.independent or self.n_clusters == 1

    def percentile(self, cluster: int, percent: int) -> float:
        return float(self.clusters[cluster].dose_percentiles[percent - 1])

    def supported(self, cluster: int, doses: Floats) -> Any:
        starts, ends = (each[:, None] for each in self.clusters[cluster].source.gaps)
        return self.in_range(cluster, doses) & ~((starts < doses) & (doses < ends)).any(axis=0)

    def curve(self, cluster: int, doses: Floats) -> Linear:
        return self._linear(cluster, doses, slopes=False)

    def slope(self, cluster: int, doses: Floats) -> Linear:
        return self._linear(cluster, doses, slopes=True)

    def errors(self, linear: Linear) -> Floats:
        """The covariance between clusters is unknown. Whatever it is, k of them have at most k times their own."""
        clusters = sorted({values.cluster for values in linear.gradients})
        errors = np.hstack([self._errors_within(cluster, linear) for cluster in clusters])
        return errors if self.independent else np.asarray(errors * np.sqrt(len(clusters)))

    def freedom_of(self, linear: Linear) -> int | None:
        return min(filter(None, (self.clusters[values.cluster].freedom for values in linear.gradients)), default=None)

    def tabulated(self) -> LocalCurves:
        """Without rows. A table has the default doses, those halfway between, and some of each cluster's own."""
        return replace(self, clusters=[replace(one, source=self._table(c)) for c, one in enumerate(self.clusters)])

    def _table(self, cluster: int) -> Tabulated:
        if isinstance(source := self.clusters[cluster].source, Tabulated):
            return source
        grid, own = self.grid(), [self.percentile(cluster, percent) for percent in _TABULATED_PERCENTS]
        doses = np.sort(np.r_[grid, (grid[1:] + grid[:-1]) / 2, own, *source.gaps])
        doses = doses[np.diff(doses, prepend=-np.inf) > _ONE_DOSE * self.dose.scale]
        if len(doses) == 1:  # Nearly all rows have this dose.
            doses = np.append(doses, doses + _ONE_DOSE * self.dose.scale)
        return Tabulated.of(source, doses)

    def _linear(self, cluster: int, doses: Floats, slopes: bool) -> Linear:
        found = self.clusters[cluster].source.curve(doses)
        values = _Values(cluster, doses, slopes, found.covariance)
        return Linear(found.slopes if slopes else found.estimates, {values: np.eye(len(doses))})

    def _errors_within(self, cluster: int, linear: Linear) -> Floats:
        own: list[_Values] = [values for values in linear.gradients if values.cluster == cluster]
        doses = np.concatenate([values.doses for values in own])
        covariance = (own[0] if len(own) == 1 else self.clusters[cluster].source.curve(doses)).covariance
        places: list[int] = []
        for values in own:
            places += values.places(len(places), len(doses))
        gradient = np.hstack([linear.gradients[values] for values in own])
        return np.asarray(gradient @ root_of(covariance[np.ix_(places, places)]))

    def _check_doses(self, doses: Floats) -> None:
        if len(doses) > _MOST_DOSES:
            raise InputError(f"Give at most {_MOST_DOSES} doses for a local curve, not {len(doses):,}.")
        (low, *_, high), rounding = self.grid(), _ONE_DOSE * self.dose.scale
        if np.abs(self.dose.standardise(doses)).max() > _FARTHEST_DOSE:
            raise InputError(f"A local curve needs doses near the data's, which lie mostly from {low:g} to {high:g}.")
        if (
            isinstance(self.clusters[0].source, Tabulated)
            and ((doses < low - rounding) | (doses > high + rounding)).any()
        ):
            raise InputError(
                f"Saved independence weights have their curve from {low:g} to {high:g}. "
                "For other doses, give data= to cldrf.load."
            )
