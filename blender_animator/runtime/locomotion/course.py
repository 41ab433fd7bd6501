"""Drives one character through a list of timed inputs, and records where its joints go."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats
from ...model.ground import turned
from ..events import PlaybackEvent, PlaybackEvents
from .locomotion import Locomotion

TICKS_A_SECOND = 60


@dataclass(frozen=True)
class CourseSegment:
    """Input that is held for a while. A jump is one press, made as soon as the character is on the ground."""

    seconds: float
    move: tuple[float, float] = (0.0, 0.0)
    face: tuple[float, float] = (0.0, 0.0)
    walk: bool = False
    sprint: bool = False
    crouch: bool = False
    jump: bool = False
    look_at: tuple[float, float, float] | None = None


def ticks(locomotion: Locomotion, course: Sequence[CourseSegment]) -> Iterator[PlaybackEvents]:
    """Steps through the course, giving each tick's events. Segments end on the nearest tick, so none drifts."""
    controller, done = locomotion.controller, 0
    for place, segment in enumerate(course):
        end = round(round(math.fsum(segment.seconds for segment in course[: place + 1]) * TICKS_A_SECOND, 6))
        controller.set_input(
            move=segment.move, face=segment.face, walk=segment.walk, sprint=segment.sprint, crouch=segment.crouch
        )
        if segment.look_at or (place and course[place - 1].look_at):
            locomotion.animator.look_at(segment.look_at)
        jump = segment.jump
        for _ in range(end - done):
            if jump and not controller.snapshot.in_air[0]:
                controller.set_input(jump=True)
                jump = False
            yield locomotion.step(1 / TICKS_A_SECOND)
        done = end


def joints_of(locomotion: Locomotion) -> Floats:
    """Every bone's head in world space, shape (instances, bones, 3)."""
    animator = locomotion.animator
    heads = np.einsum(
        "nbij,bj->nbi", animator.skin_matrices()[..., :3, :], animator.stepper.clips.skeleton.bind[..., 3]
    )
    return turned(heads, animator.headings[:, None]) + animator.positions[:, None]


def drive(
    locomotion: Locomotion, course: Sequence[CourseSegment], events: list[PlaybackEvent] | None = None
) -> tuple[Floats, Floats]:
    """The first instance's joints (ticks, bones, 3) and controller (ticks, 3), after each tick. Adds to `events`."""
    joints, controller = [], []
    for happened in ticks(locomotion, course):
        if events is not None:
            events += happened.of(0)
        joints.append(joints_of(locomotion)[0])
        controller.append(locomotion.controller.positions[0].copy())
    return np.reshape(joints, (-1, len(locomotion.animator.stepper.clips.skeleton), 3)), np.reshape(controller, (-1, 3))
