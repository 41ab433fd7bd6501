"""Works out what each row of a chooser searches."""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.ground import facing_of, heading_of, wrapped
from ...model.locomotion import LOCOMOTION_VALUES, TRAJECTORY_KINDS, Chooser, DatabaseKind, FeatureKind, Gait
from ...model.pose_database import CompiledChooser, CompiledRow, CompiledTest, PoseDatabase, SearchSet
from ...model.vectors import length
from .database import PreparedDatabase
from .signals import lasting

_POSE_WEIGHT = 0.2  # in a search for the path alone, where the pose only breaks ties
_END_COST = 0.6
_END_COST_SECONDS = 3.0
_DIRECTIONS = np.radians(np.arange(-180, 180, 22.5))
_ENOUGH_SECONDS = 0.6  # of travel in one direction
_STANDING_SPEED = 0.12  # an adult's m/s
_IDLE_SECONDS = 3.0
_VALUES = {value.name: place for place, value in enumerate(LOCOMOTION_VALUES)}


class SearchSets:
    """Compiles choosers. Rows that select the same databases share one search set."""

    def __init__(self, database: PoseDatabase, prepared: PreparedDatabase, end_margin: float) -> None:
        self._database, self._end_margin = database, end_margin
        self._members, self._kinds, self._grids = prepared.databases, prepared.kinds, list(prepared.grids)
        self.made: list[SearchSet] = []

    def compiled(self, chooser: Chooser) -> CompiledChooser:
        rows = tuple(
            CompiledRow(
                tuple(CompiledTest(_VALUES[t.value], float(t.low), float(t.high), t.negate) for t in row.tests),
                self._place(row.databases) if any(name in self._members for name in row.databases) else -1,
            )
            for row in chooser.rows
        )
        return CompiledChooser(rows, self._place(chooser.fallback))

    def _place(self, wanted: Sequence[str]) -> int:
        """With none wanted, all that are searched, or else all that blend, or else all."""
        choices = [wanted, *([n for n, k in self._kinds.items() if k is kind] for kind in DatabaseKind)]
        names = next(filter(None, (tuple(name for name in self._members if name in each) for each in choices)))
        if names not in (made.databases for made in self.made):
            self.made.append(self._search_set(names))
        return [made.databases for made in self.made].index(names)

    def _search_set(self, names: tuple[str, ...]) -> SearchSet:
        database, kinds = self._database, {self._kinds[name] for name in names}
        assert database.features
        grid = next((self._grids.index(name) for name in names if name in self._grids), -1)
        kind = next(kind for kind in (DatabaseKind.SEARCH, DatabaseKind.ONCE, DatabaseKind.BLEND) if kind in kinds)
        members = [take for name in names if name not in self._grids for take in self._members[name]]
        takes = np.unique(members or [database.grids[grid].idle])
        searched = kind is DatabaseKind.SEARCH
        rows = searchable_rows(database, takes, self._end_margin) if searched else database.poses.first_rows[takes]
        is_path = np.append(database.features.columns_of(FeatureKind.TRAJECTORY_POSITION), False)
        weights, costs = np.where(is_path, 1, _POSE_WEIGHT).astype(np.float32), end_of_take_cost(database, rows)
        return SearchSet(names, takes, rows, costs * searched, covered_directions(database, rows), weights, kind, grid)


def searchable_rows(database: PoseDatabase, takes: Ints, end_margin: float) -> Ints:
    """The rows of `takes` that a search may jump to. A take shorter than the margin offers its first."""
    margins = np.where(database.loops[takes], 1, max(round(end_margin * database.rate), 1))
    counts = np.maximum(database.poses.frames[takes] - margins, 1)
    return np.concatenate(
        [first + np.arange(n) for first, n in zip(database.poses.first_rows[takes], counts, strict=True)]
    )


def end_of_take_cost(database: PoseDatabase, rows: Ints) -> Floats:
    """Extra cost of rows near a take's end. Without it, the end of a stop repeats instead of idling."""
    takes, poses = database.take_of_row[rows], database.poses
    left = (poses.first_rows[takes] + poses.frames[takes] - rows) / database.rate
    return (_END_COST * np.maximum(1 - left / _END_COST_SECONDS, 0) * ~database.loops[takes]).astype(np.float32)


def covered_directions(database: PoseDatabase, rows: Ints) -> Floats:
    """The angles from straight ahead in which these rows travel without turning."""
    velocities = database.velocities[rows]
    going = (length(velocities[:, :2]) > 0.3 * database.body.size) & (np.abs(velocities[:, 2]) < 0.5)
    near = going & (np.abs(wrapped(heading_of(velocities) - _DIRECTIONS[:, None])) < np.radians(12))
    return _DIRECTIONS[[lasting(frames, _ENOUGH_SECONDS * database.rate).any() for frames in near]]


def standing_set(chooser: CompiledChooser) -> int:
    """The search set that it picks for a character that has had no input yet."""
    values = [Gait.RUN if value.name in ("gait", "last_gait") else 0 for value in LOCOMOTION_VALUES]
    passing = (row for row in chooser.rows if all((t.low <= values[t.value] <= t.high) != t.negate for t in row.tests))
    return next((row.search_set for row in passing if row.search_set >= 0), chooser.fallback)


def idle_frames(database: PoseDatabase, searched: SearchSet) -> tuple[int, tuple[int, ...]]:
    """The take that stands best, and frames of it that loop: all of a cycle, or else there and back."""
    features = database.features
    assert features
    standing = np.where(features.columns_of(*TRAJECTORY_KINDS), 0, features.mean)  # in the average pose
    facings = features.columns_of(FeatureKind.TRAJECTORY_FACING)
    standing[facings] = facing_of(np.zeros(facings.sum() // 2)).ravel()
    squares = (features.rows[searched.rows] - (standing - features.mean) * features.scale) ** 2
    row = searched.rows[(np.column_stack([squares, searched.end_costs]) @ searched.path_weights**2).argmin()]
    take = int(database.take_of_row[row])
    rows = database.poses.rows_of(take)
    if database.loops[take]:
        return take, tuple(range(rows.stop - rows.start))
    speeds = length(database.velocities[row : min(rows.stop, row + round(_IDLE_SECONDS * database.rate)), :2])
    count = int(np.argmax(np.append(speeds > _STANDING_SPEED * database.body.size, True)))
    there = (row - rows.start + np.arange(max(count, 1))).tolist()
    return take, (*there, *there[::-1])
