"""Starts Blender for the commands that need it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .. import register, unregister
from ..model.errors import AnimatorError


@contextmanager
def blender(command: str) -> Iterator[None]:
    """An empty scene with the add-on enabled. Import Blender's half of the package inside this block."""
    with _chatter_on_standard_error():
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


@contextmanager
def _chatter_on_standard_error() -> Iterator[None]:
    """Blender logs to standard output from C, which would mix with a command's results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
