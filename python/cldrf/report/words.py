"""The finding, in plain sentences."""

from cldrf.result import Curves
from cldrf.result.cautions import name_clusters
from cldrf.result.headline import headline_effects, number


def effects(curves: Curves, alone: str = "Raising") -> list[str]:
    """A sentence for each cluster. `alone` opens that of a single one."""
    outcome, sentences = curves.schema.outcome, []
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
