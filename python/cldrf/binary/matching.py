"""The effect on the treated, from a Gaussian process for what they would have had untreated."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cldrf import options
from cldrf.binary.convergence import mixing
from cldrf.binary.process import MAX_COLUMNS, finest_lengths, kernel_units, process_of
from cldrf.binary.result import CAUSAL, Finding, OneEffect, effect_header
from cldrf.binary.study import Study, read_study
from cldrf.core import core, progress
from cldrf.data.checks import is_constant
from cldrf.data.sample import Floats
from cldrf.data.schema import Level
from cldrf.errors import InputError
from cldrf.records.binary import Process, ProcessDraws
from cldrf.result import intervals
from cldrf.result.headline import some_of

if TYPE_CHECKING:
    import pandas as pd

    from cldrf.binary.result import Figures

CHAINS = 4
_LEAST_CONTROLS = 10
_MOST_RHAT, _LEAST_ESS = 1.01, 400


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Matching(OneEffect):
    """The effect on the treated: the mean, deviation and central interval of its draws. It plots the "draws"."""

    _draws: dict[str, Floats]
    _finest: Floats  # lengthscales that the basis resolves

    def _finding(self) -> Finding:
        table = [
            [*effect_header(self.level), "R-hat", "effective draws"],
            [*self._cells(), f"{self.rhat:.3f}", f"{self.ess:,.0f}"],
        ]
        note = f"Matched on {some_of(self._study.schema.columns)}. {CAUSAL}"
        finding = "averaged over the treated, by a Gaussian process for the controls"
        return Finding(finding, table, note)

    @property
    def draws(self) -> Floats:
        """Of the effect, chain after chain."""
        return self._draws["effect"]

    @property
    def rhat(self) -> float:
        """The largest of any quantity."""
        return max(rhat for rhat, _ in self._mixing)

    @property
    def ess(self) -> float:
        """The smallest effective number of draws of any quantity."""
        return min(ess for _, ess in self._mixing)

    def posterior(self) -> pd.DataFrame:
        """Every quantity's draws, in the user's units, with their `chain`."""
        import pandas as pd

        return pd.DataFrame({"chain": np.repeat(np.arange(CHAINS), len(self.draws) // CHAINS)} | self._draws)

    def convergence(self) -> pd.DataFrame:
        """Each quantity's `mean`, `sd`, `rhat` and `ess`."""
        import pandas as pd

        pairs = zip(self._draws.items(), self._mixing, strict=True)
        rows = [(name, draws.mean(), draws.std(ddof=1), *mixed) for (name, draws), mixed in pairs]
        return pd.DataFrame(rows, columns=["quantity", "mean", "sd", "rhat", "ess"])

    def _figures(self) -> Figures:
        from cldrf.figures.binary import plot_draws

        return {"draws": lambda ax: plot_draws(ax, self.draws, (self.lower, self.upper), self._study.schema.outcome)}

    @cached_property
    def _mixing(self) -> list[tuple[float, float]]:
        return [mixing(draws.reshape(CHAINS, -1)) for draws in self._draws.values()]

    def _cautions(self) -> Iterator[str]:
        if self.rhat > _MOST_RHAT or self.ess < _LEAST_ESS:
            yield "The chains have not mixed well. See convergence(), and ask for more draws."
        names = self._study.schema.columns
        lengths = np.quantile([self._draws[f"lengthscale {name}"] for name in names], 0.25, axis=1)
        if coarse := np.compress(lengths < self._finest, names).tolist():
            yield (
                f"The basis is too coarse for how the outcome varies with {some_of(coarse)}, so confounding may "
                "remain. Use fewer covariates."
            )
        x, treated = self._study.matrix(range(len(names))), self._study.treated
        outside = ((x[treated] < x[~treated].min(axis=0)) | (x[treated] > x[~treated].max(axis=0))).any(axis=1).mean()
        if outside > 0.01 + 4 * x.shape[1] / np.count_nonzero(~treated):  # twice what chance gives, and a little
            yield f"Overlap is poor: {outside:.0%} of the treated lie beyond the controls' range."


