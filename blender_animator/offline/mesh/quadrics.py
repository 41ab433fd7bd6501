"""Sums of squared distances to planes, each as the ten distinct values of a symmetric 4 x 4 matrix."""

import numpy as np

from ...model.arrays import Floats

_ROWS, _COLUMNS = np.triu_indices(4)
_TIMES = np.where(_ROWS == _COLUMNS, 1.0, 2.0)
_ANCHOR = 1e-3  # of the planes' pull: holds a point still along directions in which they say nothing


def of_equations(equations: Floats, weights: Floats) -> Floats:
    """From (count, 4) coefficients of x, y, z and 1, shape (count, 10)."""
    return equations[:, _ROWS] * equations[:, _COLUMNS] * weights[:, None]


def of_planes(normals: Floats, points: Floats, weights: Floats) -> Floats:
    return of_equations(np.column_stack([normals, -np.einsum("ij,ij->i", normals, points)]), weights)


def error_at(quadrics: Floats, points: Floats) -> Floats:
    whole = np.column_stack([points, np.ones(len(points))])
    return np.maximum(np.einsum("ij,ij,ij,j->i", quadrics, whole[:, _ROWS], whole[:, _COLUMNS], _TIMES), 0)


def lowest_near(quadrics: Floats, anchors: Floats) -> Floats:
    """The points of least error, shape (count, 3); of several that are equally good, the nearest to the anchor."""
    xx, xy, xz, x, yy, yz, y, zz, z, _ = np.ascontiguousarray(quadrics.T)
    pull = _ANCHOR * (xx + yy + zz) + 1e-60
    xx, yy, zz = xx + pull, yy + pull, zz + pull
    x, y, z = pull * anchors.T - (x, y, z)
    a, b, c = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
    d, e, f = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
    solved = np.array([a * x + b * y + c * z, b * x + d * y + e * z, c * x + e * y + f * z])
    return (solved / (xx * a + xy * b + xz * c)).T
