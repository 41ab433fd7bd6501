"""Starts Blender for the commands that need it."""

from collections.abc import Iterator
from contextlib import contextmanager

from .. import register, unregister
from ..model.errors import AnimatorError


@contextmanager
def blender(command: str) -> Iterator[None]:
    """An empty scene with the add-on enabled. Import Blender's half of the package inside this block."""
    from ..scene.chatter import redirected

    with redirected(1, 2):  # Blender's log would mix with a command's results
        try:
            import bpy
        except ImportError as error:
            raise AnimatorError(
                f"'{command}' needs Blender as a Python module ({error}). "
                "Install this package with its 'blender' extra: pip install \".[blender]\""
            ) from error
        bpy.ops.wm.read_factory_settings(use_empty=True)
        enabled = hasattr(bpy.types.Object, "blender_animator")
        if not enabled:
            register()
        try:
            yield
        finally:
            if not enabled:
                unregister()
