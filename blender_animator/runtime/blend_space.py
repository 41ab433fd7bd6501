"""The weights of a blend tree's clips for given parameter values."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np

from ..model.arrays import Floats, Ints

_FLAT = 1e-9  # twice a triangle's area, with the points scaled to a unit square


class BlendSpace:
    """Linear on a line, and barycentric over a Delaunay triangulation in a plane.

    So at most three clips play at once, and their positions average to the input. An input outside the points moves to
    the nearest place inside. Of points in one place, the first counts.
    """

    def __init__(self, positions: Floats) -> None:
        """`positions` has shape (children, 1) or (children, 2), with one child or more."""
        self._points, self._children = np.unique(positions, axis=0, return_index=True)
        self._triangles = _delaunay(self._points)
        sides = Counter(side for triangle in self._triangles.tolist() for side in combinations(triangle, 2))
        outline = [side for side, uses in sides.items() if uses == 1] or list(pairwise(range(len(self._points))))
        self._outline = np.array(outline, int).reshape(-1, 2)
        self.slots = 3 if len(self._triangles) else min(len(self._points), 2)
        if len(self._triangles):
            corners = np.concatenate([self._points[self._triangles], np.ones((len(self._triangles), 3, 1))], axis=2)
            self._barycentric = np.linalg.inv(corners.transpose(0, 2, 1))

    def weights(self, inputs: Floats) -> tuple[Ints, Floats]:
        """Children and their weights, which sum to 1, each of shape (slots, count), for `inputs` (axes, count)."""
        if self.slots == 1:
            points, weights = np.zeros((1, inputs.shape[1]), int), np.ones((1, inputs.shape[1]))
        elif len(inputs) == 1:
            points, weights = self._on_line(inputs[0])
        elif self.slots == 2:
            points, weights = self._on_outline(inputs)
        else:
            points, weights = self._in_plane(inputs)
        return self._children[points], weights

    def _on_line(self, values: Floats) -> tuple[Ints, Floats]:
        place = np.interp(values, self._points[:, 0], np.arange(len(self._points)))
        left = np.minimum(place.astype(int), len(self._points) - 2)
        return np.stack([left, left + 1]), np.stack([1 - (place - left), place - left])

    def _on_outline(self, inputs: Floats) -> tuple[Ints, Floats]:
        start, end = self._points[self._outline.T]
        along = end - start
        x, y = inputs[0] - start[:, :1], inputs[1] - start[:, 1:]
        share = np.clip((x * along[:, :1] + y * along[:, 1:]) / (along**2).sum(axis=1, keepdims=True), 0, 1)
        side = ((x - share * along[:, :1]) ** 2 + (y - share * along[:, 1:]) ** 2).argmin(axis=0)
        share = share[side, np.arange(len(side))]
        return self._outline[side].T, np.stack([1 - share, share])

    def _in_plane(self, inputs: Floats) -> tuple[Ints, Floats]:
        shares = self._barycentric[..., :1] * inputs[0] + self._barycentric[..., 1:2] * inputs[1]
        shares += self._barycentric[..., 2:]
        triangle, columns = shares.min(axis=1).argmax(axis=0), np.arange(inputs.shape[1])
        points, weights = self._triangles[triangle].T.copy(), shares[triangle, :, columns].T.copy()
        outside = (weights.min(axis=0) < -1e-12).nonzero()[0]
        if len(outside):
            points[:2, outside], weights[:2, outside] = self._on_outline(inputs[:, outside])
            weights[2, outside] = 0
        weights[weights < 1e-12] = 0
        return points, weights


def _delaunay(points: Floats) -> Ints:
    """Triangles (count, 3): the underside of the points lifted onto a paraboloid. None for points on one line."""
    if points.shape[1] < 2 or len(points) < 3:
        return np.zeros((0, 3), int)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
    # Uneven heights settle the tie between the two diagonals of a square, the same way every time.
    heights = (points**2).sum(axis=1) + 1e-8 * np.sin(np.arange(1, len(points) + 1) ** 2)
    flat = np.column_stack([points, np.ones(len(points))])
    triangles = np.array(list(combinations(range(len(points)), 3)))
    triangles = triangles[np.abs(np.linalg.det(flat[triangles])) > _FLAT]
    planes = np.linalg.solve(flat[triangles], heights[triangles][..., None])[..., 0]
    return triangles[(planes @ flat.T - heights).max(axis=1) < 1e-13]
