"""What the settings that we save in a .blend have in common."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...model.errors import AnimatorError

# Settings can't be keyed, and can be changed on a library override.
SAVED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
SAVED_LIST: dict[str, Any] = {
    "options": set(),
    "override": {"LIBRARY_OVERRIDABLE", "USE_INSERTION", "NO_PROPERTY_NAME"},
}


def require_version(stored: int, known: int, what: str) -> None:
    """`what` starts the refusal's sentence."""
    if stored > known:
        raise AnimatorError(f"{what} was set up by a newer Blender Animator. Update the add-on to use it.")


def stamp_version(owner: bpy.types.ID, group: str, version: int) -> None:
    """Blender saves no default, so a version has to be set. What holds none of these settings is left alone."""
    if owner.library or not owner.is_property_set(group):
        return
    settings = getattr(owner, group)
    if any(settings.is_property_set(it.identifier) for it in settings.bl_rna.properties if it.is_runtime):
        settings.version = max(settings.version, version)


def saved_path(text: str) -> Path | None:
    """None for an empty setting."""
    if text.startswith("//") and not bpy.data.filepath:
        raise AnimatorError(f"The path '{text}' is relative to the .blend file. Save it, or choose another path.")
    return Path(os.path.normpath(bpy.path.abspath(text))).expanduser() if text else None
