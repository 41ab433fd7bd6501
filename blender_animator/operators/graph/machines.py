"""Operators for sub-state machines."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ...editor.canvas import Canvas, edited_tree
from ...editor.opening import frame_soon, show_tree
from ...nodes.edits import add_machine, inner_tree, select_node
from ...nodes.grouping import group, to_group, ungroup
from ...nodes.lookup import MACHINE, MEMBERS, is_writable, path_to
from ...nodes.selection import active_node
from ...nodes.tidy import tidy, tidy_copies
from ...scene.translations import pgettext_tip
from ..reporting import Outcome, run_job
from .base import GraphOperator, redrawn

_ops: Any = bpy.ops


class BLENDER_ANIMATOR_OT_add_machine(GraphOperator):
    """Add a node that holds states of its own, such as all of combat"""

    bl_idname = "blender_animator.add_machine"
    bl_label = "Sub-State Machine"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        self._add(context, tuple(canvas.to_canvas(canvas.mouse(event))))
        _ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return {"FINISHED"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        self._add(context, tuple(getattr(context.space_data, "cursor_location", (0, 0))))
        return redrawn(context)

    def _add(self, context: bpy.types.Context, corner: tuple[float, ...]) -> None:
        tree = edited_tree(context)
        select_node(tree, add_machine(tree, "Sub-State Machine", corner))
        tidy(tree)


class BLENDER_ANIMATOR_OT_group_states(GraphOperator):
    """Move the selected states into a new sub-state machine. They keep their transitions"""

    bl_idname = "blender_animator.group_states"
    bl_label = "Group into Sub-State Machine"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return (
            "" if any(node.bl_idname in MEMBERS for node in to_group(edited_tree(context))) else "Select a state first"
        )

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)
        tidy(tree)
        select_node(tree, group(tree, to_group(tree)))
        tidy(tree)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_ungroup_states(GraphOperator):
    """Take the states out of the selected sub-state machines. They keep their transitions"""

    bl_idname = "blender_animator.ungroup_states"
    bl_label = "Ungroup"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return "" if _selected_machines(context) else "Select a sub-state machine first"

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)

        def job(report: Any) -> None:
            tidy_copies()
            tidy(tree)
            for machine in _selected_machines(context):
                for node in ungroup(machine, report):
                    node.select = True
            tidy(tree)
            redrawn(context)

        return run_job(self, job)


def _selected_machines(context: bpy.types.Context) -> list[Any]:
    return [node for node in edited_tree(context).nodes if node.select and node.bl_idname == MACHINE]


class BLENDER_ANIMATOR_OT_edit_machine(bpy.types.Operator):
    """Go into the selected sub-state machine, or else out of the one that is shown"""

    bl_idname = "blender_animator.edit_machine"
    bl_label = "Edit Sub-State Machine"
    bl_options = {"INTERNAL"}

    leave: BoolProperty(description="Go out, whatever is selected", options={"SKIP_SAVE"})
    depth: IntProperty(
        description="How many machines deep to go out to; -1 for one less", default=-1, options={"SKIP_SAVE"}
    )
    clicked: BoolProperty(description="Only for a machine under the mouse", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Open a graph in the Animator editor first"))
        return edited_tree(context) is not None

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return pgettext_tip("Go back out to here" if properties.leave else cls.__doc__)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        if self.clicked and getattr(canvas.node_at(canvas.mouse(event)), "bl_idname", "") != MACHINE:
            return {"PASS_THROUGH"}
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> Outcome:
        tidy_copies()
        tree = edited_tree(context)
        machine, path = None if self.leave else active_node(tree, (MACHINE,)), path_to(tree)
        if machine and (machine.tree or is_writable(tree)):
            show_tree(context.space_data, inner_tree(machine))
        elif path and self.depth < len(path):
            holder: Any = path[self.depth]
            show_tree(context.space_data, holder.id_data)
            select_node(holder.id_data, holder)
        else:
            return {"CANCELLED"}
        frame_soon(context.area)
        return redrawn(context)


CLASSES = (
    BLENDER_ANIMATOR_OT_add_machine,
    BLENDER_ANIMATOR_OT_group_states,
    BLENDER_ANIMATOR_OT_ungroup_states,
    BLENDER_ANIMATOR_OT_edit_machine,
)
