"""Locomotion settings to JSON values and back. Members take the dataclasses' field names, which are thus fixed."""

import math
from dataclasses import fields, is_dataclass
from enum import StrEnum
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from ...model.locomotion import LocomotionSet


def settings_to_json(value: Any) -> Any:
    """JSON has no infinity, so an open end of a range is the string "inf" or "-inf"."""
    if is_dataclass(value):
        return {field.name: settings_to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        return [settings_to_json(item) for item in value]
    if value is None or isinstance(value, str | bool):
        return value
    return str(float(value)) if math.isinf(value) else float(value)


def settings_from_json(value: object) -> LocomotionSet:
    """A missing member takes its default. Raises ValueError, naming the member that is wrong."""
    return _read(LocomotionSet, value, "settings")


def _read(kind: Any, value: Any, where: str) -> Any:
    if isinstance(kind, UnionType):
        return None if value is None else _read(get_args(kind)[0], value, where)
    if get_origin(kind) is tuple and isinstance(value, list):
        kinds = get_args(kind)
        if kinds[-1] is ... or len(kinds) == len(value):
            return tuple(_read(kinds[0], item, f"{where}[{place}]") for place, item in enumerate(value))
    elif isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        known = {name: hint for name, hint in get_type_hints(kind).items() if name in value}
        try:
            return kind(**{name: _read(hint, value[name], f"{where}.{name}") for name, hint in known.items()})
        except TypeError as error:
            raise ValueError(f"{where} lacks a member ({error})") from error
    elif kind is float and (type(value) in (int, float) or value in ("inf", "-inf")):
        return float(value)
    elif type(value) is kind or (isinstance(kind, type) and issubclass(kind, StrEnum) and value in list(kind)):
        return kind(value)
    raise ValueError(f"{where} can't be {value!r:.60}")
