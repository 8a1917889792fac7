"""What a careful statistician would say about a fit."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from cldrf.caller import shown
from cldrf.result.comparison import common_doses, shape_p_value
from cldrf.result.curves import Curves
from cldrf.result.headline import compared_doses, listed, some_of
from cldrf.result.model import Model
from cldrf.result.readings import two_readings

_WEAK_CERTAINTY = 0.85
_FEW_ROWS = 50
_FEW_UNITS = 30
_FEW_DEGREES = 9.5
_NARROW_SUPPORT = 0.6
_MOST_NAMED = 3
_FEW_EVENTS = 3  # for each unpenalised coefficient
_AT_AN_END = 1e-6  # of the mean outcome's distance from it
_WEAK_EVIDENCE = 10  # in BIC


def cautions(model: Model) -> list[str]:
    checks = (
        _two_readings,
        _ending,
        _method,
        _count,
        _separation,
        _level_only,
        _point_masses,
        _range_ends,
        _few_events,
        _support,
        _faults,
        _units,
        _input,
    )
    return [caution for check in checks for caution in check(model)] + list(model.own_cautions())


def name_clusters(curves: Curves, clusters: Iterable[int]) -> str:
    names = [repr(curves.groups[c]) if curves.groups else str(shown(c)) for c in clusters]
    kind = "group" if curves.groups else "cluster"
    return f"{kind}{'s' * (len(names) > 1)} {listed(names)}"


def _two_readings(model: Model) -> Iterator[str]:
    if not (found := two_readings(model)):
        return
    if found.levels:
        otherwise = "the curve here, of all rows together" if model.n_clusters == 1 else "the pooled fit of all rows"
        yield (
            f"The effect has two readings. If {model.schema.dose} cannot move a row between the levels of "
            f"{model.schema.outcome}, ask for clusters={found.levels}. If it can, use {otherwise}."
        )
    else:
        yield (
            f"The effect has two readings. If {model.schema.dose} can move a row between clusters, their curves miss "
            "that part of the effect: use the pooled fit of all rows."
        )


def _ending(model: Model) -> Iterator[str]:
    iterations = model.summary.run.iterations
    if model.ending == "max_iter":
        yield (
            f"The fit had not converged after {iterations} iterations, so the intervals may be too narrow. To go on, "
            "give a tol and a higher max_iter. Or ask for fewer clusters."
        )
    if model.ending == "cycled":
        yield "The loop cycled without converging, as the paper's often does. This is the cycle's best iterate."
    if model.ending == "collapsed":
        yield "The fit did not converge: it stopped before a cluster grew too small to fit. Ask for fewer clusters."


def _method(model: Model) -> Iterator[str]:
    if model.summary.paper:
        yield (
            "The paper's method cannot choose one cluster, and finds clusters in noise too. Use test_clusters(). "
            "Its intervals take the clusters as known."
        )
    if model.settings.groups_are_a_fit and not model.summary.assignment.estimated and not model.groups:
        yield "The intervals take the earlier fit's memberships as known."
    if model.settings.estimator != "regression" and model.schema.columns:
        yield (
            "This outcome model sees the covariates only through the generalised propensity score. Where they also "
            "move the outcome, the curves can be biased beyond their intervals."
        )


def _count(model: Model) -> Iterator[str]:
    count, tried = len(model.clusters), model.summary.selection
    if model.summary.paper or not (chosen := next((row for row in tried if row.clusters == count), None)):
        return
    if not chosen.distinct:
        yield (
            f"The data do not keep {count} clusters apart by their response to the dose: some of these are levels or "
            "parts of one cluster."
        )
    for row in tried:
        if row is not chosen and row.distinct and row.criterion < chosen.criterion + _WEAK_EVIDENCE:
            smaller = ", and the smaller number is given" if row.clusters > count else ""
            yield (
                f"The number of clusters is uncertain: {row.clusters} fits nearly as well{smaller}. "
                "Check with bootstrap()."
            )


def _separation(model: Model) -> Iterator[str]:
    if not model.summary.assignment.estimated:
        return
    if weak := [c for c, cluster in enumerate(model.clusters) if cluster.size.certainty < _WEAK_CERTAINTY]:
        yield (
            f"Separation is weak for {name_clusters(model, weak)}: many rows could belong to another cluster. "
            "The intervals allow for that, but a single row's label is unsure."
        )


def _level_only(model: Model) -> Iterator[str]:
    """By the very test that `compare` gives, so that the two cannot disagree."""
    if model.groups:
        return
    pairs = list(combinations(range(len(model.clusters)), 2))
    alike = [pair for pair in pairs if shape_p_value(model, *pair, common_doses(model, *pair)) > 0.05]
    if alike:
        some = "Some of the clusters" if len(alike) > 1 else name_clusters(model, alike[0]).capitalize()
        which = "The clusters" if alike == pairs else some
        yield f"{which} may differ in level only: there is no clear evidence that the dose affects them differently."


def _point_masses(model: Model) -> Iterator[str]:
    if (units := model.summary.assignment.units) and units.design.point_masses:
        values = _outcomes(model, units.design.point_masses)
        yield f"Many rows have {model.schema.outcome} exactly {values}. Each unit is placed by its other rows."
    if not (mixture := model.summary.assignment.mixture):
        return
    recording = mixture.form.recording
    if masses := recording.point_masses:
        yield (
            f"Many rows have {model.schema.outcome} exactly {_outcomes(model, masses)}, which says little about their "
            "cluster. The intervals span the ways in which the clusters could share those rows."
        )
    if limits := [limit.value for limit in recording.censoring]:
        yield (
            f"{model.schema.outcome} looks cut off at {_outcomes(model, limits)}, and the rows there are placed on "
            "that assumption. The curves are of the outcome as recorded."
        )


def _range_ends(model: Model) -> Iterator[str]:
    """What a GLM's users know as separation."""
    if model.link == "identity":
        return

    def reaches_an_end(cluster: int) -> bool:
        doses = model.grid()
        means = model.coding.standardise(model.curve(cluster, doses[model.in_range(cluster, doses)]).estimate)
        overall = model.summary.scaling.outcome.centre
        low, high = means < _AT_AN_END * overall, 1 - means < _AT_AN_END * (1 - overall)
        return bool((low | (high & (model.link == "logit"))).any())

    if ended := [c for c in range(model.n_clusters) if reaches_an_end(c)]:
        yield (
            f"The curve{_where(model, ended)} reaches an end of its range, as {model.schema.outcome} does not vary at "
            "some doses. Intervals are too short there."
        )


