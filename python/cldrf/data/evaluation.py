"""Runs one vetted factor of a formula.

formulaic's own way forgets what a call learnt if the call repeats, or if two quoted names look alike without their
punctuation. A new row's value would then depend on the other new rows.
"""

import ast
import re
from collections.abc import Collection, Mapping, MutableMapping
from keyword import iskeyword
from types import SimpleNamespace
from typing import Any
from unicodedata import normalize

from formulaic.transforms import TRANSFORMS

from cldrf.data.terms import BARE, LEARNERS, QUOTED
from cldrf.errors import InputError


def value_of(
    code: str, columns: Any, state: MutableMapping[str, Any], learn: bool, functions: Mapping[str, Any]
) -> Any:
    """`state` has, for each call as it is written, what it learnt from the data. Unless it may `learn`, it must."""
    aliases = _aliases(list(columns))
    tree = ast.parse(QUOTED.sub(lambda quoted: f" {aliases[quoted[1]]} ", code).strip(), mode="eval")
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call, key in [(call, ast.unparse(call)) for call in calls if ast.unparse(call.func) in LEARNERS]:
        if not (learn or key in state):
            raise InputError(f"The saved fit lacks what {key} learnt from its data. Fit it again.")
        state.setdefault(key, {})
        call.keywords.append(ast.keyword("_state", ast.parse(f"__state__[{key!r}]", mode="eval").body))
    known = SimpleNamespace({**TRANSFORMS, **BARE, **functions})
    for call in calls:  # A column may be named as a function is.
        call.func = ast.parse(f"__known__.{ast.unparse(call.func)}", mode="eval").body
    names = {normalize("NFKC", alias): columns[name] for name, alias in aliases.items()}  # as Python reads names
    scope = {"__builtins__": {}, "__known__": known, "__state__": state}
    return eval(compile(ast.fix_missing_locations(tree), "", "eval"), scope, names)


def _aliases(names: Collection[str]) -> dict[str, str]:
    """An identifier for each name. They are in the keys of saved states, so their spelling must not change."""
    aliases = {name: name for name in names if name.isidentifier() and not iskeyword(name)}
    for name in [name for name in names if name not in aliases]:
        alias = re.sub(r"^(?=\d)", "_", "".join(each if f"_{each}".isidentifier() else "_" for each in name))
        while alias in aliases.values() or iskeyword(alias) or not alias.isidentifier():
            alias = f"_{alias}"
        aliases[name] = alias
    return aliases
