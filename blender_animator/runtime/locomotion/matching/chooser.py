"""Picks the databases to search from the state of the character."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.locomotion import Chooser, ChooserRow, FeatureKind
from ....offline.locomotion.database import Library
from ..movement.snapshot import Snapshot
from .search import Index
from .warp import covered_ways

_POSE_SHARE = 0.2
_BRIEF_COST = 0.6
_BRIEF_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class Selection:
    """The poses of some databases, ready to search."""

    databases: tuple[str, ...]
    holds: Bools  # (takes,)
    rows: Ints  # the library's row for each of the index's
    ways: Floats  # the angles from straight ahead in which they travel
    index: Index  # the features, and a last column that adds a cost to poses that will soon run out
    path_weights: Floats  # (columns,) which leave the pose to break ties only

    def nearest_path(self, queries: Floats) -> Ints:
        """The library's row for each query whose path fits best."""
        return self.rows[self._by_path.nearest(np.pad(queries, ((0, 0), (0, 1))) * self.path_weights)[0]]

    @cached_property
    def _by_path(self) -> Index:
        return Index(self.index.rows * self.path_weights)

    def nearest(self, queries: Floats) -> tuple[Ints, Floats]:
        """The library's best row for each query, and its cost."""
        found, costs = self.index.nearest(np.pad(queries, ((0, 0), (0, 1))))
        return self.rows[found], costs

    def costs(self, query: Floats) -> Floats:
        """Of each of `rows`, for one query."""
        return ((self.index.rows - np.append(query, np.float32(0))) ** 2).sum(axis=1)


class Selections:
    """One for each row of the chooser and, last, the fallback's. A row with nothing to search is passed over."""

    def __init__(self, library: Library, chooser: Chooser, end_margin: float) -> None:
        assert library.features
        self._rows: list[tuple[int, ChooserRow]] = []
        weights = np.append(
            np.where(library.features.columns_of(FeatureKind.TRAJECTORY_POSITION), 1, _POSE_SHARE), _POSE_SHARE
        )
        made: dict[tuple[str, ...], Selection] = {}
        self.by_row: list[Selection] = []
        for place, row in enumerate((*chooser.rows, ChooserRow("", (), chooser.fallback))):
            names = tuple(name for name in library.databases if name in row.databases)
            if names and place < len(chooser.rows):
                self._rows.append((place, row))
            names = names or tuple(library.databases)
            if names not in made:
                takes = np.unique([take for name in names for take in library.databases[name]])
                rows = library.searchable(takes, end_margin)
                holds = np.isin(np.arange(len(library.takes)), takes)
                index = Index(np.column_stack([library.features.rows[rows], _brevity(library, rows) ** 0.5]))
                made[names] = Selection(names, holds, rows, covered_ways(library, rows), index, weights)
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


def _brevity(library: Library, rows: Ints) -> Floats:
    """Without this cost, a character repeats the last half second of a stop for ever instead of idling."""
    takes = library.take_of_row[rows]
    left = (library.first_rows[takes] + library.frames[takes] - rows) / library.rate
    return _BRIEF_COST * np.maximum(1 - left / _BRIEF_SECONDS, 0) * ~library.loops[takes]
