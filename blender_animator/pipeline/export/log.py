"""What each model's last export had to say, for a panel: the status bar shows only one message, for a moment."""

from bpy.types import Object

from ...model.errors import Report

_messages: dict[int, list[tuple[str, str]]] = {}


def remember(model: Object, report: Report, refusal: str = "") -> None:
    errors = [("CANCEL", refusal)] if refusal else []
    warnings, notes = [("ERROR", text) for text in report.warnings], [("INFO", text) for text in report.notes]
    _messages[model.session_uid] = errors + warnings + notes


def last_messages(model: Object) -> list[tuple[str, str]]:
    """An icon and a text for each."""
    return _messages.get(model.session_uid, [])
