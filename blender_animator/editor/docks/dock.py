"""The plate at the bottom of the canvas, on which the selection is shown and dragged."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from ..canvas import Box, Canvas, Point
from ..live import Live
from ..painter import EDGE, FAINT, Painter, faded


@dataclass(frozen=True)
class Grip:
    """Something that the mouse holds."""

    move: Callable[[Point, bool], None]  # to a pixel; True for fine steps
    restore: Callable[[], None]
    release: Callable[[Point], None] | None = None  # for a press that drags nothing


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

    def draw_heading(self, painter: Painter, title: str, hint: str) -> None:
        painter.plate(self.box)
        painter.text(self.left, self.y(14), title, room=self.right - self.left)
        if painter.width_of(title) + painter.width_of(hint, 10) + 20 * self.unit < self.right - self.left:
            painter.text(self.right, self.y(14), hint, FAINT, 10, align=1)

    def draw_ruler(self, painter: Painter, axis: Axis, drop: float, step: float, unit: str = "") -> None:
        """Numbers at `drop`, with lines from there to the bottom."""
        ticks = axis.ticks(step)
        lines = [[(axis.pixel(tick), self.y(drop + 7)), (axis.pixel(tick), self.y(self.height - 8))] for tick in ticks]
        painter.lines(lines, faded(EDGE, 0.7))
        for tick in ticks:
            painter.text(axis.pixel(tick), self.y(drop), f"{tick:g}{unit}", FAINT, 9, align=0.5)

    @abstractmethod
    def draw(self, painter: Painter, live: Live | None) -> None: ...

    @abstractmethod
    def grip(self, pixel: Point) -> Grip | None: ...
