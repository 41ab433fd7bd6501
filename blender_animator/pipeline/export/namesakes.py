"""A duplicated rig inherits the original's saved name and folder, and must not export over the original."""

import bpy
from bpy.types import Object

from ...formats.files import folded
from ...model.errors import AnimatorError
from ...scene.properties.export import settings_of


def name_of(model: Object) -> str:
    return settings_of(model).model_name or model.name


def note_export(model: Object, name: str) -> None:
    if name == name_of(model):
        settings_of(model).exported_as = _mark(model)


def require_own_name(model: Object, in_any_folder: bool = False) -> None:
    """A game has one folder for all models, whatever they have saved."""
    if rival := rival_of(model, in_any_folder):
        raise AnimatorError(
            f"'{model.name}' would replace the export of '{rival.name}', because both have the Name "
            f"'{name_of(model)}'. A duplicate inherits it. Give one of them another Name in the Export panel."
        )


def rival_of(model: Object, in_any_folder: bool = False) -> Object | None:
    """Another model that exports to the same place, unless `model` is known to have had that place first."""
    own = settings_of(model)
    if not own.model_name or own.exported_as == _mark(model):
        return None
    for other in bpy.data.objects:
        theirs = settings_of(other)
        if other == model or not (other.users_scene and (theirs.model_name or theirs.exported_as)):
            continue
        same_place = in_any_folder or _folder(other) == _folder(model)
        if same_place and folded(name_of(other)) == folded(own.model_name) and not _came_first(model, other):
            return other
    return None


def _came_first(model: Object, other: Object) -> bool:
    """By the objects' names, for a file that version 0.1.0 saved or a rig that was renamed since its export."""
    own, theirs = settings_of(model), settings_of(other)
    if own.parts != "EVERYTHING" and own.exported_as != theirs.exported_as:
        return True  # a second rig that was set up to add clips
    looks_original = own.model_name == model.name or other.name.startswith(f"{model.name}.")
    return looks_original and theirs.exported_as != _mark(other)


def _mark(model: Object) -> str:
    """A duplicate inherits this too, but has another object name."""
    return f"{model.name} -> {name_of(model)}"


def _folder(model: Object) -> str:
    return bpy.path.abspath(settings_of(model).directory, library=model.library).rstrip("\\/")
