"""Where instances are in the world, and how the game says what lies under them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...model.arrays import Bools, Floats, Ints
from ...model.errors import AnimatorError
from ...model.vectors import length

_FASTEST = 30.0  # sizes a second

# Given points (count, 3) and the instance that asks about each: the height of the first ground straight below each
# point, or NaN where there is none, and its normal (count, 3).
GroundQuery = Callable[[Floats, Ints], tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True, eq=False)
class Placement:
    """At the end of a step. Each array's first axis is the instance."""

    positions: Floats  # (count, 3)
    headings: Floats
    moves: Floats  # (count, 3) during the step, without teleports
    velocities: Floats  # (count, 2) over the ground
    in_air: Bools

    def __getitem__(self, instances: Ints) -> "Placement":
        return Placement(*(values[instances] for values in vars(self).values()))


class Tracker:
    """Works placements out from positions that a game or root motion changes."""

    def __init__(self, count: int) -> None:
        self.in_air = np.zeros(count, bool)
        self._positions: Floats | None = None

    def forget(self) -> None:
        self._positions = None

    def placement(self, positions: Floats, headings: Floats, size: float, dt: float) -> Placement:
        moves = positions - (positions if self._positions is None else self._positions)
        moves[(length(moves) > size * (1 + _FASTEST * dt)) | (dt == 0)] = 0  # teleports
        self._positions = positions.copy()
        return Placement(positions, headings, moves, moves[:, :2] / max(dt, 1e-9), self.in_air)


def ask(query: GroundQuery, points: Floats, instances: Ints) -> tuple[Floats, Floats]:
    """The query's answer, checked."""
    answer = query(points, instances)
    try:
        heights, normals = (np.asarray(part, float) for part in answer)
        return np.broadcast_to(heights, len(points)), np.broadcast_to(normals, points.shape)
    except (TypeError, ValueError):
        raise AnimatorError(
            f"The ground query was given {len(points)} points, so it must return heights of shape ({len(points)},) "
            f"and normals of shape ({len(points)}, 3). It returned {answer!r:.80}."
        ) from None
