"""A blend tree's diagram: drag its actions to where they should play."""

from typing import Any

import numpy as np

from ...offline.graph.triangulation import blend_space
from ...runtime.blend_space import blend_weights
from ...scene.translations import pgettext_iface
from ..canvas import Canvas, Point
from ..live import Live
from ..painter import BLUE, EDGE, FAINT, GREEN, Painter, faded
from .dock import Axis, Dock, Grip, stepped

_RULER = 33


def _axis_around(values: list[float], start: float, end: float) -> Axis:
    low, high = min(values), max(values)
    spare = 0.18 * (high - low) or max(0.18 * abs(low), 1)
    return Axis(low - spare, high + spare, start, end)


class BlendDock(Dock):
    def __init__(self, canvas: Canvas, state: Any, axes: tuple[Axis, Axis] | None = None) -> None:
        self.tree = state.shown_tree()
        self.rows, self.is_plane = state.rows_of(self.tree), self.tree.motion == "BLEND_2D"
        if self.is_plane:
            self.height, self.widest = 250, 300
        super().__init__(canvas)
        self.uses = self.tree.blend_uses()
        self.positions = np.array([child.position for child in self.rows], float)
        self.axes = axes or (
            _axis_around(self.positions[:, 0].tolist(), self.left, self.right),
            _axis_around(self.positions[:, 1].tolist(), self.y(self.height - 10), self.y(_RULER + 9)),
        )

    def point(self, position: Any) -> Point:
        across, up = self.axes
        return across.clamped(position[0]), up.clamped(position[1]) if self.is_plane else self.y(50)

    def draw(self, painter: Painter, live: Live | None) -> None:
        self.draw_heading(painter, self.tree.blend_title(), pgettext_iface("Drag the points"))
        self.draw_ruler(painter, self.axes[0], _RULER, self.axes[0].step(45 * self.unit))
        (self._draw_rows if self.is_plane else self._draw_weights)(painter)
        values = [live.values.get(use.uid, 0.0) if live else use.default for use in self.uses]
        space = blend_space(tuple(range(len(values))), self.positions)
        children, weights = blend_weights(space, np.array(values)[:, None])
        for child, weight in zip(children[:, 0], weights[:, 0], strict=True):
            painter.dot(*self.point(self.positions[child]), 14 * weight**0.5, faded(BLUE, 0.3))
        for child in self.rows:
            x, y = self.point(child.position)
            painter.dot(x, y, 4, BLUE)
            name = child.blend_title() if child.uid else child.action.name if child.action else child.missing or "?"
            room = 2 * min(x - self.box[0], self.box[2] - x, 55 * self.unit)
            painter.text(x, y - 14 * self.unit, name, size=10, align=0.5, room=room)
        x, y = self.point(values)
        if not self.is_plane:
            y = self.y(self.height - 10)
            painter.lines([[(x, y), (x, self.y(_RULER + 7))]], GREEN if live else FAINT, 1.5)
        painter.dot(x, y, 3, GREEN if live else FAINT)

    def _draw_rows(self, painter: Painter) -> None:
        up = self.axes[1]
        ticks = up.ticks(up.step(35 * self.unit))
        painter.lines([[(self.left, up.pixel(it)), (self.right, up.pixel(it))] for it in ticks], faded(EDGE, 0.7))
        for tick in ticks:
            painter.text(self.left - 6 * self.unit, up.pixel(tick) + 6 * self.unit, f"{tick:g}", FAINT, 9)

    def _draw_weights(self, painter: Painter) -> None:
        """Each action's weight rises to its point and falls to its neighbours'."""
        peaks, floor = sorted(self.point(position) for position in self.positions), self.y(self.height - 10)
        feet = [(x, floor) for x, _ in (peaks[0], *peaks, peaks[-1])]
        ends = [(self.left, floor, *peaks[0]), (peaks[-1][0], floor, self.right, peaks[-1][1])]
        painter.boxes(ends, faded(BLUE, 0.22))
        painter.triangles([[feet[at], peak, feet[at + 2]] for at, peak in enumerate(peaks)], faded(BLUE, 0.22))

    def grip(self, pixel: Point) -> Grip | None:
        distances = np.linalg.norm([np.subtract(self.point(it), pixel) for it in self.positions], axis=1)
        if distances.min() > 10 * self.unit:
            return None
        child, before = self.rows[int(distances.argmin())], self.positions[distances.argmin()]

        def move(to: Point, fine: bool) -> None:
            for place, axis in enumerate(self.axes[: len(self.uses)]):
                child.position[place] = stepped(axis.value(to[place]), axis.step(3 * self.unit), fine)

        return Grip(move, lambda: setattr(child, "position", before))
