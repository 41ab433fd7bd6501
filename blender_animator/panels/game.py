"""The Game panel."""

from bpy.types import Context

from ..scene.properties.game import game_object_of, game_of
from ..scene.properties.rigs import find_model
from ..scene.translations import OUR_SENSE
from .base import ViewportPanel


class BLENDER_ANIMATOR_PT_game(ViewportPanel):
    bl_label = "Game"
    bl_order = 50
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_model(context) is not None

    def draw(self, context: Context) -> None:
        model, layout, settings = find_model(context), self.layout, game_of(context.scene)
        button = layout.row()
        button.scale_y = 1.4
        button.operator("blender_animator.export_to_game", icon="EXPORT")
        column = layout.column(align=True)
        column.label(text="Game Folder")
        column.prop(settings, "folder", text="", placeholder="The one that holds Resources")
        column.label(text="Descriptors")
        column.prop(settings, "descriptors", text="", placeholder="Resource/Model")
        column.label(text="Scene File")
        column.prop(settings, "scene_file", text="", placeholder="None", text_ctxt=OUR_SENSE)
        if settings.scene_file:
            column.label(text="Object")
            column.prop(game_object_of(model), "object_name", text="", placeholder="The one with this model")
        layout.separator()
        layout.operator("blender_animator.import_animator", text="Import Animator...", icon="IMPORT")
        layout.operator("blender_animator.copy_cpp_library", text="Copy C++ Library...", icon="FILE_SCRIPT")
