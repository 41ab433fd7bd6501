"""Cuts single cycles out of captured takes, for the speeds and directions that the takes don't have."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...model.ground import heading_of, wrapped
from ...model.locomotion import ClipRange
from ...model.vectors import length
from .labels import FrameLabels
from .loops import Loop, read_loop
from .signals import stretches
from .stage import Stage

_SECONDS = 0.45, 1.6  # that an adult's cycle may last
_WORST_GAP = 0.12  # an adult's metres between its ends
_TRIES = 4


def find_cycle(
    stage: Stage, readings: Sequence[FrameLabels], speed: float, direction: float, crouched: bool
) -> Loop | None:
    """The one that closes best, of those that go straight in `direction` at about `speed`."""
    clips = {clip.name: clip for clip in stage.clips}
    found = [each for reading in readings for each in _cycles(stage, reading, speed, direction, crouched)]
    for _, take in sorted(found, key=lambda each: each[0])[:_TRIES]:
        if loop := read_loop(stage, clips[take.clip], take):
            return loop
    return None


def _cycles(
    stage: Stage, reading: FrameLabels, speed: float, direction: float, crouched: bool
) -> Iterator[tuple[float, ClipRange]]:
    take, body = reading.take, stage.body
    fits = reading.stepping & (reading.crouched == crouched) & (np.abs(take.velocity[:, 2]) < 0.6)
    fits &= np.abs(wrapped(heading_of(take.velocity) - direction)) < 0.4
    misses = np.abs(np.log(np.maximum(reading.speeds, 1e-9) / speed))
    states = np.concatenate([take.places[:, body.feet], 0.1 * take.velocity_of(body.feet)], axis=1) / body.size
    shortest, longest = (round(seconds * take.rate * min(body.size, 1) ** 0.5) for seconds in _SECONDS)
    for first, end in stretches(fits & (misses < 0.5)):
        for lag in range(shortest, min(longest, end - first)):
            starts = np.arange(first, end - lag)
            gaps = length(states[starts + lag] - states[starts]).mean(axis=1)
            costs = (
                gaps
                + 0.15 * misses[starts + lag // 2]
                + 0.1 * np.abs(np.diff(take.root[[starts, starts + lag], 2], axis=0)[0])
            )
            if gaps[best := int(costs.argmin())] < _WORST_GAP:
                start, stop = (round(take.take.start + (first + best + at) / take.rate, 4) for at in (0, lag))
                yield float(costs[best]), ClipRange(take.take.clip, start, stop)
