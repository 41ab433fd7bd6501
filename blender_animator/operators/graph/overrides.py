"""Operators for a rig's table of overrides."""

import bpy

from ...nodes.edits import remove_where
from ...nodes.lookup import graph_of, used_actions
from ...nodes.overrides import fill_overrides, overrides_of
from ...scene.properties.rigs import find_rig
from ...scene.translations import pgettext_tip
from ..reporting import Outcome
from .base import redrawn


class BLENDER_ANIMATOR_OT_fill_overrides(bpy.types.Operator):
    """List the graph's actions, to replace them for this character. Those it lacks are matched to its own by name"""

    bl_idname = "blender_animator.fill_overrides"
    bl_label = "List the Graph's Actions"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature of this file that has a graph"))
        rig = find_rig(context)
        return bool(rig and rig.is_editable and graph_of(rig))

    def execute(self, context: bpy.types.Context) -> Outcome:
        rig = find_rig(context)
        used = used_actions(graph_of(rig))
        if not rig.override_library:  # which can't lose the library's rows
            remove_where(
                overrides_of(rig).rows, lambda row: not row.original or not (row.replacement or row.original in used)
            )
        fill_overrides(rig)
        return redrawn(context)


CLASSES = (BLENDER_ANIMATOR_OT_fill_overrides,)
