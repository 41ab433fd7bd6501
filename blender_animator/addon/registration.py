"""A list of what one feature adds to Blender, so that it can be undone in reverse."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy


@dataclass(frozen=True)
class Registration:
    classes: Sequence[type] = ()
    properties: Sequence[tuple[type, str, Any]] = ()  # owner type, name, bpy.props definition
    menus: Sequence[tuple[Any, Callable[..., None]]] = ()  # menu or header type, draw function
    handlers: Sequence[tuple[list[Any], Callable[..., None]]] = ()  # list in bpy.app.handlers, persistent function
    services: Sequence[tuple[Callable[[], None], Callable[[], None]]] = ()  # start, stop: timers, keymaps, drawing

    def enable(self, undo: ExitStack) -> None:
        """Add everything, and push onto `undo` how to take each piece away."""
        for cls in self.classes:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, name, definition in self.properties:
            setattr(owner, name, definition)
            undo.callback(delattr, owner, name)
        for target, function in (*self.menus, *self.handlers):
            target.append(function)
            undo.callback(target.remove, function)
        for start, stop in self.services:
            start()
            undo.callback(stop)
