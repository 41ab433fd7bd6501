"""OpenGL without a window, for the tests of what runs in a game."""

import sys

import moderngl


def offscreen_context() -> moderngl.Context:
    """A new context, made current. Blender's gpu module loses its own to it, so use it in a child process."""
    options = {"backend": "egl"} if sys.platform == "linux" else {}
    return moderngl.create_standalone_context(require=330, **options)
