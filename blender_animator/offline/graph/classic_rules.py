"""How the classic engine reads a graph."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.conditions import holds
from ...model.graph import COPY, Parameter, Transition

USUAL_FPS = 60.0
_MARGIN = 1.1  # on a speed, so that a clock that jitters still fills each frame in time
_JITTER = 0.03  # of an update


def loaded(own: Sequence[Transition]) -> list[Transition]:
    """One state's transitions. A second to the same target overwrites the first, and leaves a default in its place."""
    last, firsts = {t.target: t for t in own}, {t.target: t for t in reversed(own)}
    return [last[t.target] if t is firsts[t.target] else _default(t) for t in own]


def considered(own: Sequence[Transition]) -> list[int]:
    """The places of those that the engine looks at. It waits for the first whose conditions hold."""
    conditional = [place for place, t in enumerate(own) if t.conditions]
    timed = [place for place, t in enumerate(own) if t.has_exit_time]
    return [place for place in conditional if not own[place].has_exit_time] or conditional or timed


def chosen_at_load(own: Sequence[Transition], parameters: Sequence[Parameter]) -> int | None:
    """The place of a state's choice until a parameter is set. It is made before the last one's settings are read."""
    read = [*loaded(own[:-1]), *map(_default, own[-1:])]
    return next((place for place in considered(read) if holds_at_first(read[place], parameters)), None)


def misses_last(own: Sequence[Transition], parameters: Sequence[Parameter]) -> bool:
    """Whether a state should choose its last transition from the start, but chooses none until a parameter is set."""
    is_due = len(own) - 1 in considered(own) and holds_at_first(own[-1], parameters)
    return is_due and chosen_at_load(own, parameters) is None


def holds_at_first(transition: Transition, parameters: Sequence[Parameter]) -> bool:
    tests = ((c, p) for c in transition.conditions for p in parameters if p.id == c.parameter)
    return all(holds(condition, parameter.kind, np.array(parameter.default)) for condition, parameter in tests)


def misread(own: Sequence[Transition]) -> list[Transition]:
    """Those of one state's transitions that the engine hides, or keeps waiting behind a later exit time."""
    found, latest, seen = [], -math.inf, set(considered(own))
    for place, transition in enumerate(own):
        if place in seen and exit_of(transition) >= latest:
            latest = exit_of(transition)
        elif transition.conditions or transition.has_exit_time:
            found.append(transition)
    return found


def exit_of(transition: Transition) -> float:
    return transition.exit_time if transition.has_exit_time else 0.0


def in_window(times: Floats, progress: Floats, frames: Ints) -> Bools:
    """Whether events fire at a progress: in (progress - 1 / frames, progress]. Give it single precision."""
    return (times > progress - np.divide(1, frames, dtype=np.float32)) & (times <= progress)


def event_frame(time: float, frames: int) -> int | None:
    """The frame that fires an event."""
    progress = np.arange(frames, dtype=np.float32) / np.float32(frames - 1)
    inside = in_window(np.array(time, np.float32), progress, np.array(frames))
    return int(inside.argmax()) if inside.any() else None


def updates_a_frame(wanted: float, fps: float) -> int:
    """At `wanted` frames a second, above 0, with a perfect clock."""
    return max(math.ceil(fps / wanted - 1e-6), 1)


def is_marginal(wanted: float, fps: float) -> bool:
    """Whether a real clock's updates often sum to just short of a frame, which then takes one more."""
    return updates_a_frame(wanted, fps) - fps / wanted < _JITTER


def with_margin(wanted: float, fps: float) -> float:
    """The frames a second to ask for, so that a real clock plays as a perfect one does at `wanted`."""
    updates = updates_a_frame(wanted, fps)
    return fps / max(updates / _MARGIN, updates - 0.5)


def _default(transition: Transition) -> Transition:
    """The engine makes it so, before it reads the settings."""
    key = f"{transition.id}{COPY}default"
    return replace(transition, id=key, conditions=(), has_exit_time=True, exit_time=1.0, offset=0.0, duration=0.3)
