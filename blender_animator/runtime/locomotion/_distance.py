"""Distance matching: a state whose clip is played by distance over the ground instead of by time."""

from collections.abc import Callable

import numpy as np

from ...model._arrays import Floats, Ints
from ...model._graph import DistanceMode, DistanceMotion
from ...model._locomotion import MarkerKind, Matching
from ...model._locomotion_library import Library
from ...model._locomotion_signals import length, limited, wrapped
from ._player import Player, PlayerDriver
from ._snapshot import Snapshot

_FASTEST = 2.0  # times the clip's own pace, where the controller stops more sharply than the actor did
_RATES = (0.0, 3.0)  # the range of SCALE_RATE
_ARRIVED = 1e-4  # metres


class DistanceDriver(PlayerDriver):
    def __init__(
        self, library: Library, motion: DistanceMotion, loop: bool, settings: Matching, snapshot: Callable[[], Snapshot]
    ) -> None:
        count = len(snapshot().speeds)
        self.library, self._snapshot, self._loop = library, snapshot, loop
        self._take, self.curve = library.curves[motion.motion.clip]
        self.player = Player(library, settings, count)
        self._seconds, self._cycle = self.curve.times[-1], np.ptp(self.curve.distances)
        self._mode = motion.mode
        self._targeted = self._mode == DistanceMode.TO_TARGET and self.curve.kind in (MarkerKind.STOP, MarkerKind.PIVOT)
        speeds = np.diff(self.curve.distances) * library.rate
        self._speed = float(np.median(speeds[speeds >= 0.5 * speeds.max()]))
        self._distances = np.zeros(count)  # where on the curve the controller is; it counts on through loops
        self._places = np.zeros((count, 2))
        self._times = np.zeros(count)  # unwrapped seconds of the clip

    def enter(self, instances: Ints, offset: Floats) -> Floats:
        snapshot, times = self._snapshot(), offset * self._seconds
        distances = self._distance_at(times)
        if self._targeted:
            distances = -snapshot.stop_distances[instances]
            times = self.curve.time_at(distances)
        elif self._mode == DistanceMode.TO_TARGET:
            times = np.maximum(times, self.curve.marker)
            distances = self._distance_at(times)
        self._times[instances], self._distances[instances] = times, distances
        self._places[instances] = snapshot._travel[instances, :2]
        self.player.start(instances, np.full(len(instances), self._take), self._frames(times))
        return times / self._seconds

    def advance(self, instances: Ints, progress: Floats, seconds: Floats) -> Floats:
        self.adopt(instances)
        snapshot, player, before = self._snapshot(), self.player, self._times[instances]
        places = snapshot._travel[instances, :2]
        self._distances[instances] += length(places - self._places[instances])
        self._places[instances] = places
        times = np.maximum(self._later(instances, snapshot, seconds), before)
        times = times if self._loop else np.minimum(times, self._seconds)
        fresh = player.fresh[instances]
        steps = player.play(instances, (times - before) * self.library.rate, seconds)
        player.frames[instances], self._times[instances] = self._frames(times), times
        controllers = player.move(instances, steps, snapshot)
        self._follow(instances, controllers, np.where(fresh, 0, length(steps[:, :2])), snapshot, seconds)
        player.pose(instances, snapshot, seconds)
        return times / self._seconds

    def _later(self, who: Ints, snapshot: Snapshot, seconds: Floats) -> Floats:
        """The clip's time at the end of this step."""
        before = self._times[who]
        if self._mode == DistanceMode.SCALE_RATE:
            return before + seconds * np.clip(snapshot.speeds[who] / max(self._speed, 1e-6), *_RATES)
        if not self._targeted:
            return self._time_at(self._distances[who])
        left = snapshot.stop_distances[who]
        nearing = (left > _ARRIVED) & (before < self.curve.marker)
        stops = self.curve.kind == MarkerKind.STOP
        distances = np.where(nearing, -left, 0 if stops else np.maximum(self._distances[who], 0))
        self._distances[who] = distances
        times = np.minimum(self.curve.time_at(distances), before + _FASTEST * seconds)
        return np.where(stops & ~nearing, np.maximum(times, before + seconds), times)

    def _follow(self, who: Ints, controllers: Floats, covered: Floats, snapshot: Snapshot, seconds: Floats) -> None:
        """The body keeps to the controller's path, behind it by what the clip has yet to catch up."""
        player, settings = self.player, self.player.settings
        roots = player.roots[who]
        lag = np.zeros(len(who))
        if self._targeted:
            lag = np.maximum(self._distances[who] - self.curve.distance_at(self._times[who]), 0)
        roots[:, :2] = controllers[:, :2] - limited(
            controllers[:, :2] - roots[:, :2], np.minimum(lag, settings.max_drift)
        )
        moving = snapshot.moving[who] & ~(
            self._targeted & (snapshot.stop_distances[who] > _ARRIVED) & (self.curve.kind == MarkerKind.PIVOT)
        )
        roots[:, 2] += (
            wrapped(controllers[:, 2] - roots[:, 2]) * moving * (1 - 0.5 ** (seconds / settings.drift_seconds))
        )
        player.roots[who] = roots

    def _frames(self, times: Floats) -> Floats:
        return (times % self._seconds if self._loop else np.minimum(times, self._seconds)) * self.library.rate

    def _distance_at(self, times: Floats) -> Floats:
        cycles = times // self._seconds if self._loop else 0
        return self.curve.distance_at(times - cycles * self._seconds) + cycles * self._cycle

    def _time_at(self, distances: Floats) -> Floats:
        cycles = (distances - self.curve.distances[0]) // self._cycle if self._loop and self._cycle > _ARRIVED else 0
        return self.curve.time_at(distances - cycles * self._cycle) + cycles * self._seconds
