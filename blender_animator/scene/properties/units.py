"""How large a model is in the game.

Release 1 ignored the scene's Unit Scale, and users may have made up for that. So until Use Unit Scale has a value of
its own, a model that shows signs of it keeps its size. Saving and exporting give it one.
"""

import math

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from .. import marks
from .export import settings_of


def scene_unit() -> float:
    """The metres that Blender shows for one unit."""
    units = bpy.context.scene.unit_settings
    # Blender keeps it in single precision.
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def uses_scene_units(model: Object) -> bool:
    settings = settings_of(model)
    if settings.is_property_set("use_scene_units"):
        return bool(settings.use_scene_units)
    was_exported = settings.is_property_set("version") and bool(settings.directory or settings.clips)
    was_imported = marks.has(model.data if model.pose else model, marks.VERSION_KEY)  # at a unit to the metre
    return not (settings.is_property_set("unit_scale") or ((was_exported or was_imported) and scene_unit() != 1))


def model_scale(model: Object) -> float:
    """The model's metres for one Blender unit."""
    return float(settings_of(model).unit_scale) * (scene_unit() if uses_scene_units(model) else 1)


def ignores_unit_scale(model: Object) -> bool:
    """Whether it would have another size with Use Unit Scale on."""
    return not (uses_scene_units(model) or math.isclose(scene_unit(), 1))


def settle_units(model: Object) -> None:
    """Keep today's answer, which later changes to the settings would alter."""
    if not model.library:
        settings_of(model).use_scene_units = uses_scene_units(model)


@persistent
def settle_all_units(*_: object) -> None:
    """Call before versions are stamped: after that, a new model would look like one of release 1."""
    for obj in bpy.data.objects:
        if obj.is_property_set("blender_animator") and (settings_of(obj).directory or settings_of(obj).clips):
            settle_units(obj)
