"""What a state plays, as the sidebar shows it: its action or blend tree, and its events."""

from typing import Any

from bpy.types import UILayout

from ...nodes.event_functions import is_function
from ...nodes.states import SINGLE_CLIPS
from ...scene.translations import pgettext_iface
from ..widgets import button


def draw_motion(layout: UILayout, state: Any) -> None:
    layout.prop(state, "motion")
    if state.motion == "MATCHING":
        layout.prop(state, "database", placeholder="Chooser")
    elif state.motion in SINGLE_CLIPS:
        layout.prop(state.clip, "action", text="")  # a pack's names need the whole width
    else:
        _draw_blend_tree(layout, state)
    if state.motion == "DISTANCE":
        layout.prop(state, "distance_mode")


def _draw_blend_tree(layout: UILayout, state: Any) -> None:
    tree = state.shown_tree()
    if path := state.path_to(tree):
        layout = layout.box().column()
        outer = path[-2] if len(path) > 1 else state
        button(layout, "show_blend_tree", "BACK", outer.blend_title(), uid="" if outer == state else outer.uid)
        layout.prop(tree, "motion")
    axes, rows = len(tree.blend_uses()), set(state.rows_of(tree))
    column = layout.column(align=True)
    for choice in ("blend_x_choice", "blend_y_choice")[:axes]:
        column.prop(tree, choice)
    column = layout.column()
    column.use_property_split = False
    for place, child in enumerate(state.children):
        if child in rows:
            _draw_child(column.column(align=True), child, place, axes)
    row = column.row(align=True)
    button(row, "add_blend_child", "ADD", "Action")
    button(row, "add_blend_child", "ADD", "Blend Tree", nested=True)
    button(column, "fit_thresholds", "DRIVER_DISTANCE", None)


def _draw_child(layout: UILayout, child: Any, place: int, axes: int) -> None:
    split = layout.split(factor=0.62 if axes == 1 else 0.47, align=True)
    if child.uid:
        button(split, "show_blend_tree", "FORWARD", child.blend_title(), uid=child.uid)
    else:
        split.prop(child, "action", text="", placeholder=child.missing or pgettext_iface("Action"), translate=False)
    row = split.row(align=True)
    for axis in range(axes):
        row.prop(child, "position", index=axis, text="")
    button(row, "remove_blend_child", "REMOVE", index=place)
    row = layout.row(align=True)
    row.prop(child, "speed")
    row.prop(child, "offset")
    row.prop(child, "mirror", text="", icon="MOD_MIRROR")


def draw_events(layout: UILayout, state: Any) -> None:
    if not (clips := state.clips()):
        return
    header, body = layout.panel("animator_events", default_closed=len(clips) > 1)
    header.label(text="Events")
    if len(clips) == 1:
        button(header, "add_event", "ADD", clip=0)
    for place, clip in enumerate(clips if body else ()):
        if len(clips) > 1:
            row = body.row()
            row.label(text=clip.action.name if clip.action else "?", icon="ACTION", translate=False)
            button(row, "add_event", "ADD", clip=place)
        _draw_events(body, clip, place)


def _draw_events(layout: UILayout, clip: Any, place: int) -> None:
    markers = [
        (at, it) for at, it in enumerate(clip.action.pose_markers if clip.action else ()) if is_function(it.name)
    ]
    for index, event in enumerate(clip.events):
        column = layout.column(align=True)
        _draw_event(column, event, "function", clip=place, index=index, is_marker=False)
        row = column.row(align=True)
        row.prop(event, "number")
        row.prop(event, "text", text="", placeholder="Text")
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
