"""A blend tree's diagram: drag its actions to where they should play, or the dot to see them mixed."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...offline.graph.triangulation import blend_space
from ...preview.audition import Cue
from ...runtime.blend_space import blend_weights
from ...scene.translations import pgettext_iface
from ..canvas import Canvas, Point
from ..live import Live, layer_id, live_of
from ..painter import BAR, BLUE, EDGE, FAINT, GREEN, TEXT, Painter, faded
from .dock import Axis, Dock, Grip, Scrub, stepped

_RULER = 33
_STRIP = 22  # under the diagram: the state's progress


def _axis_around(values: list[float], start: float, end: float) -> Axis:
    low, high = min(values), max(values)
    spare = 0.18 * (high - low) or max(0.18 * abs(low), 1)
    return Axis(low - spare, high + spare, start, end)


class BlendDock(Dock):
    height = 104 + _STRIP

    def __init__(self, canvas: Canvas, state: Any, axes: tuple[Axis, Axis] | None = None) -> None:
        self.tree = state.shown_tree()
        self.rows, self.is_plane = state.rows_of(self.tree), self.tree.motion == "BLEND_2D"
        if self.is_plane:
            self.height, self.widest = 250 + _STRIP, 300
        super().__init__(canvas)
        self.uses = self.tree.blend_uses()
        self._floor, live = self.y(self.height - 10 - _STRIP), live_of(canvas.root, canvas.tree)
        self.values = [live.values.get(use.uid, use.default) if live else use.default for use in self.uses]
        self.cue = Cue(layer_id(canvas.tree), state.uid)
        self._held = live.position_in(self.cue) if live and not live.is_playing else None
        path = state.path_to(self.tree)  # the trees round a nested one give it all their weight
        outer = {
            use.uid: at
            for tree, row in zip((state, *path), path, strict=False)
            for use, at in zip(tree.blend_uses(), row.position, strict=False)
        }
        self.cue = replace(
            self.cue, values=outer | {use.uid: value for use, value in zip(self.uses, self.values, strict=True)}
        )
        self.positions = np.array([child.position for child in self.rows], float)
        self.axes = axes or (
            _axis_around(self.positions[:, 0].tolist(), self.left, self.right),
            _axis_around(self.positions[:, 1].tolist(), self._floor, self.y(_RULER + 9)),
        )

    def point(self, position: Any) -> Point:
        across, up = self.axes
        return across.clamped(position[0]), up.clamped(position[1]) if self.is_plane else self.y(50)

    @property
    def dot(self) -> Point:
        """Where the parameters stand."""
        x, y = self.point(self.values)
        return x, y if self.is_plane else self._floor

    def draw(self, painter: Painter, live: Live | None) -> None:
        self.draw_heading(painter, self.tree.blend_title(), pgettext_iface("Drag the ring to preview"), live)
        self.draw_ruler(painter, self.axes[0], _RULER, self.axes[0].step(45 * self.unit), bottom=self._floor)
        (self._draw_rows if self.is_plane else self._draw_weights)(painter)
        values = self.values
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
        (x, y), color, reach = self.dot, GREEN if live else TEXT, 7 * self.unit
        if not self.is_plane:
            painter.lines([[(x, y), (x, self.y(_RULER + 7))]], faded(color, 0.7), 1.5)
        painter.dot(x, y, 2.5, color)
        painter.outline((x - reach, y - reach, x + reach, y + reach), color, 7, 1.5)
        low, high = self.y(self.height - 8), self.y(self.height - 18)
        painter.box((self.left, low, self.right, high), faded(BAR, 0.7), 3)
        if live and live.state == self.cue.state:
            painter.box((self.left, low, self.left + live.shown * (self.right - self.left), high), GREEN, 3)

    def _draw_rows(self, painter: Painter) -> None:
        up = self.axes[1]
        ticks = up.ticks(up.step(35 * self.unit))
        painter.lines([[(self.left, up.pixel(it)), (self.right, up.pixel(it))] for it in ticks], faded(EDGE, 0.7))
        for tick in ticks:
            painter.text(self.left - 6 * self.unit, up.pixel(tick) + 6 * self.unit, f"{tick:g}", FAINT, 9)

    def _draw_weights(self, painter: Painter) -> None:
        """Each action's weight rises to its point and falls to its neighbours'."""
        peaks, floor = sorted(self.point(position) for position in self.positions), self._floor
        feet = [(x, floor) for x, _ in (peaks[0], *peaks, peaks[-1])]
        ends = [(self.left, floor, *peaks[0]), (peaks[-1][0], floor, self.right, peaks[-1][1])]
        painter.boxes(ends, faded(BLUE, 0.22))
        painter.triangles([[feet[at], peak, feet[at + 2]] for at, peak in enumerate(peaks)], faded(BLUE, 0.22))

    def _blending(self, pixel: Point) -> tuple[Cue, float | None]:
        values = {use.uid: axis.within(at) for use, axis, at in zip(self.uses, self.axes, pixel, strict=False)}
        return replace(self.cue, values={**self.cue.values, **values}), self._held

    def grip(self, pixel: Point) -> Grip | Scrub | None:
        """The ring wins over a point that lies under it, so that trying the tree out never edits it."""
        if pixel[1] < self.y(self.height - 21):
            return Scrub(lambda to: (self.cue, Axis(0, 1, self.left, self.right).within(to[0])))
        distances = np.linalg.norm([np.subtract(self.point(it), pixel) for it in self.positions], axis=1)
        reach = 10 * self.unit
        if distances.min() > reach or np.linalg.norm(np.subtract(self.dot, pixel)) <= reach:
            return Scrub(self._blending) if pixel[1] < self.y(_RULER - 8) else None
        child, before = self.rows[int(distances.argmin())], self.positions[distances.argmin()]

        def move(to: Point, fine: bool) -> None:
            for place, axis in enumerate(self.axes[: len(self.uses)]):
                child.position[place] = stepped(axis.value(to[place]), axis.step(3 * self.unit), fine)

        return Grip(move, lambda: setattr(child, "position", before))
