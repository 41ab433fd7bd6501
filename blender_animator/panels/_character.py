"""The top of the sidebar: which character this is about, or how to get one."""

import bpy

from ..scene._rigs import find_rig
from ..scene._settings import settings_of
from ._base import ViewportPanel


class BLENDER_ANIMATOR_PT_character(ViewportPanel, bpy.types.Panel):
    bl_label = "Character"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if rig := find_rig(context):
            layout.label(text=rig.name, icon="ARMATURE_DATA", translate=False)
            row = layout.row(align=True)
            row.prop(settings_of(rig), "graph", text="")
            layout.operator("blender_animator.open_editor", icon="NODETREE")
            layout.operator("blender_animator.add_animations", icon="ACTION")
            return
        layout.label(text="Select an armature, or:", icon="INFO")
        column = layout.column()
        column.scale_y = 1.3
        column.operator("blender_animator.add_sample", icon="OUTLINER_OB_ARMATURE")
        column.operator("blender_animator.import_files", icon="IMPORT")
