"""The Root Motion panel, for the clip that is chosen in the list."""

from typing import Any

from bpy.types import Context

from ..scene.properties.export import settings_of
from ..scene.properties.rigs import find_rig
from .base import ViewportPanel


def _active_clip(context: Context) -> Any:
    settings = settings_of(rig) if (rig := find_rig(context)) else None
    return settings.clips[settings.active_clip] if settings and settings.active_clip < len(settings.clips) else None


class BLENDER_ANIMATOR_PT_root_motion(ViewportPanel):
    bl_label = "Root Motion"
    bl_parent_id = "BLENDER_ANIMATOR_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((clip := _active_clip(context)) and clip.action)

    def draw(self, context: Context) -> None:
        rig, clip, layout = find_rig(context), _active_clip(context), self.layout
        settings = settings_of(rig)
        layout.use_property_split, layout.use_property_decorate = True, False
        column = layout.column(heading="Extract", align=True)
        for name in ("extract_travel", "extract_height", "extract_turning"):
            column.prop(clip, name)
        if not clip.in_place and not getattr(settings.graph, "root_motion", False):
            layout.label(text="Off in the graph", icon="INFO")
        column = layout.column(heading="Start", align=True)
        column.prop(clip, "recentre")
        column.prop(clip, "face_forward")
        layout.prop(clip, "follow_body")
        layout.prop(context.window_manager, "blender_animator_root_path")
        layout.operator("blender_animator.copy_root_motion", icon="DUPLICATE")
        layout.prop_search(settings, "root_bone", rig.data, "bones")
