"""How far a clip is from its marker at each moment, and the reverse."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from .arrays import Floats
from .columns import Column
from .locomotion import MarkerKind

_SWAY = 0.01  # of the whole distance, and at most as many metres: falling back by less is only sway


@dataclass(frozen=True, eq=False)
class DistanceCurve:
    """Signed distance along the ground to a marker, negative before it. `times` rise; both have shape (keys,)."""

    times: Annotated[Floats, Column("f64")]  # seconds
    distances: Annotated[Floats, Column("f64", per="times")]  # metres
    kind: MarkerKind = MarkerKind.TRAVEL
    marker: float = 0.0  # seconds

    def time_at(self, distance: Floats) -> Floats:
        """Seconds at which the clip reaches each `distance`.

        Clamps at both ends, and gives 0 with fewer than two keys. On a flat stretch, such as a stop's standing tail,
        gives its start. Where the curve runs backward, gives the first time that the distance is reached.
        """
        distance = np.asarray(distance, float)
        if len(self.times) < 2:
            return np.zeros_like(distance)
        times, distances = np.asarray(self.times, float), np.asarray(self.distances, float)
        reached = np.maximum.accumulate(distances)
        distance = np.clip(distance, reached[0], reached[-1])
        after = np.clip(np.searchsorted(reached, distance), 1, len(times) - 1)
        rise = distances[after] - distances[after - 1]
        share = (distance - distances[after - 1]) / np.where(rise > 0, rise, np.inf)
        return times[after - 1] + share * (times[after] - times[after - 1])

    def distance_at(self, seconds: Floats) -> Floats:
        if not len(self.times):
            return np.zeros_like(seconds, float)
        return np.interp(seconds, self.times, self.distances)

    def problem(self) -> str:
        """What makes the curve a poor one to match against; empty when nothing does."""
        if len(self.times) < 2 or np.ptp(self.distances) < 1e-3:
            return "covers no distance. Use a clip that travels over the ground."
        reached = np.maximum.accumulate(self.distances)
        falls = np.flatnonzero((reached - self.distances)[1:] > _SWAY * min(float(np.ptp(self.distances)), 1))
        if len(falls):
            return (
                f"runs backward at {self.times[falls[0]]:.2f} s, so playback will skip that part. "
                "Trim the clip there, or move its marker."
            )
        return ""
