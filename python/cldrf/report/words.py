"""The finding, in plain sentences."""

import math

from cldrf.result import Curves
from cldrf.result.cautions import name_clusters
from cldrf.result.contrasts import ratio_name
from cldrf.result.headline import compared_doses, doses_text, headline_effects, number
from cldrf.result.sensitivity import sensitivity_columns


def effects(curves: Curves, alone: str = "Raising") -> list[str]:
    """A sentence for each cluster. `alone` opens that of a single one."""
    outcome, sentences = curves.measure, []
    for c, effect in enumerate(headline_effects(curves)):
        rise = f"{curves.schema.dose} from {effect.doses}"
        many = curves.n_clusters > 1
        opening = f"In {name_clusters(curves, [c])} ({effect.share:.0%} of the sample), raising" if many else alone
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


def sensitivity(curves: Curves, cluster: int) -> str:
    """How strong an omitted confounder must be, beside the strongest covariate."""
    found = {name: values[0] for name, values in sensitivity_columns(curves, cluster).items()}
    schema, where = curves.schema, f" in {name_clusters(curves, [cluster])}" * (curves.n_clusters > 1)
    sentence = (
        f"To erase the average slope{where}, an omitted confounder would have to explain "
        f"{_share(found['robustness'])} of the remaining variance of both {schema.dose} and {schema.outcome}"
    )
    if not found["robustness_interval"]:
        sentence += ", but its interval holds zero even without one"
    elif name := found["covariate"]:
        turned = found["adjusted"] * found["estimate"] <= 0
        result = "do so" if turned else f"move it from {number(found['estimate'])} to {number(found['adjusted'])}"
        sentence += f"; one as strong as {name}, the strongest covariate, could {result}"
    if math.isnan(found.get("ratio", math.nan)):
        return f"{sentence}."
    rise = f"as {schema.dose} rises from {doses_text(*compared_doses(curves, cluster))}"
    e_values = f"{number(found['e_value'])}, and its interval one of {number(found['e_value_interval'])}"
    return f"{sentence}. The {ratio_name(curves)} {rise}, {number(found['ratio'])}, has an E-value of {e_values}."


def _share(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.{int(not 0.1 <= share <= 0.99)}%}"
