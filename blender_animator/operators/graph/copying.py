"""Operators for several states or transitions at once."""

import bpy
from bpy.props import EnumProperty

from ...editor.canvas import edited_tree
from ...nodes.copying import copy_state, copy_transition
from ...nodes.edits import select_transition
from ...nodes.lookup import sources_of
from ...nodes.selection import active_transition, selected_states, selected_transitions
from ...nodes.session import quiet
from ..reporting import Outcome
from .base import GraphOperator, redrawn

_PARTS = (
    ("ALL", "Everything", "Both the settings and the conditions"),
    ("SETTINGS", "Settings", "A transition's timing and interruption, or a state's loop, speed and mirror"),
    ("CONDITIONS", "Conditions", "A transition's conditions, or a state's transitions with theirs"),
)


class BLENDER_ANIMATOR_OT_copy_to_selected(GraphOperator):
    """Copy from the state or transition that was clicked last to the other selected ones"""

    bl_idname = "blender_animator.copy_to_selected"
    bl_label = "Copy to Selected"

    part: EnumProperty(name="Copy", description="What to copy", items=_PARTS)

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        tree = edited_tree(context)
        return "" if len(selected_states(tree) or selected_transitions(tree)) > 1 else "Select several with Shift first"

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)
        with quiet():
            if states := selected_states(tree):
                copy_state(states[0], states[1:], self.part)
            else:
                _, source = active_transition(tree)
                copy_transition(source, [it for _, it in selected_transitions(tree) if it != source], self.part)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_select_transitions(GraphOperator):
    """Select the transitions that leave the selected nodes, to edit them together"""

    bl_idname = "blender_animator.select_transitions"
    bl_label = "Select Their Transitions"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        has_some = any(node.select and node.transitions for node in sources_of(edited_tree(context)))
        return "" if has_some else "Select a state that has transitions first"

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)
        leaving = [it for node in sources_of(tree) if node.select for it in node.transitions]
        select_transition(tree, leaving[0].uid)
        for transition in leaving:
            transition.select = True
        return redrawn(context)


CLASSES = (BLENDER_ANIMATOR_OT_copy_to_selected, BLENDER_ANIMATOR_OT_select_transitions)
