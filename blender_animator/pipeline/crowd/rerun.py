"""Plays a rig's crowd again from its start, and leaves an open preview as it is."""

from collections.abc import Iterator

from bpy.types import Object

from ...model.character import Character
from ...model.errors import Report
from ...model.graph import ParameterKind
from ...preview.crowd_spec import CrowdSpec
from ...preview.locomotion.run import Run, Steering, run_of
from ...preview.playback import playback_of
from ...preview.player import Change, Playback, Step
from ...preview.surroundings import Surroundings

_SAME_TIME = 1e-9


def crowd_at_start(rig: Object, character: Character, spec: CrowdSpec, report: Report) -> Playback:
    """In the state that was chosen in an open preview, and steered as that is."""
    playback, shown = Playback(character, spec), playback_of(rig)
    if run := run_of(rig):
        if run.steering is Steering.KEYS:
            report.warn("Keys can't be played again, so the driven character wanders. Use Record to Action for it.")
        playback.driver = Run(playback, rig, Steering.WANDER if run.steering is Steering.KEYS else run.steering)
    elif shown and shown.choices():
        playback.choose(shown.animator.state(0))
    Surroundings().follow(playback, rig, scene_changed=True)
    for warning in playback.warnings:
        report.warn(warning)
    return playback


def changes_in(shown: Playback, playback: Playback, within: float, report: Report) -> list[tuple[float, Change]]:
    """What the user set in `shown`, and when. Unless all came `within` so many seconds, values hold from the start."""
    kinds, changes, now = {it.name: it.kind for it in playback.parameters}, [], 0.0
    for entry in shown.history:
        if isinstance(entry, Step):
            now += entry.seconds
        elif isinstance(entry, Change) and entry.name in kinds and (entry.instance or 0) < playback.animator.count:
            changes.append((now, entry))
    if not changes or changes[-1][0] <= within:
        return changes
    if within:
        report.note("Parameters were changed after the range would end, so their last values hold from its start.")
    return [(0.0, it) for time, it in changes if not time or kinds[it.name] is not ParameterKind.TRIGGER]


def moments_of(playback: Playback, changes: list[tuple[float, Change]], seconds: float, count: int) -> Iterator[int]:
    """Brings `playback` to each of `count` moments, `seconds` apart."""
    waiting = changes[::-1]
    for moment in range(count):
        left = seconds * bool(moment)
        while waiting and (after := moment * seconds - waiting[-1][0]) > -_SAME_TIME:
            if left - after > _SAME_TIME:  # changes made together must be seen together
                playback.step(left - after)
                left = after
            change = waiting.pop()[1]
            playback.animator.set(change.name, change.value, change.instance)
        if left > _SAME_TIME:
            playback.step(left)
        yield moment
