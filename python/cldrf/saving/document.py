"""The saved document: every key, its type, and the member that it holds.

A key keeps its name when its member is renamed: write `key=Part(codec, "member")`. A released format may gain only
optional parts, `Part(codec, absent=value)`. Any other change is a new format, with a step in migration.py.
A model's numbers are in standardised units, which `standardisation` relates to the user's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import isqrt
from typing import Any, cast

import numpy as np

from cldrf import records
from cldrf.core import core
from cldrf.data import Schema, Variable
from cldrf.data.sample import Floats
from cldrf.options import File, Settings
from cldrf.records.independence import LocalCurve
from cldrf.records.panel import UnitDesign, UnitMixture
from cldrf.result import Curves, Model
from cldrf.result.curves import Estimates, Strengths
from cldrf.result.intervals import standard_errors
from cldrf.result.model import Effects, Faults, Modifier
from cldrf.saving.codecs import (
    FLAG,
    MATRIX,
    NUMBER,
    SYMMETRIC,
    TEXT,
    VECTOR,
    WHOLE,
    Codec,
    Part,
    Scope,
    by_kind,
    converted,
    list_of,
    looked_up,
    nullable,
    plain,
    record,
    word,
)
from cldrf.terms import TERMS
from cldrf.weighting.local import LocalCluster, LocalCurves, Tabulated

FORMAT = 3

# The data: names and levels, and no row.

LEVELS = list_of(plain(str, int, float, bool), tuple)
DATA = record(
    Schema,
    outcome=TEXT,
    dose=TEXT,
    covariate_columns=Part(list_of(TEXT, tuple), "columns"),
    variables=list_of(record(Variable, name=TEXT, levels=nullable(LEVELS)), tuple),
    groups=nullable(TEXT),
    group_names=LEVELS,
    weights=nullable(TEXT),
    person_time=Part(nullable(TEXT), absent=None),
    correlated_within=nullable(TEXT),
    also_correlated_within=Part(nullable(TEXT), absent=None),
    strata=Part(nullable(TEXT), absent=None),
    unit=Part(nullable(TEXT), absent=None),
    fixed_effects=Part(list_of(TEXT, tuple), absent=()),
    given_as_arrays=Part(list_of(TEXT, tuple), "array_roles"),
    outcome_levels=Part(nullable(LEVELS), absent=None),
    dose_levels=nullable(LEVELS),
    missing_codes=Part(nullable(plain(list, dict)), "missing", absent=None),
    formula=nullable(TEXT),
    formula_state=nullable(plain(dict)),
    fingerprint=Part(nullable(plain(dict)), absent=None),
)

# What the user asked for.

FAMILY = word(["normal", "lognormal", "sqrt", "gamma", "poisson", "negative_binomial"])
LINK = Part(word(["identity", "log", "logit"]), absent="identity")
SETTINGS = record(
    Settings,
    {"earlier": None, "modifiers": ()},  # the saved fit has the same mixture
    clusterer=TEXT,
    curve_estimator=Part(TEXT, "estimator"),
    allowed_clusters=Part(list_of(WHOLE), "allowed"),
    group_labels=Part(list_of(TEXT), "groups"),
    groups_are_a_fit=FLAG,
    starting_clusters=Part(WHOLE, "start"),
    terms=Part(nullable(list_of(word(TERMS))), "powers"),
    adjust=Part(word(["flexible", "linear"]), "adjustment", absent="flexible"),
    learner=Part(nullable(TEXT), absent=None),
    link=LINK,
    link_was_automatic=Part(FLAG, "auto_link", absent=True),
    yes_no_outcome=Part(FLAG, "yes_no", absent=False),
    dose_values=Part(list_of(NUMBER), absent=()),
    terms_chosen_by_bic=Part(FLAG, "stepwise", absent=False),
    dose_family=Part(FAMILY, "family"),
    stopping=Part(record(records.Limits, max_iter=WHOLE, tol=nullable(NUMBER)), "limits"),
    seed=WHOLE,
    trim=nullable(plain(float, list)),
    file=nullable(record(File, name=TEXT, encoding=nullable(TEXT), sheet=nullable(plain(str, int)))),
)

# The columns of a regression.

STANDARDISATION = record(records.Standardisation, centre=NUMBER, scale=NUMBER)
SCALING = record(
    records.Scaling,
    outcome=STANDARDISATION,
    dose=STANDARDISATION,
    covariates=list_of(
        record(records.Covariate, column=Part(WHOLE, "source"), standardisation=STANDARDISATION, binary=FLAG)
    ),
    weight_multiplier=Part(NUMBER, "weight"),
)


@lru_cache(maxsize=1)
def _variables(columns: tuple[str, ...], scaling: records.Scaling) -> tuple[dict[str, int], dict[int, str]]:
    """Each variable's slot by its name, and the reverse. Of covariates with one name, the later ones get primes."""
    slots = {"dose": core.SLOTS["dose"], "expected dose": core.SLOTS["expected"], "gps": core.SLOTS["gps"]}
    for slot, covariate in enumerate(scaling.covariates, core.SLOTS["covariates"]):
        name = f"covariate {columns[covariate.source]}"
        while name in slots:
            name += "'"
        slots[name] = slot
    return slots, {slot: name for name, slot in slots.items()}


