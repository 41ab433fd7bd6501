"""How speeds settle, in closed form: a step, a prediction and a stop distance all agree exactly."""

import numpy as np

from ....model.arrays import Floats

_LEAST_FRICTION = 1e-6


def closing_seconds(gap: Floats, left: Floats | float, acceleration: Floats, friction: Floats) -> Floats:
    """Until a speed `gap` that shrinks at `acceleration + friction * gap` is down to `left`."""
    friction = np.maximum(friction, _LEAST_FRICTION)
    return np.log1p(friction * (gap - left) / (acceleration + friction * left)) / friction


def closing(gap: Floats, acceleration: Floats, friction: Floats, seconds: Floats) -> tuple[Floats, Floats]:
    """What is left of the gap after `seconds`, in m/s, and its integral over that time, in metres."""
    seconds = np.minimum(seconds, closing_seconds(gap, 0.0, acceleration, friction))
    friction = np.maximum(friction, _LEAST_FRICTION)
    faded = -np.expm1(-friction * seconds) / friction
    left = gap - (acceleration + friction * gap) * faded
    return np.where(left > 1e-9, left, 0), gap * faded - acceleration * (seconds - faded) / friction


def stop_distance(speed: Floats, braking: Floats, friction: Floats) -> Floats:
    """Metres that a character covers while braking at `braking + friction * speed`."""
    return closing(speed, braking, friction, np.asarray(np.inf))[1]
