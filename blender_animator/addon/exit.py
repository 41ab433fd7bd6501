"""Lets a Python process that uses Blender as a module end."""

import atexit
from collections.abc import Callable

import bpy

_PACKAGE = __name__.rsplit(".", 2)[0]


def let_go_at_exit(unregister: Callable[[], None]) -> None:
    """The module shuts Blender down when the last reference to it goes, and hangs or crashes if one stays.

    Blender holds our registered classes, and the Python object of each of our node trees even after they are
    unregistered. Through their methods' globals, all of those refer to the module.
    """
    if getattr(bpy.app, "module", not bpy.app.binary_path):
        atexit.unregister(_let_go)
        atexit.register(_let_go, unregister)


def _let_go(unregister: Callable[[], None]) -> None:
    unregister()
    bpy.data.batch_remove([tree for tree in bpy.data.node_groups if type(tree).__module__.startswith(_PACKAGE)])
