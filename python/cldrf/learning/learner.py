"""A regressor, cross-fitted on a sample's covariates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cldrf.core import Arrays
from cldrf.crossfitting import Splitter, out_of_fold
from cldrf.data import Column, Rows, Sample
from cldrf.data.checks import warn
from cldrf.data.sample import Floats, Mask
from cldrf.errors import InputError
from cldrf.options import LEARNT_COLUMNS, Settings

FOLDS = 5
_LEAST_UNITS = 2 * FOLDS


@dataclass(frozen=True)
class Prediction:
    values: Floats  # for the sample's rows, out of fold
    models: Sequence[Any]  # one for each fold
    centre: float
    scale: float

    def at(self, features: Floats) -> Floats:
        standard: Floats = np.mean([model.predict(features).ravel() for model in self.models], axis=0)
        return self.centre + self.scale * standard


class Learner:
    """Every quantity is learnt on the same folds."""

    def __init__(self, regressor: Any, sample: Sample, settings: Settings, threads: int) -> None:
        _check(sample, settings)
        self._regressor, self._threads = _seeded(regressor, settings.seed), threads
        self.features, self.every_row = features_of(sample.covariates), np.ones(sample.n_rows, bool)
        weights = Arrays.of(sample).weights
        self.weights = np.ones(sample.n_rows) if weights is None else weights / weights.mean()
        self._weight_argument = None if weights is None else _weight_argument(self._regressor)
        splitter = Splitter(sample.dose, sample.units, self.every_row)
        self._folds = splitter.draw(FOLDS, np.random.default_rng(settings.seed))

    def learn(self, target: Floats, among: Mask) -> Prediction:
        """The target is standardised, so that no penalty or tolerance depends on its units."""
        from sklearn.base import clone
        from threadpoolctl import threadpool_limits

        centre, scale, models = float(target[among].mean()), float(target[among].std()) or 1.0, []

        def predict(seen: Mask, unseen: Mask) -> Floats:
            weights = {self._weight_argument: self.weights[seen]} if self._weight_argument else {}
            models.append(model := clone(self._regressor))
            model.fit(self.features[seen], (target[seen] - centre) / scale, **weights)
            return np.asarray(model.predict(self.features[unseen])).ravel()

        try:
            with threadpool_limits(self._threads):
                values = centre + scale * out_of_fold(predict, self._folds, among)
        except ValueError as error:
            raise InputError(
                f"The learner given as adjust failed: {' '.join(str(error).split())} "
                "It gets the covariates as an array, and a standardised target."
            ) from error
        if not np.isfinite(values).all():
            raise InputError("The learner left some rows without a prediction. Ask for fewer clusters, or change it.")
        return Prediction(values, models, centre, scale)


@dataclass(frozen=True)
class Learnt:
    """The expected dose and outcome, as two more covariates."""

    learner: Learner
    dose: Prediction
    outcome: Prediction
    link: str
    mean_outcome: float

    @classmethod
    def by(cls, learner: Learner, sample: Sample, link: str) -> Learnt:
        outcome = np.asarray(Arrays.of(sample).outcome)
        of_dose, of_outcome = (learner.learn(target, learner.every_row) for target in (sample.dose, outcome))
        return cls(learner, of_dose, of_outcome, link, float(np.average(outcome, weights=learner.weights)))

    def added_to_own(self, sample: Sample) -> Sample:
        return self._added(sample, self.dose.values, self.outcome.values)

    def added_to_new(self, rows: Rows) -> Rows:
        features = features_of(rows.covariates)
        return self._added(rows, self.dose.at(features), self.outcome.at(features))

    def _added[R: Rows](self, rows: R, dose: Floats, outcome: Floats) -> R:
        schema = replace(rows.schema, columns=(*rows.schema.columns, *LEARNT_COLUMNS))
        return replace(rows, schema=schema, covariates=(*rows.covariates, Column(dose), Column(self._linked(outcome))))

    def _linked(self, means: Floats) -> Floats:
        """A regressor's means can leave the outcome's range, and are noisy near its ends."""
        if self.link == "identity":
            return means
        below: Floats = np.log(means.clip(0) + self.mean_outcome / 4)
        return below if self.link == "log" else below - np.log((1 - means).clip(0) + (1 - self.mean_outcome) / 4)


def features_of(columns: Sequence[Column]) -> Floats:
    values = [each.values if each.level is None else each.values == each.level for each in columns]
    return np.stack(values, axis=1, dtype=np.float64)


def _check(sample: Sample, settings: Settings) -> None:
    if not sample.covariates:
        raise InputError("A learner needs covariates to learn from. Give some, or leave adjust out.")
    if sample.schema.fixed_effects:
        raise InputError("A learner cannot absorb fixed_effects. Give them as covariates, or leave adjust out.")
    if settings.powers is not None and (1, 0) not in settings.powers:
        raise InputError('A learner corrects the term "t", which terms lacks. Add it, or leave adjust out.')
    if (units := sample.n_rows if sample.units is None else len(np.unique(sample.units))) < _LEAST_UNITS:
        raise InputError(
            f"A learner needs at least {_LEAST_UNITS} independent rows or units for its folds, not {units}. "
            "Leave adjust out."
        )


def _seeded(regressor: Any, seed: int) -> Any:
    """A copy, in which the fit's seed fixes what the user left to chance."""
    from sklearn.base import clone

    unset = [key for key, value in regressor.get_params().items() if key.endswith("random_state") and value is None]
    return clone(regressor).set_params(**dict.fromkeys(unset, seed % 2**31))


def _weight_argument(regressor: Any) -> str | None:
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(regressor, Pipeline):
        name, last = regressor.steps[-1]
        return (inner := _weight_argument(last)) and f"{name}__{inner}"
    if has_fit_parameter(regressor, "sample_weight"):
        return "sample_weight"
    warn(f"{type(regressor).__name__} takes no sample_weight, so it learns from the rows unweighted.")
    return None
