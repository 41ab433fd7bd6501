"""The exact nearest row for many queries, without comparing most rows.

Rows are grouped round centres. Seen from a query's nearest centre, every other group lies beyond a known plane, so
a group whose plane is further away than the best match so far can't hold a better one.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from ....model.arrays import Floats, Ints

TIE = 1e-4  # of 1 + the least cost. Of rows that cost no more than that over it, such as mirror images, the first wins

_GROUP_SIZE = 256
_MAX_GROUPS = 512
_ROUNDS = 5
_BLOCK = 1 << 19  # costs held at once: they stay in the processor's cache
_LINE = 16  # groups are padded to a multiple of this, so that their costs can be gathered in whole lines
_PLAIN_BELOW = 2_000_000  # rows x queries: grouping doesn't repay its overhead on less
_SLACK = 1e-4  # of a squared length, for float32 rounding in the bounds


def first_of_least(costs: Floats) -> Ints:
    """The place in each row of `costs` that wins by the rule of TIE."""
    least = costs.min(axis=1, keepdims=True)
    return (costs <= least + TIE * (1 + least)).argmax(axis=1)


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
        least, found = np.full(len(queries), np.inf), np.full(len(queries), len(self.rows) - 1)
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
        self._tables, self._centres = [_padded(_table(group)) for group in members], _table(centres)
        self._widths = np.array([table.shape[1] for table in self._tables])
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
        found = list(self._scan(home[order], order, extended, lengths, limits))

        slack = _SLACK * (1 + lengths)
        reach = np.sqrt(np.maximum(limits + lengths, 0) + slack)[:, None]
        planes = (costs - (costs[everyone, home] + slack)[:, None] + self._margins[home]) * self._slopes[home]
        open_ = (planes <= reach) & (costs + lengths[:, None] <= (reach + self._radii) ** 2)
        open_[everyone, home] = False
        groups, asking = np.nonzero(open_.T)
        found += self._scan(groups, asking, extended, lengths, limits)
        asking, places = np.concatenate(found, axis=1)
        return asking, self._order[places]

    def _scan(
        self, groups: Ints, asking: Ints, extended: Floats, lengths: Floats, limits: Floats
    ) -> Iterator[tuple[Ints, Ints]]:
        """Compare each query in `asking` with its group in the sorted `groups`, lowering its limit on the way."""
        batches = np.cumsum(self._widths[groups]) // _BLOCK
        edges = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(groups)] if len(groups) else []
        for first, last in pairwise(edges):
            own, queries = groups[first:last], asking[first:last]
            costs, starts = self._products(own, extended.take(queries, axis=0))
            least = np.minimum.reduceat(costs, starts)
            np.minimum.at(limits, queries, _limits(least, lengths[queries]))
            near = np.flatnonzero(least <= limits[queries])
            lines = self._widths[own[near]] // _LINE
            pairs, within = near.repeat(lines), np.arange(lines.sum()) - (np.cumsum(lines) - lines).repeat(lines)
            which, places = _at_most(costs.reshape(-1, _LINE)[starts[pairs] // _LINE + within], limits[queries[pairs]])
            yield queries[pairs[which]], self._starts[own[pairs[which]]] + within[which] * _LINE + places

    def _products(self, groups: Ints, extended: Floats) -> tuple[Floats, Ints]:
        """Each query's products with its group, end to end, and where they start."""
        starts = np.concatenate([[0], np.cumsum(self._widths[groups])])
        costs, edges = np.empty(starts[-1], np.float32), np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
        spans = zip(groups[edges[:-1]].tolist(), pairwise(edges.tolist()), starts[edges].tolist(), strict=False)
        for group, (first, last), start in spans:
            end = start + (last - first) * self._tables[group].shape[1]
            np.dot(extended[first:last], self._tables[group], out=costs[start:end].reshape(last - first, -1))
        return costs, starts[:-1]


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


def _padded(table: Floats) -> Floats:
    """With columns that no query is near."""
    padded = np.pad(table, ((0, 0), (0, -table.shape[1] % _LINE)))
    padded[-1, table.shape[1] :] = np.finfo(np.float32).max
    return padded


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
