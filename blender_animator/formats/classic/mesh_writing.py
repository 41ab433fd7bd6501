"""A skeleton and meshes to .mesh bytes that an engine can draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.mesh import Mesh
from ...model.skeleton import Skeleton
from ...offline.mesh.shading import unit_normals, unit_tangents
from ...offline.mesh.shapes import transformed_shapes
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
        shapes=transformed_shapes(mesh, linear),
    )


def engine_vertices(mesh: Mesh) -> Floats:
    """Float32 of shape (vertices, 19), with unit normals and tangents."""
    parts = (mesh.positions * space.CENTIMETRES, mesh.normals, mesh.tangents, mesh.uvs, mesh.weights)
    if not all(sane(part).all() for part in parts):
        raise AnimatorError(
            f"Mesh '{mesh.name}' holds NaN, infinite or huge values. Check its vertices, UVs and scale."
        )
    normals = unit_normals(mesh)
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