def _variable_name(slot: int, scope: Scope) -> str:
    return _variables(scope["schema"].columns, scope["scaling"])[1][slot]


def _variable_slot(name: Any, scope: Scope) -> Any:
    return looked_up(name, _variables(scope["schema"].columns, scope["scaling"])[0])


def _factors(term: records.Term) -> list[records.Factor]:
    factors = [term.first, term.second]
    while factors and factors[-1].kind == "constant":
        factors.pop()
    return factors


_ONE = vars(records.Factor())
VARIABLE = Part(Codec(_variable_name, _variable_slot), "slot")
FACTOR = by_kind(
    lambda factor: factor.kind,
    constant=record(records.Factor, _ONE),
    power=record(records.Factor, _ONE, variable=VARIABLE, exponent=Part(WHOLE, "power"), origin=NUMBER),
    spline=record(records.Factor, _ONE | {"power": 0}, variable=VARIABLE, knots=list_of(NUMBER)),
    feature=record(records.Factor, _ONE, variable=VARIABLE, feature=WHOLE, column=WHOLE),
)
# Each term is the product of its factors, so the intercept has none.
PRODUCTS = list_of(converted(list_of(FACTOR), _factors, lambda factors: records.Term(*factors)))
RANK_SCALE = record(records.RankScale, intercept=NUMBER, slope=NUMBER, step=NUMBER, centres=VECTOR, widths=VECTOR)
# Columns that are derived from a weighted sum of terms. A factor names one by its place in this list.
FEATURES = Part(
    list_of(
        record(
            records.Feature,
            kind=word(["index", "spline", "ramps", "jumps", "random_levels"]),
            terms=PRODUCTS,
            weights=VECTOR,
            values=VECTOR,
            rank_scale=Part(RANK_SCALE, "scale"),
            trends=MATRIX,
        )
    ),
    absent=(),
)
DOSE_MODEL = record(
    records.DoseModel,
    coefficients=VECTOR,
    log_spread=NUMBER,
    distribution=Part(
        record(
            records.DoseLaw,
            family=FAMILY,
            dose=STANDARDISATION,
            linear_predictor=Part(STANDARDISATION, "predictor"),
            gps_unit=NUMBER,
        ),
        "law",
    ),
)

# How rows are shared among clusters.

