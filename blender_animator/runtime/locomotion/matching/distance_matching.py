"""Distance matching: a state whose clip is played by distance over the ground instead of by time."""

from collections.abc import Callable

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.compiled_graph import CompiledState
from ....model.graph import DistanceMode
from ....model.ground import HAIR, heading_of, turned, wrapped
from ....model.locomotion import MarkerKind, Matching
from ....model.pose_database import PoseDatabase
from ....model.vectors import length, limited
from ..movement.snapshot import Snapshot
from .drift import Drift
from .foot_phase import FootPhase
from .player import Player, PlayerDriver

_FASTEST = 2.0  # times the clip's own pace, where the controller stops more sharply than the actor did
_RATES = (0.0, 3.0)  # the range of SCALE_RATE
_ARRIVED = 1e-6  # metres
_SLACK = 1.0  # of the most stretch of a locked foot
_MOST_AIM = np.radians(15)


class DistanceDriver(PlayerDriver):
    """The body moves exactly as the clip does, so feet slide only by what it takes to stay with the controller."""

    def __init__(
        self,
        database: PoseDatabase,
        state: CompiledState,
        settings: Matching,
        snapshot: Callable[[], Snapshot],
    ) -> None:
        count, baked = len(snapshot().speeds), database.curves[state.curve]
        self.database, self._snapshot = database, snapshot
        self._baked, self.curve, self._speed = baked, baked.distance, baked.speed
        self.player, self._drift = Player(database, settings, count), Drift(count, database.body.size)
        self._seconds, self._cycle = self.curve.times[-1], np.ptp(self.curve.distances)
        self._mode, self._stops = state.distance_mode, self.curve.kind == MarkerKind.STOP
        self._targeted = self._mode == DistanceMode.TO_TARGET and self.curve.kind in (MarkerKind.STOP, MarkerKind.PIVOT)
        self._loop = state.loop and not self._targeted
        self._distances = np.zeros(count)  # where on the curve the controller is; it counts on through loops
        self._places = np.zeros((count, 2))
        self._times = np.zeros(count)  # unwrapped seconds of the clip
        self._scales = np.ones(count)  # of the character's distance to the stop, to give the clip's
        self.phase = FootPhase(database, count) if self._targeted and self._stops else None

    def enter(self, instances: Ints, offset: Floats) -> Floats:
        snapshot, times = self._snapshot(), offset * self._seconds
        if self._mode == DistanceMode.TO_TARGET:
            times = np.maximum(times, self.curve.marker)
        distances, takes = self._distance_at(times), np.full(len(instances), self._baked.take)
        self._scales[instances] = 1
        if self._targeted:
            distances = -snapshot.stop_distances[instances]
            times = self.curve.time_at(distances)
        if self.phase and self.phase.is_known and self.curve.distances[0] < 0:
            settings, braking = self.player.settings, distances < -_ARRIVED
            # The locked feet make up for a frame that is nearer to the stop, or further, than the character.
            slack = _SLACK * settings.max_foot_stretch * settings.foot_lock
            takes, fitting = self.phase.fitting(instances, self._baked, -distances, slack)
            if slack:
                times = np.where(braking, fitting, times)
                self._scales[instances[braking]] = self.curve.distance_at(times[braking]) / distances[braking]
        self._times[instances], self._distances[instances] = times, distances
        self._places[instances] = snapshot.continuous_positions[instances, :2]
        self.player.start(instances, takes, self._frames(times))
        self._drift.reset(instances)
        return times / self._seconds

    def advance(self, instances: Ints, progress: Floats, seconds: Floats) -> Floats:
        self.adopt(instances)
        snapshot, player = self._snapshot(), self.player
        before, was_left, fresh = self._times[instances], -self._distances[instances], player.fresh[instances]
        places = snapshot.continuous_positions[instances, :2]
        self._distances[instances] += length(places - self._places[instances])
        self._places[instances] = places
        times = np.maximum(self._later(instances, snapshot, seconds), before)
        times = times if self._loop else np.minimum(times, self._seconds)
        steps = player.play(instances, (times - before) * self.database.rate, seconds)
        player.frames[instances], self._times[instances] = self._frames(times), times
        controllers = player.move(instances, steps, snapshot)
        homing = self._targeted & (snapshot.acceleration_shares[instances] == 0 if self._stops else was_left > _ARRIVED)
        if homing.any():
            self._home(instances[homing], snapshot, was_left[homing], fresh[homing])
        if len(drifting := instances[~homing]):
            self._drift.correct(drifting, player, controllers[~homing], seconds[~homing])
        player.pose(instances, snapshot)
        return times / self._seconds

    def _later(self, instances: Ints, snapshot: Snapshot, seconds: Floats) -> Floats:
        """The clip's time at the end of this step."""
        before = self._times[instances]
        if self._mode == DistanceMode.SCALE_RATE:
            return before + seconds * np.clip(snapshot.speeds[instances] / max(self._speed, 1e-6), *_RATES)
        if not self._targeted:
            return self._time_at(self._distances[instances])
        left = snapshot.stop_distances[instances]
        nearing = (left > _ARRIVED) & (before < self.curve.marker - HAIR)
        distances = np.where(nearing, -left, 0 if self._stops else np.maximum(self._distances[instances], 0))
        self._distances[instances] = distances
        times = np.minimum(self.curve.time_at(distances * self._scales[instances]), before + _FASTEST * seconds)
        return np.where(self._stops & ~nearing, np.maximum(times, before + seconds), times)

    def _home(self, instances: Ints, snapshot: Snapshot, was_left: Floats, fresh: Bools) -> None:
        """Spreads over the way that is left whatever would make the clip's stop or pivot miss the target."""
        roots, here = self.player.roots[instances], self._root_at(self._times[instances])
        end = self._root_at(np.array([self._seconds if self._stops else self.curve.marker]))
        ahead = turned((end - here)[:, :2], -here[:, 2])
        ahead[self.player.takes[instances] != self._baked.take, 0] *= -1  # the mirror image
        places = snapshot.continuous_positions[instances, :2]
        wanted = places + (snapshot.stop_positions - snapshot.positions)[instances, :2] - roots[:, :2]
        # Turning a little at the outset, under the transition's blend, costs no slide at all.
        aim = wrapped(heading_of(wanted) - heading_of(ahead) - roots[:, 2])
        roots[:, 2] += aim * (fresh & (np.abs(aim) < _MOST_AIM) & (was_left > _ARRIVED))
        share = np.where(
            was_left > _ARRIVED, 1 - snapshot.stop_distances[instances] / np.maximum(was_left, _ARRIVED), 0
        )
        roots[:, :2] += (wanted - turned(ahead, roots[:, 2])) * np.clip(share, 0, 1)[:, None]
        roots[:, :2] = places - limited(places - roots[:, :2], self.player.settings.max_drift)
        self.player.roots[instances] = roots

    def _root_at(self, times: Floats) -> Floats:
        root = self.database.root_of(self._baked.take)
        return np.column_stack([np.interp(times, self.curve.times, column) for column in root.T])

    def _frames(self, times: Floats) -> Floats:
        return (times % self._seconds if self._loop else np.minimum(times, self._seconds)) * self.database.rate

    def _distance_at(self, times: Floats) -> Floats:
        cycles = times // self._seconds if self._loop else 0
        return self.curve.distance_at(times - cycles * self._seconds) + cycles * self._cycle

    def _time_at(self, distances: Floats) -> Floats:
        cycles = (distances - self.curve.distances[0]) // self._cycle if self._loop and self._cycle > _ARRIVED else 0
        return self.curve.time_at(distances - cycles * self._cycle) + cycles * self._seconds
