"""Dataclasses to JSON values and back. The keys are the field names, which are thus fixed."""

import math
from collections.abc import Container, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")

_SCALARS = {str: "text", bool: "true or false", float: "a number", int: "a whole number"}
_hints = cache(get_type_hints)


@dataclass(frozen=True)
class Codec:
    tags: Mapping[type, str] = field(default_factory=dict)  # the "type" key of each class that a union holds
    allows_infinity: bool = False  # as "inf" and "-inf", since JSON has no such number
    untagged: Mapping[object, str] = field(default_factory=dict)  # by union: the "type" of a record that has none
    optional: Mapping[type, Container[str]] = field(default_factory=dict)  # fields left out while at their defaults

    def encode(self, value: Any) -> Any:
        if is_dataclass(value):
            tag = {"type": self.tags[type(value)]} if type(value) in self.tags else {}
            optional = self.optional.get(type(value), ())
            kept = (m.name for m in fields(value) if m.name not in optional or getattr(value, m.name) != m.default)
            return tag | {name: self.encode(getattr(value, name)) for name in kept}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        value = value.item() if hasattr(value, "item") else value
        return str(value) if self.allows_infinity and value in (math.inf, -math.inf) else value

    def decode(self, cls: type[T], value: object, where: str = "") -> T:
        """A missing member takes its default. Raises ValueError, naming the wrong member's path from `where`."""
        return self._typed(cls, value, where)

    def _typed(self, hint: Any, value: Any, where: str) -> Any:
        if get_origin(hint) is UnionType:
            return self._either(hint, value, where)
        if get_origin(hint) is tuple:
            return self._items(get_args(hint), value, where)
        if is_dataclass(hint):
            return self._record(hint, value, where)
        if issubclass(hint, Enum):
            return _choice({member.value: member for member in hint}, value, where)
        is_finite = isinstance(value, int | float) and abs(value) < 1e300
        if hint is float and (is_finite or (self.allows_infinity and value in ("inf", "-inf"))):
            return float(value)
        if type(value) is not hint:
            raise _invalid(where, _SCALARS[hint], value)
        return value

    def _either(self, union: Any, value: Any, where: str) -> Any:
        hints = get_args(union)
        if NoneType in hints:
            return None if value is None else self._typed(hints[0], value, where)
        tag = value.get("type", self.untagged.get(union)) if isinstance(value, dict) else None
        return self._record(_choice({self.tags[hint]: hint for hint in hints}, tag, f"{where}.type"), value, where)

    def _items(self, hints: tuple[Any, ...], value: Any, where: str) -> tuple[Any, ...]:
        any_length = hints[-1] is Ellipsis
        if not isinstance(value, list) or not (any_length or len(value) == len(hints)):
            raise _invalid(where, "a list" if any_length else f"a list of {len(hints)}", value)
        return tuple(self._typed(hints[0 if any_length else n], item, f"{where}[{n}]") for n, item in enumerate(value))

    def _record(self, cls: Any, value: Any, where: str) -> Any:
        if not isinstance(value, dict):
            raise _invalid(where, "an object", value)
        members = {}
        for member in fields(cls):
            path = f"{where}.{member.name}".lstrip(".")
            if member.name in value:
                members[member.name] = self._typed(_hints(cls)[member.name], value[member.name], path)
            elif member.default is MISSING:
                raise ValueError(f"{path} must be given")
        return cls(**members)


def _choice(choices: dict[Any, T], value: Any, where: str) -> T:
    if value not in list(choices):  # a list or an object can't be hashed
        raise _invalid(where, "one of " + ", ".join(f"'{name}'" for name in choices), value)
    return choices[value]


def _invalid(where: str, expected: str, value: Any) -> ValueError:
    shown = "null" if value is None else repr(value)
    return ValueError(f"{where} must be {expected}, not {shown:.60}")
