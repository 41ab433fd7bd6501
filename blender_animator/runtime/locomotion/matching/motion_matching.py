"""Motion matching: a state that keeps jumping to the pose that best continues the body and the wanted path."""

from collections.abc import Callable

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.ground import HAIR, facing_of, heading_of, turned, wrapped
from ....model.locomotion import TRAJECTORY_KINDS, DatabaseKind, FeatureKind, Matching
from ....model.pose_database import PoseDatabase
from ....model.vectors import length
from ..movement.snapshot import Snapshot
from .chooser import ChooserTable, PoseSearch
from .drift import Drift
from .loop_player import IDLE, ON_THE_SPOT, LoopPlayer
from .player import Player, PlayerDriver
from .warp import warp_for

_ROUND = 1e-6  # keeps round inputs, even in single precision, on one side of a threshold
_SHARP_MOVE = 0.3 + _ROUND  # of full input
_SHARP_TURN = np.radians(20) + _ROUND
_NEAR_BEHIND, _NEAR_AHEAD = 0.5, 0.2  # seconds round the playhead, where a jump would only stutter
_MIN_COST_GAIN = 0.4  # cost
_WARP_SECONDS = 0.25
_LOST = 0.6  # error in the path, as a share of its length
_LOST_SEARCHES = 4
_FOLLOWS = 0.4  # likewise
_GOLDEN = 0.6180339887
_FORCED_SEARCH_SECONDS = 0.07  # a take is left this long before it runs out
_FULL_STICK = 0.9 - _ROUND
_STRAFE = np.radians(10) + _ROUND  # between the input and the wanted facing
_ASTRAY = 0.7  # of the most drift
_SETTLING = 0.3  # an adult's m/s, below which a landing, stop or turn plays to its end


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
        self._loops = LoopPlayer(self.player, count)
        self._aside = np.zeros(count, bool)  # the input asks for a speed or a way that only loops have
        self._gave_up = np.zeros(count, bool)  # this row's takes couldn't follow, or have played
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
        self._loops.grids[instances], self._aside[instances], self._gave_up[instances] = -1, False, False
        self._change_over(instances, snapshot, np.zeros(len(instances)), entering=True)
        self._due[instances] = instances * _GOLDEN % 1 * player.settings.search_seconds  # a crowd takes turns
        return offset

    def advance(self, instances: Ints, progress: Floats, seconds: Floats) -> Floats:
        self.adopt(instances)
        snapshot, player = self._snapshot(), self.player
        frames = seconds * self.database.rate * self.paces(instances)
        controllers = player.move(instances, player.play(instances, frames, seconds), snapshot)
        if (loops := self._loops.grids[instances] >= 0).any():
            at = instances[loops]
            self._warps[at] = self._loops.follow(at, controllers[loops], self._warps[at], snapshot, seconds[loops])
        if not loops.all():
            at, controllers = instances[~loops], controllers[~loops]
            controllers[:, 2] += self._warped(at, snapshot, seconds[~loops]) + self._turn_ahead(at, snapshot)
            self._drift.correct(at, player, controllers, seconds[~loops], snapshot.velocities[at, :2])
        self._due[instances] -= seconds
        chosen = self.chooser.choose(snapshot)[instances]
        changed, self.chosen[instances] = chosen != self.chosen[instances], chosen
        self._gave_up[instances] &= ~changed
        searching = ~self._change_over(instances, snapshot, seconds)
        if searching.any():
            self._search_where_due(instances[searching], snapshot, changed[searching])
        player.pose(instances, snapshot, -self._warps[instances])
        return progress + seconds

    def paces(self, instances: Ints) -> Floats:
        paces, loops = self._drift.paces[instances], self._loops.grids[instances] >= 0
        if loops.any():
            paces[loops] = self._loops.paces(instances[loops], self._snapshot())
        return paces

    def is_firm(self, instances: Ints) -> Bools:
        """Everywhere but in captured takes, which switch so often that a firm lock would jolt the legs."""
        looping, of_a_pack = self._loops.grids[instances] >= 0, self.chooser.blends[-1]
        return looping | of_a_pack | self.chooser.plays_once(self.player.takes[instances])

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

    def _turn_ahead(self, instances: Ints, snapshot: Snapshot) -> Floats | float:
        """A turn on the spot aims to end at the wanted facing, however quickly the controller gets there."""
        if not self.chooser.once.any():
            return 0.0
        database, takes = self.database, self.player.takes[instances]
        ends = database.roots[database.poses.first_rows[takes] + database.poses.frames[takes] - 1, 2]
        left = ends - database.roots[self.player.rows(instances), 2]
        turns = wrapped(snapshot.wanted_headings[instances] - snapshot.headings[instances])
        return (turns - left) * self.chooser.plays_once(takes)

    def _ending(self, instances: Ints, snapshot: Snapshot) -> Bools:
        database, takes = self.database, self.player.takes[instances]
        left = (database.poses.frames[takes] - 1 - self.player.frames[instances]) / database.rate
        holds = database.loops[takes] | (database.jumps[takes] & snapshot.in_air[instances])
        return ~holds & (left <= min(_FORCED_SEARCH_SECONDS, self.player.settings.end_margin / 2) + HAIR)

    def _change_over(self, instances: Ints, snapshot: Snapshot, seconds: Floats, entering: bool = False) -> Bools:
        """Plays loops where they are wanted. Returns where no search is."""
        chooser, player, loops, chosen = self.chooser, self.player, self._loops, self.chosen[instances]
        if not self.database.grids:
            return np.zeros(len(instances), bool)
        looping, levels, once = loops.grids[instances] >= 0, loops.levels[instances], chooser.once[chosen]
        shares, ending = snapshot.acceleration_shares[instances], self._ending(instances, snapshot)
        strafe = wrapped(heading_of(snapshot.input_accelerations[instances]) - snapshot.wanted_headings[instances])
        stays = looping & (levels > IDLE) & (self._aside[instances] | (levels == ON_THE_SPOT))
        self._aside[instances] = np.where(shares > 0, (shares < _FULL_STICK) | (np.abs(strafe) > _STRAFE), stays)
        controllers = np.column_stack([snapshot.continuous_positions[instances, :2], snapshot.headings[instances]])
        astray = length((player.roots[instances] - controllers)[:, :2]) > _ASTRAY * player.settings.max_drift
        self._gave_up[instances] |= ~looping & np.where(once, ending & self._holds(instances), astray)
        still = (shares == 0) & (snapshot.speeds[instances] < _SETTLING * self.database.body.size)
        self._gave_up[instances] &= ~(looping & (levels == IDLE) & (shares == 0) & ~once)  # rest is a new chance
        plays_on = chooser.blends[chosen] & ~looping & still & ~ending & ~snapshot.in_air[instances] & (not entering)
        plays_on &= ~self.database.loops[player.takes[instances]]
        plays_on &= self.database.contacts[player.rows(instances)].max(axis=1) > 0.5
        wanted = chooser.blends[chosen] | self._gave_up[instances] | (self._aside[instances] & ~once)
        wanted &= (chooser.grids[chosen] >= 0) & ~plays_on
        if (new := wanted & ~looping).any():
            loops.leave_gaps(instances[new], controllers[new], self._warps[instances[new]])
        if wanted.any():
            grids = chooser.grids[chosen[wanted]]
            self.switches[loops.play(instances[wanted], grids, snapshot, seconds[wanted], entering)] += 1
        return wanted | plays_on

    def _holds(self, instances: Ints) -> Bools:
        """Whether the playing take is one of the chosen row's."""
        holds = np.zeros(len(instances), bool)
        for search, members in self._by_search(instances):
            holds[members] = search.holds(self.player.takes[instances[members]])
        return holds

    def _search_where_due(self, instances: Ints, snapshot: Snapshot, changed: Bools) -> None:
        player, settings = self.player, self.player.settings
        move = snapshot.input_accelerations[instances]
        move = move * (snapshot.acceleration_shares[instances] / np.maximum(length(move), 1e-12))[:, None]
        asked = np.column_stack([move, snapshot.wanted_headings[instances], snapshot.gaits[instances]])
        change, looping = asked - self._asked[instances], self._loops.grids[instances] >= 0
        sharp = (length(change[:, :2]) > _SHARP_MOVE) | (np.abs(wrapped(change[:, 2])) > _SHARP_TURN)
        ending = self._ending(instances, snapshot)
        due = sharp | (change[:, 3] != 0) | changed | looping | ending | (self._due[instances] <= HAIR)
        if not due.any():
            return
        instances, ending, looping = instances[due], ending[due], looping[due]
        self._asked[instances], self._due[instances] = asked[due], settings.search_seconds
        queries, rows, chosen = self.queries(instances), np.full(len(instances), -1), self.chosen[instances]
        for search, members in self._by_search(instances):
            foreign = ~search.holds(player.takes[instances[members]])
            if search.set.kind is DatabaseKind.SEARCH:
                must = ending[members] | foreign
                rows[members] = self._better_rows(search, instances[members], queries[members], must)
                if self.chooser.blends[-1] and len(leaving := members[looping[members]]):
                    # A pack has few takes, so the one with the best pose may be at the wrong point of its way.
                    leaving = leaving[self._path_errors(queries[leaving], rows[leaving]) > _FOLLOWS]
                    rows[leaving] = search.nearest_path(queries[leaving]) if len(leaving) else 0
            elif foreign.any():
                rows[members[foreign]] = search.nearest(queries[members[foreign]])[0]
        # Loops give way only to a take that goes about where the character will.
        astray = looping & (self.chooser.grids[chosen] >= 0) & ~self.chooser.once[chosen]
        if astray.any():
            astray &= self._path_errors(queries, rows) > _FOLLOWS
            self._gave_up[instances[astray]], rows[astray] = True, -1
        if (jumps := rows >= 0).any():
            instances, rows = instances[jumps], rows[jumps]
            takes = self.database.take_of_row[rows]
            self._jump_costs[instances] = (queries[jumps] - self._features.rows[rows]) ** 2
            frames = (rows - self.database.poses.first_rows[takes]).astype(float)
            paces = np.where(looping[jumps], self.paces(instances), 1)
            player.switch(instances, takes, frames, np.stack([paces, np.ones(len(takes))]))
            self._drift.reset(instances[looping[jumps]])
            self._loops.grids[instances] = -1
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
