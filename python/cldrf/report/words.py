"""The finding and the cautions about it, in plain sentences."""

import pandas as pd

from cldrf.diagnostics.balance import BALANCED
from cldrf.result import Curves, Model
from cldrf.result.cautions import name_clusters
from cldrf.result.text import headline_effects, number

_LITTLE_SUPPORT = 0.5
_MOST_NAMED = 3


def effects(curves: Curves) -> list[str]:
    """A sentence for each cluster."""
    outcome, sentences = curves.schema.outcome, []
    for c, effect in enumerate(headline_effects(curves)):
        rise = f"{curves.schema.dose} from {number(effect.low)} to {number(effect.high)}"
        many = curves.n_clusters > 1
        opening = f"In {name_clusters(curves, [c])} ({effect.share:.0%} of the sample), raising" if many else "Raising"
        if effect.lower > 0 or effect.upper < 0:
            least, most = sorted([abs(effect.lower), abs(effect.upper)])
            verb = "raises" if effect.estimate > 0 else "lowers"
            change = (
                f"{verb} {outcome} by {number(abs(effect.estimate))} (95% interval {number(least)} to {number(most)})"
            )
        else:
            interval = f"95% interval {number(effect.lower)} to {number(effect.upper)}"
            change = f"has no clear effect on {outcome}: the estimate is {number(effect.estimate)} ({interval})"
        sentences.append(f"{opening} {rise} {change}.")
    return sentences


def cautions_from_checks(model: Model, balance: pd.DataFrame, overlap: pd.DataFrame) -> list[str]:
    """What the checks on the rows add to the fit's own cautions."""
    notes = []
    if thin := overlap["cluster"][overlap["common_support"] < _LITTLE_SUPPORT].tolist():
        where = f" in {name_clusters(model, thin)}" if len(model.clusters) > 1 else ""
        notes.append(
            f"Overlap is poor{where}: for most rows, the covariates all but rule out the low or the high doses. "
            "The curves rest on the outcome model's form there."
        )
    # Twice the customary limit, and more than chance gives among this many rows.
    limits = balance["cluster"].map((2.5 / overlap["ess"] ** 0.5).clip(lower=2 * BALANCED))
    if names := _worst(balance, "placebo", limits):
        notes.append(
            f"The curves confuse the dose with {names}: they are biased if any such covariate moves the outcome."
        )
    elif names := _worst(balance, "after", limits):
        notes.append(f"Weighting by the propensity score does not balance {names}. That is left to the outcome model.")
    return notes


def _worst(balance: pd.DataFrame, measure: str, limits: "pd.Series[float]") -> str:
    failing = balance[balance[measure].abs() > limits].sort_values(measure, key=abs, ascending=False)
    names = failing["covariate"].unique().tolist()
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
