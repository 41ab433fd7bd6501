"""Runs a job for an operator and tells the user how it went."""

from collections.abc import Callable
from typing import Literal

import bpy

from ..model.errors import AnimatorError, Report

Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


def run_job(operator: bpy.types.Operator, job: Callable[[Report], object]) -> Outcome:
    """A refusal becomes an error report instead of a traceback."""
    manager = bpy.context.window_manager
    report = Report(on_progress=lambda share, _doing: manager.progress_update(100 * share))
    manager.progress_begin(0, 100)
    try:
        job(report)
    except (AnimatorError, OSError) as refusal:
        _show_messages(operator, report)
        operator.report({"ERROR"}, str(refusal))
        return {"CANCELLED"}
    finally:
        manager.progress_end()
    show_report(operator, report)
    return {"FINISHED"}


def show_report(operator: bpy.types.Operator, report: Report) -> None:
    """Of a job that succeeded. The status bar keeps the last message, so that one says so."""
    _show_messages(operator, report)
    if report.warnings and report.outcome:
        operator.report({"INFO"}, report.last_word())  # a panel keeps its warnings
    elif report.warnings and not bpy.app.background:
        operator.report({"WARNING"}, f"{report.last_word()} {report.warnings[-1]}")


def _show_messages(operator: bpy.types.Operator, report: Report) -> None:
    for note in report.notes:
        operator.report({"INFO"}, note)
    for warning in report.warnings:
        operator.report({"WARNING"}, warning)
