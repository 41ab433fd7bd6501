"""Locomotion."""

import bpy
from bpy.props import PointerProperty

from ..scene import _locomotion_settings as settings
from ._feature import Feature

_SETTINGS = PointerProperty(
    type=settings.LocomotionSettings,
    name="Locomotion",
    description="How this character walks, runs and stops",
    override={"LIBRARY_OVERRIDABLE"},
)

FEATURE = Feature(
    classes=settings.CLASSES,
    properties=((bpy.types.Object, "blender_animator_locomotion", _SETTINGS),),
)
