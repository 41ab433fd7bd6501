"""A skeleton and meshes to .mesh bytes that an engine can draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.mesh import Mesh
from ...model.skeleton import Skeleton
from . import space
from .binary import encode_name
from .mesh_file import (
    JOINTS,
    NORMAL,
    POSITION,
    TANGENT,
    UV,
    VERTEX_FLOATS,
    WEIGHTS,
    BoneRecord,
    MeshDialect,
    MeshFile,
    MeshRecord,
    PartRecord,
    encode_mesh,
)
from .mesh_reading import sane


def mesh_bytes(skeleton: Skeleton, meshes: Sequence[Mesh], dialect: MeshDialect) -> bytes:
    bind = space.matrices_to_engine(skeleton.bind)
    for bone in np.flatnonzero(~sane(bind).all(axis=(1, 2)) | (np.linalg.det(np.nan_to_num(bind)) == 0))[:1]:
        raise AnimatorError(
            f"Bone '{skeleton.names[bone]}' has a rest transform that is flat or not finite. Check for a scale of zero."
        )
    bones = tuple(
        BoneRecord(bone, encode_name(name), int(skeleton.parents[bone]), bind[bone])
        for bone, name in enumerate(skeleton.names)
    )
    return encode_mesh(MeshFile(dialect, bones, tuple(map(_record_of, meshes))))


def weighted(mesh: Mesh, skeleton: Skeleton) -> Mesh:
    """A rigid mesh as a skinned one that follows its bone, since a skinned model is drawn by its weights alone."""
    if mesh.skinned:
        return mesh
    linear, shift = skeleton.bind[mesh.bone, :3, :3], skeleton.bind[mesh.bone, :3, 3]
    first = np.tile([1, 0, 0, 0], (len(mesh.positions), 1))
    return replace(
        mesh,
        positions=mesh.positions @ linear.T + shift,
        normals=mesh.normals @ np.linalg.pinv(linear),
        tangents=mesh.tangents @ linear.T,
        joints=first * mesh.bone,
        weights=first.astype(float),
        triangles=space.swap_winding(mesh.triangles) if np.linalg.det(linear) < 0 else mesh.triangles,
    )


def engine_vertices(mesh: Mesh) -> Floats:
    """Float32 of shape (vertices, 19), with unit normals and tangents."""
    parts = (mesh.positions * space.CENTIMETRES, mesh.normals, mesh.tangents, mesh.uvs, mesh.weights)
    if not all(sane(part).all() for part in parts):
        raise AnimatorError(
            f"Mesh '{mesh.name}' holds NaN, infinite or huge values. Check its vertices, UVs and scale."
        )
    normals = _unit_normals(mesh)
    vertices = np.empty((len(mesh.positions), VERTEX_FLOATS), np.float32)
    vertices[:, POSITION] = space.points_to_engine(mesh.positions)
    vertices[:, UV] = space.swap_uvs(mesh.uvs)
    vertices[:, NORMAL] = space.swap_axes(normals)
    vertices[:, TANGENT] = space.swap_axes(unit_tangents(mesh, normals))
    vertices[:, JOINTS], vertices[:, WEIGHTS] = mesh.joints, mesh.weights
    return vertices


def _record_of(mesh: Mesh) -> MeshRecord:
    indices = space.swap_winding(mesh.triangles).ravel()
    whole = PartRecord(encode_name(mesh.material), 0, len(mesh.positions), 0, len(indices))
    return MeshRecord(encode_name(mesh.name), mesh.bone, engine_vertices(mesh), indices, (whole,))


def _unit_normals(mesh: Mesh) -> Floats:
    normals = _unit(mesh.normals)
    if normals.any(axis=1).all():
        return normals
    a, b, c = mesh.positions[mesh.triangles.T]
    return _first_set(normals, _unit(_summed_at_vertices(mesh, np.cross(b - a, c - a))), np.array([0.0, 0.0, 1.0]))


def unit_tangents(mesh: Mesh, normals: Floats) -> Floats:
    """Converters often leave tangents zero. Those follow the UVs where they can, and else just lie in the surface."""
    tangents = _unit(mesh.tangents)
    if tangents.any(axis=1).all():
        return tangents
    edges, steps = (
        values[mesh.triangles[:, 1:]] - values[mesh.triangles[:, :1]] for values in (mesh.positions, mesh.uvs)
    )
    area = steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 1, 0] * steps[:, 0, 1]
    along_u = (edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * np.sign(area)[:, None]
    from_uvs = _unit(np.cross(normals, np.cross(_summed_at_vertices(mesh, _unit(along_u)), normals)), 1e-6)
    return _first_set(tangents, from_uvs, _unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])))


def _summed_at_vertices(mesh: Mesh, per_triangle: Floats) -> Floats:
    corners, count = mesh.triangles.ravel(), len(mesh.positions)
    return np.column_stack([np.bincount(corners, column.repeat(3), count) for column in per_triangle.T])


def _unit(vectors: Floats, least: float = 1e-18) -> Floats:
    """Unit length, or zero where there is no direction."""
    length = np.sqrt(np.einsum("ni,ni->n", vectors, vectors))[:, None]
    return vectors / np.where(length > least, length, np.inf)


def _first_set(best: Floats, second: Floats, last: Floats) -> Floats:
    return np.where(best.any(axis=1)[:, None], best, np.where(second.any(axis=1)[:, None], second, last))
