"""`simulate`: run an export's graph and print what happens."""

import argparse
import json
import math
from collections import deque
from pathlib import Path
from typing import NamedTuple

from ..model.character import Character
from ..model.compiled_graph import INSTANT
from ..model.errors import AnimatorError, Report
from ..offline.simulation import graph_warnings
from ..runtime.animator import Animator
from ..runtime.classic.animator import ClassicAnimator
from ..runtime.events import PlaybackEvent

SUMMARY = "run an export's graph and print the states it enters and the events it fires"

_MOST_INSTANCES = 1_000_000
_WORDS = {"true": 1.0, "false": 0.0}


class _Change(NamedTuple):
    time: float
    name: str
    value: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="NAME.character, or an export's folder")
    parser.add_argument("--seconds", metavar="S", type=float, required=True, help="how long to run")
    parser.add_argument("--dt", type=float, default=1 / 60, help="seconds a step (default: 1/60)")
    parser.add_argument(
        "--set",
        metavar="TIME:NAME=VALUE",
        action="append",
        default=[],
        help="set a parameter to a number, true or false, at the first step that starts at or after TIME",
    )
    parser.add_argument("--instances", metavar="N", type=int, default=1, help="run N instances; the first is printed")
    parser.add_argument(
        "--classic-fps", metavar="FPS", type=float, help="play as the classic engine does at this frame rate"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def run(arguments: argparse.Namespace, report: Report) -> None:
    from ..formats.load.character import load_character

    seconds, dt = arguments.seconds, arguments.dt
    if not 0 <= seconds < math.inf:
        raise AnimatorError(f"--seconds must be 0 or more, not {seconds}.")
    if not INSTANT < dt < math.inf:
        raise AnimatorError(f"--dt must be above 0, not {dt}. For 60 steps a second, leave it out.")
    if arguments.instances > _MOST_INSTANCES:
        raise AnimatorError(f"--instances must be {_MOST_INSTANCES} or fewer, not {arguments.instances}.")
    changes = deque(sorted(map(_parse, arguments.set), key=lambda change: change.time))
    character = load_character(arguments.model, report)
    animator = _animator(character, arguments, changes)
    for warning in graph_warnings(character):
        report.warn(warning)
    base = animator.stepper.graph.layers[0].name
    for step in range(max(math.ceil((seconds - INSTANT) / dt), 1)):
        while changes and changes[0].time <= step * dt + INSTANT:
            animator.set(*changes.popleft()[1:])
        for event in animator.step(min(dt, seconds - step * dt)).of(0):
            print(_line(event, event.layer != base, arguments.json))
    for change in changes:
        report.warn(f"No step starts at or after {change.time:g} s, so '{change.name}' wasn't set then.")


def _parse(text: str) -> _Change:
    time, _, assignment = text.partition(":")
    name, equals, value = assignment.rpartition("=")
    try:
        change = _Change(float(time), name, float(_WORDS.get(value.strip().lower(), value)))
    except ValueError:
        change = None
    if not change or not equals or not math.isfinite(change.time + change.value):
        raise AnimatorError(f"Can't read --set '{text}'. Write TIME:NAME=VALUE, as in 1.5:Speed=2 or 0:Jump=true.")
    return change


def _animator(character: Character, arguments: argparse.Namespace, changes: deque[_Change]) -> Animator:
    """Refuses a bad --set before anything is printed."""

    def make(count: int) -> Animator:
        fps = arguments.classic_fps
        return Animator(character, count) if fps is None else ClassicAnimator(character, count, fps)

    try:
        if not character.clips:
            raise AnimatorError("It has no clips, so there is nothing to play. Export it with its actions.")
        if changes:
            trial = make(1)
            for change in changes:
                trial.set(change.name, change.value)
        return make(arguments.instances)
    except AnimatorError as refusal:
        raise AnimatorError(f"{arguments.model}: {refusal}") from None


def _line(event: PlaybackEvent, upper_layer: bool, as_json: bool) -> str:
    time = round(event.time, 9) + 0.0
    carried = {name: value for name, value in (("number", event.number), ("text", event.text)) if value}
    if as_json:
        layer = {"layer": event.layer} if upper_layer else {}
        return json.dumps({"time": time, "kind": event.kind, "name": event.name, **carried, **layer})
    words = [event.name, *map(repr, carried.values()), *([f"({event.layer})"] if upper_layer else [])]
    return f"{time:10.4f}  {event.kind:5}  " + "  ".join(words)
