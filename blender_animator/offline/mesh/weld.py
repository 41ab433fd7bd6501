"""Meshes made ready to draw or simplify: in model space, joined, and with no vertex stored twice."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from ...model.skeleton import Skeleton
from ...model.vectors import unit
from .shapes import joined_shapes, shapes_at, sketch_of, transformed_shapes

_VERTEX_FIELDS = ("positions", "normals", "tangents", "uvs", "joints", "weights")


def as_skinned(mesh: Mesh, skeleton: Skeleton) -> Mesh:
    """A rigid mesh moved into model space with all its weight on its bone. A skinned one is returned as it is."""
    if mesh.skinned:
        return mesh
    bind = skeleton.bind[mesh.bone]
    linear = bind[:3, :3]
    return replace(
        mesh,
        positions=mesh.positions @ linear.T + bind[:3, 3],
        normals=unit(mesh.normals @ np.linalg.pinv(linear)),
        tangents=unit(mesh.tangents @ linear.T),
        joints=np.full_like(mesh.joints, mesh.bone),
        weights=np.tile([1.0, 0.0, 0.0, 0.0], (len(mesh.positions), 1)),
        triangles=mesh.triangles[:, ::-1] if np.linalg.det(linear) < 0 else mesh.triangles,
        shapes=transformed_shapes(mesh, linear),
    )


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh or more that share a space, as one with the first's name and material."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    fields = {name: np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in _VERTEX_FIELDS}
    triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)])
    return replace(meshes[0], triangles=triangles, shapes=joined_shapes(meshes, starts), **fields)


def with_vertices(mesh: Mesh, vertices: Ints, triangles: Ints) -> Mesh:
    """The chosen vertices, and `triangles` that index them."""
    fields = {name: getattr(mesh, name)[vertices] for name in _VERTEX_FIELDS}
    return replace(mesh, triangles=triangles, shapes=shapes_at(mesh, vertices), **fields)


def welded(mesh: Mesh) -> Mesh:
    """Vertices that differ in nothing but a slight turn of the tangent become one. Weights come heaviest first."""
    order = np.argsort(-mesh.weights, axis=1, kind="stable")
    weights = np.take_along_axis(mesh.weights, order, axis=1)
    joints = np.where(weights > 0, np.take_along_axis(mesh.joints, order, axis=1), 0)
    columns = [mesh.positions, mesh.normals, mesh.uvs, joints, weights, sketch_of(mesh)]
    first, which = distinct_rows(np.column_stack(columns))
    # Opposed tangents meet where UVs are mirrored, and their mean would be no direction at all.
    opposed = np.einsum("ij,ij->i", mesh.tangents, mesh.tangents[first[which]]) < 0
    first, which = distinct_rows(np.column_stack([which >> 16, which & 0xFFFF, opposed]))
    return with_vertices(replace(mesh, joints=joints, weights=weights), first, which[mesh.triangles])


def by_material(meshes: Sequence[Mesh], skeleton: Skeleton, apart: Container[str] = ()) -> list[Mesh]:
    """One welded, skinned mesh for each material that has triangles. Meshes with a name in `apart` join no others."""
    groups: dict[tuple[str, str | None], list[Mesh]] = {}
    for mesh in meshes:
        if len(mesh.triangles):
            key = mesh.material, mesh.name if mesh.name in apart else None
            groups.setdefault(key, []).append(as_skinned(mesh, skeleton))
    return [welded(joined(group)) for group in groups.values()]


def box_of(meshes: Sequence[Mesh], skeleton: Skeleton) -> Floats:
    """The lowest and highest corner of the rest pose, shape (2, 3): of the bones, where there are no vertices."""
    parts = [as_skinned(mesh, skeleton).positions for mesh in meshes if len(mesh.triangles)]
    points = np.concatenate(parts) if parts else skeleton.bind[:, :3, 3]
    return np.array([points.min(axis=0), points.max(axis=0)], float)


def height_of(box: Floats) -> float:
    """The height in metres by which size on screen is judged. Something flat counts as a tenth of its length."""
    size = box[1] - box[0]
    return max(float(size[2]), 0.1 * float(size.max()), 1e-6)


def distinct_rows(rows: Floats) -> tuple[Ints, Ints]:
    """The first place of each distinct row, compared as float32, and for every row which of those it is."""
    packed = np.ascontiguousarray(rows, np.float32) + np.float32(0)  # adding zero turns -0 into 0
    keys = packed.view(np.dtype((np.void, packed.shape[1] * 4))).ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
