"""The sidebar's panels for the selected state or transition."""

from typing import Any

from bpy.types import Context, UILayout

from ...editor.canvas import edited_root, edited_tree
from ...editor.docks.overlap import overlap_of
from ...editor.words import node_name, transition_name, when
from ...nodes.event_functions import is_function
from ...nodes.lookup import ANY, ENTRY, STATE, entry_id, rivals_of, state_by_id
from ...nodes.selection import active_node, active_transition
from ...nodes.states import SINGLE_CLIPS
from ...scene.translations import pgettext_iface
from ..widgets import button, hint, settings_column, with_arguments
from .base import EditorPanel, draw_first_parameter


class BLENDER_ANIMATOR_PT_state(EditorPanel):
    bl_label = ""
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and active_node(edited_tree(context)) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.label(text=active_node(edited_tree(context)).bl_label)

    def draw(self, context: Context) -> None:
        layout, tree = self.layout, edited_tree(context)
        node = active_node(tree)
        if node.bl_idname == ENTRY:
            first = state_by_id(tree, node.target)
            text = pgettext_iface("The layer starts in {}.").format(node_name(first)) if first else ""
            hint(layout, context, f"{text} {pgettext_iface('Drag from Entry to the state that should play first.')}")
            return
        if node.bl_idname == STATE:
            _draw_state(layout, node)
        header, body = layout.panel("animator_transitions")
        header.label(text="Transitions")
        button(header, "make_transition", "ADD")
        if body:
            _draw_priorities(body, context, node, None)


def _draw_state(layout: UILayout, state: Any) -> None:
    row, is_entry = layout.row(align=True), entry_id(state.id_data) == state.uid
    row.prop(state, "title", text="", placeholder=state.name, translate=False)
    row.operator("blender_animator.set_entry", text="", icon="HOME", depress=is_entry)
    column = settings_column(layout)
    column.prop(state, "motion")
    if state.motion == "MATCHING":
        column.prop(state, "database", placeholder="Chooser")
    elif state.motion in SINGLE_CLIPS:
        column.prop(state.clip, "action")
    else:
        _draw_blend_tree(column, state)
    if state.motion == "DISTANCE":
        column.prop(state, "distance_mode")
    speed = column.column(align=True)
    speed.prop(state, "speed")
    speed.prop(state, "speed_choice")
    column.prop(state, "loop")
    if clips := state.clips():
        header, body = layout.panel("animator_events")
        header.label(text="Events")
        if len(clips) == 1:
            button(header, "add_event", "ADD", clip=0)
        for place, clip in enumerate(clips if body else ()):
            if len(clips) > 1:
                row = body.row()
                row.label(text=clip.action.name if clip.action else "?", icon="ACTION", translate=False)
                button(row, "add_event", "ADD", clip=place)
            _draw_events(body, clip, place)


def _draw_blend_tree(layout: UILayout, state: Any) -> None:
    axes = len(state.blend_uses())
    column = layout.column(align=True)
    for choice in ("blend_x_choice", "blend_y_choice")[:axes]:
        column.prop(state, choice)
    column = layout.column(align=True)
    column.use_property_split = False
    for place, child in enumerate(state.children):
        split = column.split(factor=0.62 if axes == 1 else 0.47, align=True)
        split.prop(child, "action", text="", placeholder=child.missing or pgettext_iface("Action"), translate=False)
        row = split.row(align=True)
        for axis in range(axes):
            row.prop(child, "position", index=axis, text="")
        button(row, "remove_blend_child", "REMOVE", index=place)
    button(column, "add_blend_child", "ADD", None)


def _draw_events(layout: UILayout, clip: Any, place: int) -> None:
    markers = [
        (at, it) for at, it in enumerate(clip.action.pose_markers if clip.action else ()) if is_function(it.name)
    ]
    column = layout.column(align=True)
    for index, event in enumerate(clip.events):
        _draw_event(column, event, "function", clip=place, index=index, is_marker=False)
    if markers or not clip.use_markers:
        layout.prop(clip, "use_markers")
        if markers and not clip.action.is_editable:
            layout.label(text="Linked action: edit them in its file", icon="LINKED")
        column = layout.column(align=True)
        column.active, column.enabled = clip.use_markers, bool(clip.action and clip.action.is_editable)
        for index, marker in markers:
            _draw_event(column, marker, "name", clip=place, index=index, is_marker=True)


def _draw_event(layout: UILayout, event: Any, function: str, **which: Any) -> None:
    split = layout.split(factor=0.68, align=True)
    split.prop(event, function, text="", placeholder="Script::Method")
    row = split.row(align=True)
    row.prop(event, "frame", text="")
    button(row, "remove_event", "REMOVE", **which)


