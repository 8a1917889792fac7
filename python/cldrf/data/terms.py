"""What a formula asks for, found without running it.

A formula is Python, and a saved fit carries one, so only arithmetic and known functions may appear in it.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from cldrf.errors import InputError

QUOTED = re.compile("`([^`]*)`")
LEARNERS = {"center", "scale", "standardize", "poly", "bs", "cr", "cc"}
BARE = {name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "asinh")}
_UFUNCS = {name: each for name, each in vars(np).items() if isinstance(each, np.ufunc)}
# By their numbers of arguments. numpy would take one more as the place to write to, as in log(x, 2).
_ELEMENTWISE = {
    **{f"np.{name}": (each.nin,) for name, each in _UFUNCS.items() if each.nout == 1 and not each.signature},
    **dict.fromkeys(["I", *BARE], (1,)),
    **{"np.where": (3,), "np.clip": (2, 3), "np.round": (1, 2)},
}
_KEYWORDS = {"decimals", "a_min", "a_max", "min", "max"}
FUNCTIONS = {"C", "Treatment", "contr.treatment", *LEARNERS, *_ELEMENTWISE}
_PLAIN = (
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.List, ast.Tuple, ast.keyword),
    *(ast.operator, ast.unaryop, ast.cmpop, ast.Load),
)


@lru_cache(maxsize=8)
def parse_formula(text: str) -> Any:
    outside = _outside_brackets(text.lstrip(" ~"))
    if re.search(r"\w\s*(\*\*|\^)", outside):
        raise InputError(f"In the formula {text!r}, a bare power leaves its column as it is. Write it as in I(age**2).")
    if "~" in outside:
        raise InputError(f"covariates takes only the right side of a formula, as in 'age + C(region)', not {text!r}.")
    if re.search(r"(?<![\w.])\.(?![\w.])", outside):
        raise InputError(f"In the formula {text!r}, a dot cannot stand for the other columns. Name them.")
    code, names = _unquoted(text)  # formulaic mixes up quoted names that begin alike.
    try:
        formula = Formula(code.lstrip(" ~"))
    except (FormulaicError, SyntaxError) as error:
        raise unreadable(text, error) from None
    if not isinstance(formula, SimpleFormula):
        raise InputError(f"The formula {text!r} has several parts. Join its terms with +.")
    return SimpleFormula([Term([_requoted(factor, names) for factor in term.factors]) for term in formula])


def read_terms(text: str) -> tuple[list[str], set[str]]:
    """The columns that a formula uses, and those of them that it wraps in C()."""
    uses = [use for term in parse_formula(text) for factor in term.factors for use in columns_in(factor)]
    return list(dict.fromkeys(name for name, _ in uses)), {name for name, is_category in uses if is_category}


def columns_in(factor: Any) -> list[tuple[str, bool]]:
    if factor.eval_method.value != "python":
        return [(factor.expr, False)] if factor.eval_method.value == "lookup" else []
    code, names = _unquoted(factor.expr)
    return [(names.get(name, name), is_category) for name, is_category in _walk(ast.parse(code, mode="eval").body)]


def basis_width(factor: Any) -> int:
    """The columns that its polynomials and splines ask for, at least."""
    if factor.eval_method.value != "python":
        return 1
    nodes = ast.walk(ast.parse(_unquoted(factor.expr)[0], mode="eval"))
    return max((_width(node) for node in nodes if isinstance(node, ast.Call)), default=1)


def unreadable(text: str, error: Exception) -> InputError:
    cause = str(error).strip().splitlines()[0].rstrip(".")
    return InputError(
        f"covariates={text!r} cannot be computed as a formula: {cause}. "
        "Mend it, with `backticks` around unusual names, or give a list of names."
    )


def _unquoted(code: str) -> tuple[str, dict[str, str]]:
    """With an identifier for each quoted name, and the names by identifier."""
    aliases = {name: f"_quoted_{number}_" for number, name in enumerate(QUOTED.findall(code))}
    return QUOTED.sub(lambda quoted: aliases[quoted[1]], code), {alias: name for name, alias in aliases.items()}


def _requoted(factor: Any, names: dict[str, str]) -> Any:
    quote = "`" * (factor.eval_method.value == "python")
    code = re.sub(r"_quoted_\d+_", lambda alias: quote + names.get(alias[0], alias[0]) + quote, factor.expr)
    return Factor(code, eval_method=factor.eval_method, kind=factor.kind)


def _width(call: ast.Call) -> int:
    function = ast.unparse(call.func)
    if function not in ("poly", "bs", "cr", "cc"):
        return 1
    places = ["degree"] if function == "poly" else ["df", "knots", "degree"] if function == "bs" else ["df", "knots"]
    given = dict(zip(places, call.args[1:], strict=False)) | {each.arg: each.value for each in call.keywords}
    try:
        sizes = [ast.literal_eval(given[name]) for name in places if name in given]
    except ValueError:
        raise InputError(f"Give the size of {ast.unparse(call)!r} as plain numbers.") from None
    counts = [len(size) if isinstance(size, list | tuple) else size for size in sizes]
    return max([1, *(count for count in counts if isinstance(count, int))])


def _check_arguments(call: ast.Call) -> None:
    function, keywords = ast.unparse(call.func), {each.arg or "_" for each in call.keywords}
    if counts := _ELEMENTWISE.get(function):
        if len(call.args) + len(keywords) not in counts or keywords - _KEYWORDS:
            raise InputError(
                f"{function}() takes {' or '.join(map(str, counts))} plain argument{'s' * (counts != (1,))}, so a "
                f"formula cannot use {ast.unparse(call)!r}. For a logarithm in another base, use log2() or log10()."
            )
    elif any(name.startswith("_") for name in keywords) or any(
        any(_walk(each)) for each in (*call.args, *call.keywords)[1:]
    ):
        raise InputError(f"A formula cannot use {ast.unparse(call)!r}: only its first argument may hold a column.")


def _outside_brackets(text: str) -> str:
    """The text with each quoted name as "_" and each bracketed part as "#"."""
    text, count = QUOTED.sub("_", text), 1
    while count:
        text, count = re.subn(r"\([^()]*\)|\{[^{}]*\}", "#", text)
    return text


def _walk(node: ast.AST, is_category: bool = False) -> Iterator[tuple[str, bool]]:
    if isinstance(node, ast.Name):
        yield node.id, is_category
    elif isinstance(node, ast.Call) and ast.unparse(node.func) in FUNCTIONS:
        _check_arguments(node)
        for argument in (*node.args, *node.keywords):
            yield from _walk(argument, ast.unparse(node.func) == "C")
    elif isinstance(node, _PLAIN) and not isinstance(getattr(node, "op", None), ast.MatMult):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)
    else:
        raise InputError(f"A formula cannot use {ast.unparse(node)!r}. Compute it as a column of the table instead.")
