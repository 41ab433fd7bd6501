"""The top of the sidebar: which character this is about, or how to get one."""

import bpy

from ..scene.properties.export import settings_of
from ..scene.properties.rigs import find_rig, meshes_of
from .base import ViewportPanel


class BLENDER_ANIMATOR_PT_character(ViewportPanel):
    bl_label = "Character"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if rig := find_rig(context):
            column = layout.column()
            column.use_property_split, column.use_property_decorate = True, False
            column.prop(rig, "name", text="Armature")
            column.prop(settings_of(rig), "graph", text="Graph")
            layout.operator("blender_animator.open_editor", icon="NODETREE")
            if not meshes_of(rig, left_out=True):
                layout.operator("blender_animator.add_body", icon="MESH_CAPSULE")
            return
        layout.label(text="Select an armature, or:", icon="INFO")
        column = layout.column()
        column.scale_y = 1.3
        column.operator("blender_animator.add_sample", icon="OUTLINER_OB_ARMATURE")
        column.operator("blender_animator.import_files", icon="IMPORT")
        column.operator("blender_animator.add_animations", text="Import Motion Capture", icon="ACTION")