def _few_events(model: Model) -> Iterator[str]:
    if model.link == "identity" or model.settings.estimator != "regression":
        return
    yes_no, coefficients = model.settings.yes_no and model.link == "logit", len(model.summary.scaling.covariates) + 2
    sizes = [cluster.size for cluster in model.clusters]
    risks = [model.summary.scaling.outcome.restore(size.mean_outcome) for size in sizes]
    counts = [size.rows * (min(risk, 1 - risk) if yes_no else 1) for size, risk in zip(sizes, risks, strict=True)]
    counted = "rows with the rarer outcome" if yes_no else "rows"
    if model.schema.person_time and not model.schema.weights:  # The core's weights are then the times, rescaled.
        counts = [risk * size.weight / model.summary.scaling.weight for size, risk in zip(sizes, risks, strict=True)]
        counted = "events"
    if few := [c for c, count in enumerate(counts) if count < _FEW_EVENTS * coefficients]:
        yield (
            f"There are under {_FEW_EVENTS} {counted} for each coefficient"
            f"{_where(model, few)}, so intervals under the {model.link} link can be too short."
        )


def _outcomes(model: Model, standardised: Iterable[float]) -> str:
    zero = model.outcome.standardise(0)
    return ", ".join("0" if abs(value - zero) < 1e-9 else f"{model.outcome.restore(value):g}" for value in standardised)


def _support(model: Model) -> Iterator[str]:
    clusters, whole = range(len(model.clusters)), model.grid()
    if few := [c for c in clusters if model.clusters[c].size.effective < _FEW_ROWS]:
        yield f"Support is thin in {name_clusters(model, few)}: with under {_FEW_ROWS} rows, intervals are rough."
    if narrow := [c for c in clusters if model.supported(c, whole).mean() < _NARROW_SUPPORT]:
        yield f"Support covers only part of the doses{_where(model, narrow)}. The rest is extrapolated."
    pairs = [np.array(compared_doses(model, c)) for c in clusters]
    if unseen := [c for c, pair in enumerate(pairs) if not model.supported(c, pair).all()]:
        yield f"The effect{_where(model, unseen)} is extrapolated: only some kinds of rows had the doses it compares."
    if single := [c for c, (low, high) in enumerate(pairs) if low == high]:
        yield f"Over 98% of the rows{_where(model, single)} have the same dose. Use contrast() for any other."


def _faults(model: Model) -> Iterator[str]:
    if not (faults := model.faults):
        return
    if faults.poor_overlap:
        yield (
            f"Overlap is poor{_where(model, faults.poor_overlap)}: for most rows, the covariates all but rule out the "
            "low or the high doses. The curves rest on the outcome model's form there."
        )
    if names := some_of(faults.confused, _MOST_NAMED):
        yield f"The curves confuse the dose with {names}: they are biased if any such covariate moves the outcome."
    elif names := some_of(faults.unbalanced, _MOST_NAMED):
        yield f"Weighting by the propensity score does not balance {names}. That is left to the outcome model."


def _where(model: Model, clusters: Iterable[int]) -> str:
    return f" in {name_clusters(model, clusters)}" if model.n_clusters > 1 else ""


def _units(model: Model) -> Iterator[str]:
    covariance, within = model.summary.covariance, model.schema.correlation
    if 0 < covariance.units < _FEW_UNITS and not covariance.second_way:
        yield f"{within} has only {covariance.units} units, so the intervals are rough."
    elif few := [c for c in range(model.n_clusters) if (model.slope_freedom(c) or np.inf) < _FEW_DEGREES]:
        yield (
            f"Few units carry the effect{_where(model, few)}. Allowing for correlation within {within} leaves "
            f"{model.freedom:.2g} degrees of freedom, so the intervals are wide and rough."
        )
    if lonely := covariance.lonely_strata:
        yield (
            f"There is only one unit in {lonely:,} of the {covariance.strata:,} strata of {model.schema.strata}. The "
            "intervals count its whole departure from the fit as noise, which errs on the wide side."
        )


def _input(model: Model) -> Iterator[str]:
    if model.set_aside:
        yield f"Set aside as constant or repeating other covariates: {', '.join(model.set_aside)}."
    if names := some_of(model.absorbed, _MOST_NAMED):
        yield f"The fixed effects absorb {names}: adjusted for, but with no coefficient."
    if model.schema.fixed_effects and not model.schema.columns:
        yield "No covariates were given, so the curves are causal only if the fixed effects hold all that confounds."
    elif not model.schema.columns:
        yield "No covariates were given, so the curves are causal only if the dose was as good as random."
