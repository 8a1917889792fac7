"""The models of the dose given the covariates, and the doses that each can describe."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from cldrf.errors import InputError

if TYPE_CHECKING:
    from cldrf.data.sample import Floats

_LEAST_RELATIVE_DOSE = 1e-13  # once the dose is centred, less than this share of its mean is lost in rounding


class DoseFamily(NamedTuple):
    name: str
    link: str = "{}"  # what is linear in the covariates
    spread: str | None = "sigma"
    bounded: bool = True  # below, at zero
    positive: bool = False
    counts: bool = False

    def check_range(self, doses: Floats, what: str) -> None:
        if self.bounded and ((least := doses.min(initial=math.inf)) < 0 or (self.positive and least == 0)):
            raise InputError(
                f"dose_model={self.name!r} needs doses that are {'positive' if self.positive else 'zero or more'}, and "
                f"{what} includes {least:g}. Leave such doses out, or choose another dose_model."
            )

    def check_data(self, doses: Floats, name: str) -> None:
        self.check_range(doses, f"the dose {name!r}")
        if self.counts and (broken := doses != doses.round()).any():
            raise InputError(
                f"dose_model={self.name!r} needs whole numbers, and the dose {name!r} includes "
                f"{doses[broken.argmax()]}. Choose another dose_model."
            )
        if self.positive and doses.min() < _LEAST_RELATIVE_DOSE * doses.mean():
            raise InputError(
                f"dose_model={self.name!r} needs positive doses, and beside the other values of {name!r}, "
                f"{doses.min():g} is as good as zero. Use trim, or take the dose's logarithm first."
            )


_ALL = (
    DoseFamily("normal", bounded=False),
    DoseFamily("lognormal", "log({})", positive=True),
    DoseFamily("sqrt", "sqrt({})"),
    DoseFamily("gamma", "log({})", "shape", positive=True),
    DoseFamily("poisson", "log({})", None, counts=True),
    DoseFamily("negative_binomial", "log({})", "theta", counts=True),
)
FAMILIES = {family.name: family for family in _ALL}
NAMES = list(FAMILIES)
