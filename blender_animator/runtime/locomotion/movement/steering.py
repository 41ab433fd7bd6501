"""Input for characters that nobody drives. Each `moves` gives what Controller.set_input takes as `move`."""

import numpy as np

from ....model.arrays import Floats
from ....model.errors import AnimatorError
from ....model.ground import facing_of, heading_of
from ....model.vectors import length, unit
from .snapshot import Snapshot

_LOOK_AHEAD_SECONDS = 0.7


class PathFollower:
    """Steers along a polyline (points, 2 or 3), round and round if `closed`, else to a stop at its end."""

    def __init__(self, points: Floats, count: int = 1, closed: bool = False, size: float = 1.0) -> None:
        """`size` is 1 for an adult; it scales how closely the path is followed."""
        points = np.asarray(points, float)
        if points.ndim != 2 or not len(points) or not np.isfinite(points).all():
            raise AnimatorError("The path has no points to follow. Choose a curve with at least one.")
        self._points = np.concatenate([points, points[:1]])[:, :2] if closed else points[:, :2]
        self._along = np.concatenate([[0], np.cumsum(length(np.diff(self._points, axis=0)))])
        self._closed, self._size = closed and self._along[-1] > 0, size
        self.covered = np.zeros(count)

    def moves(self, snapshot: Snapshot) -> Floats:
        places = snapshot.positions[:, :2]
        reach = 0.5 * self._size + _LOOK_AHEAD_SECONDS * snapshot.speeds
        # Progress only looks a little way on, so a path that crosses itself is still followed in order.
        tries = self.covered[:, None] + reach[:, None] * np.linspace(0, 1, 16)
        self.covered = tries[np.arange(len(tries)), length(self._at(tries) - places[:, None]).argmin(axis=1)]
        moves = unit(self._at(self.covered + reach) - places)
        if self._closed:
            return moves
        # Near the end, steer the place where braking would bring it to rest, and let go once that is the end.
        miss = self._points[-1] - places - unit(snapshot.velocities[:, :2]) * snapshot.braking_distances[:, None]
        effort = np.clip(length(miss) / reach, 0.4, 1) * (length(miss) > 0.05 * self._size + 0.03 * snapshot.speeds)
        last = self.covered + np.maximum(reach, 1.5 * snapshot.braking_distances) >= self._along[-1]
        return np.where(last[:, None], unit(miss) * effort[:, None], moves)

    def _at(self, along: Floats) -> Floats:
        along = along % self._along[-1] if self._closed else along
        return np.stack([np.interp(along, self._along, column) for column in self._points.T], axis=-1)


class Wanderer:
    """Strolls, turns and pauses at random, within about `radius` of `homes`: one (x, y), or one for each instance."""

    def __init__(self, count: int, homes: Floats, radius: float, seed: int = 0) -> None:
        self._homes, self._radius = np.asarray(homes, float)[..., :2], radius
        self._random = np.random.default_rng(seed)
        self._left = self._random.uniform(0, 1.5, count)  # seconds until each changes its mind
        self._moves = np.zeros((count, 2))

    def moves(self, snapshot: Snapshot, dt: float) -> Floats:
        homeward = self._homes - snapshot.positions[:, :2]
        outside = length(homeward) > self._radius
        blocked = self._moves.any(axis=1) & ~snapshot.value("is_moving") & (snapshot.value("future_speed") < 0.05)
        self._left -= dt
        instances = np.flatnonzero((self._left <= 0) | blocked | (outside & ((homeward * self._moves).sum(axis=1) < 0)))
        headings = snapshot.headings[instances] + self._random.normal(0, 1.0, len(instances))
        headings = np.where(
            outside[instances], heading_of(homeward[instances]) + self._random.uniform(-1, 1, len(instances)), headings
        )
        goes = self._random.random(len(instances)) > 0.2
        self._moves[instances] = facing_of(headings) * goes[:, None]
        self._left[instances] = self._random.uniform(2, 5, len(instances))
        return self._moves.copy()
