"""The sidebar's panels for the selected state or transition."""

from typing import Any

from bpy.types import Context, UILayout

from ...editor.canvas import edited_root, edited_tree
from ...editor.words import is_timed, node_name, transition_name, when
from ...nodes.lookup import (
    ANY,
    ENTRY,
    EXIT_NODE,
    MACHINE,
    MEMBERS,
    STATE,
    entry_id,
    rivals_of,
    state_by_id,
    targets_by_id,
)
from ...nodes.selection import active_node, active_transition, selected_states, selected_transitions
from ...scene.translations import pgettext_iface
from ..widgets import button, hint, settings_column, with_arguments
from .base import EditorPanel, draw_first_parameter
from .motion import draw_events, draw_motion


class BLENDER_ANIMATOR_PT_state(EditorPanel):
    bl_label = ""
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        tree = edited_tree(context)
        return super().poll(context) and (active_node(tree) is not None or len(selected_states(tree)) > 1)

    def draw_header(self, context: Context) -> None:
        if (count := len(selected_states(edited_tree(context)))) > 1:
            self.layout.label(text=pgettext_iface("{} States").format(count), translate=False)
        else:
            self.layout.label(text=active_node(edited_tree(context)).bl_label)

    def draw(self, context: Context) -> None:
        layout, tree = self.layout, edited_tree(context)
        if len(states := selected_states(tree)) > 1:
            _draw_settings(settings_column(layout), states[0], "_of_all")
            _draw_copying(layout, node_name(states[0]))
            button(layout, "group_states", "NODETREE", None)
            return
        node = active_node(tree)
        if node.bl_idname in MEMBERS:
            row = layout.row(align=True)
            row.prop(node, "title", text="", placeholder=node.name, translate=False)
            row.operator("blender_animator.set_entry", text="", icon="HOME", depress=entry_id(tree) == node.uid)
        if node.bl_idname == STATE:
            column = settings_column(layout)
            draw_motion(column, node)
            _draw_settings(column, node, "")
            draw_events(layout, node)
        if node.bl_idname == MACHINE:
            row = layout.row(align=True)
            button(row, "edit_machine", "NODETREE", "Edit")
            button(row, "ungroup_states", "NONE", None)
        if advice := _advice(node):
            hint(layout, context, advice)
        if node.bl_idname == EXIT_NODE or (node.bl_idname == ENTRY and not tree.is_machine):
            return
        header, body = layout.panel("animator_transitions")
        header.label(text="Transitions")
        button(header, "make_transition", "ADD", branch=True)
        if body and (rivals_of(node) or node.bl_idname != ENTRY):
            _draw_priorities(body, context, node, None)


def _advice(node: Any) -> str:
    if node.bl_idname == ENTRY:
        first = state_by_id(node.id_data, node.target)
        parts = [pgettext_iface("It starts in {}.").format(node_name(first))] if first else []
        parts.append(pgettext_iface("Drag from Entry to the state that should play first."))
        if node.id_data.is_machine:
            parts.append(pgettext_iface("To start elsewhere on a condition, press + below."))
        return " ".join(parts)
    if node.bl_idname == EXIT_NODE:
        return pgettext_iface(
            "A transition to Exit goes on by the machine's own transitions, or else by the Entry outside."
        )
    return pgettext_iface("Its transitions are taken when a state in it leads to Exit.") * (node.bl_idname == MACHINE)


def _draw_settings(layout: UILayout, state: Any, ending: str) -> None:
    speed = layout.column(align=True)
    speed.prop(state, f"speed{ending}")
    speed.prop(state, f"speed_choice{ending}")
    row = layout.row()
    row.prop(state, f"loop{ending}")
    if ending or state.mirror or state.motion not in ("DISTANCE", "MATCHING"):
        row.prop(state, f"mirror{ending}")


def _draw_copying(layout: UILayout, name: str) -> None:
    column = layout.column(align=True)
    column.label(text=pgettext_iface("Copy from {}:").format(name), translate=False)
    row = column.row(align=True)
    button(row, "copy_to_selected", "NONE", "Settings", part="SETTINGS")
    button(row, "copy_to_selected", "NONE", "Conditions", part="CONDITIONS")


