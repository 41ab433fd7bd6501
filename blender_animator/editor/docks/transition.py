"""A transition's timeline: drag the cross-fade, its end, or the next clip."""

import math
from typing import Any

from ...nodes.lookup import state_by_id
from ...preview.audition import Cue
from ...scene.translations import pgettext_iface
from ..canvas import Canvas, Point
from ..live import Live, layer_id
from ..painter import BAR, BLUE, PLATE, TEXT, Painter, faded
from ..words import node_name, transition_name, when
from .dock import Axis, Dock, Grip, Scrub, stepped
from .overlap import overlap_of

_RULER, _SOURCE, _TARGET, _BAR = 33, 44, 70, 22  # down from the top; a bar's height
_MOST_PASSES = 60


class TransitionDock(Dock):
    def __init__(self, canvas: Canvas, node: Any, transition: Any, axis: Axis | None = None) -> None:
        super().__init__(canvas)
        self.node, self.transition = node, transition
        self.cue = Cue(layer_id(canvas.tree), transition=transition.uid)
        self.overlap = overlap_of(node, transition)
        self.axis = axis or Axis(0, self.overlap.span * 1.04, self.left, self.right)

    def draw(self, painter: Painter, live: Live | None) -> None:
        overlap, axis, transition = self.overlap, self.axis, self.transition
        title = f"{transition_name(self.node, transition)}:  {when(self.node, transition)}"
        self.draw_heading(painter, title, pgettext_iface("Scrub the ruler, or drag the fade"), live)
        self.draw_scrub_strip(painter)
        self.draw_ruler(painter, axis, _RULER, axis.step(55 * self.unit), " s")
        self._draw_clip(painter, _SOURCE, 0, overlap.source_length, overlap.source_loops, (0, overlap.end))
        playing = (overlap.start, axis.high)
        self._draw_clip(painter, _TARGET, overlap.target_start, overlap.target_length, overlap.target_loops, playing)

        start, end = axis.clamped(overlap.start), axis.clamped(overlap.end)
        top, bottom = self.y(_SOURCE - 3), self.y(_TARGET + _BAR + 3)
        painter.box((start, bottom, end, top), faded(BLUE, 0.2))
        for drop, full, none in ((_SOURCE, start, end), (_TARGET, end, start)):  # each clip's weight
            floor = self.y(drop + _BAR)
            painter.triangles([[(full, self.y(drop)), (full, floor), (none, floor)]], faded(BLUE, 0.55))
        for x, movable in ((start, transition.has_exit_time), (end, True)):
            painter.lines([[(x, bottom), (x, top)]], faded(BLUE, 1 if movable else 0.4), 2)
            if movable:
                painter.dot(x, top, 3.5, BLUE)

        target, pad = state_by_id(self.node.id_data, transition.target), 6 * self.unit
        painter.text(self.left + pad, self.y(_SOURCE + _BAR / 2), node_name(self.node), room=self.right - self.left)
        painter.text(self.right - pad, self.y(_TARGET + _BAR / 2), node_name(target), align=1, room=self.right - start)
        if (now := self._now(live)) is not None:
            self.draw_playhead(painter, axis.clamped(now))

    def _now(self, live: Live | None) -> float | None:
        overlap = self.overlap
        if live and (position := live.position_in(self.cue)) is not None:
            return overlap.start + position
        if live and live.transition == self.transition.uid:
            return overlap.start + live.share * (overlap.end - overlap.start)
        if live and live.state == getattr(self.node, "uid", None):
            return overlap.source_length * (live.progress if live.progress <= self.transition.exit_time else live.shown)
        return None

    def _draw_clip(
        self, painter: Painter, drop: float, first: float, length: float, loops: bool, playing: tuple[float, float]
    ) -> None:
        """Faint where it doesn't play. A loop is cut into its passes, and a held last frame is a line."""
        axis, top, bottom = self.axis, self.y(drop), self.y(drop + _BAR)
        last = max(first + length, playing[1]) if loops else first + length
        painter.box((axis.clamped(first), bottom, axis.clamped(last), top), faded(BAR, 0.4), 3)
        if playing[0] < last:
            painter.box((axis.clamped(playing[0]), bottom, axis.clamped(min(playing[1], last)), top), BAR, 3)
        if not loops and last < playing[1]:
            ends = [(axis.clamped(time), bottom + self.unit) for time in (last, playing[1])]
            painter.lines([ends], faded(TEXT, 0.35), 1.5)
        passes = math.ceil((last - first) / length)
        seams = [axis.clamped(first + length * count) for count in range(1, passes if passes < _MOST_PASSES else 0)]
        painter.lines([[(x, bottom), (x, top)] for x in seams], PLATE, 2)

    def grip(self, pixel: Point) -> Grip | Scrub | None:
        overlap, reach = self.overlap, 6 * self.unit
        from_start, from_end = pixel[0] - self.axis.pixel(overlap.start), pixel[0] - self.axis.pixel(overlap.end)
        on_target = pixel[1] < self.y(_TARGET - 2)
        if self.is_on_ruler(pixel):
            return Scrub(lambda to: (self.cue, self.axis.within(to[0]) - overlap.start))
        if pixel[1] > self.y(_RULER):
            return None
        if abs(from_end) <= reach and abs(from_end) <= abs(from_start):
            return self._sliding("duration", pixel, 1)
        if self.transition.has_exit_time and (abs(from_start) <= reach or not on_target):
            return self._sliding("exit_time", pixel, overlap.source_length)
        return self._sliding("offset", pixel, -overlap.target_length) if on_target else None

    def _sliding(self, field: str, pixel: Point, seconds_a_unit: float) -> Grip:
        transition, axis, before = self.transition, self.axis, getattr(self.transition, field)

        def move(to: Point, fine: bool) -> None:
            change = (axis.value(to[0]) - axis.value(pixel[0])) / seconds_a_unit
            setattr(transition, field, stepped(before + change, 0.01, fine))

        return Grip(move, lambda: setattr(transition, field, before))
