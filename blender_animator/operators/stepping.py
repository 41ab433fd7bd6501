"""Runs a job in steps, so that the window shows its progress and Esc cancels it."""

import time
from collections.abc import Callable

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Event, Operator, Window

from ..model.errors import AnimatorError, Cancelled, Report
from ..model.steps import Steps
from ..scene.session import Session
from ..scene.translations import pgettext_iface
from .reporting import Outcome, show_report

_SLICE = 0.15  # seconds of work between redraws
_HOLD = "BLENDER_ANIMATOR_OT_hold_window"


class RunningJobs(Session):
    def __init__(self) -> None:
        self.jobs: list[SteppedJob] = []

    def close(self) -> None:
        """Blender drops the operators of a disabled add-on without telling them."""
        for job in self.jobs[:]:
            job.close()


@persistent
def stop_jobs(*_: object) -> None:
    """Call before an undo, a redo or a load, which free the data that a job holds."""
    for job in RunningJobs.current().jobs:
        job.stop()


class SteppedJob:
    """`advance` until it returns True, or raises what the job raised. Call `close` in any case."""

    def __init__(self, title: str, job: Callable[[Report], Steps[object]]) -> None:
        self.report = Report(on_progress=self._on_progress)
        self._title = title
        self._steps = job(self.report)
        self._share, self._doing = 0.0, ""
        self._cancelled = self._stopped = False
        self._timer: bpy.types.Timer | None = None
        self._window: Window | None = None
        RunningJobs.current().jobs.append(self)

    def advance(self) -> bool:
        if self._stopped:
            raise Cancelled("Stopped, because Undo or Redo changed the scene. Start it again.")
        end = time.monotonic() + _SLICE
        return all(time.monotonic() < end for _ in self._steps)

    def show(self, context: Context) -> None:
        """Take over the status bar and every other window, and have this window send timer events."""
        self._window = context.window
        self._timer = self._timer or context.window_manager.event_timer_add(0.01, window=context.window)
        context.workspace.status_text_set(lambda header, _context: self._draw(header.layout))
        context.window.cursor_modal_set("WAIT")
        for window in context.window_manager.windows:
            if window != self._window and _HOLD not in (it.bl_idname for it in window.modal_operators if it):
                with context.temp_override(window=window):
                    bpy.ops.blender_animator.hold_window("INVOKE_DEFAULT")  # type: ignore[attr-defined]

    def hear(self, event: Event) -> None:
        """The job stops when it next reports progress, which it does only where stopping is safe."""
        self._cancelled |= event.type == "ESC"

    def stop(self) -> None:
        """Returns when the job has put Blender back as it was, and its thread has ended."""
        self._cancelled = self._stopped = True
        self._steps.close()

    def close(self) -> None:
        jobs, manager = RunningJobs.current().jobs, bpy.context.window_manager
        jobs[:] = [job for job in jobs if job is not self]
        try:
            self.stop()
        finally:
            if self._timer:
                manager.event_timer_remove(self._timer)
                self._timer = None
                if self._window in manager.windows[:]:
                    self._window.cursor_modal_restore()
                    with bpy.context.temp_override(window=self._window):
                        self._window.workspace.status_text_set(None)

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


class SteppedOperator(Operator):
    """Runs a SteppedJob to its end."""

    _job: SteppedJob

    def shows_progress(self, context: Context) -> bool:
        """A script wants the job done when the call returns."""
        return bool(self.options.is_invoke and context.window and not bpy.app.background)

    def start(self, context: Context, job: SteppedJob) -> Outcome:
        self._job = job
        outcome = self._advance(context)
        if "RUNNING_MODAL" in outcome:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Context, event: Event) -> Outcome:
        """Every event ends here, because an edit in the middle of the job would spoil it."""
        self._job.hear(event)
        return self._advance(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, _context: Context) -> None:
        if hasattr(self, "_job"):
            self._job.close()

    def succeeded(self, report: Report) -> None:
        show_report(self, report)

    def refused(self, refusal: Exception, _report: Report) -> None:
        self.report({"WARNING"} if isinstance(refusal, Cancelled) else {"ERROR"}, str(refusal))

    def _advance(self, context: Context) -> Outcome:
        job, running = self._job, False
        try:
            running = not job.advance()
        except (AnimatorError, OSError) as refusal:
            self.refused(refusal, job.report)
            return {"CANCELLED"}
        finally:
            if not running:
                job.close()
                for area in context.screen.areas:
                    area.tag_redraw()
        if running:
            job.show(context)
            return {"RUNNING_MODAL"}
        self.succeeded(job.report)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_hold_window(Operator):
    """Keep this window from changing the scene while a job runs in another"""

    bl_idname = "blender_animator.hold_window"
    bl_label = "Wait"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window.cursor_modal_set("WAIT")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if not (jobs := RunningJobs.current().jobs):
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        for job in jobs:
            job.hear(event)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        if context.window:
            context.window.cursor_modal_restore()
