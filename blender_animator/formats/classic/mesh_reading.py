""".mesh records to a skeleton and meshes. What can be repaired is, with a warning; the rest is refused."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.errors import AnimatorError, Report
from ...model.mesh import Mesh
from ...model.names import distinct_names, listed
from ...model.skeleton import Skeleton
from ..files import read_bytes
from . import space
from .binary import decode_name
from .mesh_file import JOINTS, NORMAL, POSITION, TANGENT, UV, WEIGHTS, MeshFile, MeshRecord, decode_mesh
from .shear import renumbered

REPEAT = "_$"  # joins a repeated bone name to its number
MAX_MAGNITUDE = 1e15  # squares of larger values overflow single precision

_MAX_OVERLAP = 8  # times that a mesh's parts may cover its indices


def read_mesh(path: Path, report: Report) -> tuple[Skeleton, tuple[Mesh, ...]]:
    """Shear helpers are still in the skeleton."""
    return model_of(decode_mesh(read_bytes(path), str(path)), path, report)


def model_of(file: MeshFile, path: Path, report: Report) -> tuple[Skeleton, tuple[Mesh, ...]]:
    if not file.bones and not file.meshes:
        raise damaged(path, "it holds no bones and no meshes")
    skeleton = _skeleton_as_stored(file, path, report)
    meshes = meshes_of(file.meshes, skeleton, path, report)
    if not len(skeleton) or any(mesh.bone < 0 for mesh in meshes):
        skeleton, origin = with_origin(skeleton)
        meshes = [replace(mesh, bone=origin) if mesh.bone < 0 else mesh for mesh in meshes]
    skeleton = _invertible(skeleton, meshes, path, report)
    order = _parents_first(skeleton, path)
    if order == list(range(len(skeleton))):
        return skeleton, tuple(meshes)
    report.warn(f"{path.name}: some bones come before their parents, which engines pose wrongly. They were reordered.")
    places, parents = np.argsort(order), skeleton.parents[order]
    names = tuple(skeleton.names[bone] for bone in order)
    ordered = Skeleton(names, np.where(parents < 0, -1, places[parents]), skeleton.bind[order])
    return ordered, tuple(renumbered(mesh, places) for mesh in meshes)


def meshes_of(records: Sequence[MeshRecord], skeleton: Skeleton, path: Path, report: Report) -> list[Mesh]:
    """One for each part. A mesh that hangs on no bone has bone -1."""
    checked = (_checked(record, place, skeleton, path, report) for place, record in enumerate(records))
    return [mesh for record in checked for mesh in _parts_of(record, path, report)]


def with_origin(skeleton: Skeleton) -> tuple[Skeleton, int]:
    """A bone whose bind matrix is the identity, added at the end if there is none."""
    plain = np.flatnonzero(np.abs(skeleton.bind - np.eye(4)).max(axis=(1, 2), initial=0) < 1e-7)
    if len(plain):
        return skeleton, int(plain[0])
    names = tuple(distinct_names([*skeleton.names, "RootNode"], "_"))
    return Skeleton(names, np.append(skeleton.parents, -1), np.concatenate([skeleton.bind, [np.eye(4)]])), len(skeleton)


def sane(values: Floats) -> Bools:
    with np.errstate(invalid="ignore"):
        return np.abs(values) <= MAX_MAGNITUDE


def damaged(path: Path, cause: str) -> AnimatorError:
    return AnimatorError(f"{path} is damaged: {cause}. Export it again from its source.")


def _skeleton_as_stored(file: MeshFile, path: Path, report: Report) -> Skeleton:
    stored = [decode_name(bone.name) for bone in file.bones]
    parents = np.array([bone.parent for bone in file.bones], int)
    bind = np.array([bone.bind for bone in file.bones], np.float32).reshape(-1, 4, 4)
    for bone in np.flatnonzero((parents < -1) | (parents >= len(parents)))[:1]:
        raise damaged(path, f"bone '{stored[bone]}' has parent {parents[bone]}, out of range for {len(parents)} bones")
    for bone in np.flatnonzero(~sane(bind).all(axis=(1, 2)))[:1]:
        raise damaged(path, f"the bind matrix of bone '{stored[bone]}' holds NaN, infinite or huge values")
    names = distinct_names(stored, REPEAT)
    if renamed := [name for name, old in zip(names, stored, strict=True) if name != old]:
        report.warn(f"{path.name}: some bones share a name. The repeats are now {listed(renamed)}, and move as before.")
    return Skeleton(tuple(names), parents, space.matrices_from_engine(bind))


def _parents_first(skeleton: Skeleton, path: Path) -> list[int]:
    parents, order = skeleton.parents.tolist(), dict[int, None]()
    for bone in range(len(parents)):
        chain: dict[int, None] = {}
        while bone >= 0 and bone not in order:
            if bone in chain:
                raise damaged(path, f"its parents form a cycle through bone '{skeleton.names[bone]}'")
            chain[bone] = None
            bone = parents[bone]
        order.update(dict.fromkeys(reversed(chain)))
    return list(order)


def _invertible(skeleton: Skeleton, meshes: list[Mesh], path: Path, report: Report) -> Skeleton:
    singular = np.linalg.svd(skeleton.bind[:, :3, :3], compute_uv=False)
    flat = np.flatnonzero(singular[:, 2] <= 1e-9 * singular[:, 0] + 1e-15)
    if not len(flat):
        return skeleton
    for mesh in meshes:
        for bone in np.intersect1d(flat, mesh.joints[mesh.weights > 0] if mesh.skinned else mesh.bone)[:1]:
            raise damaged(path, f"mesh '{mesh.name}' uses bone '{skeleton.names[bone]}', whose bind matrix is flat")
    names = [skeleton.names[bone] for bone in flat]
    report.warn(f"{path.name}: the bind matrices of the unused bones {listed(names)} had no inverse, and were reset.")
    bind = skeleton.bind.copy()
    bind[flat, :3, :3] = np.eye(3)
    return replace(skeleton, bind=bind)


def _checked(record: MeshRecord, place: int, skeleton: Skeleton, path: Path, report: Report) -> MeshRecord:
    """The record with a name and with sound vertices, indices and parts."""
    if not -1 <= record.bone < max(len(skeleton), 1):
        raise damaged(path, f"mesh {place} hangs on bone {record.bone}, out of range for {len(skeleton)} bones")
    bone = record.bone if len(skeleton) else -1
    name = decode_name(record.name) or (skeleton.names[bone] if bone >= 0 else "") or path.stem
    vertices = record.vertices.copy()
    for what, columns in (("positions", POSITION), ("UVs", UV), ("normals", NORMAL)):
        if not sane(vertices[:, columns]).all():
            raise damaged(path, f"mesh '{name}' has NaN, infinite or huge {what}")
    if len(record.indices) and record.indices.max() >= len(vertices):
        raise damaged(
            path, f"mesh '{name}' has index {record.indices.max()}, out of range for {len(vertices)} vertices"
        )
    for part in record.parts:
        if part.first_index + part.index_count > len(record.indices):
            raise damaged(path, f"a part of mesh '{name}' is out of range for its {len(record.indices)} indices")
        if part.index_count % 3:
            raise damaged(path, f"mesh '{name}' has {part.index_count} indices, which aren't whole triangles")
    if sum(part.index_count for part in record.parts) > _MAX_OVERLAP * len(record.indices):
        raise damaged(path, f"the parts of mesh '{name}' cover the same triangles over and over")
    with np.errstate(invalid="ignore"):
        wild = ~(np.abs(vertices[:, TANGENT]) <= 1e4).all(axis=1)
    if wild.any():
        vertices[wild, TANGENT] = 0
        report.warn(f"{path.name}: mesh '{name}' has uninitialised or NaN tangents. They are made anew on export.")
    _repair_weights(vertices, name, len(skeleton), path, report)
    return replace(record, name=name.encode(), bone=bone, vertices=vertices)


def _repair_weights(vertices: Floats, name: str, bones: int, path: Path, report: Report) -> None:
    joints, weights = vertices[:, JOINTS], vertices[:, WEIGHTS]
    with np.errstate(invalid="ignore", over="ignore"):
        plausible = ((weights > -1e-4) & (weights < 1e3)).all(axis=1)
        in_range = ((weights <= 0) | ((joints > -1) & (joints < bones))).all(axis=1)
        sums = weights.sum(axis=1)
        skinning = plausible & in_range & (sums > 1e-3)
        # Leftover memory doesn't add up to 1, so weights that do were meant, whatever their bones.
        meant = plausible & (np.abs(sums - 1) < 1e-2) & ~in_range
        leftovers = not (plausible & in_range & ((sums == 0) | skinning)).all()
    if leftovers and (skinning | meant).mean() < 0.05:
        report.warn(f"{path.name}: mesh '{name}' has uninitialised bone indices and weights. It is read as static.")
        joints[:], weights[:] = 0, 0
        return
    if not plausible.all():
        raise damaged(path, f"mesh '{name}' has NaN, negative or huge weights")
    if not in_range.all():
        raise damaged(path, f"mesh '{name}' is weighted to a bone index that is out of range for {bones} bones")
    joints[weights <= 0], weights[weights <= 0] = 0, 0
    if (np.abs(sums[sums > 0] - 1) > 1e-2).any():
        report.warn(f"{path.name}: mesh '{name}' has weights that don't sum to 1. They were normalised.")


def _parts_of(record: MeshRecord, path: Path, report: Report) -> list[Mesh]:
    name, meshes = record.name.decode(), []
    for part in record.parts:
        indices, vertices = record.indices[part.first_index :][: part.index_count].astype(np.int32), record.vertices
        if not len(indices):
            report.warn(f"{path.name}: mesh '{name}', or a part of it, has no triangles and was left out.")
            continue
        if len(record.parts) > 1:
            used, indices = np.unique(indices, return_inverse=True)
            vertices = vertices[used]
        joints, weights = _weights_of(vertices, name, path, report)
        meshes.append(
            Mesh(
                name,
                decode_name(part.material),
                record.bone,
                space.points_from_engine(vertices[:, POSITION]),
                space.swap_axes(vertices[:, NORMAL]),
                space.swap_axes(vertices[:, TANGENT]),
                space.swap_uvs(vertices[:, UV]),
                joints,
                weights,
                space.swap_winding(indices.reshape(-1, 3)),
            )
        )
    return meshes


def _weights_of(vertices: Floats, name: str, path: Path, report: Report) -> tuple[Ints, Floats]:
    joints, weights = vertices[:, JOINTS].astype(np.int32), vertices[:, WEIGHTS].astype(float)
    loose = ~weights.any(axis=1)
    if loose.all():
        return joints, weights
    if loose.any():
        joints[loose, 0], weights[loose, 0] = np.bincount(joints.ravel(), weights.ravel()).argmax(), 1
        report.warn(
            f"{path.name}: {loose.sum():,} vertices of mesh '{name}' have no weights, so engines collapse them. "
            "They now follow the mesh's main bone."
        )
    return joints, weights / weights.sum(axis=1, keepdims=True)
