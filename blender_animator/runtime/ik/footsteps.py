"""Tells when feet come down."""

import numpy as np

from ...model.arrays import Floats, Ints

_DOWN = 0.5 - 1e-6  # half way between two frames is down, however it rounds
_LIFTED_SECONDS = 0.105  # a shorter break in a contact is no step; between ticks at the usual rates


class Footsteps:
    def __init__(self, count: int) -> None:
        self._contacts, self._lifted = np.ones((count, 2)), np.zeros((count, 2))

    def step(self, contacts: Floats, dt: float) -> tuple[Ints, Ints, Floats]:
        """The instances that put a foot down, its side, and the seconds into the step."""
        instances, sides = landed = np.nonzero((contacts >= _DOWN) & (self._lifted > _LIFTED_SECONDS))
        seconds = dt * (_DOWN - self._contacts[landed]) / (contacts - self._contacts)[landed]
        self._contacts, self._lifted = contacts, np.where(contacts < _DOWN, self._lifted + dt, 0)
        return instances, sides, seconds
