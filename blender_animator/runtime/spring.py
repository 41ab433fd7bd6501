"""The critically damped spring of turning, inertialization and foot lock."""

import numpy as np

from ..model.arrays import Floats

_NINE_TENTHS = 3.8897  # stiffness x seconds at which a critically damped spring has gone nine tenths of its way


def settle(offset: Floats, velocity: Floats, settling: Floats | float, seconds: Floats) -> tuple[Floats, Floats]:
    """A critically damped spring's offset and velocity after `seconds`. Nine tenths are gone after `settling`."""
    stiffness = _NINE_TENTHS / np.maximum(settling, 1e-6)
    drive, fade = velocity + stiffness * offset, np.exp(-stiffness * seconds)
    return (offset + drive * seconds) * fade, (velocity - stiffness * drive * seconds) * fade


def lag(settling: float) -> float:
    """The seconds by which such a spring trails a target that moves steadily."""
    return 2 * settling / _NINE_TENTHS
