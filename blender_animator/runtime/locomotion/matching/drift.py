"""Keeps bodies that move as their clips do near controllers that move as the player says."""

import numpy as np

from ....model.arrays import Floats, Ints
from ....model.ground import ramp, turned, wrapped
from ....model.vectors import length, limited
from .player import Player

_PACES = 0.7, 1.1  # how much playback may slow down or speed up to keep with the controller
_PULL = 0.25  # of the body's speed: correction hides in movement, and would show on a body at rest
_FORESIGHT = 0.6  # seconds: a gap that is about to open is corrected while the body still moves
_FAR_RATE = 5.0  # 1/s: near a limit the pull grows steeply, so that the body meets it without a jolt
_EASE_SECONDS = 0.1
_STEER = 1.0  # radians a second, for each body size a second of speed
_FAR_TURNS = np.radians(30), np.radians(90)
_STANDING_TURNS = np.radians(5), np.radians(20)  # a body at rest that faces this far off shuffles round
_STANDING_STEER = 2.0  # radians a second


class Drift:
    def __init__(self, count: int, size: float) -> None:
        self._size = size
        self._velocities = np.zeros((count, 3))  # of the correction: x, y and heading
        self.paces = np.ones(count)

    def reset(self, instances: Ints) -> None:
        self._velocities[instances], self.paces[instances] = 0, 1

    def correct(
        self, instances: Ints, player: Player, controllers: Floats, seconds: Floats, velocities: Floats | None = None
    ) -> None:
        """Moves the player's roots toward `controllers` (x, y and heading), and after their `velocities` if given."""
        roots, most = player.roots[instances], max(player.settings.max_drift, 1e-9)
        gaps, turns = controllers[:, :2] - roots[:, :2], wrapped(controllers[:, 2] - roots[:, 2])
        own = turned(player.velocities(instances)[:, :2], roots[:, 2])
        speeds, rate = length(own), np.log(2) / player.settings.drift_seconds
        closing = (
            gaps if velocities is None else gaps + _FORESIGHT * (velocities - own * self.paces[instances, None])
        ) * rate
        ease = -np.expm1(-seconds / _EASE_SECONDS)
        behind = (closing * own).sum(axis=1) / np.maximum(speeds, 0.5 * self._size) ** 2
        self.paces[instances] += (np.clip(1 + behind, *_PACES) - self.paces[instances]) * ease
        pull = limited(closing, _PULL * speeds) + gaps * _FAR_RATE * ramp(length(gaps), 0.5 * most, most)[:, None]
        fastest = _STEER * speeds / self._size + _STANDING_STEER * ramp(np.abs(turns), *_STANDING_TURNS)
        steer = np.clip(2 * rate * turns, -fastest, fastest) + turns * _FAR_RATE * ramp(np.abs(turns), *_FAR_TURNS)
        self._velocities[instances] += (np.column_stack([pull, steer]) - self._velocities[instances]) * ease[:, None]
        roots += self._velocities[instances] * np.minimum(seconds, _EASE_SECONDS)[:, None]
        roots[:, :2] = controllers[:, :2] - limited(controllers[:, :2] - roots[:, :2], most)
        player.roots[instances] = roots
