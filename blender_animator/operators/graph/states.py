"""Operators for states and their transitions."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, IntProperty, StringProperty

from ...editor.canvas import Canvas, edited_root, edited_tree
from ...editor.live import actions_for
from ...editor.opening import frame_soon
from ...nodes.edits import connect, fill_blend_tree, move_priority, select_node, select_transition, set_entry
from ...nodes.from_actions import add_state, free_corner
from ...nodes.lookup import MEMBERS, STATE, members_of, rivals_of, transition_by_id
from ...nodes.naming import kept_items
from ...nodes.selection import active_node, active_transition
from ...nodes.states import BLEND_TREES, MOTIONS, SINGLE_CLIPS
from ...nodes.tidy import tidy
from ...scene.translations import USERS_NAMES, pgettext_iface, pgettext_tip
from ..reporting import Outcome
from .base import GraphOperator, redrawn

_ops: Any = bpy.ops


def _action_named(context: bpy.types.Context, name: str) -> bpy.types.Action | None:
    return next((action for action in actions_for(context) if action.name_full == name), None)


class BLENDER_ANIMATOR_OT_add_state(GraphOperator):
    """Add a state"""

    bl_idname = "blender_animator.add_state"
    bl_label = "Add State"

    motion: EnumProperty(name="Motion", description="What it plays", items=MOTIONS, options={"SKIP_SAVE"})
    action: StringProperty(name="Action", description="The action that it plays", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return pgettext_tip(next(motion[2] for motion in MOTIONS if motion[0] == properties.motion))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        self._add(context, canvas.to_canvas(canvas.mouse(event)).tolist())
        _ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return {"FINISHED"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        self._add(context, getattr(context.space_data, "cursor_location", (0, 0)))
        return redrawn(context)

    def _add(self, context: bpy.types.Context, corner: Any) -> None:
        tree = edited_tree(context)
        state = add_state(tree, _action_named(context, self.action), corner)
        state.motion = self.motion
        if self.motion not in SINGLE_CLIPS:
            state.rename_uniquely("Motion Matching" if self.motion == "MATCHING" else "Blend Tree")
        if self.motion in BLEND_TREES:
            state.loop = True
            fill_blend_tree(state)
        if len(members_of(tree)) == 1:
            set_entry(tree, state.uid)
        select_node(tree, state)
        tidy(tree)


class BLENDER_ANIMATOR_OT_add_unused_action(GraphOperator):
    """Add a state that plays this action"""

    bl_idname = "blender_animator.add_unused_action"
    bl_label = "Add State"

    action: StringProperty(name="Action", description="The action that it plays")

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)
        add_state(tree, _action_named(context, self.action), free_corner(tree))
        tidy(tree)
        frame_soon(context.area)
        return redrawn(context)


def _action_items(_operator: Any, context: bpy.types.Context | None) -> list[tuple[Any, ...]]:
    actions = enumerate(actions_for(context or bpy.context), 1)
    rows = [(action.name_full, action.name, "", "ACTION", place) for place, action in actions]
    return kept_items([*rows, (" ", pgettext_iface("Empty State"), "A state that plays nothing yet", "ADD", 0)])


class BLENDER_ANIMATOR_OT_add_next_state(GraphOperator):
    """Add a state at the end of a new transition"""

    bl_idname = "blender_animator.add_next_state"
    bl_label = "Add Next State"
    bl_property = "action"

    action: EnumProperty(
        name="Action", description="The action that it plays", items=_action_items, translation_context=USERS_NAMES
    )
    source: StringProperty(description="The node that the transition leaves")
    corner: FloatVectorProperty(description="Where the state goes", size=2)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}  # the popup runs it

    def execute(self, context: bpy.types.Context) -> Outcome:
        tree = edited_tree(context)
        if self.source not in tree.nodes:
            return {"CANCELLED"}
        connect(tree.nodes[self.source], add_state(tree, _action_named(context, self.action), self.corner))
        tidy(tree)
        return redrawn(context)


class StateOperator(GraphOperator):
    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return "" if cls.state(context) else "Select a state first"

    @staticmethod
    def state(context: bpy.types.Context) -> Any:
        return active_node(edited_tree(context), (STATE,))


class BLENDER_ANIMATOR_OT_set_entry(StateOperator):
    """Start the layer, or the sub-state machine, here"""

    bl_idname = "blender_animator.set_entry"
    bl_label = "Set as Entry State"

    @staticmethod
    def state(context: bpy.types.Context) -> Any:
        return active_node(edited_tree(context), MEMBERS)

    def execute(self, context: bpy.types.Context) -> Outcome:
        set_entry(edited_tree(context), self.state(context).uid)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_show_transition(bpy.types.Operator):
    """Select this transition and show its settings"""

    bl_idname = "blender_animator.show_transition"
    bl_label = "Select Transition"
    bl_options = {"UNDO", "INTERNAL"}

    uid: StringProperty(description="The transition's id")

    def execute(self, context: bpy.types.Context) -> Outcome:
        if tree := edited_tree(context):
            select_transition(tree, self.uid)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_move_transition(GraphOperator):
    """Try this transition earlier or later. The first that qualifies is taken"""

    bl_idname = "blender_animator.move_transition"
    bl_label = "Change Priority"

    uid: StringProperty(description="The transition's id")
    step: IntProperty(description="-1 for earlier, 1 for later")

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        """At either end of the order the button is disabled, and this says why."""
        if pair := transition_by_id(edited_tree(context), properties.uid):
            node, transition = pair
            if rivals_of(node)[-1 if properties.step > 0 else 0] == transition:
                return pgettext_tip("It is tried last already" if properties.step > 0 else "It is tried first already")
        return pgettext_tip(cls.__doc__)

    def execute(self, context: bpy.types.Context) -> Outcome:
        if pair := transition_by_id(edited_tree(context), self.uid):
            move_priority(*pair, self.step)
        return redrawn(context)


class _TransitionOperator(GraphOperator):
    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return "" if active_transition(edited_tree(context)) else "Click an arrow first"


class BLENDER_ANIMATOR_OT_add_condition(_TransitionOperator):
    """Add a test of a parameter. The transition needs all its conditions to hold"""

    bl_idname = "blender_animator.add_condition"
    bl_label = "Add Condition"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return super().lacking(context) or ("" if edited_root(context).parameters else "Add a parameter first")

    def execute(self, context: bpy.types.Context) -> Outcome:
        root, (_, transition) = edited_root(context), active_transition(edited_tree(context))
        tested = {condition.parameter.uid for condition in transition.conditions}
        chosen = root.parameters[min(max(root.active_parameter, 0), len(root.parameters) - 1)]
        condition = transition.conditions.add()
        condition.parameter.point_at(next((it for it in (chosen, *root.parameters) if it.uid not in tested), chosen))
        condition.suit_parameter()
        return redrawn(context)


class BLENDER_ANIMATOR_OT_remove_condition(_TransitionOperator):
    """Remove this condition"""

    bl_idname = "blender_animator.remove_condition"
    bl_label = "Remove Condition"

    index: IntProperty(description="Its place in the list")

    def execute(self, context: bpy.types.Context) -> Outcome:
        active_transition(edited_tree(context))[1].conditions.remove(self.index)
        return redrawn(context)


CLASSES = (
    BLENDER_ANIMATOR_OT_add_state,
    BLENDER_ANIMATOR_OT_add_next_state,
    BLENDER_ANIMATOR_OT_set_entry,
    BLENDER_ANIMATOR_OT_add_unused_action,
    BLENDER_ANIMATOR_OT_show_transition,
    BLENDER_ANIMATOR_OT_move_transition,
    BLENDER_ANIMATOR_OT_add_condition,
    BLENDER_ANIMATOR_OT_remove_condition,
)
