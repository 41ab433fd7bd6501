"""The Feet and Look-At section, which also serves a character that has no other locomotion."""

from bpy.types import Context

from ...scene.properties.locomotion.settings import VERSION, is_set_up, locomotion_settings
from ...scene.properties.rigs import find_rig
from ..base import ViewportPanel
from ..widgets import settings_column


class BLENDER_ANIMATOR_PT_locomotion_ik(ViewportPanel):
    bl_label = "Feet and Look-At"
    bl_parent_id = "BLENDER_ANIMATOR_PT_locomotion"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_rig(context)
        return rig is not None and rig.type == "ARMATURE" and locomotion_settings(rig).version <= VERSION

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, find_rig(context)
        if not is_set_up(rig):
            layout.operator("blender_animator.set_up_foot_ik", icon="CON_KINEMATIC")
            return
        settings = locomotion_settings(rig)
        ik, column = settings.ik, layout.column(align=True)
        column.prop(ik, "ground")
        row = column.row()
        row.active = settings.matching.foot_lock
        row.prop(ik, "lock_all_states")
        column = settings_column(layout)
        column.prop(ik, "height_seconds")
        column.prop(ik, "footstep_event")
        column.separator()
        column.prop(settings.preview, "look_target")
        for role in ("head", "chest"):
            column.prop_search(ik, role, rig.data, "bones")
        for name in ("chest_share", "look_limit", "look_seconds"):
            column.prop(ik, name)