def _draw_priorities(layout: UILayout, context: Context, node: Any, shown: Any) -> None:
    """The node's transitions in the order in which they are tried."""
    rivals, column = rivals_of(node), layout.column(align=True)
    if not rivals:
        hint(layout, context, pgettext_iface("Drag from the dot on its right edge to another state."))
    for place, transition in enumerate(rivals):
        row = column.row(align=True)
        name = row.row(align=True)
        name.active = not transition.mute
        text = f"{node_name(state_by_id(node.id_data, transition.target))}:  {when(transition)}"
        call = name.operator(
            "blender_animator.show_transition", text=text, translate=False, icon="FORWARD", depress=transition == shown
        )
        with_arguments(call, uid=transition.uid)
        for step, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")) if len(rivals) > 1 else ():
            cell = row.row(align=True)
            cell.enabled = 0 <= place + step < len(rivals)
            button(cell, "move_transition", icon, uid=transition.uid, step=step)


class BLENDER_ANIMATOR_PT_transition(EditorPanel):
    bl_label = "Transition"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and active_transition(edited_tree(context)) is not None

    def draw(self, context: Context) -> None:
        layout, (node, transition) = self.layout, active_transition(edited_tree(context))
        row = layout.row(align=True)
        row.label(text=transition_name(node, transition), translate=False)
        row.prop(transition, "mute", text="", icon="HIDE_ON" if transition.mute else "HIDE_OFF", emboss=False)
        row.operator("blender_animator.delete_transitions", text="", icon="TRASH", emboss=False)

        column = layout.column(align=True)
        for place, condition in enumerate(transition.conditions):
            _draw_condition(column.row(align=True), condition, place)
        if edited_root(context).parameters:
            button(column, "add_condition", "ADD", None)
        else:
            draw_first_parameter(column, pgettext_iface("For a condition, add a parameter:"))

        column = settings_column(layout)
        row = column.row(heading="Exit Time", align=True)
        row.prop(transition, "has_exit_time", text="")
        cell = row.row()
        cell.active = transition.has_exit_time
        cell.prop(transition, "exit_time", text="")
        times = column.column(align=True)
        times.prop(transition, "duration")
        times.prop(transition, "offset")
        _draw_overlap(layout, node, transition)
        column = layout.column(align=True)
        column.prop(transition, "interruptible")
        if node.bl_idname == ANY:
            column.prop(transition, "to_self")
        if len(rivals_of(node)) > 1:
            header, body = layout.panel("animator_priority")
            header.label(text="Priority")
            if body:
                _draw_priorities(body, context, node, transition)


def _draw_condition(row: UILayout, condition: Any, place: int) -> None:
    kind, parameter = condition.parameter.kind, condition.parameter.find()
    row.alert = parameter is None
    if parameter is None or kind == "TRIGGER":
        row.prop(condition, "parameter_choice", text="")
    else:
        split = row.split(factor=0.42, align=True)
        split.prop(condition, "parameter_choice", text="")
        if kind == "BOOL":
            split.prop(condition, "truth", text="")
        else:
            split = split.split(factor=0.6, align=True)
            split.prop(condition, "comparison_choice", text="")
            split.prop(condition, "value" if kind == "FLOAT" else "value_int", text="")
    button(row, "remove_condition", "REMOVE", index=place)


def _draw_overlap(layout: UILayout, node: Any, transition: Any) -> None:
    """Two bars on one time axis. The filled part of each is the cross-fade."""
    overlap, column = overlap_of(node, transition), layout.box().column(align=True)
    column.scale_y = 0.85
    span, target = overlap.span, state_by_id(node.id_data, transition.target)
    fade = overlap.end - overlap.start
    for name, parts in (
        (node_name(node), ((overlap.start, 0), (fade, 1), (span - overlap.end, None))),
        (node_name(target), ((overlap.start, None), (fade, 1), (span - overlap.end, 0))),
    ):
        rest, left = column.row(align=True), span
        for seconds, filled in (part for part in parts if part[0] > 0.015 * span):
            rest = rest.split(factor=min(seconds / left, 1), align=True)
            left = max(left - seconds, 1e-9)
            if filled is None:
                rest.label(text="")
            else:
                rest.progress(factor=filled, text=pgettext_iface("fade") if filled else name, translate=False)


CLASSES = (BLENDER_ANIMATOR_PT_state, BLENDER_ANIMATOR_PT_transition)
