"""Export settings, operators and panels."""

import bpy

from ..scene import _settings
from ._feature import Feature

_SETTINGS = bpy.props.PointerProperty(
    type=_settings.AnimatorSettings,
    name="Blender Animator",
    description="This model's clips, Animator and export settings",
    override={"LIBRARY_OVERRIDABLE"},
)

FEATURE = Feature(classes=_settings.CLASSES, properties=[(bpy.types.Object, "blender_animator", _SETTINGS)])
