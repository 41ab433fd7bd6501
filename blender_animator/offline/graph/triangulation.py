"""Lays a blend tree's children out as a blend space."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...model.arrays import Floats, Ints
from ...model.compiled_graph import NONE, BlendSpace

_FLAT = 1e-9  # twice a triangle's area, with the points scaled to a unit square


def blend_space(parameters: tuple[int, ...], positions: ArrayLike) -> BlendSpace:
    """For one or two parameters, and one child or more. Of children in one place, the first counts."""
    points, children = np.unique(np.array(positions, float) * (1, len(parameters) > 1) + 0.0, axis=0, return_index=True)
    triangles = _delaunay(points)
    sides = Counter(side for triangle in triangles.tolist() for side in combinations(triangle, 2))
    outline = [side for side, uses in sides.items() if uses == 1] or list(pairwise(range(len(points))))
    corners = np.concatenate([points[triangles], np.ones((len(triangles), 3, 1))], axis=2)
    barycentric = np.linalg.inv(corners.transpose(0, 2, 1))
    subtrees, sides_of = np.full(len(points), NONE), np.array(outline, int).reshape(-1, 2)
    return BlendSpace(parameters, points, children, subtrees, triangles, barycentric, sides_of)


def _delaunay(points: Floats) -> Ints:
    """Triangles (count, 3): the underside of the points lifted onto a paraboloid. None for points on one line."""
    if len(points) < 3 or not np.ptp(points, axis=0).all():
        return np.zeros((0, 3), int)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
    # Uneven heights settle the tie between the two diagonals of a square, the same way every time.
    heights = (points**2).sum(axis=1) + 1e-8 * np.sin(np.arange(1, len(points) + 1) ** 2)
    flat = np.column_stack([points, np.ones(len(points))])
    triangles = np.array(list(combinations(range(len(points)), 3)))
    triangles = triangles[np.abs(np.linalg.det(flat[triangles])) > _FLAT]
    planes = np.linalg.solve(flat[triangles], heights[triangles][..., None])[..., 0]
    return triangles[(planes @ flat.T - heights).max(axis=1) < 1e-13]
