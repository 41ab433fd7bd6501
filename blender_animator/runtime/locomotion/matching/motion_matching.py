"""Motion matching: a state that keeps jumping to the pose that best continues the body and the wanted path."""

from collections.abc import Callable

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.ground import facing_of, heading_of, turned, wrapped
from ....model.locomotion import TRAJECTORY_KINDS, FeatureKind, Matching
from ....model.pose_database import PoseDatabase
from ....model.vectors import length
from ..movement.snapshot import Snapshot
from .chooser import ChooserTable, PoseSearch
from .drift import Drift
from .player import Player, PlayerDriver
from .warp import warp_for

_SHARP_MOVE = 0.3  # of full input
_SHARP_TURN = np.radians(20)
_NEAR_BEHIND, _NEAR_AHEAD = 0.5, 0.2  # seconds round the playhead, where a jump would only stutter
_MIN_COST_GAIN = 0.4  # cost
_WARP_SECONDS = 0.25
_LOST = 0.6  # error in the path, as a share of its length
_LOST_SEARCHES = 4
_GOLDEN = 0.6180339887
_FORCED_SEARCH_SECONDS = 0.07  # a take is left this long before it runs out


class MatchingDriver(PlayerDriver):
    def __init__(
        self, database: PoseDatabase, chooser: ChooserTable, settings: Matching, snapshot: Callable[[], Snapshot]
    ) -> None:
        assert database.features
        count = len(snapshot().speeds)
        self.database, self.chooser, self._features, self._snapshot = (
            database,
            chooser,
            database.features,
            snapshot,
        )
        self.player, self._drift = Player(database, settings, count), Drift(count, database.body.size)
        self.chosen = np.full(count, -1)  # the chooser's row
        self.switches = np.zeros(count, int)
        self._due = np.zeros(count)  # seconds until the next search
        self._asked = np.zeros((count, 4))  # the input at the last search: move, wanted heading, gait
        self._warps = np.zeros(count)  # radians from the facing to where the legs point
        self._lost = np.zeros(count, int)  # searches in a row that left the path far from the wanted one
        self._jump_costs = np.zeros((count, len(self._features.scale)), np.float32)
        self._paths = [
            (feature, columns)
            for feature, columns in zip(self._features.schema, self._features.columns, strict=True)
            if feature.kind in TRAJECTORY_KINDS
        ]

    def select(self, chooser: ChooserTable) -> None:
        """Follow an edited chooser."""
        self.chooser = chooser
        self.chosen[:] = chooser.choose(self._snapshot())

    def enter(self, instances: Ints, offset: Floats) -> Floats:
        """Starts at the pose that suits the path best. Progress counts seconds."""
        snapshot, player = self._snapshot(), self.player
        player.roots[instances] = np.column_stack(
            [snapshot.continuous_positions[instances, :2], snapshot.headings[instances]]
        )
        self.chosen[instances] = self.chooser.choose(snapshot)[instances]
        self._warps[instances] = self._jump_costs[instances] = self._lost[instances] = 0
        rows, queries = np.zeros(len(instances), int), self.queries(instances)
        queries[:, ~self._features.columns_of(*TRAJECTORY_KINDS)] = 0  # the average pose
        for search, members in self._by_search(instances):
            rows[members] = search.nearest_path(queries[members])
        takes = self.database.take_of_row[rows]
        player.start(instances, takes, (rows - self.database.poses.first_rows[takes]).astype(float))
        self._drift.reset(instances)
        self._due[instances] = instances * _GOLDEN % 1 * player.settings.search_seconds  # a crowd takes turns
        return offset

    def advance(self, instances: Ints, progress: Floats, seconds: Floats) -> Floats:
        self.adopt(instances)
        snapshot, player = self._snapshot(), self.player
        steps = player.play(instances, seconds * self.database.rate * self._drift.paces[instances], seconds)
        controllers = player.move(instances, steps, snapshot)
        controllers[:, 2] += self._warped(instances, snapshot, seconds)
        self._drift.correct(instances, player, controllers, seconds, snapshot.velocities[instances, :2])
        self._due[instances] -= seconds
        self._search_where_due(instances, snapshot)
        player.pose(instances, snapshot, seconds, -self._warps[instances])
        return progress + seconds

    def queries(self, instances: Ints) -> Floats:
        """The playing pose's features, with the wanted path, as seen from the body, in place of its own."""
        snapshot, features, roots = self._snapshot(), self._features, self.player.roots[instances]
        queries = features.rows[self.player.rows(instances)]
        places = snapshot.positions[instances, :2] + roots[:, :2] - snapshot.continuous_positions[instances, :2]
        for feature, columns in self._paths:
            positions, headings = snapshot.trajectory.at(feature.times)
            if feature.kind == FeatureKind.TRAJECTORY_POSITION:
                raw = turned(positions[instances, :, :2] - places[:, None], -roots[:, 2:])
            else:
                raw = facing_of(headings[instances] + self._warps[instances, None] - roots[:, 2:])
            queries[:, columns] = (raw.reshape(len(instances), -1) - features.mean[columns]) * features.scale[columns]
        return queries

    def costs(self, instances: Ints) -> Floats:
        """By column: the path's now, and the pose's at the latest jump, since a playing pose matches itself."""
        now = (self.queries(instances) - self._features.rows[self.player.rows(instances)]) ** 2
        return np.where(self._features.columns_of(*TRAJECTORY_KINDS), now, self._jump_costs[instances])

    def _warped(self, instances: Ints, snapshot: Snapshot, seconds: Floats) -> Floats:
        directions = wrapped(heading_of(snapshot.input_accelerations[instances]) - snapshot.wanted_headings[instances])
        strafing = (np.abs(directions) > 1e-3) & (snapshot.acceleration_shares[instances] > 0)
        wanted = np.zeros(len(instances))
        for search, members in self._by_search(instances) if strafing.any() else ():
            wanted[members] = warp_for(directions[members], search.set.directions) * strafing[members]
        warps = self._warps[instances] + wrapped(wanted - self._warps[instances]) * -np.expm1(-seconds / _WARP_SECONDS)
        self._warps[instances] = warps * (np.abs(warps) > 1e-4)
        return warps

    def _search_where_due(self, instances: Ints, snapshot: Snapshot) -> None:
        player, settings = self.player, self.player.settings
        move = snapshot.input_accelerations[instances]
        move = move * (snapshot.acceleration_shares[instances] / np.maximum(length(move), 1e-12))[:, None]
        asked = np.column_stack([move, snapshot.wanted_headings[instances], snapshot.gaits[instances]])
        change, chosen = asked - self._asked[instances], self.chooser.choose(snapshot)[instances]
        sharp = (length(change[:, :2]) > _SHARP_MOVE) | (np.abs(wrapped(change[:, 2])) > _SHARP_TURN)
        sharp |= (change[:, 3] != 0) | (chosen != self.chosen[instances])
        takes = player.takes[instances]
        left = (self.database.poses.frames[takes] - 1 - player.frames[instances]) / self.database.rate
        holds = self.database.loops[takes] | (self.database.jumps[takes] & snapshot.in_air[instances])
        ending = ~holds & (left <= min(_FORCED_SEARCH_SECONDS, settings.end_margin / 2))
        due = sharp | ending | (self._due[instances] <= 1e-9)
        if not due.any():
            return
        instances = instances[due]
        self.chosen[instances], self._asked[instances], self._due[instances] = (
            chosen[due],
            asked[due],
            settings.search_seconds,
        )
        takes, ending, queries = takes[due], ending[due], self.queries(instances)
        rows = np.full(len(instances), -1)
        for search, members in self._by_search(instances):
            must = ending[members] | ~search.holds(takes[members])
            rows[members] = self._better_rows(search, instances[members], queries[members], must)
        if (jumps := rows >= 0).any():
            instances, rows = instances[jumps], rows[jumps]
            takes = self.database.take_of_row[rows]
            self._jump_costs[instances] = (queries[jumps] - self._features.rows[rows]) ** 2
            player.switch(instances, takes, (rows - self.database.poses.first_rows[takes]).astype(float))
            self.switches[instances] += 1

    def _better_rows(self, search: PoseSearch, instances: Ints, queries: Floats, must: Bools) -> Ints:
        """The rows to jump to, or -1 to play on."""
        playing = self.player.rows(instances)
        rows, costs = search.nearest(queries)
        near = self._near(playing, rows)
        for at in np.flatnonzero(near & must).tolist():
            rows[at] = search.nearest_except(queries[at], self._near(playing[at : at + 1], search.set.rows))
        staying = ((self._features.rows[playing] - queries) ** 2).sum(axis=1)
        cheaper = costs + _MIN_COST_GAIN < staying * (1 - self.player.settings.keep_bias)
        rows = np.where(must | (cheaper & ~near), rows, playing)
        # With no start or stop among the takes, no change of pose ever looks worth it, however wrong the path is.
        errors = self._path_errors(queries, rows)
        self._lost[instances] = (self._lost[instances] + 1) * (errors > _LOST)
        if len(lost := np.flatnonzero(self._lost[instances] >= _LOST_SEARCHES)):
            found = search.nearest_path(queries[lost])
            better = (self._path_errors(queries[lost], found) < 0.7 * errors[lost]) & ~self._near(playing[lost], found)
            rows[lost[better]] = found[better]
        return np.where(must | (rows != playing), rows, -1)

    def _path_errors(self, queries: Floats, rows: Ints) -> Floats:
        features = self._features
        columns = features.columns_of(FeatureKind.TRAJECTORY_POSITION) & (features.scale > 0)
        paths = (
            np.stack([queries, features.rows[rows]])[..., columns] / features.scale[columns] + features.mean[columns]
        )
        return length(paths[0] - paths[1]) / (length(paths).max(axis=0) + 0.6 * self.database.body.size)

    def _near(self, playing: Ints, rows: Ints) -> Bools:
        ahead, takes = (rows - playing) / self.database.rate, self.database.take_of_row
        return (takes[rows] == takes[playing]) & (ahead > -_NEAR_BEHIND) & (ahead < _NEAR_AHEAD)

    def _by_search(self, instances: Ints) -> list[tuple[PoseSearch, Ints]]:
        chosen = self.chosen[instances]
        return [(self.chooser.by_row[row], np.flatnonzero(chosen == row)) for row in np.unique(chosen).tolist()]
