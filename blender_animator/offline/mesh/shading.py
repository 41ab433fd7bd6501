"""Normals and tangents that are fit to shade with."""

import numpy as np

from ...model.arrays import Floats
from ...model.mesh import Mesh
from ...model.vectors import unit


def unit_normals(mesh: Mesh) -> Floats:
    normals = unit(mesh.normals)
    if normals.any(axis=1).all():
        return normals
    a, b, c = mesh.positions[mesh.triangles.T]
    return _first_set(normals, unit(_summed_at_vertices(mesh, np.cross(b - a, c - a))), np.array([0.0, 0.0, 1.0]))


def unit_tangents(mesh: Mesh, normals: Floats) -> Floats:
    """Converters often leave tangents zero. Those follow the UVs where they can, and else just lie in the surface."""
    tangents = unit(mesh.tangents)
    if tangents.any(axis=1).all():
        return tangents
    edges, steps = (
        values[mesh.triangles[:, 1:]] - values[mesh.triangles[:, :1]] for values in (mesh.positions, mesh.uvs)
    )
    area = steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 1, 0] * steps[:, 0, 1]
    along_u = (edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * np.sign(area)[:, None]
    from_uvs = unit(np.cross(normals, np.cross(_summed_at_vertices(mesh, unit(along_u)), normals)), 1e-6)
    return _first_set(tangents, from_uvs, unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])))


def tangents_across(tangents: Floats, normals: Floats) -> Floats:
    """Turned into the planes of unit normals."""
    return unit(tangents - normals * np.einsum("ij,ij->i", normals, tangents)[:, None])


def _summed_at_vertices(mesh: Mesh, per_triangle: Floats) -> Floats:
    corners, count = mesh.triangles.ravel(), len(mesh.positions)
    return np.column_stack([np.bincount(corners, column.repeat(3), count) for column in per_triangle.T])


def _first_set(best: Floats, second: Floats, last: Floats) -> Floats:
    return np.where(best.any(axis=1)[:, None], best, np.where(second.any(axis=1)[:, None], second, last))
