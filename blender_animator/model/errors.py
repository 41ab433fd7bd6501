"""How work refuses, warns and shows progress."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .names import counted


class AnimatorError(Exception):
    """A refusal. Its message names the file or object, the cause and the way out."""


class ArgumentError(AnimatorError, TypeError):
    """A program passed the wrong type. It is a TypeError too, for the programs that catch that."""


class Cancelled(AnimatorError):
    """The user stopped the work."""


@dataclass
class Report:
    """What one job has to tell the user."""

    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    on_progress: Callable[[float, str], None] | None = None
    outcome: str = ""  # the note that says what the job achieved

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def conclude(self, outcome: str) -> None:
        self.outcome = outcome
        self.note(outcome)

    def last_word(self) -> str:
        """For after the warnings of a job that succeeded, which would otherwise read as a failure."""
        return f"{self.outcome.removesuffix('.') or 'Done'}, with {counted(len(self.warnings), 'warning')}."

    def progress(self, share: float, doing: str) -> None:
        """Say that `share` (0 to 1) of the job is done. The listener may raise Cancelled."""
        if self.on_progress:
            self.on_progress(share, doing)
