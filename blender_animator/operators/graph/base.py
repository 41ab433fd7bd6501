"""What the Animator editor's operators share."""

from typing import Any

import bpy

from ...editor.canvas import edited_tree
from ...nodes.lookup import is_writable
from ...scene.translations import pgettext_tip
from ..reporting import Outcome


class GraphOperator(bpy.types.Operator):
    """Runs in an Animator editor whose tree can be changed."""

    bl_options: set[Any] = {"UNDO", "INTERNAL"}

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        """Why it can't run on the shown tree, or nothing."""
        return ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        tree = edited_tree(context)
        if tree is None:
            reason = "Open a graph in the Animator editor first"
        elif not is_writable(tree):
            reason = "This graph is linked from another file, or was saved by a later version of the add-on"
        else:
            reason = cls.lacking(context)
        if reason:
            cls.poll_message_set(pgettext_tip(reason))
        return not reason


def redrawn(context: bpy.types.Context) -> Outcome:
    """Blender doesn't know that our data changed, so the editors are told to redraw."""
    for area in context.screen.areas if context.screen else ():
        if area.type in ("NODE_EDITOR", "DOPESHEET_EDITOR"):
            area.tag_redraw()
    return {"FINISHED"}
