"""Which rows are kept: complete ones, with some weight, inside the trimmed range of doses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cldrf.data.checks import warn
from cldrf.data.labels import Labels
from cldrf.data.numbers import Numbers
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError

type Trim = float | Sequence[float] | None

_MANY_LOST, _FEWEST_WORTH_IMPUTING = 0.1, 20
_IMPUTE = " Losing so many can bias a fit. To keep them, give cldrf.fit a list of imputed tables."


@dataclass(frozen=True)
class Screening:
    """What selecting some rows showed. The screenings of a table's parts add up to the table's."""

    n_input: int = 0
    n_complete: int = 0
    gaps: Mapping[str, int] = field(default_factory=dict)  # each column's missing values
    weights: Sequence[float] = ()  # the least and the greatest, among complete rows

    def __add__(self, other: Screening) -> Screening:
        gaps = {name: self.gaps.get(name, 0) + other.gaps.get(name, 0) for name in {**self.gaps, **other.gaps}}
        weights = [*self.weights, *other.weights]
        ends = (min(weights), max(weights)) if weights else ()
        return Screening(self.n_input + other.n_input, self.n_complete + other.n_complete, gaps, ends)

    def report(self, weights: str | None) -> None:
        """Warns of the rows set aside, and refuses a table that keeps none. `weights` names their column."""
        if counts := ", ".join(f"{count:,} in {name!r}" for name, count in self.gaps.items() if count):
            if not self.n_complete:
                raise InputError(
                    f"No rows are left, as each has a missing value ({counts}). Leave out the emptiest column."
                )
            lost = self.n_input - self.n_complete
            many = lost >= _MANY_LOST * self.n_input and lost >= _FEWEST_WORTH_IMPUTING
            warn(f"Set aside {lost:,} of {self.n_input:,} rows for a missing value ({counts}).{_IMPUTE * many}")
        if self.weights and (least := self.weights[0]) < 0:
            raise InputError(f"The weights {weights!r} include the negative value {least:g}. Make them 0 or more.")
        if self.weights and self.weights[1] == 0:
            raise InputError(f"No rows are left, as the weights {weights!r} are all zero. Give positive weights.")


def report_singletons(count: int, left: int) -> None:
    if count and not left:
        raise InputError("No rows are left, as each is alone in a level of a fixed effect. Give coarser fixed_effects.")
    if count:
        warn(f"Set aside {count:,} singletons: rows that are alone in a level of a fixed effect.")


def usable(columns: Sequence[Numbers | Labels], weights: Numbers | None, n_input: int) -> tuple[Mask | None, Screening]:
    """The complete rows that have some weight. It refuses nothing, as they may be only a part of the table."""
    gaps = {column.name: missing for column in columns if (missing := column.missing) is not None and missing.any()}
    kept = ~np.logical_or.reduce(list(gaps.values())) if gaps else None
    counts = {column.name: int(np.count_nonzero(gaps.get(column.name, False))) for column in columns}
    n_complete = n_input if kept is None else int(np.count_nonzero(kept))
    if not (weights and n_complete):
        return kept, Screening(n_input, n_complete, counts)
    values = weights.take(kept)
    ends = values.min(), values.max()
    return kept if ends[0] > 0 else narrowed(kept, weights.values > 0), Screening(n_input, n_complete, counts, ends)


def trimmed_range(kept: Mask | None, dose: Numbers, weights: Numbers | None, trim: Trim) -> tuple[float, float]:
    from_top, from_bottom = tail_shares(trim)
    doses, mass = dose.take(kept), weights.take(kept) if weights else None
    return -_quantile(-doses, mass, from_top), _quantile(doses, mass, from_bottom)


def tail_shares(trim: Trim) -> tuple[float, float]:
    """The share to keep counting down from the top, and up from the bottom. Mirrored, both tails lose alike."""
    low, high = _quantiles(trim)
    # The nudge keeps rounding from tipping an exact share, such as 95% of 800, over to the next row.
    return (1 - low) * (1 - 1e-12), high * (1 - 1e-12)


def _quantile(values: Floats, weights: Floats | None, share: float) -> float:
    return float(np.quantile(values, share, method="inverted_cdf", weights=weights))


def _quantiles(trim: Trim) -> tuple[float, float]:
    try:
        shares = np.asarray(trim, dtype=float)
        low, high = (shares, 1 - shares) if shares.ndim == 0 else shares
        if 0 <= low < high <= 1:
            return float(low), float(high)
    except TypeError, ValueError:
        pass
    raise InputError(f"trim must be two rising quantiles, as in (0.01, 0.99), or one below 0.5, not {trim!r}.")


def narrowed(kept: Mask | None, allowed: Mask) -> Mask | None:
    kept = allowed if kept is None else kept & allowed
    return None if kept.all() else kept
