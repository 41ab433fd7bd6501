"""What one Animator editor shows, measured: its nodes' boxes, its arrows, and the way to its pixels."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import bpy
import numpy as np

from ..model.arrays import Floats
from ..model.graph import EXIT
from ..nodes.lookup import (
    ENTRY,
    EXIT_NODE,
    MACHINE,
    SOURCES,
    as_tree,
    corner_of,
    entries_of,
    members_in,
    root_of,
    transitions_of,
    trees_in,
)
from ..nodes.tree import AnimatorTree
from .routes import Routes, inside, route

Box = tuple[float, float, float, float]  # left, bottom, right, top
Point = tuple[float, float]

HEADER = 20  # Blender's node layout, in canvas units
_SOCKET_DROP = 35
_PICK_PIXELS = 7


def edited_tree(context: bpy.types.Context) -> AnimatorTree | None:
    """The layer's or machine's tree that the context's editor shows, if it is an Animator editor."""
    return as_tree(getattr(context.space_data, "edit_tree", None))


def edited_root(context: bpy.types.Context) -> AnimatorTree | None:
    tree = as_tree(getattr(context.space_data, "node_tree", None))
    return root_of(tree) if tree else None


@dataclass(frozen=True)
class Arrow:
    source: Any  # node
    target: Any
    transition: Any  # None for Entry's
    crosses: bool = False  # an end lies in another machine, and a node here stands in for it


class Canvas:
    """Good for one redraw or one event."""

    def __init__(self, area: bpy.types.Area) -> None:
        space: Any = area.spaces.active
        self.area = area
        self.tree: AnimatorTree = space.edit_tree
        self.root: AnimatorTree = root_of(space.node_tree) if space.node_tree else None
        self.region = next(region for region in area.regions if region.type == "WINDOW")
        self.scale = bpy.context.preferences.system.ui_scale
        view = self.region.view2d
        left, bottom = view.region_to_view(0, 0)
        self._origin = np.array([left, bottom]) / self.scale
        self.zoom = 1000 * self.scale / (view.region_to_view(1000, 0)[0] - left)  # pixels a canvas unit

    def to_pixels(self, points: Any) -> Floats:
        return (np.asarray(points) - self._origin) * self.zoom

    def to_canvas(self, pixels: Any) -> Floats:
        return np.asarray(pixels) / self.zoom + self._origin

    def mouse(self, event: bpy.types.Event) -> Point:
        return event.mouse_x - self.region.x, event.mouse_y - self.region.y

    @cached_property
    def free(self) -> Box:
        """The pixels that the toolbar and the sidebar leave."""
        left, right = 0, self.region.width
        for side in self.area.regions:
            if side.type in ("UI", "TOOLS") and side.width > 1:
                start = side.x - self.region.x
                if side.alignment == "LEFT":
                    left = max(left, start + side.width)
                else:
                    right = min(right, start)
        return left, 0, right, self.region.height

    @cached_property
    def nodes(self) -> list[Any]:
        return [node for node in self.tree.nodes if node.bl_idname in (*SOURCES, EXIT_NODE)]

    def box(self, node: bpy.types.Node) -> Box:
        left, top = corner_of(node)
        width, height = (node.dimensions / self.scale)[:]
        if not height:  # not drawn yet
            width, height = node.width, 4 * HEADER
        if node.hide:
            top += (height - HEADER) / 2
        return left, top - height, left + width, top

    @cached_property
    def boxes(self) -> Floats:
        """Of `nodes`, shape (count, 4)."""
        return np.reshape([self.box(node) for node in self.nodes], (-1, 4))

    def pixel_box(self, node: bpy.types.Node) -> Box:
        (left, bottom), (right, top) = self.to_pixels(np.reshape(self.box(node), (2, 2)))
        return left, bottom, right, top

    def socket(self, node: bpy.types.Node) -> Floats:
        """The pixel of the node's output."""
        _, bottom, right, top = self.box(node)
        return self.to_pixels((right, (top + bottom) / 2 if node.hide else top - _SOCKET_DROP))

    @cached_property
    def stand_ins(self) -> dict[str, Any]:
        """By id, the node here that is, or holds, each state and machine."""
        nodes = {node.uid: node for node in self.nodes if hasattr(node, "uid")}
        machines = (node for node in self.nodes if node.bl_idname == MACHINE and node.tree)
        return {member.uid: node for node in machines for member in members_in(node.tree)} | nodes

    @cached_property
    def arrows(self) -> list[Arrow]:
        """What comes from outside a machine is drawn from its Entry, and what leaves it to its Exit."""
        targets, ends = self.stand_ins, {node.bl_idname: node for node in self.nodes}
        machines = (node for node in self.nodes if node.bl_idname == MACHINE and node.tree)
        holders: dict[Any, Any] = {tree: node for node in machines for tree in trees_in(node.tree)}
        arrows = [Arrow(it, targets[it.target], None) for it in entries_of(self.tree) if it.target in targets]
        for node, transition in transitions_of(self.tree):
            uid, is_here = transition.target, node.id_data == self.tree
            source, target = node if is_here else holders.get(node.id_data), targets.get(uid)
            if not is_here and (uid == EXIT or source == target):
                continue
            source, target = source or ends.get(ENTRY), target or ends.get(EXIT_NODE)
            if source and target:
                arrows.append(Arrow(source, target, transition, not is_here or getattr(target, "uid", EXIT) != uid))
        return arrows

    @cached_property
    def routes(self) -> Routes:
        places = {node.name: place for place, node in enumerate(self.nodes)}
        ends = tuple((places[arrow.source.name], places[arrow.target.name]) for arrow in self.arrows)
        return _routes(self.boxes.tobytes(), ends)

    def node_at(self, pixel: Point, margin: float = 0) -> Any:
        point, grown = self.to_canvas(pixel), np.array([[-1, -1, 1, 1]]) * margin
        return next((node for node in reversed(self.nodes) if inside(point, self.box(node) + grown)), None)

    def socket_at(self, pixel: Point) -> Any:
        """The node whose output is under the mouse."""
        reach = max(11 * self.zoom, 5 * self.scale)
        return next(
            (node for node in self.nodes if node.outputs and np.linalg.norm(self.socket(node) - pixel) <= reach), None
        )

    def arrow_at(self, pixel: Point) -> Arrow | None:
        if self.node_at(pixel, margin=3):  # its edge is for resizing
            return None
        place = self.routes.nearest(self.to_canvas(pixel).tolist(), _PICK_PIXELS * self.scale / self.zoom)
        return None if place is None else self.arrows[place]


@lru_cache(maxsize=8)
def _routes(boxes: bytes, ends: tuple[tuple[int, int], ...]) -> Routes:
    return route(np.frombuffer(boxes).reshape(-1, 4), ends)
