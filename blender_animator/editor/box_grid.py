"""Finds the boxes that hold points, at a cost that doesn't depend on how many boxes lie elsewhere."""

import numpy as np

from ..model.arrays import Bools, Floats, Ints

_MOST_CELLS = 256  # along one side


class BoxGrid:
    def __init__(self, boxes: Floats) -> None:
        """`boxes` (count, 4) are left, bottom, right, top. There is at least one."""
        self._edges, self._corner = boxes.T.copy(), boxes[:, :2].min(axis=0)
        extent = boxes[:, 2:].max(axis=0) - self._corner
        self._cell = np.maximum(np.median(boxes[:, 2:] - boxes[:, :2], axis=0) / 2, extent / _MOST_CELLS) + 1e-6
        self._shape = (extent // self._cell).astype(int) + 1
        low, high = ((boxes[:, at : at + 2] - self._corner) // self._cell for at in (0, 2))
        spans = (high - low).astype(int) + 1
        sizes = spans.prod(axis=1)
        owners = np.repeat(np.arange(len(boxes)), sizes)
        across, up = np.divmod(np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners], spans[owners, 1])
        cells = ((low[owners, 0] + across) * self._shape[1] + low[owners, 1] + up).astype(int)
        self._owners = owners[cells.argsort()]
        self._counts = np.bincount(cells, minlength=self._shape.prod())
        self._firsts = self._counts.cumsum() - self._counts

    def holds(self, points: Floats, but: Ints | None = None) -> Bools:
        """Whether each of `points` (rows, ..., 2) is in a box. `but` (rows, 2) are boxes that don't count for a row."""
        x, y = points[..., 0].ravel(), points[..., 1].ravel()
        column, row = (
            np.clip(((values - self._corner[axis]) / self._cell[axis]).astype(int), 0, self._shape[axis] - 1)
            for axis, values in enumerate((x, y))
        )
        cells, held = column * self._shape[1] + row, np.zeros(len(x), bool)
        open_, depth = self._counts[cells].nonzero()[0], 0
        while len(open_):
            boxes = self._owners[self._firsts[cells[open_]] + depth]
            left, bottom, right, top = (edge[boxes] for edge in self._edges)
            across, up = x[open_], y[open_]
            hit = (across > left) & (across < right) & (up > bottom) & (up < top)
            if but is not None:
                rows = open_ // (len(x) // len(points))
                hit &= (boxes != but[rows, 0]) & (boxes != but[rows, 1])
            held[open_[hit]], depth = True, depth + 1
            open_ = open_[~hit & (self._counts[cells[open_]] > depth)]
        return held.reshape(points.shape[:-1])