def _draw_priorities(layout: UILayout, context: Context, node: Any, shown: Any) -> None:
    """The node's transitions in the order in which they are tried."""
    rivals, targets, column = rivals_of(node), targets_by_id(node.id_data), layout.column(align=True)
    if not rivals:
        hint(layout, context, pgettext_iface("Drag from the dot on its right edge to another state."))
    for place, transition in enumerate(rivals):
        row = column.row(align=True)
        name = row.row(align=True)
        name.active = not transition.mute
        text = node_name(targets.get(transition.target))
        call = name.operator(
            "blender_animator.show_transition", text=text, translate=False, icon="FORWARD", depress=transition == shown
        )
        with_arguments(call, uid=transition.uid)
        for step, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")) if len(rivals) > 1 else ():
            cell = row.row(align=True)
            cell.enabled = 0 <= place + step < len(rivals)
            button(cell, "move_transition", icon, uid=transition.uid, step=step)
        hint(column, context, when(node, transition))
        column.separator(factor=0.5)


class BLENDER_ANIMATOR_PT_transition(EditorPanel):
    bl_label = "Transition"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and active_transition(edited_tree(context)) is not None

    def draw(self, context: Context) -> None:
        layout, (node, transition) = self.layout, active_transition(edited_tree(context))
        selected = selected_transitions(edited_tree(context))
        ending, row = "_of_all" * (len(selected) > 1), layout.row(align=True)
        if ending:
            row.label(text=pgettext_iface("{} Transitions").format(len(selected)), translate=False)
        else:
            row.label(text=node_name(node), translate=False)
        row.prop(transition, f"mute{ending}", text="", icon="HIDE_ON" if transition.mute else "HIDE_OFF", emboss=False)
        row.operator("blender_animator.delete_transitions", text="", icon="TRASH", emboss=False)
        if ending:
            _draw_timing(layout, node, transition, ending)
            _draw_copying(layout, transition_name(node, transition))
        else:
            layout.prop(transition, "target_choice", text="", icon="FORWARD")

        column = layout.column(align=True)
        for place, condition in enumerate(transition.conditions):
            _draw_condition(column.row(align=True), condition, place)
        if edited_root(context).parameters:
            button(column, "add_condition", "ADD", None)
        else:
            draw_first_parameter(column, pgettext_iface("For a condition, add a parameter:"))

        if not ending and is_timed(node):
            _draw_timing(layout, node, transition, "")
        if not ending and len(rivals_of(node)) > 1:
            header, body = layout.panel("animator_priority", default_closed=True)
            header.label(text="Priority")
            if body:
                _draw_priorities(body, context, node, transition)


def _draw_timing(layout: UILayout, node: Any, transition: Any, ending: str) -> None:
    column = settings_column(layout)
    row = column.row(heading="Exit Time", align=True)
    row.prop(transition, f"has_exit_time{ending}", text="")
    cell = row.row()
    cell.active = transition.has_exit_time
    cell.prop(transition, f"exit_time{ending}", text="")
    times = column.column(align=True)
    times.prop(transition, f"duration{ending}")
    times.prop(transition, f"offset{ending}")
    column = layout.column(align=True)
    for name in ("interruptible", "interrupts", "to_self")[: 3 if node.bl_idname == ANY else 1]:
        column.prop(transition, name + ending)


def _draw_condition(row: UILayout, condition: Any, place: int) -> None:
    kind, parameter = condition.parameter.kind, condition.parameter.find()
    row.alert = parameter is None
    if parameter is None or kind == "TRIGGER":
        row.prop(condition, "parameter_choice", text="")
    else:
        split = row.split(factor=0.66 if kind == "BOOL" else 0.42, align=True)
        split.prop(condition, "parameter_choice", text="")
        if kind == "BOOL":
            split.prop(condition, "truth", text="")
        else:
            split = split.split(factor=0.6, align=True)
            split.prop(condition, "comparison_choice", text="")
            split.prop(condition, "value" if kind == "FLOAT" else "value_int", text="")
    button(row, "remove_condition", "REMOVE", index=place)


CLASSES = (BLENDER_ANIMATOR_PT_state, BLENDER_ANIMATOR_PT_transition)
