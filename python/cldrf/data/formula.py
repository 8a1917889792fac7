"""A formula's columns, by formulaic, with what it learns from the data kept as plain JSON."""

import copy
import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.parser.types import Factor
from formulaic.transforms import C

from cldrf.data.evaluation import value_of
from cldrf.data.sample import Column, Floats
from cldrf.data.schema import Schema, Variable
from cldrf.data.terms import basis_width, columns_in, parse_formula, read_terms, unreadable
from cldrf.errors import InputError
from cldrf.limits import check_covariate_columns, check_levels

_REFERENCE = re.compile(r",\s*(Treatment|contr\.treatment)\([^()]*\)\)$")  # the end of C(x, Treatment("a"))


def evaluate(schema: Schema, values: Sequence[Floats]) -> tuple[Schema, list[Column]]:
    """The formula's columns on the variables' values, and the schema with their names and the formula's state."""
    schema, columns = _columns(schema, values)
    for name, column in columns.items():
        if column.level is None:
            _require_finite(name, column.values)
    return schema, list(columns.values())


def described(schema: Schema, values: Sequence[Floats]) -> Schema:
    """That schema alone, for which the values need only show every level."""
    return _columns(schema, values)[0]


def _columns(schema: Schema, values: Sequence[Floats]) -> tuple[Schema, dict[str, Column]]:
    text, state = schema.formula or "", schema.formula_state
    read_terms(text)  # A loaded schema's formula has not been vetted yet.
    formula = parse_formula(text)
    given = {variable.name: (variable, column) for variable, column in zip(schema.variables, values, strict=True)}
    frame = pd.DataFrame({name: _series(*pair) for name, pair in given.items()}, copy=False)
    if state is None:
        _check_size(formula, frame)
    lone = _lone_categories(formula, schema.variables)
    rest = _materialize(text, _spec([term for term in formula if term not in lone], state), frame, learn=state is None)
    specs, columns = [rest.model_spec], dict[str, Column]()
    for term in formula:
        if term in lone:
            spec, indicators = _indicators(text, _spec(["1", term], state), *given[lone[term]])
            specs, columns = [*specs, spec], columns | indicators
        elif term != "1":
            names = rest.columns[rest.model_spec.term_indices[term]]
            columns |= {name: Column(np.ascontiguousarray(rest[name], np.float64)) for name in names}
    check_covariate_columns(len(columns))
    return replace(schema, columns=tuple(columns), formula_state=state or _state(specs)), columns


def _lone_categories(formula: Any, variables: Sequence[Variable]) -> dict[Any, str]:
    """The terms that are a plain category, used nowhere else. Beside an intercept, no other term depends on them."""
    spellings = {variable.name: variable.name for variable in variables if variable.levels is not None}
    spellings |= {f"C({quote}{each.name}{quote})": each.name for each in variables for quote in ("", "`")}
    uses = Counter(name for term in formula for factor in term.factors for name, _ in columns_in(factor))
    codes = {term: _REFERENCE.sub(")", term.factors[0].expr) for term in formula if len(term.factors) == 1}
    names = {term: spellings[code] for term, code in codes.items() if code in spellings}
    return {term: name for term, name in names.items() if uses[name] == 1} if "1" in codes else {}


def _indicators(text: str, spec: Any, variable: Variable, values: Floats) -> tuple[Any, dict[str, Column]]:
    """formulaic sees only the distinct values, and the indicators share one array, as a named category's do."""
    distinct = pd.unique(values)
    matrix = _materialize(text, spec, pd.DataFrame({variable.name: _series(variable, distinct)}), learn=False)
    levels = {name: distinct[matrix[name].to_numpy() == 1] for name in matrix.columns[1:]}
    return matrix.model_spec, {name: Column(values, level.min(initial=np.inf)) for name, level in levels.items()}


def _series(variable: Variable, values: Floats) -> Any:
    if variable.levels is None:
        return values
    return pd.Categorical.from_codes(values.astype(np.int32), pd.Index(variable.levels))


def _check_size(formula: Any, frame: pd.DataFrame) -> None:
    """Count the indicators and the bases' columns before formulaic allocates them."""

    def width(name: str, is_category: bool) -> int:
        levels = frame[name].nunique() if is_category or frame[name].dtype == "category" else 2
        check_levels(levels, name)
        return max(levels - 1, 1)

    def columns(factor: Any) -> int:
        return basis_width(factor) * math.prod(width(*use) for use in columns_in(factor))

    check_covariate_columns(sum(math.prod(map(columns, term.factors)) for term in formula if term != "1"))


def _materialize(text: str, spec: Any, frame: pd.DataFrame, learn: bool) -> Any:
    def category(values: Any, *arguments: Any, **options: Any) -> Any:
        """C(), with the limit that a computed argument has not met yet."""
        check_levels(pd.Series(values).nunique(), text)
        if values.dtype.kind == "f" and (values % 1 == 0).all():
            values = values.astype(np.int64)  # so that a level is named 2, not 2.0
        return C(values, *arguments, **options)

    class Materializer(PandasMaterializer):  # type: ignore[misc]
        @PandasMaterializer.override  # type: ignore[untyped-decorator]
        def _evaluate(self, expr: str, metadata: Any, spec: Any) -> tuple[Any, set[Any]]:
            return value_of(expr, frame, spec.transform_state, learn, {"C": category}), set()

    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            return Materializer(frame).get_model_matrix(spec)
    except DataMismatchWarning as mismatch:
        levels = re.sub(r".*\{(.*)\}.*", r"\1", " ".join(str(mismatch).split()))
        levels = re.sub(r"np\.\w+\((.*?)\)", r"\1", levels)
        raise InputError(f"{text!r} meets levels that the fit has not seen: {levels}. Leave those rows out.") from None
    except (FormulaicError, TypeError, ValueError) as error:
        raise error.__cause__ if isinstance(error.__cause__, InputError) else unreadable(text, error) from None


def _require_finite(name: str, values: Floats) -> None:
    if count := len(values) - np.count_nonzero(np.isfinite(values)):
        raise InputError(f"The term {name!r} is infinite or undefined in {count:,} rows. Change it, or leave them out.")


def _spec(terms: list[Any], state: dict[str, Any] | None) -> Any:
    state = copy.deepcopy(state) or {"levels": {}, "transforms": {}}
    encoders = {name: (Factor.Kind.CATEGORICAL, {"categories": levels}) for name, levels in state["levels"].items()}
    transforms = _revived(state["transforms"])
    return ModelSpec(Formula(terms), na_action="ignore", transform_state=transforms, encoder_state=encoders)


def _state(specs: Sequence[Any]) -> dict[str, Any]:
    encoders = {name: state for spec in specs for name, (_, state) in spec.encoder_state.items()}
    levels = {name: state["categories"] for name, state in encoders.items() if "categories" in state}
    transforms = {name: state for spec in specs for name, state in spec.transform_state.items()}
    return {"levels": _plain(levels), "transforms": _plain(transforms)}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _revived(value: Any) -> Any:
    """JSON turns the integer keys of poly()'s state into text, and the matrix of cr()'s constraints into lists."""
    if isinstance(value, dict):
        return {int(key) if key.isdigit() else key: _revived(item) for key, item in value.items()}
    return np.array(value) if isinstance(value, list) and value and isinstance(value[0], list) else value
