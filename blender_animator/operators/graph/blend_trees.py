"""Operators for a blend tree's rows."""

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...editor.canvas import edited_root
from ...editor.live import rig_of
from ...model.compiled_graph import MOST_TREE_DEPTH
from ...nodes.edits import fill_blend_tree, remove_blend_row
from ...nodes.naming import new_id
from ...pipeline.thresholds import fit_thresholds
from ..reporting import Outcome, run_job
from .base import redrawn
from .states import StateOperator


class BLENDER_ANIMATOR_OT_add_blend_child(StateOperator):
    """Add an action, or another blend tree, to the blend tree"""

    bl_idname = "blender_animator.add_blend_child"
    bl_label = "Add Action"

    nested: BoolProperty(description="Add a blend tree, and show it", options={"SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> Outcome:
        state = self.state(context)
        tree = state.shown_tree()
        if self.nested and len(state.path_to(tree)) + 1 >= MOST_TREE_DEPTH:
            self.report({"ERROR"}, "Blend trees can't nest any deeper. Split the state")
            return {"CANCELLED"}
        beyond = max((child.position[0] for child in state.rows_of(tree)), default=-1) + 1
        parent = "" if tree == state else tree.uid
        row = state.children.add()
        row.parent, row.position = parent, (beyond, 0)
        if self.nested:
            row.uid = state.shown = new_id()
            fill_blend_tree(state)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_remove_blend_child(StateOperator):
    """Remove this row from the blend tree"""

    bl_idname = "blender_animator.remove_blend_child"
    bl_label = "Remove Action"

    index: IntProperty(description="Its place in the blend tree")

    def execute(self, context: bpy.types.Context) -> Outcome:
        remove_blend_row(self.state(context), self.index)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_show_blend_tree(StateOperator):
    """Show this blend tree's actions"""

    bl_idname = "blender_animator.show_blend_tree"
    bl_label = "Show Blend Tree"

    uid: StringProperty(description="A nested tree's id, or none for the state's own", options={"SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> Outcome:
        self.state(context).shown = self.uid
        return redrawn(context)


class BLENDER_ANIMATOR_OT_fit_thresholds(StateOperator):
    """Place each action at the speed at which it travels, or its feet step, in m/s. In 2D: sideways, then forward"""

    bl_idname = "blender_animator.fit_thresholds"
    bl_label = "Thresholds from Speeds"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return super().lacking(context) or ("" if rig_of(edited_root(context)) else "No character plays this graph yet")

    def execute(self, context: bpy.types.Context) -> Outcome:
        redrawn(context)
        return run_job(self, lambda report: fit_thresholds(rig_of(edited_root(context)), self.state(context), report))


CLASSES = (
    BLENDER_ANIMATOR_OT_add_blend_child,
    BLENDER_ANIMATOR_OT_remove_blend_child,
    BLENDER_ANIMATOR_OT_show_blend_tree,
    BLENDER_ANIMATOR_OT_fit_thresholds,
)
