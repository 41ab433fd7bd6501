"""The Render panel, under Preview."""

from bpy.types import Context

from ..preview.playback import previewed_model
from ..scene.properties.crowd import crowd_settings
from .base import ViewportPanel


class BLENDER_ANIMATOR_PT_preview_render(ViewportPanel):
    bl_label = "Render"
    bl_parent_id = "BLENDER_ANIMATOR_PT_preview"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return previewed_model(context) is not None

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, crowd_settings(previewed_model(context))
        row = layout.row()
        row.scale_y = 1.3
        row.operator("blender_animator.crowd_to_scene", icon="RENDER_ANIMATION")
        layout.prop(settings, "share_meshes")
        row = layout.row()
        row.active = settings.share_meshes
        row.prop(settings, "tolerance")
        for name in ("detail", "steps", "replay"):
            layout.prop(settings, name)
