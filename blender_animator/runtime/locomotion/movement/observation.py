"""Fills a motor from movement that a game's own physics made."""

import numpy as np

from ....model.arrays import Bools, Floats
from ....model.ground import wrapped
from ....model.locomotion import Movement
from ....model.vectors import length, unit
from .motor import Motor

_STEADY = 0.1  # of the acceleration setting: a speed that changes more slowly is the game's top speed
_ALONG = 0.95  # cosine between the input and the velocity
_SLOWEST = 0.1  # of the set's speed: less is being blocked
_LEARN_SECONDS = 0.1


def observe(
    motor: Motor,
    movement: Movement,
    seconds: float,
    positions: Floats,
    velocities: Floats,
    headings: Floats | None,
    in_air: Bools,
) -> None:
    """In place of `Motor.step`. Without `headings`, the characters turn as the controller would turn them."""
    motor.aim()
    turns, rates = (values[:, 0] for values in motor.turning(movement.turn_seconds, np.array([seconds])))
    if headings is not None:
        turns = wrapped(headings - motor.headings) * (seconds > 0)
        rates = turns / max(seconds, 1e-9)
    moves, expected = positions - motor.positions, velocities * seconds
    teleported = (length(moves - expected) > movement.height / 2 + length(expected)) | (seconds == 0)
    motor.travel += np.column_stack([np.where(teleported[:, None], expected, moves), turns])
    motor.since_landed += seconds
    motor.since_traversed += seconds
    landed = motor.in_air & ~in_air
    motor.since_landed[landed], motor.landing_velocities[landed] = 0, motor.velocities[landed]
    if seconds > 0:
        motor.accelerations[:] = (velocities - motor.velocities) / seconds
    motor.positions[:], motor.velocities[:], motor.in_air[:], motor.jump[:] = positions, velocities, in_air, False
    motor.face_toward(wrapped(motor.headings + turns if headings is None else headings), rates)
    if headings is not None:
        idle = ~(motor.face.any(axis=1) | motor.move.any(axis=1))
        motor.wanted_headings[idle] = motor.headings[idle]
    _learn_speeds(motor, movement, seconds)


def _learn_speeds(motor: Motor, movement: Movement, seconds: float) -> None:
    """The game's speeds needn't be the set's, and the prediction must head for the game's."""
    wanted, speeds = motor.approach(movement).wanted, length(motor.velocities[:, :2])
    scales = motor.speed_scales * speeds / np.maximum(length(wanted), 1e-9)
    steady = ~motor.in_air & (length(motor.accelerations[:, :2]) < _STEADY * movement.acceleration)
    steady &= ((unit(wanted) * unit(motor.velocities[:, :2])).sum(axis=1) > _ALONG) & (scales > _SLOWEST)
    motor.speed_scales[steady] += (scales - motor.speed_scales)[steady] * -np.expm1(-seconds / _LEARN_SECONDS)
