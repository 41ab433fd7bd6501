"""Keeps a mesh's shape keys with its vertices."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh, Shape

_CORNERS = np.array(list(np.ndindex(2, 2, 2)))


def shapes_at(mesh: Mesh, vertices: Ints) -> tuple[Shape, ...]:
    """For a mesh made of these vertices, which may repeat. Shapes that move none of them are left out."""
    shapes = []
    for shape in mesh.shapes:
        rows = np.full(len(mesh.positions), -1)
        rows[shape.vertices] = np.arange(len(shape.vertices))
        if len(moved := np.flatnonzero(rows[vertices] >= 0)):
            rows = rows[vertices[moved]]
            shapes.append(replace(shape, vertices=moved, offsets=shape.offsets[rows], normals=shape.normals[rows]))
    return tuple(shapes)


def joined_shapes(meshes: Sequence[Mesh], starts: Ints) -> tuple[Shape, ...]:
    """For the meshes end to end. Shapes of one name become one."""
    groups: dict[str, list[Shape]] = {}
    for mesh, start in zip(meshes, starts, strict=True):
        for shape in mesh.shapes:
            groups.setdefault(shape.name, []).append(replace(shape, vertices=shape.vertices + start))
    return tuple(
        Shape(
            name,
            min(shape.least for shape in group),
            max(shape.most for shape in group),
            np.concatenate([shape.vertices for shape in group]),
            np.concatenate([shape.offsets for shape in group]),
            np.concatenate([shape.normals for shape in group]),
        )
        for name, group in groups.items()
    )


def transformed_shapes(mesh: Mesh, linear: Floats) -> tuple[Shape, ...]:
    """For the mesh under a (3, 3) matrix, with unit normals."""
    if not mesh.shapes:
        return ()
    turn = np.linalg.pinv(linear)
    sizes = np.maximum(np.linalg.norm(mesh.normals @ turn, axis=1, keepdims=True), 1e-30)
    return tuple(
        replace(shape, offsets=shape.offsets @ linear.T, normals=shape.normals @ turn / sizes[shape.vertices])
        for shape in mesh.shapes
    )


def shaped_positions(mesh: Mesh, weights: Mapping[str, float]) -> Floats:
    """`weights` say how far each curve is above its default."""
    positions = mesh.positions.astype(float)
    for shape in mesh.shapes:
        positions[shape.vertices] += weights.get(shape.name, 0) * shape.offsets
    return positions


def sketch_of(mesh: Mesh) -> Floats:
    """All of a vertex's offsets in three numbers, which are about as far from another's as the offsets are.

    Shape (vertices, 3), or no columns without shapes.
    """
    sketch = np.zeros((len(mesh.positions), 3 * bool(mesh.shapes)))
    for shape in mesh.shapes:
        turn, _ = np.linalg.qr(np.random.default_rng(zlib.crc32(shape.name.encode())).normal(size=(3, 3)))
        sketch[shape.vertices] += np.einsum("vi,ij->vj", shape.offsets, turn)
    return sketch


def weighted_points(mesh: Mesh) -> tuple[Ints, Floats]:
    """A bone and a point for each weight of a skinned mesh. Whatever the shape keys do, vertices stay among these."""
    vertices, places = np.arange(len(mesh.positions)), mesh.positions
    if mesh.shapes:
        box = np.stack([places, places], axis=1)
        for shape in mesh.shapes:
            box[shape.vertices] += np.sort(shape.offsets[:, None] * [[shape.least], [shape.most]], axis=1)
        moved = np.flatnonzero((box[:, 0] != box[:, 1]).any(axis=1))
        vertices = np.concatenate([vertices, moved.repeat(len(_CORNERS))])
        places = np.concatenate([places, box[moved][:, _CORNERS, np.arange(3)].reshape(-1, 3)])
    rows, slots = (mesh.weights[vertices] > 0).nonzero()
    return mesh.joints[vertices[rows], slots], places[rows]
