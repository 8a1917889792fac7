"""What the three results for a yes/no treatment share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from cldrf import options
from cldrf.binary.study import Study
from cldrf.result import Handle
from cldrf.result.headline import number
from cldrf.result.text import aligned, careful, sampling, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    Figures = dict[str, Callable[[Axes | None], Figure]]  # by kind

CAUSAL = "The effect is causal if the covariates hold every common cause of the treatment and the outcome."


class Finding(NamedTuple):
    """An estimator's own part of the printed summary."""

    scope: str  # ends the sentence "The effect of the treatment on the outcome, ..."
    table: list[list[str]]
    note: str


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BinaryResult(ABC):
    """Print it for a summary."""

    level: float
    n: int
    n_dropped: int  # for a missing value, a weight of zero or trimming
    _study: Study

    def __repr__(self) -> str:
        study, finding = self._study, self._finding()
        schema, treated = study.schema, int(study.treated.sum())
        basis = [
            f"{treated:,} treated ({schema.dose} is {study.arms[1]!r}) and {study.arrays.rows - treated:,} controls",
            f"{study.n_dropped:,} rows set aside" if study.n_dropped else "",
            *sampling(schema),
        ]
        heading = wrap(f"The effect of {schema.dose} on {schema.outcome}, {finding.scope}.")
        heading += "\n" + wrap("; ".join(filter(None, basis)) + ".")
        return "\n\n".join([heading, aligned(finding.table), wrap(finding.note), *careful(self._cautions())])

    def plot(self, kind: str | None = None, ax: Axes | None = None) -> Figure:
        """Draw on `ax`, or on a new figure. The class names its kinds, of which the first is the default."""
        figures = self._figures()
        return figures[options.one_of("kind", next(iter(figures)) if kind is None else kind, figures)](ax)

    @abstractmethod
    def _finding(self) -> Finding: ...

    @abstractmethod
    def _cautions(self) -> Iterator[str]: ...

    @abstractmethod
    def _figures(self) -> Figures: ...

    def _aligned(self, values: NDArray[Any], dropped: float) -> NDArray[Any]:
        """For each input row."""
        return Handle(self._study.arrays, self._study.kept, 1).aligned(values, dropped)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OneEffect(BinaryResult):
    estimate: float
    se: float
    lower: float
    upper: float

    def _cells(self) -> list[str]:
        return effect_cells(self.estimate, self.se, self.lower, self.upper)


def effect_header(level: float) -> list[str]:
    return ["effect", "se", f"{100 * level:g}% interval"]


def effect_cells(estimate: float, se: float, lower: float, upper: float) -> list[str]:
    return [number(estimate), number(se), f"{number(lower)} to {number(upper)}"]