RECORDING = record(
    records.Recording,
    point_masses=list_of(NUMBER),
    rounding_step=Part(NUMBER, "step"),
    censoring_limits=Part(
        list_of(record(records.CensoringLimit, value=NUMBER, side=word({"upper": 1.0, "lower": -1.0}))), "censoring"
    ),
)
LOGARITHM = record(
    records.Logarithm,
    origin=NUMBER,
    least_distance=Part(NUMBER, "least"),
    standardisation=STANDARDISATION,
    rounding_step=Part(NUMBER, "step"),
)
MIXTURE_FORM = record(
    records.Form,
    components=WHOLE,
    component_terms=Part(PRODUCTS, "own"),
    shared_terms=Part(PRODUCTS, "shared"),
    prior_terms=Part(PRODUCTS, "gate"),
    log_scale_terms=Part(PRODUCTS, "spread"),
    noise=Part(word(["t1", "t3", "t7", "gaussian"]), "tail"),
    skewed=FLAG,
    recording=RECORDING,
    logarithm=nullable(LOGARITHM),
)
# The parameters are each component's coefficients, the shared ones, the components' log scales, the prior's
# coefficients from the second component on, those of the log scale, and any skew.
MIXTURE = record(records.Mixture, form=MIXTURE_FORM, parameters=VECTOR)
LOG_ODDS = record(
    records.LogOdds,
    by_component=Part(VECTOR, "shares"),
    by_distance=Part(list_of(NUMBER), "pull"),
    common=VECTOR,
)
PROFILE_BOUNDS = record(
    records.ProfileBounds, point_mass=Part(WHOLE, "mass"), bounds=Part(list_of(LOG_ODDS), "extremes")
)
# The columns are one, the dose, the unit's mean dose and `terms`. A component's parameters are their coefficients,
# those of their means in its log odds, the log deviations of the noise and of units' levels and slopes, the dose about
# which the slopes turn, and the log of the degrees of freedom.
UNIT_DESIGN = record(
    UnitDesign,
    {"effects": np.empty(0)},  # no level of a fixed effect is saved
    terms=PRODUCTS,
    within_units=Part(FLAG, "within"),
    point_masses=list_of(NUMBER),
    logarithm=nullable(LOGARITHM),
    offset_terms=PRODUCTS,
    offset_coefficients=Part(VECTOR, "offset"),
    pilot_coefficients=Part(VECTOR, "pilot"),
    pilot_variation=Part(VECTOR, "variation"),
)
UNIT_MIXTURE = record(
    UnitMixture,
    design=UNIT_DESIGN,
    parameters=MATRIX,
    shared_rows=Part(list_of(WHOLE), "shared"),
    component_rows=Part(list_of(WHOLE), "own"),
)
ASSIGNMENT = record(
    records.Assignment,
    cluster_of_each_part=Part(list_of(WHOLE), "cluster_of"),
    labels=Part(
        word({"none": core.SLOTS["none"], "groups": core.SLOTS["label"], "partition": core.SLOTS["state"]}), "slot"
    ),
    known_memberships=Part(FLAG, "known"),
    mixture=nullable(MIXTURE),
    point_masses=record(records.PointMasses, log_odds=list_of(LOG_ODDS), profile_bounds=list_of(PROFILE_BOUNDS)),
    information=MATRIX,
    unit_mixture=Part(nullable(UNIT_MIXTURE), "units", absent=None),
)
PAPER_MODEL = record(
    records.PaperModel, terms=PRODUCTS, dose_models=Part(list_of(DOSE_MODEL), "doses"), coefficients=list_of(VECTOR)
)
TRIED = record(records.Tried, clusters=WHOLE, criterion=NUMBER, components=WHOLE, distinct=FLAG)
RUN = record(
    records.Run, iterations=WHOLE, ending=word(["converged", "max_iter", "cycled", "collapsed"]), objective=NUMBER
)

# Each cluster's outcome model and curve.

CURVE = record(
    records.Curve,
    link=LINK,
    interpolation_nodes=Part(VECTOR, "nodes", absent=np.empty(0)),
    features=FEATURES,
    basis_functions=Part(list_of(record(records.BasisFunction, dose=FACTOR, gps_power=WHOLE)), "basis"),
    coefficients=VECTOR,
    dose_model=Part(DOSE_MODEL, "dose"),
    expected_dose_quadrature=Part(record(records.Quadrature, nodes=VECTOR, weights=VECTOR), "expected"),
    expected_dose_knots=Part(VECTOR, "expected_knots"),
)
SIZE = record(
    records.ClusterSize,
    rows=NUMBER,
    weight=NUMBER,
    effective_rows=Part(NUMBER, "effective"),
    mean_outcome=NUMBER,
    mean_membership=Part(NUMBER, "certainty"),
    units=Part(NUMBER, absent=0.0),
)
CLUSTER = record(
    records.Cluster,
    size=SIZE,
    dose_percentiles=VECTOR,
    unsupported_doses=Part(list_of(list_of(NUMBER)), "unsupported", absent=()),
    outcome_model=Part(
        record(records.OutcomeModel, link=LINK, features=FEATURES, terms=PRODUCTS, coefficients=VECTOR), "model"
    ),
    residual_sd=Part(NUMBER, "noise"),
    curve=CURVE,
)


@dataclass(frozen=True)
class _Block:
    """The covariance between two clusters' curves. Independent ones have none."""

    clusters: Sequence[int]
    matrix: Floats


def _blocks(square: Sequence[Floats]) -> list[_Block]:
    return [_Block(divmod(at, isqrt(len(square))), matrix) for at, matrix in enumerate(square) if matrix.size]


def _square(blocks: Sequence[_Block]) -> list[Floats]:
    matrices = {tuple(block.clusters): block.matrix for block in blocks}
    clusters = range(max(matrices)[0] + 1)
    return [matrices.get((a, b), np.empty((0, 0))) for a in clusters for b in clusters]


