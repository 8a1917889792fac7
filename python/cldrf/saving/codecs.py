"""The types of the saved document. Each turns a value into JSON's plain data, and checks such data on the way back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

type Scope = dict[str, Any]  # of each enclosing record, the members that are listed before this part
_REQUIRED = object()


class Mismatch(ValueError):  # noqa: N818
    """The document is not of its type. `path` has the keys that lead to the place."""

    path: tuple[str, ...] = ()


class Codec(NamedTuple):
    write: Callable[[Any, Scope], Any]
    read: Callable[[Any, Scope], Any]


def checked(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise Mismatch(f"{value!r:.40} is no {' or '.join(kind.__name__ for kind in types)}")
    return value


def plain(*types: type, cast: Callable[[Any], Any] = lambda value: value) -> Codec:
    return Codec(lambda value, _: cast(value), lambda saved, _: checked(saved, *types))


def array(dimensions: int) -> Codec:
    def read(saved: Any, _: Scope) -> Any:
        values = np.array(saved) if checked(saved, list) else np.empty((0,) * dimensions)
        if values.ndim != dimensions or values.dtype.kind not in "fi":
            raise Mismatch(f"{saved!r:.40} is no array of numbers with {dimensions} dimensions")
        return np.asfortranarray(values, np.float64)  # The core's layout, so that products round as before saving.

    return Codec(lambda values, _: np.asarray(values).tolist(), read)


TEXT, FLAG, WHOLE, NUMBER = plain(str), plain(bool, cast=bool), plain(int, cast=int), plain(float, int, cast=float)
VECTOR, MATRIX = array(1), array(2)


def word(meanings: Mapping[str, Any] | Iterable[str]) -> Codec:
    """One of a few words, each with the value that it stands for: by default itself."""
    values = dict(meanings) if isinstance(meanings, Mapping) else {name: name for name in meanings}
    words = {value: name for name, value in values.items()}
    return Codec(lambda value, _: words[value], lambda saved, _: looked_up(saved, values))


def looked_up(name: Any, meanings: Mapping[str, Any]) -> Any:
    if checked(name, str) not in meanings:
        raise Mismatch(f"{name!r} is unknown")
    return meanings[name]


def list_of(item: Codec, kind: type = list) -> Codec:
    return Codec(
        lambda values, scope: [item.write(value, scope) for value in values],
        lambda saved, scope: kind(item.read(value, scope) for value in checked(saved, list)),
    )


def nullable(codec: Codec) -> Codec:
    return Codec(
        lambda value, scope: None if value is None else codec.write(value, scope),
        lambda saved, scope: None if saved is None else codec.read(saved, scope),
    )


def converted(codec: Codec, to_saved: Callable[[Any], Any], from_saved: Callable[[Any], Any]) -> Codec:
    """A value that is saved in another shape than the program holds it in."""
    return Codec(
        lambda value, scope: codec.write(to_saved(value), scope),
        lambda saved, scope: from_saved(codec.read(saved, scope)),
    )


def _mirrored(rows: list[Any]) -> Any:
    lower = np.array([np.pad(row, (0, len(rows) - 1 - at)) for at, row in enumerate(rows)])
    return lower + np.tril(lower, -1).T


# As its lower triangle.
SYMMETRIC = converted(list_of(VECTOR), lambda matrix: [row[: at + 1] for at, row in enumerate(matrix)], _mirrored)


def by_kind(kind_of: Callable[[Any], str], **kinds: Codec) -> Codec:
    """One of several records, which the key "kind" names."""

    def read(saved: Any, scope: Scope) -> Any:
        parts = dict(checked(saved, dict))
        return looked_up(parts.pop("kind", None), kinds).read(parts, scope)

    return Codec(lambda value, scope: {"kind": kind_of(value)} | kinds[kind_of(value)].write(value, scope), read)


@dataclass(frozen=True)
class Part:
    """A record's key that is optional, or whose member has another name."""

    codec: Codec
    member: str | None = None
    absent: Any = _REQUIRED  # makes it optional: the member's value where the key is left out


def record(kind: type, implied: Mapping[str, Any] | None = None, /, **keys: Codec | Part) -> Codec:
    """A dataclass. Each of its members has a key, or else a value that is `implied`."""
    parts = {key: part if isinstance(part, Part) else Part(part) for key, part in keys.items()}
    members = {key: part.member or key for key, part in parts.items()}
    if odd := {field.name for field in fields(kind)} ^ {*members.values(), *(implied or ())}:
        raise TypeError(f"Only one of {kind.__name__} and its saved form has {', '.join(sorted(odd))}.")

    def write(value: Any, scope: Scope) -> dict[str, Any]:
        saved, scope = {}, dict(scope)
        for key, part in parts.items():
            member = getattr(value, members[key])
            written = part.codec.write(member, scope)
            if part.absent is _REQUIRED or written != part.codec.write(part.absent, scope):
                saved[key] = written
            scope[members[key]] = member
        return saved

    def read(saved: Any, scope: Scope) -> Any:
        if unknown := checked(saved, dict).keys() - parts.keys():
            raise Mismatch(f"{min(unknown)!r} is unknown")
        values, scope = dict(implied or {}), dict(scope)
        for key, part in parts.items():
            if key not in saved and part.absent is _REQUIRED:
                raise Mismatch(f"{key!r} is missing")
            try:
                value = part.codec.read(saved[key], scope) if key in saved else part.absent
            except Mismatch as mismatch:
                mismatch.path = (key, *mismatch.path)
                raise
            values[members[key]] = scope[members[key]] = value
        return kind(**values)

    return Codec(write, read)
