"""What each model's last export had to say, for a panel: the status bar shows only one message, for a moment."""

from bpy.types import Object

from ...model.errors import Report
from ...scene.session import Session


class ExportLog(Session):
    def __init__(self) -> None:
        self.messages: dict[int, list[tuple[str, str]]] = {}  # by the model's session_uid


def remember(model: Object, report: Report, refusal: str = "") -> None:
    outcome = (
        ("CANCEL", refusal) if refusal else ("CHECKMARK", report.last_word() if report.warnings else report.outcome)
    )
    notes = [("INFO", text) for text in report.notes if text != report.outcome]
    warnings = [("ERROR", text) for text in report.warnings]
    ExportLog.current().messages[model.session_uid] = [outcome, *warnings, *notes]


def last_messages(model: Object) -> list[tuple[str, str]]:
    """An icon and a text for each. The first says whether it succeeded."""
    return ExportLog.current().messages.get(model.session_uid, [])
