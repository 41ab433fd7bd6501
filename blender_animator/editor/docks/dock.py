"""The plate at the bottom of the canvas, on which the selection is shown and dragged."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...preview.audition import Cue
from ..canvas import Box, Canvas, Point
from ..live import Live
from ..painter import BAR, EDGE, FAINT, GREEN, TEXT, Painter, faded

_RULER_TOP, _RULER_BOTTOM = 26, 40


@dataclass(frozen=True)
class Grip:
    """Something that the mouse holds."""

    move: Callable[[Point, bool], None]  # to a pixel; True for fine steps
    restore: Callable[[], None]
    release: Callable[[Point], None] | None = None  # for a press that drags nothing


@dataclass(frozen=True)
class Scrub:
    """A drag that edits nothing. For a pixel it gives what to audition, and where to hold it, or None to play it."""

    at: Callable[[Point], tuple[Cue, float | None]]


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def value(self, pixel: float) -> float:
        return self.low + (pixel - self.start) / (self.end - self.start) * (self.high - self.low)

    def clamped(self, value: float) -> float:
        return min(max(self.pixel(value), self.start), self.end)

    def within(self, pixel: float) -> float:
        """The value, kept between the ends."""
        return min(max(self.value(pixel), self.low), self.high)

    def step(self, pixels: float) -> float:
        """The smallest round step that is at least `pixels` long."""
        least = self.value(self.start + pixels) - self.low
        power = 10.0 ** math.floor(math.log10(least))
        return next(power * round_ for round_ in (1, 2, 5, 10) if power * round_ >= least * (1 - 1e-9))

    def ticks(self, step: float) -> list[float]:
        return [step * count for count in range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)]


def stepped(value: float, step: float, fine: bool) -> float:
    step = step / 10 if fine else step
    return round(value / step) * step


class Dock(ABC):
    height = 104
    widest = 720
    margin = 12
    cue: Cue  # what its play button auditions

    def __init__(self, canvas: Canvas) -> None:
        self.unit = unit = canvas.scale
        left, _, right, _ = canvas.free
        width = min(right - left - 2 * self.margin * unit, self.widest * unit)
        left, bottom = left + self.margin * unit, (self.margin + 6) * unit
        self.box: Box = (left, bottom, left + width, bottom + self.height * unit)
        self.left, self.right = left + 14 * unit, left + width - 14 * unit
        self.fits = width >= 160 * unit and canvas.region.height >= 1.8 * self.height * unit

    def covers(self, pixel: Point) -> bool:
        return self.box[0] <= pixel[0] <= self.box[2] and self.box[1] <= pixel[1] <= self.box[3]

    def touches(self, box: Box) -> bool:
        return box[0] < self.box[2] and box[2] > self.box[0] and box[1] < self.box[3] and box[3] > self.box[1]

    def y(self, drop: float) -> float:
        """The pixel row `drop` below the top, at interface scale 1."""
        return self.box[3] - drop * self.unit

    @property
    def play_button(self) -> Box:
        return self.left - 4 * self.unit, self.y(23), self.left + 18 * self.unit, self.y(5)

    def is_on_play_button(self, pixel: Point) -> bool:
        return self.play_button[0] <= pixel[0] <= self.play_button[2] and pixel[1] >= self.play_button[1]

    def is_on_ruler(self, pixel: Point) -> bool:
        return self.y(_RULER_BOTTOM) <= pixel[1] <= self.y(_RULER_TOP)

    def draw_heading(self, painter: Painter, title: str, hint: str, live: Live | None) -> None:
        painter.plate(self.box)
        painter.box(self.play_button, BAR, 4)
        x, y, unit = self.left + 7 * self.unit, self.y(14), self.unit
        if live and live.is_playing and live.position_in(self.cue) is not None:
            painter.boxes([(x + at * unit, y - 5 * unit, x + (at + 3) * unit, y + 5 * unit) for at in (-4, 1)], GREEN)
        else:
            painter.heads(np.array([[x, y]]), np.array([[1.0, 0.0]]), 5.5, TEXT)
        left = self.left + 26 * unit
        painter.text(left, y, title, room=self.right - left)
        if painter.width_of(title) + painter.width_of(hint, 10) + 20 * unit < self.right - left:
            painter.text(self.right, y, hint, FAINT, 10, align=1)

    def draw_scrub_strip(self, painter: Painter) -> None:
        painter.box(
            (self.left - 4 * self.unit, self.y(_RULER_BOTTOM), self.right + 4 * self.unit, self.y(_RULER_TOP)),
            faded(BAR, 0.45),
            3,
        )

    def draw_playhead(self, painter: Painter, x: float) -> None:
        painter.lines([[(x, self.y(_RULER_BOTTOM - 4)), (x, self.y(self.height - 9))]], GREEN, 2)
        painter.heads(np.array([[x, self.y(_RULER_BOTTOM - 5)]]), np.array([[0.0, -1.0]]), 6, GREEN)

    def draw_ruler(
        self, painter: Painter, axis: Axis, drop: float, step: float, unit: str = "", bottom: float = 0
    ) -> None:
        """Numbers at `drop`, with lines from there to the bottom."""
        ticks, bottom = axis.ticks(step), bottom or self.y(self.height - 8)
        lines = [[(axis.pixel(tick), self.y(drop + 7)), (axis.pixel(tick), bottom)] for tick in ticks]
        painter.lines(lines, faded(EDGE, 0.7))
        for tick in ticks:
            painter.text(axis.pixel(tick), self.y(drop), f"{tick:g}{unit}", FAINT, 9, align=0.5)

    @abstractmethod
    def draw(self, painter: Painter, live: Live | None) -> None: ...

    @abstractmethod
    def grip(self, pixel: Point) -> Grip | Scrub | None: ...
