"""Flat shapes and text in a region's pixels."""

import math
from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..model.arrays import Floats
from .canvas import Box

Color = tuple[float, float, float, float]

TEXT: Color = (0.92, 0.92, 0.92, 1)
FAINT: Color = (0.62, 0.62, 0.62, 1)
PLATE: Color = (0.16, 0.16, 0.16, 1)
EDGE: Color = (0.33, 0.33, 0.33, 1)
BAR: Color = (0.27, 0.29, 0.33, 1)
BLUE: Color = (0.36, 0.64, 1.0, 1)  # selected
ORANGE: Color = (0.95, 0.6, 0.2, 1)  # the entry
GREEN: Color = (0.4, 0.95, 0.5, 1)  # playing
YELLOW: Color = (1.0, 0.86, 0.35, 1)  # events

_SMALLEST_TEXT = 9
_ARC = 6  # points a corner, anticlockwise from the top right
_ANGLES = (np.linspace(0, 1, _ARC) + np.arange(4)[:, None]).ravel() * np.pi / 2
_CORNER_OF_POINT = np.repeat([(2, 3), (0, 3), (0, 1), (2, 1)], _ARC, axis=0)
_ROUNDING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) - np.where(_CORNER_OF_POINT > 1, 1, -1)


def faded(color: Color, alpha: float) -> Color:
    return (*color[:3], color[3] * alpha)


class Painter:
    """Widths, radii and text sizes are at interface scale 1; positions are pixels."""

    def __init__(self, scale: float) -> None:
        self.scale = scale

    def lines(self, segments: Any, color: Color, width: float = 1) -> None:
        """`segments` has shape (count, 2, 2)."""
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])  # type: ignore[func-returns-value, index]
        shader.uniform_float("lineWidth", width * self.scale)
        self._draw(shader, "LINES", segments, color)

    def triangles(self, corners: Any, color: Color) -> None:
        """`corners` has shape (count, 3, 2). An outline smooths their edges."""
        corners = np.asarray(corners)
        self._fill(corners, color)
        self.lines(np.stack([corners, np.roll(corners, 1, axis=1)], axis=2), color, 0.6)

    def heads(self, centres: Floats, directions: Floats, size: float, color: Color) -> None:
        ahead = directions * size * self.scale
        across = 0.72 * ahead[:, ::-1] * (1, -1)
        back = centres - 0.8 * ahead
        self.triangles(np.stack([centres + ahead, back + across, back - across], axis=1), color)

    def boxes(self, boxes: Any, color: Color, radius: float = 0) -> None:
        rims = self._rims(boxes, radius)
        fans = [np.broadcast_to(rims[:, :1], rims[:, 2:].shape), rims[:, 1:-1], rims[:, 2:]]
        self._fill(np.stack(fans, axis=2), color)

    def box(self, box: Box, color: Color, radius: float = 0) -> None:
        self.boxes([box], color, radius)

    def outline(self, box: Box, color: Color, radius: float = 0, width: float = 1) -> None:
        rim = self._rims([box], radius)[0]
        self.lines(np.stack([rim, np.roll(rim, 1, axis=0)], axis=1), color, width)

    def plate(self, box: Box) -> None:
        self.box(box, PLATE, 5)
        self.outline(box, EDGE, 5)

    def dot(self, x: float, y: float, radius: float, color: Color) -> None:
        reach = radius * self.scale
        box = (x - reach, y - reach, x + reach, y + reach)
        self.box(box, color, radius)
        self.outline(box, color, radius, 0.6)

    def width_of(self, text: str, size: float = 11) -> float:
        blf.size(0, round(2 * size * self.scale) / 2)  # each size has its own glyph cache
        return blf.dimensions(0, text)[0]

    def text(
        self, x: float, y: float, text: str, color: Color = TEXT, size: float = 11, align: float = 0, room: float = 1e9
    ) -> None:
        """`y` is the middle of the line. `align` is 0 for left and 1 for right. Text wider than `room` shrinks a
        little, and then loses its middle, since names tend to differ at their ends."""
        if (width := self.width_of(text, size)) > room:
            size = max(min(size, _SMALLEST_TEXT), math.floor(2 * size * room / width) / 2)
            whole, kept = text, len(text)
            while text and self.width_of(text, size) > room:
                kept -= 1
                text = f"{whole[: (kept + 1) // 2]}…{whole[len(whole) - kept // 2 :]}" if kept else ""
        blf.position(0, round(x - align * self.width_of(text, size)), round(y - 0.36 * size * self.scale), 0)
        blf.color(0, *color)
        blf.draw(0, text)

    def _rims(self, boxes: Any, radius: float) -> Floats:
        """Points around rounded boxes, shape (boxes, points, 2)."""
        boxes = np.reshape(boxes, (-1, 4))
        radii = np.clip((boxes[:, 2:] - boxes[:, :2]).min(axis=1) / 2, 0, radius * self.scale)[:, None, None]
        return boxes[:, _CORNER_OF_POINT] + radii * _ROUNDING

    def _fill(self, corners: Floats, color: Color) -> None:
        self._draw(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", corners, color)

    def _draw(self, shader: gpu.types.GPUShader, kind: Any, points: Any, color: Color) -> None:
        flat = np.reshape(points, (-1, 2))
        if len(flat):
            positions: Any = np.zeros((len(flat), 3), np.float32)
            positions[:, :2] = flat
            gpu.state.blend_set("ALPHA")  # drawing text turns it off
            shader.uniform_float("color", color)
            batch_for_shader(shader, kind, {"pos": positions}).draw(shader)
            gpu.state.blend_set("NONE")
