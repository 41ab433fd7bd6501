"""What takes a look at a whole graph, such as its problems. A draw reads the last result and asks for a new one.

Blender announces neither undo nor changes to our properties, but it does redraw after them.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy

from ..model.errors import AnimatorError
from ..nodes.from_actions import unused_actions
from ..nodes.overrides import foreign_actions
from ..nodes.tree import AnimatorTree
from ..offline.graph.problem import Problem, Severity
from ..preview.playback import is_dragging, redraw
from ..scene.session import Session
from .live import problems_in, rig_of

Result = TypeVar("Result")
Question = tuple[Callable[[Any], Any], int]  # a function, and the session_uid of the graph or rig that it is given

_SOON = 0.05  # seconds
_REST = 10  # times as long as the last survey took, so that a playing preview keeps most of its time
_LONGEST_REST = 2.0
_MOST_KEPT = 32


@dataclass
class Surveys(Session):
    results: dict[Question, Any] = field(default_factory=dict)  # they hold no Blender data
    asked: set[Question] = field(default_factory=set)
    rested_at: float = 0.0

    def close(self) -> None:
        if bpy.app.timers.is_registered(_when_idle):
            bpy.app.timers.unregister(_when_idle)


def surveyed(survey: Callable[[Any], Result], subject: bpy.types.ID) -> Result | None:
    """None until the first has been made."""
    surveys, question = Surveys.current(), (survey, subject.session_uid)
    surveys.asked.add(question)
    if not bpy.app.timers.is_registered(_when_idle):
        bpy.app.timers.register(_when_idle, first_interval=max(surveys.rested_at - time.monotonic(), _SOON))
    return surveys.results.get(question)


def answer() -> bool:
    """Make the surveys that were asked for, and say whether any result has changed."""
    surveys, start = Surveys.current(), time.process_time()
    asked, surveys.asked = surveys.asked, set()
    subjects = {it.session_uid: it for it in (*bpy.data.node_groups, *bpy.context.scene.objects)}
    results = {(survey, uid): survey(subjects[uid]) for survey, uid in asked if uid in subjects}
    changed = any(surveys.results.get(question) != result for question, result in results.items())
    surveys.results = results | {
        key: surveys.results[key] for key in list(surveys.results)[:_MOST_KEPT] if key not in results
    }
    surveys.rested_at = time.monotonic() + min(_REST * (time.process_time() - start), _LONGEST_REST)
    return changed


def _when_idle() -> float | None:
    if is_dragging():
        return _SOON
    if answer():
        redraw()
    return None


def problems(root: AnimatorTree) -> list[Problem]:
    try:
        return problems_in(root)
    except AnimatorError as refusal:
        return [Problem(str(refusal), Severity.ERROR)]


def unused(root: AnimatorTree) -> set[int]:
    """The actions' session_uids."""
    try:
        return {action.session_uid for action in unused_actions(root, rig)} if (rig := rig_of(root)) else set()
    except AnimatorError:  # it is listed as a problem
        return set()


def foreign(rig: bpy.types.Object) -> list[str] | str:
    """The names of the actions that its graph plays and it lacks, or else why that can't be told."""
    try:
        return sorted(action.name for action in foreign_actions(rig))
    except AnimatorError as refusal:
        return str(refusal)
