"""Export settings, operators and panels."""

import bpy

from ..operators import _export, _export_lists
from ..panels import _clips
from ..panels._export import BLENDER_ANIMATOR_PT_export
from ..scene import _settings
from ._feature import Feature

_SETTINGS = bpy.props.PointerProperty(  # type: ignore[func-returns-value]
    type=_settings.AnimatorSettings,
    name="Blender Animator",
    description="This model's clips, Animator and export settings",
    override={"LIBRARY_OVERRIDABLE"},
)

FEATURE = Feature(
    classes=(*_settings.CLASSES, *_export.CLASSES, *_export_lists.CLASSES, *_clips.CLASSES, BLENDER_ANIMATOR_PT_export),
    properties=[(bpy.types.Object, "blender_animator", _SETTINGS)],
    handlers=[(bpy.app.handlers.save_pre, _settings.stamp_export_settings)],
    menus=[(bpy.types.TOPBAR_MT_file_export, _export.draw_menu_entry)],
)
