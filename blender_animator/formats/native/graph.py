"""The whole graph as JSON. Its keys are the fields of the graph's types; a missing key has the field's default."""

from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from ...model.errors import AnimatorError
from ...model.graph import BlendTree, ClipMotion, DistanceMotion, Graph, MatchingMotion
from .json import encode_document, read_document

KIND, VERSION = "graph", 1

_MOTIONS = {"clip": ClipMotion, "blend_tree": BlendTree, "distance": DistanceMotion, "matching": MatchingMotion}
_MOTION_NAMES = {cls: name for name, cls in _MOTIONS.items()}
_SCALARS = {str: "text", bool: "true or false", float: "a number", int: "a whole number"}
_hints = cache(get_type_hints)


class _Invalid(Exception):
    def __init__(self, where: str, expected: str) -> None:
        super().__init__(f"{where.lstrip('.')} must be {expected}")


def encode_graph(graph: Graph) -> bytes:
    return encode_document(KIND, VERSION, _plain(graph))


def read_graph(path: Path) -> Graph:
    try:
        graph: Graph = _record(Graph, read_document(path, KIND, VERSION), "")
        if not graph.layers:
            raise _Invalid("layers", "a list of one layer or more")
    except _Invalid as invalid:
        raise AnimatorError(f"{path} is damaged: {invalid}. Correct it, or export it again.") from invalid
    return graph


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        tag = {"type": _MOTION_NAMES[type(value)]} if type(value) in _MOTION_NAMES else {}
        return tag | {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.item() if hasattr(value, "item") else value


def _typed(hint: Any, value: Any, where: str) -> Any:
    if get_origin(hint) is UnionType:
        return _either(get_args(hint), value, where)
    if get_origin(hint) is tuple:
        return _items(get_args(hint), value, where)
    if is_dataclass(hint):
        return _record(hint, value, where)
    if issubclass(hint, Enum):
        if value not in [member.value for member in hint]:
            raise _Invalid(where, "one of " + ", ".join(f"'{member.value}'" for member in hint))
        return hint(value)
    if hint is float and isinstance(value, int | float) and abs(value) < 1e300:
        return float(value)
    if type(value) is not hint:
        raise _Invalid(where, _SCALARS[hint])
    return value


def _either(hints: tuple[Any, ...], value: Any, where: str) -> Any:
    if NoneType in hints:
        return None if value is None else _typed(hints[0], value, where)
    name = value.get("type") if isinstance(value, dict) else None
    if not isinstance(name, str) or name not in _MOTIONS:
        raise _Invalid(f"{where}.type", "one of " + ", ".join(f"'{name}'" for name in _MOTIONS))
    return _record(_MOTIONS[name], value, where)


def _items(hints: tuple[Any, ...], value: Any, where: str) -> tuple[Any, ...]:
    any_length = hints[-1] is Ellipsis
    if not isinstance(value, list) or not (any_length or len(value) == len(hints)):
        raise _Invalid(where, "a list" if any_length else f"a list of {len(hints)}")
    return tuple(_typed(hints[0 if any_length else n], item, f"{where}[{n}]") for n, item in enumerate(value))


def _record(cls: Any, value: Any, where: str) -> Any:
    if not isinstance(value, dict):
        raise _Invalid(where, "an object")
    members = {}
    for field in fields(cls):
        if field.name in value:
            members[field.name] = _typed(_hints(cls)[field.name], value[field.name], f"{where}.{field.name}")
        elif field.default is MISSING:
            raise _Invalid(f"{where}.{field.name}", "given")
    return cls(**members)
