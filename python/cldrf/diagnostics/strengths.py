"""What each cluster's covariates explain of its dose and its outcome, and what they leave."""

from cldrf.core import core, progress
from cldrf.diagnostics.bases import bases_of, bends_for_all, column_slots, slots_by_variable
from cldrf.diagnostics.slopes import covariate_percentiles, terms_of
from cldrf.records import Factor, StrengthQuestion, Term
from cldrf.result import AnyHandle, Model
from cldrf.result.curves import Strengths


def find_strengths(model: Model, handle: AnyHandle) -> list[Strengths]:
    """The shares come from additive regressions, in which a flexible fit's covariates and dose may bend."""
    model.require_covariates("sensitivity")
    slots, variables = list(column_slots(model).values()), slots_by_variable(model)
    bases = bases_of(model, covariate_percentiles(model, handle), bends_for_all(model)).values()
    factors = [*map(Factor, slots), *(each for basis in bases for each in basis.factors if each.kind == "spline")]
    first = core.SLOTS["covariates"]
    learnt = [
        Term(Factor(slot)) for slot in range(first, first + len(model.summary.scaling.covariates)) if slot not in slots
    ]
    highest = max(power for power, _ in model.settings.powers or [(3, 0)])
    question = StrengthQuestion(
        terms_of(factors),
        [[place for place, each in enumerate(factors, 1) if each.slot in own] for own in variables.values()],
        learnt,
        [Term(Factor(core.SLOTS["dose"], power)) for power in range(1, max(highest, 1) + 1)],
        model.smoothed,
    )
    with progress() as show:
        found = core.strength_sums(model.summary, question, handle.source(model, show), handle.threads)
    outcome, dose = model.response.scale**2, model.dose.scale**2
    return [
        Strengths(
            outcome * one.outcome_variance,
            dose * one.dose_variance,
            list(variables),
            one.dose_shares,
            one.outcome_shares,
        )
        for one in found
    ]
