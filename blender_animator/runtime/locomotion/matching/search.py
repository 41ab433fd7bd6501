"""The exact nearest row for many queries, without comparing most rows.

Rows are grouped round centres. Seen from a query's nearest centre, every other group lies beyond a known plane, so
a group whose plane is further away than the best match so far can't hold a better one.
"""

from functools import cached_property

import numpy as np

from ....model.arrays import Floats, Ints

TIE = 1e-4  # of 1 + the least cost. Of rows that cost no more than that over it, such as mirror images, the first wins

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
        """Each query's nearest row, and the squared distance to it.

        Products in single precision only find the candidates, since their rounding depends on the other queries.
        """
        queries = np.asarray(queries, np.float32)
        if len(queries) * len(self.rows) < _PLAIN_BELOW:
            costs = _extended(queries) @ self._table
            asking, rows = _at_most(costs, _limits(costs.min(axis=1), _squares(queries)))
        else:
            size = _BLOCK // _MAX_GROUPS
            parts = [(at, *self._groups.candidates(queries[at : at + size])) for at in range(0, len(queries), size)]
            asking, rows = np.concatenate([(at + asking, rows) for at, asking, rows in parts], axis=1)
        costs = _squares(self.rows[rows] - queries[asking].astype(float))
        least, found = np.full(len(queries), np.inf), np.full(len(queries), len(self.rows))
        np.minimum.at(least, asking, costs)
        tied = costs <= (least + TIE * (1 + least))[asking]
        np.minimum.at(found, asking[tied], rows[tied])
        return found, least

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

    def candidates(self, queries: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, among which are all that may be nearest or tie with it."""
        extended, lengths = _extended(queries), _squares(queries)
        costs = extended @ self._centres
        everyone, home = np.arange(len(queries)), costs.argmin(axis=1)
        order = np.argsort(home, kind="stable")
        limits = np.full(len(queries), np.inf, np.float32)
        at_home = self._scan(home[order], order, extended, lengths, limits)

        slack = _SLACK * (1 + lengths)
        reach = np.sqrt(np.maximum(limits + lengths, 0) + slack)[:, None]
        planes = (costs - (costs[everyone, home] + slack)[:, None] + self._margins[home]) * self._slopes[home]
        open_ = (planes <= reach) & (costs + lengths[:, None] <= (reach + self._radii) ** 2)
        open_[everyone, home] = False
        groups, asking = np.nonzero(open_.T)
        asking, places = np.concatenate(at_home + self._scan(groups, asking, extended, lengths, limits), axis=1)
        return asking, self._order[places]

    def _scan(
        self, groups: Ints, asking: Ints, extended: Floats, lengths: Floats, limits: Floats
    ) -> list[tuple[Ints, Ints]]:
        """Compare each query in `asking` with its group in the sorted `groups`, lowering its limit on the way."""
        edges, found = np.searchsorted(groups, np.arange(len(self._tables) + 1)).tolist(), []
        for table, offset, first, last in zip(self._tables, self._starts.tolist(), edges, edges[1:], strict=False):
            stride = max(_BLOCK // table.shape[1], 1)
            for start in range(first, last, stride):
                queries = asking[start : min(start + stride, last)]
                block = extended.take(queries, axis=0) @ table
                least = block[np.arange(len(block)), block.argmin(axis=1)]  # faster than min along short rows
                if len(near := (least <= limits[queries]).nonzero()[0]):
                    queries = queries[near]
                    limits[queries] = own = np.minimum(limits[queries], _limits(least[near], lengths[queries]))
                    which, places = _at_most(block[near], own)
                    found.append((queries[which], places + offset))
        return found


def _limits(least: Floats, lengths: Floats) -> Floats:
    """The most that a product can be for a row that ties with one whose product is `least`."""
    return least + TIE * (1 + least + lengths) + 0.1 * _SLACK * (1 + lengths + np.abs(least))


def _at_most(costs: Floats, limits: Floats) -> tuple[Ints, Ints]:
    return np.divmod(np.flatnonzero(costs <= limits[:, None]), costs.shape[1])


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
