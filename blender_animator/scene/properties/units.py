"""How large a model is in the game.

Release 1 ignored the scene's Unit Scale, and users may have made up for that. So until the user decides, a model that
shows signs of it keeps its size.
"""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from .. import marks
from .export import settings_of


def scene_unit() -> float:
    """The metres that Blender shows for one unit."""
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")  # it is kept in single precision


def uses_scene_units(model: Object) -> bool:
    settings = settings_of(model)
    if settings.scene_units not in ("UNSEEN", "UNDECIDED"):
        return bool(settings.scene_units == "USE")
    was_imported = marks.has(model.data if model.pose else model, marks.VERSION_KEY)  # at a unit to the metre
    return not (settings.is_property_set("unit_scale") or was_imported or _release_1_exported(model))


def _release_1_exported(model: Object) -> bool:
    settings = settings_of(model)
    is_old = settings.scene_units == "UNSEEN" and settings.is_property_set("version")
    return bool(is_old and (settings.directory or settings.clips))


def model_unit(model: Object) -> float:
    """The metres that one Blender unit counts as, before Scale."""
    return scene_unit() if uses_scene_units(model) else 1.0


def model_scale(model: Object) -> float:
    """The model's metres for one Blender unit."""
    return float(settings_of(model).unit_scale) * model_unit(model)


def ignores_unit_scale(model: Object) -> bool:
    """Whether Unit Scale would change its size, and the user hasn't chosen to ignore that."""
    return model_unit(model) != scene_unit() and settings_of(model).scene_units != "IGNORE"


def note_history(model: Object) -> None:
    """Call before changing the settings by which a model that release 1 exported is known."""
    settings = settings_of(model)
    if settings.scene_units == "UNSEEN" and not model.library:
        settings.scene_units = "KEEP" if _release_1_exported(model) and scene_unit() != 1 else "UNDECIDED"


@persistent
def note_histories(*_: object) -> None:
    """Call after loading, and before versions are stamped: after that, a new model looks like one of release 1."""
    for obj in (obj for obj in bpy.data.objects if obj.is_property_set("blender_animator")):
        settings = settings_of(obj)
        if any(settings.is_property_set(it.identifier) for it in settings.bl_rna.properties if it.is_runtime):
            note_history(obj)
