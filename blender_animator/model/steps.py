"""Long work as a generator that pauses often, so that a window can redraw and hear Esc in between."""

from collections.abc import Generator
from typing import TypeVar

from .errors import Report

T = TypeVar("T")
Steps = Generator[None, None, T]


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def part_of(report: Report, start: float, end: float) -> Report:
    """A report whose whole progress is this stretch of the other's. They share their messages."""
    return Report(
        report.warnings, report.notes, lambda share, doing: report.progress(start + (end - start) * share, doing)
    )