_VARIANCES = {
    "curves": converted(list_of(record(_Block, clusters=list_of(WHOLE), matrix=MATRIX)), _blocks, _square),
    "coefficients": list_of(MATRIX),
}
FREEDOM = record(records.Freedom, units=WHOLE, of_references=Part(VECTOR, "degrees"), likeness=MATRIX)
COVARIANCE = record(
    records.Covariance,
    **_VARIANCES,
    correlated_units=Part(WHOLE, "units"),
    degrees_of_freedom=Part(list_of(FREEDOM), "freedom", absent=()),
    second_way=Part(nullable(record(records.Variances, **_VARIANCES)), absent=None),
    strata=Part(WHOLE, absent=0),
    lonely_strata=Part(WHOLE, absent=0),
)
DIVISION = nullable(record(records.Division, clusters=list_of(CLUSTER), covariance=COVARIANCE))
SUMMARY = record(
    records.Summary,
    standardisation=Part(SCALING, "scaling"),
    assignment=ASSIGNMENT,
    paper_model=Part(nullable(PAPER_MODEL), "paper"),
    selection=list_of(TRIED),
    final_run=Part(RUN, "run"),
    clusters=list_of(CLUSTER),
    covariance=COVARIANCE,
    pooled=Part(DIVISION, absent=None),  # all rows as one cluster, where there are several
    levels=Part(DIVISION, absent=None),  # where a cluster holds several parallel curves
)


# Independence weights: each local curve as a table, in the user's units.

LOCAL_CLUSTER = record(
    LocalCluster,
    weight=NUMBER,
    effective_rows=Part(NUMBER, "effective"),
    effective_rows_weighted=Part(NUMBER, "ess"),
    criterion=NUMBER,
    exact=FLAG,
    degrees_of_freedom=Part(nullable(WHOLE), "freedom"),
    dose_percentiles=VECTOR,
    curve=Part(
        record(
            Tabulated,
            doses=VECTOR,
            values=record(LocalCurve, estimates=VECTOR, slopes=VECTOR, covariance=SYMMETRIC),
            **dict.fromkeys(["gap_starts", "gap_ends", "ripples"], Part(VECTOR, absent=np.empty(0))),
        ),
        "source",
    ),
)

# The whole.

_OF_ANY_CURVES: dict[str, Codec | Part] = {
    "data": Part(DATA, "schema"),
    "rows": Part(WHOLE, "n_rows"),
    "rows_set_aside": Part(WHOLE, "n_dropped"),
    "settings": SETTINGS,
}
FAULTS = record(Faults, poor_overlap=list_of(WHOLE), confused=list_of(TEXT), unbalanced=list_of(TEXT))


@dataclass(frozen=True)
class _Slope:
    estimate: float
    se: float
    degrees_of_freedom: float | None


SLOPE = converted(
    record(_Slope, estimate=NUMBER, se=NUMBER, degrees_of_freedom=nullable(NUMBER)),
    lambda found: _Slope(found.estimate[0], standard_errors(found.errors)[0], found.freedom),
    lambda saved: Estimates(np.array([saved.estimate]), np.array([[saved.se]]), saved.degrees_of_freedom),
)
STRENGTHS = record(
    Strengths,
    outcome_variance=NUMBER,
    dose_variance=NUMBER,
    covariates=list_of(TEXT),
    dose_shares=VECTOR,
    outcome_shares=VECTOR,
)
# In the user's units.
EFFECTS = record(
    Effects,
    average_slopes=Part(list_of(SLOPE), "slopes"),
    strengths=list_of(STRENGTHS),
    modifiers=list_of(record(Modifier, name=TEXT, trend=WHOLE)),
)
MODEL = record(
    Model,
    **_OF_ANY_CURVES,
    fit=Part(SUMMARY, "summary"),
    failed_checks=Part(nullable(FAULTS), "faults", absent=None),
    singletons=Part(WHOLE, "n_singletons", absent=0),
    effects=Part(EFFECTS, absent=Effects()),
    pooled_effects=Part(EFFECTS, absent=Effects()),
)
LOCAL_CURVES = record(
    LocalCurves,
    **_OF_ANY_CURVES,
    penalty=NUMBER,
    span=nullable(NUMBER),
    dose_range=STANDARDISATION,
    group_names=LEVELS,
    independent_clusters=Part(FLAG, "independent"),
    clusters=list_of(LOCAL_CLUSTER),
)


def document_of(curves: Curves) -> dict[str, Any]:
    return {"format": FORMAT, **(MODEL if isinstance(curves, Model) else LOCAL_CURVES).write(curves, {})}


def curves_in(document: dict[str, Any]) -> Curves:
    """`document` is of today's format, and lacks that key."""
    if document.get("settings", {}).get("curve_estimator") == "independence_weights":
        return cast(Curves, LOCAL_CURVES.read(document, {}))
    model: Model = MODEL.read(document, {})
    if model.settings.clusterer == "earlier":
        return replace(model, settings=replace(model.settings, earlier=model.summary))
    return model
