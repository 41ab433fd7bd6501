"""Bringing an Animator editor, a layer or a node into view."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..model.errors import AnimatorError
from ..nodes.edits import own_tree, select_transition
from ..nodes.lookup import TREE, is_writable, layer_tree, path_to
from ..nodes.tidy import follow_labels, tidy
from ..nodes.tree import AnimatorTree
from ..scene.session import Session
from .canvas import Canvas

_VIEWPORT_SHARE = 0.42
_MOST_WAITS = 40


@dataclass
class Framings(Session):
    pending: list[Iterator[None]] = field(default_factory=list)

    def close(self) -> None:
        if bpy.app.timers.is_registered(_advance):
            bpy.app.timers.unregister(_advance)


def open_editor(context: bpy.types.Context, root: AnimatorTree) -> None:
    """Show `root` in the window's Animator editor, splitting one off the current area if there is none."""
    known = next((area for area in context.screen.areas if area.ui_type == TREE), None)
    area = known or _split(context)
    area.ui_type = TREE
    space: Any = area.spaces.active
    keeps_tab = known and space.show_region_ui
    space.node_tree, space.show_region_ui = root, True
    tidy(root)
    follow_labels(root)
    frame_soon(area, sidebar=not keeps_tab)


def _split(context: bpy.types.Context) -> bpy.types.Area:
    before = list(context.screen.areas)
    views = [area for area in before if area.type == "VIEW_3D"] or before
    area = context.area if context.area in views else max(views, key=lambda view: view.width * view.height)
    with context.temp_override(area=area):
        bpy.ops.screen.area_split(direction="VERTICAL", factor=_VIEWPORT_SHARE)
    added = [new for new in context.screen.areas if new not in before]
    if not added:
        raise AnimatorError("There is no room for another editor here. Change any area's editor type to Animator.")
    if _sidebar(area).width > 1:  # Blender's copy of an area starts at the first tab
        _soon(_showing_tab(added[0].as_pointer(), _sidebar(area).active_panel_category))
    return area  # the new area is the smaller, left one


def show_layer(space: Any, root: AnimatorTree, place: int) -> AnimatorTree:
    tree = own_tree(root, root.layers[place]) if root.layers else root
    show_tree(space, tree)
    return tree


def show_tree(space: Any, tree: AnimatorTree) -> None:
    """A layer's or a machine's, of the graph that the editor shows."""
    if space.edit_tree == tree:
        return
    space.path.start(space.node_tree)
    if (top := layer_tree(tree)) != space.node_tree:
        space.path.append(top)
    for machine in path_to(tree):
        if is_writable(machine.tree):
            machine.tree.name = f".{machine.draw_label()}"  # it shows in the editor's path
        space.path.append(machine.tree, node=machine)
    select_transition(tree, "")


def frame_soon(area: bpy.types.Area, nodes: list[str] | None = None, *, sidebar: bool = False) -> None:
    """Fit the named nodes, or all, into view once Blender has drawn and so measured them."""
    area.tag_redraw()
    if sidebar:
        _soon(_showing_tab(area.as_pointer(), "Animator"))
    _soon(_framing(area.as_pointer(), nodes, sidebar))


def _soon(steps: Iterator[None]) -> None:
    Framings.current().pending.append(steps)
    if not bpy.app.timers.is_registered(_advance):
        bpy.app.timers.register(_advance, first_interval=0.02)


def _advance() -> float | None:
    pending = Framings.current().pending
    pending[:] = [steps for steps in pending if next(steps, False) is None]
    return 0.02 if pending else None


def _waiting(pointer: int) -> Iterator[tuple[bpy.types.Window, bpy.types.Area, bool]]:
    """The area afresh at each step, since it may be closed at any time, and whether that step is the last."""
    for waits_left in reversed(range(_MOST_WAITS)):
        windows = bpy.context.window_manager.windows
        found = [(window, area) for window in windows for area in window.screen.areas if area.as_pointer() == pointer]
        if not found:
            return
        yield *found[0], not waits_left


def _sidebar(area: bpy.types.Area) -> Any:
    return next((region for region in area.regions if region.type == "UI"), area.regions[0])


def _has_tabs(area: bpy.types.Area) -> bool:
    return _sidebar(area).width > 1 and _sidebar(area).active_panel_category not in ("", "UNSUPPORTED")


def _showing_tab(pointer: int, tab: str) -> Iterator[None]:
    yield
    for _, area, _ in _waiting(pointer):
        if _has_tabs(area):
            with suppress(TypeError):  # it has no such tab now
                _sidebar(area).active_panel_category = tab
            area.tag_redraw()
            return
        yield


def _framing(pointer: int, names: list[str] | None, sidebar: bool) -> Iterator[None]:
    yield
    for window, area, is_last in _waiting(pointer):
        if area.ui_type != TREE or not Canvas(area).tree:
            return
        nodes = [node for node in Canvas(area).tree.nodes if names is None or node.name in names]
        if is_last or (all(node.dimensions.y for node in nodes) and (not sidebar or _has_tabs(area))):
            if nodes:
                _fit(window, Canvas(area), nodes)
            area.tag_redraw()
            return
        yield


def _fit(window: bpy.types.Window, canvas: Canvas, nodes: list[Any]) -> None:
    """Unlike Blender's own View All, this leaves out what the sidebar covers and never magnifies."""
    boxes = np.array([canvas.box(node) for node in nodes])
    low, high = boxes[:, :2].min(axis=0) - 35, boxes[:, 2:].max(axis=0) + 35
    left, _, right, top = canvas.free
    bottom = min(120 * canvas.scale, 0.2 * top)  # the dock's place
    room = np.maximum([right - left, top - bottom - 30 * canvas.scale], 1)
    zoom = min(float((room / (high - low)).min()), canvas.scale)
    corner = (low + high) / 2 - (room / 2 + (left, bottom)) / zoom
    ends = canvas.to_pixels([corner, corner + np.array([canvas.region.width, canvas.region.height]) / zoom])
    (xmin, ymin), (xmax, ymax) = ends.round().astype(int).tolist()
    with bpy.context.temp_override(window=window, area=canvas.area, region=canvas.region):
        bpy.ops.view2d.zoom_border(xmin=xmin, xmax=xmax, ymin=ymin, ymax=ymax, wait_for_input=False)
