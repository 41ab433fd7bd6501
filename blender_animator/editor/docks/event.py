"""A clip's timeline: drag its events, and click to add one."""

from dataclasses import dataclass
from typing import Any

import bpy

from ...nodes.event_functions import is_function
from ...preview.audition import Cue
from ...scene.translations import pgettext_iface
from ..canvas import Canvas, Point
from ..live import Live, layer_id
from ..painter import BAR, ORANGE, YELLOW, Painter
from .dock import Axis, Dock, Grip, Scrub, stepped

_RULER, _TOP, _BAR = 33, 44, 36


@dataclass(frozen=True)
class _Flag:
    frame: float
    function: str
    owner: Any  # an event or a pose marker; both have a `frame`
    is_marker: bool


class EventDock(Dock):
    height = 92

    def __init__(self, canvas: Canvas, state: Any) -> None:
        super().__init__(canvas)
        self.state, self.action = state, state.clip.action
        self.cue = Cue(layer_id(canvas.tree), state.uid)
        first, last = self.action.frame_range[:]
        self.axis = Axis(first, max(last, first + 1), self.left, self.right)

    def flags(self) -> list[_Flag]:
        clip, axis = self.state.clip, self.axis
        flags = [_Flag(axis.low + it.time * (axis.high - axis.low), it.function, it, False) for it in clip.events]
        if clip.use_markers:
            flags += [_Flag(it.frame, it.name, it, True) for it in self.action.pose_markers if is_function(it.name)]
        return sorted(flags, key=lambda flag: flag.frame)

    def _ask_for_event(self, pixel: Point) -> None:
        bpy.ops.blender_animator.add_event("INVOKE_DEFAULT", True, frame=self.frame_at(pixel))  # type: ignore[attr-defined]

    def frame_at(self, pixel: Point, fine: bool = False) -> float:
        return min(max(stepped(self.axis.value(pixel[0]), 1, fine), self.axis.low), self.axis.high)

    def draw(self, painter: Painter, live: Live | None) -> None:
        axis, top, bottom = self.axis, self.y(_TOP), self.y(_TOP + _BAR)
        self.draw_heading(
            painter, self.action.name, pgettext_iface("Scrub the ruler. Click the bar to add an event"), live
        )
        self.draw_scrub_strip(painter)
        self.draw_ruler(painter, axis, _RULER, max(axis.step(40 * self.unit), 1))
        painter.box((self.left, bottom, self.right, top), BAR, 3)
        if live and live.state == self.state.uid:
            self.draw_playhead(painter, self.left + live.shown * (self.right - self.left))
        flags = self.flags()
        for place, flag in enumerate(flags):
            beyond = axis.clamped(flags[place + 2].frame) if place + 2 < len(flags) else None
            self._draw_flag(painter, flag, self.y(_TOP + 10 + 16 * (place % 2)), beyond)

    def _draw_flag(self, painter: Painter, flag: _Flag, y: float, next_in_row: float | None) -> None:
        x, color, gap = self.axis.clamped(flag.frame), ORANGE if flag.is_marker else YELLOW, 8 * self.unit
        painter.lines([[(x, self.y(_TOP + _BAR)), (x, self.y(_TOP))]], color, 1.5)
        painter.dot(x, y, 4, color)
        name = flag.function.rpartition("::")[2] or "?"
        room = (next_in_row or self.right) - x - 1.5 * gap
        if next_in_row is None and painter.width_of(name, 10) > room:
            painter.text(x - gap, y, name, size=10, align=1, room=x - gap - self.left)
        else:
            painter.text(x + gap, y, name, size=10, room=room)

    def grip(self, pixel: Point) -> Grip | Scrub | None:
        if self.is_on_ruler(pixel):
            return Scrub(lambda to: (self.cue, Axis(0, 1, self.left, self.right).within(to[0])))
        flags = [flag for flag in self.flags() if not flag.is_marker or self.action.is_editable]
        flag = min(flags, key=lambda flag: abs(self.axis.clamped(flag.frame) - pixel[0]), default=None)
        if flag is None or abs(self.axis.clamped(flag.frame) - pixel[0]) > 7 * self.unit:
            on_bar = self.y(_TOP + _BAR) <= pixel[1] <= self.y(_TOP)
            return Grip(lambda _to, _fine: None, lambda: None, self._ask_for_event) if on_bar else None
        field = "frame" if flag.is_marker else "time"
        before = getattr(flag.owner, field)

        def move(to: Point, fine: bool) -> None:
            frame = self.frame_at(to, fine)
            flag.owner.frame = round(frame) if flag.is_marker else frame

        return Grip(move, lambda: setattr(flag.owner, field, before))
