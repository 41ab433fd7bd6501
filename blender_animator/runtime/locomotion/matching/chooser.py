"""Picks the databases to search from the state of the character."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.locomotion import Chooser, ChooserRow, FeatureKind
from ....offline.locomotion.database import PoseDatabase
from ..movement.snapshot import Snapshot
from .search import PoseIndex
from .warp import covered_directions

_POSE_SHARE = 0.2
_BRIEF_COST = 0.6
_BRIEF_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class SearchSet:
    """The poses of some databases, ready to search."""

    databases: tuple[str, ...]
    holds: Bools  # (takes,)
    rows: Ints  # the library's row for each of the index's
    directions: Floats  # the angles from straight ahead in which they travel
    index: PoseIndex  # the features, and a last column that adds a cost to poses that will soon run out
    path_weights: Floats  # (columns,) which leave the pose to break ties only

    def nearest_path(self, queries: Floats) -> Ints:
        """The library's row for each query whose path fits best."""
        return self.rows[self._by_path.nearest(np.pad(queries, ((0, 0), (0, 1))) * self.path_weights)[0]]

    @cached_property
    def _by_path(self) -> PoseIndex:
        return PoseIndex(self.index.rows * self.path_weights)

    def nearest(self, queries: Floats) -> tuple[Ints, Floats]:
        """The library's best row for each query, and its cost."""
        found, costs = self.index.nearest(np.pad(queries, ((0, 0), (0, 1))))
        return self.rows[found], costs

    def costs(self, query: Floats) -> Floats:
        """Of each of `rows`, for one query."""
        return ((self.index.rows - np.append(query, np.float32(0))) ** 2).sum(axis=1)


class SearchSets:
    """One for each row of the chooser and, last, the fallback's. A row with nothing to search is passed over."""

    def __init__(self, database: PoseDatabase, chooser: Chooser, end_margin: float) -> None:
        assert database.features
        self._rows: list[tuple[int, ChooserRow]] = []
        weights = np.append(
            np.where(database.features.columns_of(FeatureKind.TRAJECTORY_POSITION), 1, _POSE_SHARE), _POSE_SHARE
        )
        made: dict[tuple[str, ...], SearchSet] = {}
        self.by_row: list[SearchSet] = []
        for place, row in enumerate((*chooser.rows, ChooserRow("", (), chooser.fallback))):
            names = tuple(name for name in database.databases if name in row.databases)
            if names and place < len(chooser.rows):
                self._rows.append((place, row))
            names = names or tuple(database.databases)
            if names not in made:
                takes = np.unique([take for name in names for take in database.databases[name]])
                rows = database.searchable(takes, end_margin)
                holds = np.isin(np.arange(len(database.takes)), takes)
                index = PoseIndex(
                    np.column_stack([database.features.rows[rows], end_of_take_cost(database, rows) ** 0.5])
                )
                made[names] = SearchSet(names, holds, rows, covered_directions(database, rows), index, weights)
            self.by_row.append(made[names])

    def choose(self, snapshot: Snapshot) -> Ints:
        """Each instance's first passing row, or -1 for the fallback."""
        chosen = np.full(len(snapshot.speeds), -1)
        values = {test.value: snapshot.value(test.value) for _, row in self._rows for test in row.tests}
        for place, row in reversed(self._rows):
            passes = np.ones(len(chosen), bool)
            for test in row.tests:
                passes &= ((test.low <= values[test.value]) & (values[test.value] <= test.high)) != test.negate
            chosen[passes] = place
        return chosen


def end_of_take_cost(database: PoseDatabase, rows: Ints) -> Floats:
    """Without this cost, a character repeats the last half second of a stop for ever instead of idling."""
    takes = database.take_of_row[rows]
    left = (database.first_rows[takes] + database.frames[takes] - rows) / database.rate
    return _BRIEF_COST * np.maximum(1 - left / _BRIEF_SECONDS, 0) * ~database.loops[takes]
