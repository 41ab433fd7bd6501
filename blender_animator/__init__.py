"""Blender Animator: from a Blender rig to a game.

Only the names in a package's `__all__` are public. All else may change in any release.
"""

from .model.errors import AnimatorError

__all__ = ["AnimatorError", "register", "unregister"]


def register() -> None:
    """Enable the add-on. Blender calls this; nothing else in this module needs Blender."""

    from . import addon

    addon.register()


def unregister() -> None:
    """Disable the add-on, leaving nothing behind."""

    from . import addon

    addon.unregister()
