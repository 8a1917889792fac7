"""Finds what is declared here for a type of the core. cpp/bindings/records.hpp asks once for each."""

import sys
from dataclasses import fields
from importlib import import_module
from typing import Any, get_args


def declared(type_name: str, members: str | None) -> tuple[Any, tuple[str, ...]]:
    """A struct's dataclass, if it has one, and its fields. Without `members`, an enum's Literal and its words.

    `cldrf::Curve` is `cldrf.records.Curve`, and `cldrf::binary::Process` is `cldrf.records.binary.Process`.
    """
    _, *namespaces, name = type_name.split("::")
    module = import_module(".".join(["cldrf.records", *namespaces]))
    if members is None:
        return getattr(module, name), get_args(getattr(module, name).__value__)
    kind, names = getattr(module, name, None), tuple(sys.intern(member.strip()) for member in members.split(","))
    if kind and (odd := {field.name for field in fields(kind)} ^ set(names)):
        raise TypeError(f"Only one of {type_name} and its dataclass has {', '.join(sorted(odd))}.")
    return kind, names
