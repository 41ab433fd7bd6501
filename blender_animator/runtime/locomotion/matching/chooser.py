"""Picks the poses to search from the state of the character."""

from functools import cached_property

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.locomotion import LOCOMOTION_VALUES, DatabaseKind
from ....model.pose_database import CompiledChooser, Features, SearchSet
from ..movement.snapshot import Snapshot
from .search import PoseIndex

_UNSEARCHED = DatabaseKind.BLEND, DatabaseKind.ONCE


class PoseSearch:
    """Searches one set. Its results are rows of the pose database."""

    def __init__(self, search_set: SearchSet, features: Features) -> None:
        self.set, self._features = search_set, features

    def holds(self, takes: Ints) -> Bools:
        return (takes[:, None] == self.set.takes).any(axis=1)

    def nearest(self, queries: Floats) -> tuple[Ints, Floats]:
        """Each query's best row, and its cost."""
        found, costs = self.index.nearest(_padded(queries))
        return self.set.rows[found], costs

    def nearest_path(self, queries: Floats) -> Ints:
        """Each query's row whose path fits best."""
        return self.set.rows[self._by_path.nearest(_padded(queries) * self.set.path_weights)[0]]

    def nearest_except(self, query: Floats, barred: Bools) -> int:
        """The best row for one query, of those of the set that aren't `barred`; the first if all are."""
        open_ = np.flatnonzero(~barred)
        found = PoseIndex(self.index.rows[open_]).nearest(_padded(query[None]))[0] if len(open_) else None
        return int(self.set.rows[0 if found is None else open_[found[0]]])

    @cached_property
    def index(self) -> PoseIndex:
        """The end cost is a last column, which is 0 in every query."""
        return PoseIndex(np.column_stack([self._features.rows[self.set.rows], np.sqrt(self.set.end_costs)]))

    @cached_property
    def _by_path(self) -> PoseIndex:
        return PoseIndex(self.index.rows * self.set.path_weights)


class ChooserTable:
    def __init__(self, chooser: CompiledChooser, searches: list[PoseSearch]) -> None:
        self._rows = [(place, row) for place, row in enumerate(chooser.rows) if row.search_set >= 0]
        self.by_row = {place: searches[row.search_set] for place, row in self._rows} | {-1: searches[chooser.fallback]}
        sets = [self.by_row.get(row, self.by_row[-1]).set for row in (*range(len(chooser.rows)), -1)]
        # Each by the chosen row.
        self.grids = np.array([each.grid for each in sets])
        self.blends, self.once = (np.array([each.kind is kind for each in sets]) for kind in _UNSEARCHED)
        self._played_once = np.unique([take for each in sets if each.kind is DatabaseKind.ONCE for take in each.takes])

    def plays_once(self, takes: Ints) -> Bools:
        return (takes[:, None] == self._played_once).any(axis=1)

    def choose(self, snapshot: Snapshot) -> Ints:
        """Each instance's first passing row, or -1 for the fallback."""
        chosen = np.full(len(snapshot.speeds), -1)
        read = {test.value for _, row in self._rows for test in row.tests}
        values = {value: snapshot.value(LOCOMOTION_VALUES[value].name) for value in read}
        for place, row in reversed(self._rows):
            passes = np.ones(len(chosen), bool)
            for test in row.tests:
                passes &= ((test.low <= values[test.value]) & (values[test.value] <= test.high)) != test.negate
            chosen[passes] = place
        return chosen


def _padded(queries: Floats) -> Floats:
    return np.pad(queries, ((0, 0), (0, 1)))
