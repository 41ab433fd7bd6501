"""Colours nodes by their role. Blender gives every Python node the same red header, which reads as an error.

From afar, where Blender's own text is too small to read, a node becomes a tile with its name.
"""

from collections import defaultdict
from typing import Any

from ..nodes.lookup import ANY, ENTRY, EXIT_NODE, MACHINE, MEMBERS, STATE, entry_id
from .canvas import HEADER, Box, Canvas
from .painter import ORANGE, TEXT, Color, Painter, faded
from .words import node_name

_FIRST: Color = (0.66, 0.37, 0.09, 1)
_CLIP: Color = (0.3, 0.32, 0.36, 1)
_SOCKET: Color = (0.8, 0.8, 0.8, 1)
_OF_KIND: dict[str, Color] = {
    ENTRY: (0.13, 0.45, 0.22, 1),
    ANY: (0.15, 0.46, 0.48, 1),
    EXIT_NODE: (0.55, 0.2, 0.2, 1),
    MACHINE: (0.45, 0.28, 0.42, 1),
    "BLEND_1D": (0.22, 0.34, 0.55, 1),
    "BLEND_2D": (0.22, 0.34, 0.55, 1),
    "DISTANCE": (0.4, 0.3, 0.54, 1),
    "MATCHING": (0.4, 0.3, 0.54, 1),
}
_FAR = 0.56  # zoom
_CORNER = 4


def is_far(canvas: Canvas) -> bool:
    return canvas.zoom < _FAR * canvas.scale


def draw_faces(painter: Painter, canvas: Canvas) -> None:
    zoom, first = canvas.zoom / canvas.scale, entry_id(canvas.tree)
    width, height = canvas.region.width, canvas.region.height
    boxes = {node: canvas.pixel_box(node) for node in canvas.nodes}
    seen = {
        node: box for node, box in boxes.items() if box[2] > 0 and box[3] > 0 and box[0] < width and box[1] < height
    }
    for selected in (False, True):  # Blender draws the selected nodes on top
        _draw(painter, canvas, {node: box for node, box in seen.items() if node.select == selected}, zoom, first)


def _draw(painter: Painter, canvas: Canvas, boxes: dict[Any, Box], zoom: float, first: str) -> None:
    shapes, tiles = defaultdict(list), []
    for node, (left, bottom, right, top) in boxes.items():
        color, low = _color(node, first), top - HEADER * canvas.zoom
        if node.hide:
            shapes[color, 100].append((left, bottom, right, top))
        elif node.bl_idname != STATE or is_far(canvas):
            shapes[color, _CORNER].append((left - 0.5, bottom - 0.5, right + 0.5, top + 0.5))
        else:
            shapes[color, _CORNER].append((left - 0.5, low, right + 0.5, top + 0.5))
            shapes[color, 0].append((left - 0.5, low - 1, right + 0.5, (low + top) / 2))
            continue
        tiles.append(node)
    for (color, radius), alike in shapes.items():
        painter.boxes(alike, color, radius * zoom)
    for node in (node for node in boxes if node.select):
        color = TEXT if node == canvas.tree.nodes.active else ORANGE
        painter.outline(boxes[node], color, 100 if node.hide else _CORNER * zoom, 1.5)
    reach = 4.5 * max(canvas.zoom, 0.5 * canvas.scale)
    painter.boxes(
        [(*(at - reach), *(at + reach)) for at in (canvas.socket(it) for it in tiles if it.outputs)], _SOCKET, 100
    )
    tiled = set(tiles)
    for node, box in boxes.items():
        if node.bl_idname == MACHINE and not node.hide:  # a second edge shows that it holds more
            gap = 4 * canvas.zoom
            painter.outline((box[0] + gap, box[1] + gap, box[2] - gap, box[3] - gap), faded(TEXT, 0.5), zoom, 1)
        if node in tiled:
            _name_tile(painter, node_name(node), box, zoom)
        else:
            middle, room = box[3] - HEADER * canvas.zoom / 2, box[2] - box[0] - 10 * canvas.zoom
            painter.text((box[0] + box[2]) / 2, middle, node_name(node), TEXT, max(12 * zoom, 9), 0.5, room)


def _color(node: Any, first: str) -> Color:
    if node.bl_idname in MEMBERS and node.uid == first:
        return _FIRST
    if node.use_custom_color:
        red, green, blue = node.color
        return red, green, blue, 1
    return _OF_KIND.get(node.motion if node.bl_idname == STATE else node.bl_idname, _CLIP)


def _name_tile(painter: Painter, name: str, box: Box, zoom: float) -> None:
    """A long name takes two lines, if the tile is tall enough."""
    left, bottom, right, top = box
    size, room = max(13 * zoom, min(30 * zoom, 10)), right - left - 4 * painter.scale
    lines, pitch = [name], 1.1 * size * painter.scale
    if painter.width_of(name, size) > room and top - bottom >= 2 * pitch:
        breaks = [
            at for at in range(1, len(name)) if name[at - 1] in " _|." or name[at].isupper() > name[at - 1].isupper()
        ]
        cut = min(breaks, key=lambda at: abs(at - len(name) / 2), default=len(name) // 2)
        lines = [name[:cut], name[cut:]]
    for place, line in enumerate(lines):
        y = (bottom + top) / 2 + pitch * ((len(lines) - 1) / 2 - place)
        painter.text((left + right) / 2, y, line, TEXT, size, 0.5, room)
