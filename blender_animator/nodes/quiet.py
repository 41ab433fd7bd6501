"""Holds back the automatic upkeep while code, rather than the user, changes a tree."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

_depth = 1  # Blender updates trees between the registering of one class and the next, when they are half readable


def start_upkeep() -> None:
    global _depth
    _depth = 0


def stop_upkeep() -> None:
    global _depth
    _depth = 1


@contextmanager
def quiet() -> Iterator[None]:
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1


def is_quiet() -> bool:
    return _depth > 0


def on_edit(react: Callable[[Any], None]) -> Callable[[Any, bpy.types.Context], None]:
    """An `update` callback that runs `react` for the user's edits, and not for the changes it makes itself."""

    def update(owner: Any, _context: bpy.types.Context) -> None:
        if not is_quiet():
            with quiet():
                react(owner)

    return update