@options.refusing_panel_options
def gp_matching(
    data: Any = None,
    *,
    outcome: Any,
    treatment: Any,
    covariates: Any,
    treated: Level | None = None,
    missing: Any = None,
    draws: int = 4000,
    level: float = 0.95,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Matching:
    """Estimate the effect on the treated, by a quadratic trend and a Gaussian process for the controls' outcome.

    `covariates` may make up to four columns. `draws` are shared among four chains. The other arguments are those of
    `cldrf.binary.ate`.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.
    """
    each = -(-options.whole_number("draws", draws, 100, 10**6) // CHAINS)
    seed, threads = options.seed_of(seed), options.thread_count(threads)
    intervals.critical_value(level, None)
    roles = {"outcome": outcome, "covariates": covariates, "missing": missing}
    study = read_study(data, treatment, treated, **roles, encoding=encoding, sheet=sheet)
    arrays, process = process_of(_checked_covariates(study), study.outcome, study.treated)
    with progress() as show:
        sampled = core.sample_process(arrays, process, CHAINS, each, seed, threads, show)
    quantities = _quantities(study, process, sampled, np.random.default_rng(seed))
    effects = quantities["effect"]
    return Matching(
        estimate=float(effects.mean()),
        **intervals.from_draws(effects, level),
        level=level,
        n=study.arrays.rows,
        n_dropped=study.n_dropped,
        _study=study,
        _draws=quantities,
        _finest=finest_lengths(process),
    )


def _checked_covariates(study: Study) -> Floats:
    names, controls = study.schema.columns, ~study.treated
    if not 1 <= len(names) <= MAX_COLUMNS:
        raise InputError(
            f"gp_matching takes 1 to {MAX_COLUMNS} covariate columns, counting each category's indicators, and there "
            f"are {len(names)}. Use cldrf.binary.ate with estimand='att', or other covariates."
        )
    x, nonzero = study.matrix(range(len(names))), study.outcome[controls & (study.outcome != 0)]
    for name, values in zip(names, x[controls].T, strict=True):
        if is_constant(values):
            raise InputError(f"{name!r} is constant among the controls, so they cannot be matched on it. Leave it out.")
    if len(nonzero) < _LEAST_CONTROLS or is_constant(nonzero):
        raise InputError(
            f"gp_matching needs at least {_LEAST_CONTROLS} controls whose outcomes vary and are not zero. "
            "For a yes/no outcome, use cldrf.binary.ate."
        )
    return x


def _quantities(
    study: Study, process: Process, sampled: ProcessDraws, random: np.random.Generator
) -> dict[str, Floats]:
    """Given the hyperparameters, the process's average, the share of zeros and the treated's mean are independent."""
    from scipy.special import stdtrit

    scaling, count = process.scaling, len(sampled.mean)
    centre, scale = scaling.outcome.centre, scaling.outcome.scale
    treated, controls = study.outcome[study.treated], study.outcome[~study.treated]
    untreated = centre + scale * random.normal(sampled.mean, sampled.sd)
    if sampled.zeros_apart:
        zeros = np.count_nonzero(controls == 0)
        untreated *= random.beta(1 + len(controls) - zeros, 1 + zeros, count)
    # Evenly spaced quantiles spare the interval most of its Monte Carlo error.
    student = stdtrit(len(treated) - 1, (random.permutation(count) + 0.5) / count)
    own_error = student * scale * np.sqrt(sampled.treated_variance / len(treated))
    *lengths, amplitude, noise = sampled.hyperparameters
    named = zip(study.schema.columns, lengths, kernel_units(process), strict=True)
    return {
        "effect": treated.mean() + own_error - untreated,
        "untreated_mean": untreated,
        **{f"lengthscale {name}": length * unit for name, length, unit in named},
        "amplitude": scale * amplitude,
        "noise": scale * noise,
    }
