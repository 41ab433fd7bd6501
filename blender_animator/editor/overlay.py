"""Draws over Blender's nodes: arrows, what is playing, the dock, and hints."""

from collections import defaultdict
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ..nodes.lookup import MEMBERS, TARGETS, TREE, graph_of, rivals_of, version_refusal
from ..nodes.selection import active_node, selected_transitions
from ..nodes.session import GraphSession
from ..scene.properties.rigs import find_rig
from ..scene.session import draw_until
from ..scene.translations import pgettext_iface
from .canvas import Arrow, Canvas, edited_tree
from .faces import draw_faces, is_far
from .gestures import Gestures, Pull, dock_of
from .labels import Labels
from .live import Live, live_of
from .painter import BLUE, FAINT, GREEN, ORANGE, PLATE, TEXT, YELLOW, Color, Painter, faded
from .words import event_text, when

_PLAIN: Color = (0.8, 0.8, 0.8, 1)
_MUTED = faded(_PLAIN, 0.25)
_CROSSING: Color = (0.72, 0.6, 0.9, 1)
_ASIDE = faded(_PLAIN, 0.4)
_TANGLE = 20  # with more arrows than this, those of other nodes than the selected one are faint
_ORDER = (_MUTED, _ASIDE, _CROSSING, _PLAIN, ORANGE, BLUE, GREEN)  # later ones are drawn on top


def start_drawing(undo: ExitStack) -> None:
    draw_until(undo, bpy.types.SpaceNodeEditor, _note_painted_over, "PRE_VIEW")
    draw_until(undo, bpy.types.SpaceNodeEditor, _draw)


def _note_painted_over() -> None:
    """Runs just before Blender lays out the nodes."""
    painted_over = GraphSession.current().painted_over
    painted_over.clear()
    if not edited_tree(bpy.context):
        return
    canvas = Canvas(bpy.context.area)
    if version_refusal(canvas.root) or is_far(canvas):
        painted_over.update(node.name for node in canvas.nodes)
    elif dock := dock_of(canvas):
        painted_over.update(node.name for node in canvas.nodes if dock.touches(canvas.pixel_box(node)))


def _draw() -> None:
    context = bpy.context
    if getattr(context.space_data, "tree_type", "") != TREE:
        return
    canvas = Canvas(context.area)
    painter = Painter(canvas.scale)
    if not canvas.tree:
        _draw_advice(painter, canvas, _first_steps(context), 0.55)
        return
    if refusal := version_refusal(canvas.root):
        _draw_advice(painter, canvas, [refusal], 0.0)
        return
    live = live_of(canvas.root, canvas.tree)
    draw_faces(painter, canvas)
    _draw_arrows(painter, canvas, live)
    if live:
        _draw_playing(painter, canvas, live)
    if pull := Gestures.current().pulls.get(canvas.region.as_pointer()):
        _draw_pull(painter, canvas, pull)
    if dock := dock_of(canvas):
        dock.draw(painter, live)
    else:
        _draw_advice(painter, canvas, _next_step(canvas), 0.0)
    if live:
        _draw_events(painter, canvas, live)


def _draw_arrows(painter: Painter, canvas: Canvas, live: Live | None) -> None:
    routes, size = canvas.routes, min(max(canvas.zoom / canvas.scale, 0.55), 1.6)
    selected = {transition.uid for _, transition in selected_transitions(canvas.tree)}
    by_color = defaultdict(list)
    node = active_node(canvas.tree)
    for place, arrow in enumerate(canvas.arrows):
        color = _color(arrow, selected, live)
        aside = node and len(canvas.arrows) > _TANGLE and node not in (arrow.source, arrow.target)
        by_color[_ASIDE if aside and color in (_PLAIN, _CROSSING) else color].append(place)
    segments, heads = canvas.to_pixels(routes.segments), canvas.to_pixels(routes.heads)
    for color in sorted(by_color, key=_ORDER.index):
        places, bold = by_color[color], color in (BLUE, GREEN)
        painter.lines(segments[np.isin(routes.owners, places)], color, size * (3 if bold else 1.8))
        painter.heads(heads[places], routes.directions[places], size * (9 if bold else 7.5), color)
    if canvas.zoom > 0.45 * canvas.scale and hasattr(node, "transitions"):
        _label_arrows(painter, canvas, node)


def _color(arrow: Arrow, selected: set[str], live: Live | None) -> Color:
    if arrow.transition is None:
        return ORANGE
    if live and arrow.transition.uid == live.lit:
        return GREEN
    if arrow.transition.uid in selected:
        return BLUE
    return _MUTED if arrow.transition.mute else _CROSSING if arrow.crosses else _PLAIN


