"""The exact nearest row for many queries, without comparing most rows.

Rows are grouped round centres. Seen from a query's nearest centre, every other group lies beyond a known plane, so
a group whose plane is further away than the best match so far can't hold a better one.
"""

from functools import cached_property

import numpy as np

from ....model.arrays import Floats, Ints

_GROUP_SIZE = 256
_MAX_GROUPS = 512
_ROUNDS = 5
_BLOCK = 1 << 20  # costs held at once
_PLAIN_BELOW = 2_000_000  # rows x queries: grouping doesn't repay its overhead on less
_SLACK = 1e-4  # of a squared length, for float32 rounding in the bounds


class PoseIndex:
    def __init__(self, rows: Floats) -> None:
        """`rows` has shape (count, columns), with one row or more."""
        self.rows = np.ascontiguousarray(rows, np.float32)
        self._table = _table(self.rows)

    def nearest(self, queries: Floats) -> tuple[Ints, Floats]:
        """Each query's nearest row, and the squared distance to it."""
        queries = np.asarray(queries, np.float32)
        if len(queries) * len(self.rows) < _PLAIN_BELOW:
            found = self._among_all(queries)
        else:
            parts = np.array_split(queries, -(-len(queries) * _MAX_GROUPS // _BLOCK))
            found = np.concatenate([self._groups.nearest(part) for part in parts])
        return found, _squares(self.rows[found] - queries)

    def _among_all(self, queries: Floats) -> Ints:
        """A product's rounding depends on the other queries, so near ties (mirror images) are measured again."""
        costs = _extended(queries) @ self._table
        least, lengths = costs.min(axis=1), _squares(queries)
        limits = least + 0.1 * _SLACK * (1 + lengths + np.abs(least))
        asking, rows = np.divmod(np.flatnonzero(costs <= limits[:, None]), len(self.rows))
        order = np.lexsort((_squares(self.rows[rows] - queries[asking]), asking))
        return rows[order[np.searchsorted(asking, np.arange(len(queries)))]]

    @cached_property
    def _groups(self) -> "Groups":
        return Groups(self.rows)


class Groups:
    def __init__(self, rows: Floats) -> None:
        centres, labels = _clusters(rows)
        self._order = np.argsort(labels, kind="stable")
        self._starts = np.searchsorted(labels[self._order], np.arange(len(centres) + 1))
        members = np.split(rows[self._order], self._starts[1:-1])
        self._tables, self._centres = [_table(group) for group in members], _table(centres)
        self._radii = np.array([_squares(g - c).max() for g, c in zip(members, centres, strict=True)]) ** 0.5
        # [a, b]: the least by which a row of group b is nearer to its own centre than to centre a, in squared length.
        costs = (_extended(group) @ self._centres for group in members)
        self._margins = np.stack([(cost - cost[:, [b]]).min(axis=0) for b, cost in enumerate(costs)], axis=1)
        self._slopes = 0.5 / np.maximum(np.sqrt(_squares(centres[:, None] - centres)), 1e-6)

    def nearest(self, queries: Floats) -> Ints:
        extended, lengths = _extended(queries), _squares(queries)
        costs = extended @ self._centres
        everyone, home = np.arange(len(queries)), costs.argmin(axis=1)
        best, found = np.full(len(queries), np.inf, np.float32), np.zeros(len(queries), np.intp)
        order = np.argsort(home, kind="stable")
        self._scan(home[order], order, extended, best, found)
        slack = _SLACK * (1 + lengths)
        reach = np.sqrt(np.maximum(best + lengths, 0) + slack)[:, None]
        planes = (costs - (costs[everyone, home] + slack)[:, None] + self._margins[home]) * self._slopes[home]
        open_ = (planes <= reach) & (costs + lengths[:, None] <= (reach + self._radii) ** 2)
        open_[everyone, home] = False
        groups, asking = np.nonzero(open_.T)
        self._scan(groups, asking, extended, best, found)
        return self._order[found]

    def _scan(self, groups: Ints, asking: Ints, extended: Floats, best: Floats, found: Ints) -> None:
        """Compare each query in `asking` with its group in the sorted `groups`, improving `best` and `found`."""
        costs, places = np.empty(len(asking), np.float32), np.empty(len(asking), np.intp)
        edges, counting = np.searchsorted(groups, np.arange(len(self._tables) + 1)).tolist(), np.arange(len(best))
        for table, first, last in zip(self._tables, edges, edges[1:], strict=False):
            stride = max(_BLOCK // table.shape[1], 1)
            for start in range(first, last, stride):
                end = min(start + stride, last)
                block = extended.take(asking[start:end], axis=0) @ table
                places[start:end] = nearest = block.argmin(axis=1)
                costs[start:end] = block[counting[: end - start], nearest]
        np.minimum.at(best, asking, costs)
        wins = costs == best[asking]
        found[asking[wins]] = places[wins] + self._starts[groups[wins]]


def _squares(vectors: Floats) -> Floats:
    return np.einsum("...i,...i->...", vectors, vectors)


def _table(rows: Floats) -> Floats:
    """What `_extended` queries multiply to give squared distances, less each query's own squared length."""
    return np.ascontiguousarray(np.column_stack([-2 * rows, _squares(rows)]).T)


def _extended(queries: Floats) -> Floats:
    return np.column_stack([queries, np.ones(len(queries), np.float32)])


def _plain(extended: Floats, table: Floats) -> Ints:
    stride = max(_BLOCK // table.shape[1], 1)
    blocks = [(extended[start : start + stride] @ table).argmin(axis=1) for start in range(0, len(extended), stride)]
    return np.concatenate(blocks) if blocks else np.zeros(0, np.intp)


def _clusters(rows: Floats) -> tuple[Floats, Ints]:
    """A few rounds of k-means from evenly spaced rows: the centres, and each row's."""
    count = int(np.clip(len(rows) // _GROUP_SIZE, 1, _MAX_GROUPS))
    centres, extended = rows[np.linspace(0, len(rows) - 1, count).astype(int)], _extended(rows)
    for _ in range(_ROUNDS):
        _, labels, sizes = np.unique(_plain(extended, _table(centres)), return_inverse=True, return_counts=True)
        centres = (np.stack([np.bincount(labels, column) for column in rows.T], 1) / sizes[:, None]).astype(np.float32)
    return centres, labels
