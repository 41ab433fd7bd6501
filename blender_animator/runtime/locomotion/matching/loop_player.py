"""Plays baked loops: the one nearest to the velocity, paced and turned to fit it exactly."""

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.ground import HAIR, heading_of, wrapped
from ....model.locomotion import TRAJECTORY_KINDS
from ....model.pose_database import DIRECTIONS
from ....model.vectors import length
from ..movement.snapshot import Snapshot
from .player import Player
from .search import first_of_least
from .warp import MOST_TWIST

IDLE, ON_THE_SPOT = -1, 0  # levels; those above count the grid's speeds

_SECTOR = 2 * np.pi / DIRECTIONS
_KEEP_WAY = np.radians(28)
_KEEP_LEVEL = 1.04  # ratio past the middle between two speeds
_CREEP = 0.2  # of the slowest speed: below it the feet step on the spot
_FASTEST = 3.0  # times a loop's own pace
_TURNING = np.radians(12)  # from the wanted facing
_SETTLING_CYCLES = 0.55  # on the spot, so that the foot that was planted gets its step too
_WARP_SECONDS = 0.05
_LAG_SECONDS = 0.25
_TURN_SECONDS = 0.12


class LoopPlayer:
    """Drives those of a Player's instances whose `grids` entry isn't -1."""

    def __init__(self, player: Player, count: int) -> None:
        self._player, self._database = player, player.database
        self.grids, self.levels, self._ways = np.full((3, count), -1)
        self._gaps = np.zeros((count, 3))  # from the controller to the body, left over from another take
        self._settling = np.zeros(count)  # cycles on the spot since it last had to move or turn
        grids, rows = self._database.grids, self._database.poses.first_rows
        self._idles = np.array([grid.idle for grid in grids], int)
        self._edges = [np.append(_CREEP * g.speeds[0], np.sqrt(g.speeds[1:] * g.speeds[:-1])) for g in grids]
        self._speeds = length(self._database.velocities[rows, :2].astype(float))  # of each take, at pace 1

    def paces(self, instances: Ints, snapshot: Snapshot, takes: Ints | None = None) -> Floats:
        takes = self._player.takes[instances] if takes is None else takes
        own, needed = self._database.paces[takes], snapshot.speeds[instances] / np.maximum(self._speeds[takes], 1e-12)
        return np.where(self.levels[instances] > ON_THE_SPOT, np.minimum(needed, _FASTEST * own), own)

    def follow(
        self, instances: Ints, controllers: Floats, warps: Floats, snapshot: Snapshot, seconds: Floats
    ) -> Floats:
        """Puts the bodies on `controllers`, with the legs turned to the way of travel. Returns the new `warps`."""
        wanted = wrapped(self._directions(instances, snapshot) - self._ways[instances] * _SECTOR)
        going = self.levels[instances] > ON_THE_SPOT
        wanted = np.clip(wanted, -_KEEP_WAY, _KEEP_WAY) * going
        # On the spot the chest leads a turn, and the legs step after it.
        turns = wrapped(snapshot.headings[instances] - snapshot.last.headings[instances])
        warps = np.clip(warps - turns * ~going, -MOST_TWIST, MOST_TWIST)
        warps += (wanted - warps) * -np.expm1(-seconds / np.where(going, _WARP_SECONDS, _LAG_SECONDS))
        # A gap closes with the way covered, since that would show on a body at rest.
        covered = snapshot.speeds[instances] * seconds / self._database.body.size
        turning = seconds / _TURN_SECONDS * (self.levels[instances] > IDLE)
        self._gaps[instances] *= np.exp(-np.column_stack([covered, covered, turning]))
        self._player.roots[instances] = controllers + self._gaps[instances] + warps[:, None] * (0, 0, 1)
        return warps

    def leave_gaps(self, instances: Ints, controllers: Floats, warps: Floats) -> None:
        """For instances that come from another take, and whose bodies must stay where they are."""
        gaps = self._player.roots[instances] - controllers
        self._gaps[instances] = np.column_stack([gaps[:, :2], wrapped(gaps[:, 2] - warps)])

    def play(self, instances: Ints, grids: Ints, snapshot: Snapshot, seconds: Floats, entering: bool) -> Ints:
        """Changes to the loops of `grids` that fit, with a cut if `entering` the state. Returns those that switched."""
        player = self._player
        paces = np.where(self.grids[instances] >= 0, self.paces(instances, snapshot), 1)
        takes, frames = self._choose(instances, grids, snapshot, seconds)
        if entering:
            player.start(instances, takes, np.nan_to_num(frames))
        new = takes != player.takes[instances]
        instances, takes, frames = instances[new], takes[new], frames[new]
        if (free := np.isnan(frames)).any():
            frames[free] = self._nearest_frames(instances[free], takes[free])
        if len(instances):
            paces = np.stack([paces[new], self.paces(instances, snapshot, takes)])
            player.switch(instances, takes, frames, paces, holds=True)
        return instances

    def _nearest_frames(self, instances: Ints, takes: Ints) -> Ints:
        """The phase of each loop that is most like the playing pose."""
        poses, features = self._database.poses, self._database.features
        assert features
        rows = poses.first_rows[takes, None] + np.arange(poses.frames[takes].min() - 1)
        gaps = features.rows[rows].astype(float) - features.rows[self._player.rows(instances), None]
        return first_of_least((gaps[..., ~features.columns_of(*TRAJECTORY_KINDS)] ** 2).sum(axis=-1))

    def _choose(self, instances: Ints, grids: Ints, snapshot: Snapshot, seconds: Floats) -> tuple[Ints, Floats]:
        """The take and frame for each, in `grids`. The frame is NaN where no phase carries over."""
        player, poses = self._player, self._database.poses
        looping, frames = self.grids[instances] >= 0, player.frames[instances]
        was = np.where(looping, self.levels[instances], ON_THE_SPOT)
        speeds = (snapshot.speeds[instances] + length(snapshot.current_velocities[instances, :2])) / 2
        levels = np.maximum(was, ON_THE_SPOT)
        for grid in np.unique(grids).tolist():
            members = grids == grid
            low, high = np.searchsorted(self._edges[grid], np.outer((1 / _KEEP_LEVEL, _KEEP_LEVEL), speeds[members]))
            levels[members] = np.clip(levels[members], low, high)
        levels = np.where(self._rests(instances, levels, was, looping, snapshot, seconds), IDLE, levels)
        directions, ways = self._directions(instances, snapshot), self._ways[instances]
        keeps = (was > ON_THE_SPOT) & (np.abs(wrapped(directions - ways * _SECTOR)) < _KEEP_WAY)
        ways = np.where(keeps, ways, np.floor(directions / _SECTOR + 0.499).astype(int) % DIRECTIONS)
        reverses = (np.minimum(was, levels) > ON_THE_SPOT) & np.isin(np.abs(ways - self._ways[instances]), (3, 4, 5))
        takes = self._idles[grids] + np.where(levels > ON_THE_SPOT, 2 + (levels - 1) * DIRECTIONS + ways, levels + 1)
        # The foot on the side that it goes or turns to leads: from mid-swing, or on the spot from before it lifts.
        turns = wrapped(snapshot.wanted_headings[instances] - snapshot.headings[instances])
        left = np.sin(np.where(levels > ON_THE_SPOT, directions, turns)) > 0.01
        first = (0.5 * left - 0.25 * (levels == ON_THE_SPOT)) % 1 * (poses.frames[takes] - 1)
        # A foot that trailed now leads, so the opposite phase has the feet where they are.
        frames = np.where(reverses & (frames > 0), poses.frames[takes] - 1 - frames, frames)
        stays = looping & (takes == player.takes[instances])
        frames = np.select([stays, levels == IDLE, ~looping, was == IDLE], [frames, 0, np.nan, first], frames)
        self.grids[instances], self.levels[instances], self._ways[instances] = grids, levels, ways
        return takes, frames

    def _rests(
        self, instances: Ints, levels: Ints, was: Ints, looping: Bools, snapshot: Snapshot, seconds: Floats
    ) -> Bools:
        """Steps on the spot end once both feet have had one, and both are down."""
        database, player = self._database, self._player
        errors = wrapped(snapshot.wanted_headings[instances] - player.roots[instances, 2])
        calm = (levels == ON_THE_SPOT) & (np.abs(errors) < _TURNING)
        calm &= (snapshot.acceleration_shares[instances] == 0) | ~snapshot.moving[instances]
        takes = player.takes[instances]
        cycles = seconds * database.paces[takes] * database.rate / (database.poses.frames[takes] - 1)
        self._settling[instances] = (self._settling[instances] + cycles) * (calm & looping & (was == ON_THE_SPOT))
        down = database.contacts[player.rows(instances)].min(axis=1) > 0.5
        return calm & ((was == IDLE) | ~looping | (down & (self._settling[instances] >= _SETTLING_CYCLES - HAIR)))

    def _directions(self, instances: Ints, snapshot: Snapshot) -> Floats:
        velocities = snapshot.velocities[instances] + 1e-3 * snapshot.current_velocities[instances]
        return wrapped(heading_of(velocities) - snapshot.headings[instances] - self._gaps[instances, 2])
