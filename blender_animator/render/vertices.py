"""Packs a vertex into three vec4, as vertex.glsl unpacks it.

Fetching attributes, not skinning, is what limits a crowd: with six of them it draws at half the speed.
"""

import numpy as np

from ..model.arrays import Floats
from ..model.mesh import Mesh

MOST_BONES = 4096  # two numbers below this fit the 24 exact bits of a float32


def packed_vertices(mesh: Mesh) -> dict[str, Floats]:
    """Float32 (vertices, 4) arrays by attribute name. Positions, UVs and weights lose nothing.

    The first weight is left out as what the others leave of 1: the palette holds the instance's place, which any other
    sum would scale.
    """
    weights = mesh.weights / np.maximum(mesh.weights.sum(axis=1, keepdims=True), 1e-30)
    joints = mesh.joints.astype(np.int64)
    pairs = joints[:, 0::2] + MOST_BONES * joints[:, 1::2]
    columns = {
        "position_normal": [mesh.positions, _folded(mesh.normals)],
        "uv_near_bones": [mesh.uvs, pairs[:, 0], weights[:, 1]],
        "far_bones_tangent": [pairs[:, 1], weights[:, 2:], _folded(mesh.tangents)],
    }
    return {name: np.ascontiguousarray(np.column_stack(parts), np.float32) for name, parts in columns.items()}


def _folded(directions: Floats) -> Floats:
    """A place on an unfolded octahedron, 12 bits an axis, good to 0.06 degrees; -1 for no direction."""
    size = np.abs(directions).sum(axis=1, keepdims=True)
    flat = directions[:, :2] / np.maximum(size, 1e-30)
    flat = np.where(directions[:, 2:] < 0, np.copysign(1 - np.abs(flat[:, ::-1]), flat), flat)
    x, y = np.rint((flat + 1) * 2047).T
    return np.where(size[:, 0] > 0, x + 4096 * y, -1)
