"""A mesh that shows a skeleton, skinned like any other."""

from collections.abc import Sequence

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.mesh import Mesh
from ..model.skeleton import Skeleton
from ..model.vectors import unit

# An octahedron from the parent's joint (0) through a ring of four to the child's joint (5).
_FACES = np.array([face for a, b in ((1, 2), (2, 3), (3, 4), (4, 1)) for face in ((0, b, a), (5, a, b))])
_RING = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (0, 0)])
_ALONG = np.array([0, 0.15, 0.15, 0.15, 0.15, 1])


def bone_mesh(skeleton: Skeleton, meshes: Sequence[Mesh], height: float) -> Mesh:
    """A spike from each joint to each of its children. A last bone points through the vertices that it moves."""
    joints = skeleton.bind[:, :3, 3]
    bones, parents = _links(skeleton, meshes)
    linked = np.linalg.norm(joints[bones] - joints[parents], axis=1) > 1e-4 * height
    last = np.setdiff1d(bones, parents[linked])
    tips, bases = np.append(bones[linked], last), np.append(parents[linked], last)
    starts = joints[bases]
    spans = np.vstack([joints[bones[linked]] - joints[parents[linked]], _reaches(skeleton, meshes, height)[last]])

    across = unit(np.cross(spans, np.eye(3)[np.abs(spans).argmin(axis=1)]))
    frame = np.stack([across, np.cross(unit(spans), across)], axis=1)
    widths = np.clip(0.1 * np.linalg.norm(spans, axis=1), 0.003 * height, 0.025 * height)
    points = starts[:, None] + _ALONG[:, None] * spans[:, None] + _RING @ frame * widths[:, None, None]
    corners = points[:, _FACES].reshape(-1, 3, 3)
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).repeat(3, axis=0)
    owners = np.where(_FACES.ravel() == 5, tips[:, None], bases[:, None]).reshape(-1, 1)
    count = len(owners)
    weights = np.tile([1.0, 0.0, 0.0, 0.0], (count, 1))
    blank, triangles = np.zeros((count, 3)), np.arange(count).reshape(-1, 3)
    return Mesh(
        "", "", 0, corners.reshape(-1, 3), normals, blank, blank[:, :2], owners.repeat(4, 1), weights, triangles
    )


def _reaches(skeleton: Skeleton, meshes: Sequence[Mesh], height: float) -> Floats:
    """From each joint to the middle of its vertices, or else a little way up, shape (bones, 3)."""
    sums = np.zeros((len(skeleton), 4))
    for mesh in meshes:
        whole = np.column_stack([mesh.positions, np.ones(len(mesh.positions))])
        np.add.at(sums, mesh.joints[:, 0], whole)
    reaches = (sums[:, :3] - sums[:, 3:] * skeleton.bind[:, :3, 3]) / np.maximum(sums[:, 3:], 1)
    return np.where(np.linalg.norm(reaches, axis=1, keepdims=True) > 1e-3 * height, reaches, [0, 0, 0.02 * height])


def _links(skeleton: Skeleton, meshes: Sequence[Mesh]) -> tuple[Ints, Ints]:
    """The bones that deform, each with the nearest such bone above it, or itself. That leaves out pivots and lamps."""
    shown = np.full(len(skeleton), not meshes)
    for mesh in meshes:
        shown[mesh.joints[mesh.weights > 0]] = True
    above = np.full(len(skeleton), -1)
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if parent >= 0:
            above[bone] = parent if shown[parent] else above[parent]
    bones = np.flatnonzero(shown)
    return bones, np.where(above[bones] >= 0, above[bones], bones)
