"""Keeps bodies that move as their clips do near controllers that move as the player says."""

import numpy as np

from ...model._arrays import Floats, Ints
from ...model._locomotion import Matching
from ...model._locomotion_signals import length, limited, ramp, turned, wrapped

_PACE = 0.15  # the most that playback speeds up or slows down to keep up
_PULL = 0.25  # of the body's speed: correction hides in movement, and would show on a body at rest
_STEER = 1.0  # radians a second, for each body size a second of speed
_EASE_SECONDS = 0.1
_MAX_TURN = np.radians(60)
_STANDING_TURN = np.radians(12)  # a body at rest that faces further off than this shuffles round
_STANDING_STEER = 2.0  # radians a second


class Drift:
    def __init__(self, count: int, size: float) -> None:
        self._size = size
        self._velocities = np.zeros((count, 3))  # of the correction: x, y and heading
        self.paces = np.ones(count)

    def reset(self, who: Ints) -> None:
        self._velocities[who], self.paces[who] = 0, 1

    def corrected(
        self, who: Ints, roots: Floats, controllers: Floats, velocities: Floats, seconds: Floats, settings: Matching
    ) -> Floats:
        """`roots` moved toward `controllers`, both x, y and heading. `velocities` are in the roots' own space."""
        gaps, turns = controllers[:, :2] - roots[:, :2], wrapped(controllers[:, 2] - roots[:, 2])
        own = turned(velocities[:, :2], roots[:, 2])
        speeds, rate, most = length(own), np.log(2) / settings.drift_seconds, max(settings.max_drift, 1e-9)
        ease = -np.expm1(-seconds / _EASE_SECONDS)
        behind = (gaps * own).sum(axis=1) * rate / np.maximum(speeds, 0.5 * self._size) ** 2
        self.paces[who] += (1 + np.clip(behind, -_PACE, _PACE) - self.paces[who]) * ease
        # Near its limit the pull grows steeply, so that the body meets the limit without a jolt.
        pull = limited(gaps * rate, _PULL * speeds) + gaps * (FAR * ramp(length(gaps), 0.5 * most, most))[:, None]
        steer = _STEER * speeds / self._size + _STANDING_STEER * ramp(np.abs(turns), _STANDING_TURN, 2 * _STANDING_TURN)
        steer = np.clip(turns * rate * TURN, -steer, steer) + turns * FAR * ramp(
            np.abs(turns), 0.5 * _MAX_TURN, 1.5 * _MAX_TURN
        )
        self._velocities[who] += (np.column_stack([pull, steer]) - self._velocities[who]) * ease[:, None]
        roots = roots + self._velocities[who] * np.minimum(seconds, _EASE_SECONDS)[:, None]
        roots[:, :2] = controllers[:, :2] - limited(controllers[:, :2] - roots[:, :2], most)
        return roots


FAR = 5.0
TURN = 1.0
