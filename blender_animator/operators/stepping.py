"""Runs a job in steps, so that the window shows its progress and Esc cancels it."""

import time
from collections.abc import Callable

import bpy
from bpy.types import Context, Event

from ..model.errors import Cancelled, Report
from ..model.steps import Steps
from ..scene.translations import pgettext_iface

_SLICE = 0.15  # seconds of work between redraws


class SteppedJob:
    """`advance` until it returns True, or raises what the job raised. Call `close` in any case."""

    def __init__(self, title: str, job: Callable[[Report], Steps[object]]) -> None:
        self.report = Report(on_progress=self._on_progress)
        self._title = title
        self._steps = job(self.report)
        self._share, self._doing = 0.0, ""
        self._cancelled = False
        self._timer: bpy.types.Timer | None = None

    def advance(self) -> bool:
        end = time.monotonic() + _SLICE
        return all(time.monotonic() < end for _ in self._steps)

    def show(self, context: Context) -> None:
        """Take over the status bar, and have the window send timer events."""
        self._timer = self._timer or context.window_manager.event_timer_add(0.01, window=context.window)
        context.workspace.status_text_set(lambda header, _context: self._draw(header.layout))
        context.window.cursor_modal_set("WAIT")

    def hear(self, event: Event) -> None:
        """The job stops when it next reports progress, which it does only where stopping is safe."""
        self._cancelled |= event.type == "ESC"

    def close(self, context: Context) -> None:
        self._cancelled = True
        self._steps.close()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
            if context.window:
                context.workspace.status_text_set(None)
                context.window.cursor_modal_restore()

    def _on_progress(self, share: float, doing: str) -> None:
        """May be called from a thread, so it leaves Blender alone."""
        self._share, self._doing = share, doing
        if self._cancelled:
            raise Cancelled("Cancelled. No file was changed.")

    def _draw(self, layout: bpy.types.UILayout) -> None:
        bar = layout.row()
        bar.ui_units_x = 18
        bar.progress(factor=self._share, text=f"{pgettext_iface(self._title)} {self._share:.0%}  {self._doing}")
        layout.label(text="Esc to cancel")
