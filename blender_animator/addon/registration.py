"""A list of what one feature adds to Blender, so that it can be undone in reverse."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy

from ..scene.session import Session


@dataclass(frozen=True)
class Registration:
    classes: Sequence[type] = ()
    properties: Sequence[tuple[type, str, Any]] = ()  # owner type, name, bpy.props definition
    menus: Sequence[tuple[Any, Callable[..., None]]] = ()  # menu or header type, draw function
    handlers: Sequence[tuple[list[Any], Callable[..., None]]] = ()  # list in bpy.app.handlers, persistent function
    sessions: Sequence[Callable[[], Session]] = ()  # each makes an owner of unsaved state
    services: Sequence[Callable[[ExitStack], object]] = ()  # each starts keymaps or drawing, and pushes how to stop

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
        for make in self.sessions:
            make().start(undo)
        for start in self.services:
            start(undo)
