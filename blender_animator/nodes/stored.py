"""Saved properties as plain values, to copy them or to edit many at once."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import bpy

Values = dict[str, Any]


@cache
def _declared(cls: type) -> Values:
    return {name: it for base in reversed(cls.__mro__) for name, it in vars(base).get("__annotations__", {}).items()}


def values_of(owner: Any, names: Iterable[str] | None = None) -> Values:
    """They outlive the owner, whose memory moves whenever its collection grows."""
    if names is None:
        stored = [
            name for name, it in _declared(owner.__class__).items() if "get" not in getattr(it, "keywords", ["get"])
        ]
        names = ["name", *stored] if isinstance(owner, bpy.types.PropertyGroup) else stored
    return {name: _plain(getattr(owner, name)) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.PropertyGroup):
        return values_of(value)
    if isinstance(value, bpy.types.bpy_prop_collection):
        return [values_of(item) for item in value]
    return tuple(value) if isinstance(value, bpy.types.bpy_prop_array) else value


def set_values(owner: Any, values: Values) -> None:
    for name, value in values.items():
        if isinstance(value, dict):
            set_values(getattr(owner, name), value)
        elif isinstance(value, list):
            getattr(owner, name).clear()
            for item in value:
                set_values(getattr(owner, name).add(), item)
        else:
            setattr(owner, name, value)


def add_views_of_all(cls: type, names: Iterable[str], selected: Callable[[Any], Iterable[Any]]) -> None:
    """Give the class NAME_of_all for each property: it shows the owner's value, and sets that of all `selected`."""
    for name in names:
        declared = _declared(cls)[name]
        cls.__annotations__[f"{name}_of_all"] = _view_of_all(name, declared, selected)


def _view_of_all(name: str, declared: Any, selected: Callable[[Any], Iterable[Any]]) -> Any:
    set_one = declared.keywords.get("set", lambda owner, value: setattr(owner, name, value))

    def set_all(owner: Any, value: Any) -> None:
        for each in (owner, *selected(owner)):
            set_one(each, value)

    return declared.function(**{"get": lambda owner: getattr(owner, name), **declared.keywords, "set": set_all})
