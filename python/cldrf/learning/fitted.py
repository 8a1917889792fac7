"""What a fit with a learner returns."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
from numpy.typing import ArrayLike

from cldrf.data.new_rows import read_new_rows
from cldrf.diagnostics import slopes_by
from cldrf.diagnostics.predict import no_doses, predictions
from cldrf.errors import InputError
from cldrf.fitted import Fit
from cldrf.learning.debiasing import debiased, with_debiased_pooled
from cldrf.learning.learner import Learnt
from cldrf.result import AnyHandle, Curves, Handle, Model
from cldrf.result.curves import Estimates

if TYPE_CHECKING:
    import pandas as pd

_NOT_SAVED = "A saved fit has its curves without the learner, and this needs it. Fit the data again."


class LearntFit(Fit):
    """A `Fit` that was adjusted by a learner. It is saved without it, and then has only its stored results."""

    def __init__(self, curves: Curves, handle: AnyHandle | None, learnt: Learnt | None = None) -> None:
        super().__init__(curves, handle)
        self._learnt = learnt

    @classmethod
    def of(cls, model: Model, handle: Handle, learnt: Learnt) -> LearntFit:
        """From the core's fit to the rows with their learnt covariates."""
        return cls(with_debiased_pooled(debiased(model, handle, learnt), handle, learnt), handle, learnt)

    @cached_property
    def pooled(self) -> Fit:
        return LearntFit(cast(Model, self._with_pooled.pooled), self._handle, self._learnt)

    def bootstrap(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("bootstrap does not repeat a learner. Use the fit's own intervals, or leave adjust out.")

    def predict(self, data: Any, doses: ArrayLike | None = None) -> pd.DataFrame:
        if self._learnt is None:
            raise InputError(_NOT_SAVED)
        if (model := self._model).summary.assignment.known:
            return super().predict(data, doses)  # for its refusal
        grid = None if doses is None else model.grid(doses)
        self._refuse_partitions("A learner", data)
        rows = read_new_rows(data, replace(model.schema, columns=model.given_columns), **model.file_options(data))
        if grid is None and np.isnan(np.asarray(rows.dose)).all():
            raise no_doses(model)
        return predictions(model, self._learnt.added_to_new(rows), grid, self._rows().threads)

    def _slopes_by(self, by: str, at: Any) -> tuple[list[Any], list[Estimates]]:
        handle = self._in_memory("by")
        return slopes_by(
            self._model, handle, by, at, partial(debiased, handle=handle, learnt=cast(Learnt, self._learnt))
        )

    def _rows(self, data: Any = None) -> AnyHandle:
        if self._handle is None:
            raise InputError(_NOT_SAVED)
        if data is not None:
            raise InputError("A learner's predictions belong to the fit's own rows. Leave data out, or fit it anew.")
        return self._handle
