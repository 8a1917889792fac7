"""What every estimator's curves can say. Tables, figures and the report are made through this interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cldrf.data import Schema
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.data.table import is_path
from cldrf.dose_models import FAMILIES, DoseFamily
from cldrf.errors import InputError
from cldrf.limits import check_grid
from cldrf.options import Settings
from cldrf.records import Standardisation
from cldrf.result.intervals import Degrees, Limits, symmetric

_GRID = 50
_FARTHEST_DOSE = 1e30  # deviations; beyond it a curve's variance overflows


@dataclass(frozen=True)
class Linear:
    """Estimates, with their gradient in each set of parameters that they rest on. Their `Curves` chooses the keys."""

    estimate: Floats
    gradients: dict[Any, Floats]
    limits: Limits = symmetric  # which is what anything computed from them has

    def __getitem__(self, rows: slice) -> Linear:
        return Linear(self.estimate[rows], {key: gradient[rows] for key, gradient in self.gradients.items()})

    def __sub__(self, other: Linear) -> Linear:
        keys = self.gradients | other.gradients
        gradients = {key: np.asarray(self.gradients.get(key, 0) - other.gradients.get(key, 0)) for key in keys}
        return Linear(self.estimate - other.estimate, gradients)

    def mean(self) -> Linear:
        gradients = {key: gradient.mean(axis=0, keepdims=True) for key, gradient in self.gradients.items()}
        return Linear(self.estimate.mean(keepdims=True), gradients)

    def over(self, divisor: Any) -> Linear:
        gradients = {key: (gradient.T / divisor).T for key, gradient in self.gradients.items()}
        return Linear(self.estimate / divisor, gradients)

    @staticmethod
    def stacked(parts: Sequence[Linear]) -> Linear:
        """One part's estimates after another's."""
        estimate, first = np.concatenate([part.estimate for part in parts]), 0
        gradients: dict[Any, Floats] = {}
        for part in parts:
            for key, gradient in part.gradients.items():
                whole = gradients.setdefault(key, np.zeros((len(estimate), gradient.shape[1])))
                whole[first : first + len(gradient)] = gradient
            first += len(part.estimate)
        return Linear(estimate, gradients)


class Estimates(NamedTuple):
    """With all that their intervals need."""

    estimate: Floats
    errors: Floats  # its product with its transpose is their covariance
    freedom: Degrees


@dataclass(frozen=True, eq=False)
class Strengths:
    """What is left in one cluster for an omitted confounder to explain, and how much the known ones explain."""

    outcome_variance: float  # the mean squared residual, given the dose and the covariates
    dose_variance: float  # given the covariates
    covariates: Sequence[str]
    dose_shares: Floats  # each covariate's partial R², given the others
    outcome_shares: Floats  # given the dose too


@dataclass(frozen=True)
class Curves(ABC):
    """A dose-response curve for each cluster, in the user's units."""

    schema: Schema
    settings: Settings
    n_rows: int
    n_dropped: int

    @property
    @abstractmethod
    def cluster_weights(self) -> Sequence[float]:
        """Each cluster's sum of sampling weights times memberships."""

    @property
    @abstractmethod
    def groups(self) -> Sequence[Level]:
        """Each cluster's known group, if there are groups."""

    @property
    @abstractmethod
    def dose(self) -> Standardisation: ...

    @abstractmethod
    def percentile(self, cluster: int, percent: int) -> float:
        """Of the cluster's doses, weighted by membership: from the 1st to the 99th."""

    @abstractmethod
    def curve(self, cluster: int, doses: Floats) -> Linear: ...

    @abstractmethod
    def slope(self, cluster: int, doses: Floats) -> Linear: ...

    @abstractmethod
    def errors(self, linear: Linear) -> Floats:
        """A matrix whose product with its transpose is the estimates' covariance."""

    @abstractmethod
    def freedom_of(self, linear: Linear) -> Degrees:
        """Of the t distribution for its intervals, where rows are correlated within units."""

    def estimates(self, linear: Linear) -> Estimates:
        return Estimates(linear.estimate, self.errors(linear), self.freedom_of(linear))

    def average_slope(self, cluster: int) -> Estimates:
        """Where no model gives each row its own slope: the curve's, averaged over the cluster's doses."""
        doses = np.array([self.percentile(cluster, percent) for percent in range(1, 100)])
        slopes = self.slope(cluster, doses)
        estimate, errors, freedom = self.estimates(slopes.mean())
        rows = self.n_rows * self.cluster_weights[cluster] / sum(self.cluster_weights)
        draws = rows if freedom is None else min(rows, np.min(freedom) + 1)  # other draws would have other doses
        return Estimates(estimate, np.append(errors, [[slopes.estimate.std() / np.sqrt(draws)]], axis=1), freedom)

    def strengths(self, cluster: int) -> Strengths:
        raise InputError("sensitivity needs a model of the outcome, and these curves have none. Use cldrf.fit.")

    @property
    def jointly_known(self) -> bool:
        """Whether `errors` gives the covariance between clusters, and not just a bound."""
        return True

    @property
    def n_imputations(self) -> int:
        return 0

    def own_cautions(self) -> Iterable[str]:
        """Those that only this kind of curves has."""
        return ()

    @property
    def n_clusters(self) -> int:
        return len(self.cluster_weights)

    @property
    def measure(self) -> str:
        """What the curves give: the outcome, or its rate."""
        schema = self.schema
        return f"{schema.outcome} per unit of {schema.person_time}" if schema.person_time else schema.outcome

    @property
    def suits_ratios(self) -> bool:
        """Whether the curves are risks, or have a link."""
        return self.settings.yes_no or self.settings.link != "identity"

    @property
    def largest(self) -> int:
        return int(np.argmax(self.cluster_weights))

    @property
    def dose_model(self) -> DoseFamily:
        return FAMILIES[self.settings.family]

    def file_options(self, data: Any) -> dict[str, Any]:
        """The encoding and the sheet that the fit was given, if `data` is a file of the same name."""
        file = self.settings.file
        return file.options if file and is_path(data) and Path(data).name == file.name else {}

    def support(self, cluster: int) -> tuple[float, float]:
        return self.percentile(cluster, 1), self.percentile(cluster, 99)

    def supported(self, cluster: int, doses: Floats) -> Any:
        """Whether rows like the cluster's were seen near each dose."""
        return self.in_range(cluster, doses)

    def in_range(self, cluster: int, doses: Floats) -> Any:
        low, high = self.support(cluster)
        rounding = 1e-9 * self.dose.scale
        return (low - rounding <= doses) & (doses <= high + rounding)

    def point_doses(self, cluster: int) -> Floats:
        """Where the curve has a level of its own, apart from the doses nearby."""
        return np.array(self.settings.dose_values)

    def spread(self, count: int) -> Floats:
        """Doses over every cluster's support."""
        lows, highs = zip(*map(self.support, range(self.n_clusters)), strict=True)
        return np.linspace(min(lows), max(highs), count)

    def grid(self, doses: ArrayLike | None = None) -> Floats:
        """The doses asked for. By default the dose's own values if they are few, and whole ones for a count."""
        if doses is None:
            grid = np.array(self.settings.dose_values) if self.settings.dose_values else self.spread(_GRID)
            return np.unique(grid.round()) if self.dose_model.counts else grid
        try:
            grid = np.atleast_1d(np.asarray(doses, np.float64))
        except TypeError, ValueError:
            raise InputError(f"doses must be numbers, not {doses!r:.60}.") from None
        check_grid(grid.size)
        if grid.ndim != 1 or not (np.abs(grid - self.dose.centre) < _FARTHEST_DOSE * self.dose.scale).all():
            raise InputError("doses must be a list of finite numbers, on the scale of the data's.")
        self._check_doses(grid)
        return grid

    def _check_doses(self, doses: Floats) -> None:
        self.dose_model.check_range(doses, "doses")
