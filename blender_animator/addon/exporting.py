"""Export settings, operators and panels."""

import bpy

from ..operators import export, export_lists, stepping
from ..panels import clips
from ..panels.export import BLENDER_ANIMATOR_PT_export, BLENDER_ANIMATOR_PT_export_settings
from ..pipeline.export.log import ExportLog
from ..scene.properties import export as settings
from ..scene.properties.bone_links import follow_armature_edits, follow_renames
from ..scene.properties.units import note_histories
from .registration import Registration

_SETTINGS = bpy.props.PointerProperty(  # type: ignore[func-returns-value]
    type=settings.AnimatorSettings,
    name="Blender Animator",
    description="This model's clips, Animator and export settings",
    override={"LIBRARY_OVERRIDABLE"},
)

REGISTRATION = Registration(
    classes=(
        *settings.CLASSES,
        *export.CLASSES,
        stepping.BLENDER_ANIMATOR_OT_hold_window,
        *export_lists.CLASSES,
        *clips.CLASSES,
        BLENDER_ANIMATOR_PT_export,
        BLENDER_ANIMATOR_PT_export_settings,
    ),
    properties=[(bpy.types.Object, "blender_animator", _SETTINGS)],
    handlers=[
        (bpy.app.handlers.save_pre, note_histories),
        (bpy.app.handlers.save_pre, settings.stamp_export_settings),
        (bpy.app.handlers.load_post, note_histories),
        (bpy.app.handlers.load_post, follow_renames),
        (bpy.app.handlers.depsgraph_update_post, follow_armature_edits),
        *((getattr(bpy.app.handlers, f"{change}_pre"), stepping.stop_jobs) for change in ("undo", "redo", "load")),
    ],
    sessions=[stepping.RunningJobs, ExportLog],
    menus=[(bpy.types.TOPBAR_MT_file_export, export.draw_menu_entry)],
)
