"""Model meshes as Blender meshes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import bpy
import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from ...model.skeleton import Skeleton, invert
from ...model.vectors import unit
from .. import marks
from .state import blender_name, new_object


def skinned(mesh: Mesh, skeleton: Skeleton) -> Mesh:
    """A rigid mesh in model space, following its bone alone."""
    if mesh.skinned:
        return mesh
    bone = max(mesh.bone, 0)
    bind = skeleton.bind[bone] if mesh.bone >= 0 else np.eye(4)
    linear = bind[:3, :3]
    return replace(
        mesh,
        positions=mesh.positions @ linear.T + bind[:3, 3],
        normals=mesh.normals @ invert(bind)[:3, :3],
        joints=np.full_like(mesh.joints, bone),
        weights=np.tile([1.0, 0, 0, 0], (len(mesh.positions), 1)),
        triangles=mesh.triangles[:, ::-1] if np.linalg.det(linear) < 0 else mesh.triangles,
    )


def build_mesh(
    parts: Sequence[Mesh],
    materials: Mapping[str, bpy.types.Material],
    parent: bpy.types.Object,
    weld: bool,
    groups: Mapping[int, str] | None = None,
) -> bpy.types.Object:
    """One object from parts that share a space. `groups` names the vertex group of each joint that has weights."""
    positions, normals, uvs, joints, weights = (
        np.concatenate([getattr(part, field) for part in parts])
        for field in ("positions", "normals", "uvs", "joints", "weights")
    )
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    corners = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    joints = np.where(weights > 0, joints, 0)
    same = _first_alike(np.hstack([positions, joints, weights])) if weld else np.arange(len(positions))
    sources, triangles = _valid_faces(same[corners])

    name = parts[0].name
    data = bpy.data.meshes.new(blender_name(name, "Mesh"))
    _set_faces(data, positions[sources], triangles)
    data.uv_layers.new(name="UVMap").uv.foreach_set("vector", uvs[corners].astype(np.float32).ravel())
    slots = list(dict.fromkeys(part.material for part in parts))
    for slot in slots:
        data.materials.append(materials.get(slot))
    indices = np.repeat([slots.index(part.material) for part in parts], [len(part.triangles) for part in parts])
    data.polygons.foreach_set("material_index", indices.astype(np.int32))
    _set_normals(data, normals[corners.ravel()])

    made = new_object(name or "Mesh", data, parent)
    marks.keep_name(made, name)
    if groups:
        _set_weights(made, joints[sources], weights[sources], groups)
        cast(bpy.types.ArmatureModifier, made.modifiers.new("Armature", "ARMATURE")).object = parent
    return made


def _first_alike(rows: Floats | Ints) -> Ints:
    """For each row, the index of the first that equals it."""
    rows = np.ascontiguousarray(rows + 0)  # adding zero turns -0.0 into 0.0
    whole = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, first, inverse = np.unique(whole, return_index=True, return_inverse=True)
    return first[inverse]


def _valid_faces(triangles: Ints) -> tuple[Ints, Ints]:
    """Which vertices to make, and the triangles over them.

    Blender allows no face that repeats a vertex or another face, as the back of a two-sided leaf does. Those get
    vertices of their own, so that no triangle is lost.
    """
    ordered = np.sort(triangles, axis=1)
    apart = (np.diff(ordered, axis=1) == 0).any(axis=1) | (_first_alike(ordered) != np.arange(len(ordered)))
    shared, renumbered = np.unique(triangles[~apart].ravel(), return_inverse=True)
    faces = np.empty_like(triangles)
    faces[~apart] = renumbered.reshape(-1, 3)
    faces[apart] = len(shared) + np.arange(3 * apart.sum()).reshape(-1, 3)
    return np.concatenate([shared, triangles[apart].ravel()]), faces


def _set_faces(data: bpy.types.Mesh, positions: Floats, triangles: Ints) -> None:
    data.vertices.add(len(positions))
    data.vertices.foreach_set("co", positions.astype(np.float32).ravel())
    data.loops.add(triangles.size)
    data.loops.foreach_set("vertex_index", triangles.astype(np.int32).ravel())
    data.polygons.add(len(triangles))
    data.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    data.update(calc_edges=True)


def _set_normals(data: bpy.types.Mesh, normals: Floats) -> None:
    """`normals` has shape (corners, 3). Blender works out its own where one is zero."""
    data.shade_smooth()
    data.normals_split_custom_set(unit(normals).tolist())


def _set_weights(target: bpy.types.Object, joints: Ints, weights: Floats, groups: Mapping[int, str]) -> None:
    """Blender takes one weight a call, so vertices that share a joint and a weight go together."""
    vertices, slots = np.nonzero(weights > 0)
    joints, weights = joints[vertices, slots], weights[vertices, slots]
    order = np.lexsort((weights, joints))
    vertices, joints, weights = vertices[order], joints[order], weights[order]
    starts = np.flatnonzero(np.r_[True, (np.diff(joints) != 0) | (np.diff(weights) != 0)])
    made = {joint: target.vertex_groups.new(name=groups[joint]) for joint in np.unique(joints).tolist()}
    listed, ends = vertices.tolist(), [*starts[1:].tolist(), len(vertices)]
    for start, end, joint, weight in zip(
        starts.tolist(), ends, joints[starts].tolist(), weights[starts].tolist(), strict=True
    ):
        made[joint].add(listed[start:end], weight, "ADD")