def _label_arrows(painter: Painter, canvas: Canvas, node: Any) -> None:
    """Say when each of the node's transitions fires, and in which order they are tried."""
    order, unit = {transition.uid: place for place, transition in enumerate(rivals_of(node), 1)}, canvas.scale
    heads, directions = canvas.to_pixels(canvas.routes.heads), canvas.routes.directions
    labels = Labels(canvas.to_pixels(canvas.boxes.reshape(-1, 2)).reshape(-1, 4), heads, unit)
    placed = []
    for arrow, head, direction in zip(canvas.arrows, heads, directions, strict=True):
        if arrow.source == node and arrow.transition and arrow.transition.uid in order:
            number, words = str(order[arrow.transition.uid]), when(node, arrow.transition)
            for text in (f"{number}.  {words}" if len(order) > 1 else words, number):  # the sidebar has the rest
                half = np.array([min(painter.width_of(text, 10), 240 * unit) / 2 + 5 * unit, 9 * unit])
                if (centre := labels.place(head, direction, half)) is not None:
                    placed.append((text, centre, half))
                    painter.lines([[head, np.clip(head, centre - half, centre + half)]], faded(BLUE, 0.8))
                    break
    for text, centre, half in placed:
        painter.plate((*(centre - half), *(centre + half)))
        painter.text(centre[0], centre[1], text, size=10, align=0.5, room=240 * unit)


def _draw_playing(painter: Painter, canvas: Canvas, live: Live) -> None:
    """The playing state, or the machine that holds it, gets an outline and a progress bar."""
    if state := canvas.stand_ins.get(live.state):
        left, bottom, right, top = canvas.pixel_box(state)
        size = max(canvas.zoom, 0.5 * canvas.scale)
        painter.outline((left, bottom, right, top), GREEN, 4 * canvas.zoom / canvas.scale, 2)
        low, high = bottom - 10 * size, bottom - 4 * size
        painter.box((left, low, right, high), faded(GREEN, 0.22), 3)
        painter.box((left, low, left + live.shown * (right - left), high), GREEN, 3)


def _draw_pull(painter: Painter, canvas: Canvas, pull: Pull) -> None:
    if pull.source not in canvas.tree.nodes:
        return
    source, target = canvas.tree.nodes[pull.source], canvas.node_at(pull.mouse, margin=8)
    start, end = canvas.socket(source), np.array(pull.mouse, float)
    if target and target.bl_idname in TARGETS:
        painter.outline(canvas.pixel_box(target), BLUE, 4, 2)
    painter.lines([[start, end]], BLUE, 2.5)
    painter.heads(end[None], (end - start)[None] / max(float(np.linalg.norm(end - start)), 1), 9, BLUE)


def _draw_events(painter: Painter, canvas: Canvas, live: Live) -> None:
    """The latest events, newest first, in the top right corner."""
    _, _, right, top = canvas.free
    unit = canvas.scale
    for place, fired in enumerate(live.events[:6]):
        text, y = f"{event_text(fired)}   {fired.time:.2f} s", top - (22 + 22 * place) * unit
        color = YELLOW if live.time - fired.time < 0.4 else FAINT
        left = right - 34 * unit - painter.width_of(text)
        painter.box((left, y - 10 * unit, right - 18 * unit, y + 10 * unit), PLATE, 4)
        painter.text(left + 8 * unit, y, text, color)


def _first_steps(context: bpy.types.Context) -> list[str]:
    rig = find_rig(context)
    if rig is None:
        return [pgettext_iface("No character"), pgettext_iface("Select an armature to see its Animator.")]
    if graph_of(rig):
        return []
    return [
        pgettext_iface("{} has no Animator yet").format(rig.name),
        pgettext_iface("Press New Graph, in the header, to give it one."),
    ]


def _next_step(canvas: Canvas) -> list[str]:
    states = sum(node.bl_idname in MEMBERS for node in canvas.nodes)
    if not states:
        return [pgettext_iface("Add a state with Shift A, then type an action's name.")]
    if states == 1 and not canvas.tree.is_layer:
        return [pgettext_iface("Add states from Unused Actions in the sidebar, or with Shift A.")]
    if states > 1 and not any(arrow.transition for arrow in canvas.arrows):
        return [pgettext_iface("Drag from the dot on a state's right edge to another state to make a transition.")]
    return []


def _draw_advice(painter: Painter, canvas: Canvas, lines: list[str], height: float) -> None:
    left, _, right, top = canvas.free
    unit, middle = canvas.scale, (left + right) / 2
    for place, line in enumerate(lines):
        is_title = len(lines) > 1 and place == 0
        y, size = max(height * top, 32 * unit) - 28 * unit * place, 16 if is_title else 11
        half = min(painter.width_of(line, size), right - left - 40 * unit) / 2
        if len(lines) == 1:
            painter.plate((middle - half - 10 * unit, y - 13 * unit, middle + half + 10 * unit, y + 13 * unit))
        painter.text(middle, y, line, TEXT if is_title else _PLAIN, size, align=0.5, room=2 * half + 1)
