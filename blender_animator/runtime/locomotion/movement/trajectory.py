"""Where characters have been and are about to go."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....model.arrays import Bools, Floats
from ....model.locomotion import LocomotionSet, covering_trajectory
from .collision import World

RATE = 30  # samples a second
_SWEEP_STRIDE = 3  # samples between collision tests


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Samples in world space, evenly spaced in time."""

    times: Floats  # (samples,) seconds from now, negative in the past
    positions: Floats  # (count, samples, 3)
    headings: Floats  # (count, samples) unwrapped

    def at(self, seconds: ArrayLike) -> tuple[Floats, Floats]:
        """Positions (count, times, 3) and headings (count, times). Clamps at both ends."""
        weights = _interpolation(self.times, np.atleast_1d(np.asarray(seconds, float)))
        return weights @ self.positions, self.headings @ weights.T

    def velocity(self, start: float, end: float) -> Floats:
        """The mean between two times, shape (count, 3)."""
        positions, _ = self.at([start, end])
        return (positions[:, 1] - positions[:, 0]) / (end - start)


def _interpolation(known: Floats, wanted: Floats) -> Floats:
    """The matrix (wanted, known) that interpolates linearly."""
    knots = np.arange(len(known))
    return np.maximum(1 - np.abs(np.interp(wanted, known, knots)[:, None] - knots), 0)


def sample_times(settings: LocomotionSet) -> tuple[Floats, Floats]:
    """Of the history, and of the prediction from now on."""
    covering = covering_trajectory(settings)
    back, ahead = covering.history_seconds, covering.prediction_seconds
    sweeps = np.ceil(ahead * RATE / _SWEEP_STRIDE - 1e-6)
    return np.arange(-np.ceil(back * RATE - 1e-6), 0) / RATE, np.arange(sweeps * _SWEEP_STRIDE + 1) / RATE


class History:
    """Past x, y, z and heading, kept as travel since the start so that a teleport takes its history along."""

    def __init__(self, count: int) -> None:
        self._times, self._travels = deque([0.0]), deque([np.zeros((count, 4))])

    def record(self, time: float, travel: Floats, keep: float) -> None:
        if len(self._times) > 1 and time - self._times[-2] < 0.5 / RATE:
            self._times.pop()
            self._travels.pop()
        if time > self._times[-1]:
            self._times.append(time)
            self._travels.append(travel.copy())
        while len(self._times) > 2 and self._times[1] < time - keep:
            self._times.popleft()
            self._travels.popleft()

    def before_now(self, seconds: Floats) -> Floats:
        """From the latest record, shape (count, times, 4)."""
        weights = _interpolation(np.array(self._times), self._times[-1] + seconds)
        return np.tensordot(weights, np.array(self._travels), 1).transpose(1, 0, 2) - self._travels[-1][:, None]


def swept(world: World, places: Floats, shifts: Floats, rising: Floats, in_air: Bools, times: Floats) -> Floats:
    """Free `shifts` (count, samples, 2) from `places`, corrected for gravity and collisions: (count, samples, 3)."""
    free = places[:, None] + np.concatenate([shifts, np.zeros_like(shifts[..., :1])], axis=-1)
    if not len(world.triangles) and not in_air.any():
        return free
    stops = [places]
    for step in np.diff(shifts[:, ::_SWEEP_STRIDE], axis=1).transpose(1, 0, 2):
        places, rising, in_air, _ = world.move(places, step, rising, in_air, _SWEEP_STRIDE / RATE)
        stops.append(places)
    corrections = np.stack(stops, axis=1) - free[:, ::_SWEEP_STRIDE]
    return free + _interpolation(times[::_SWEEP_STRIDE], times) @ corrections
