"""An evaluated Blender mesh as welded triangles, a record for each material."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.errors import AnimatorError
from ...model.mesh import Mesh
from ...model.vectors import unit
from ..columns import column

_SAMPLE = 500  # triangles
_MIXERS = np.random.default_rng(0).integers(1, 2**32, 8, dtype=np.uint32) | 1


@dataclass(frozen=True, eq=False)
class Surface:
    """In the object's own space. Corners come three to a triangle."""

    positions: Floats  # (vertices, 3)
    vertices: Ints  # (corners,)
    looks: Floats  # (corners, 8) float32: normal, tangent, uv
    slots: Ints  # (triangles,) material slots


def read_surface(name: str, mesh: bpy.types.Mesh) -> Surface:
    """`mesh` is a temporary copy: tangents are left on it."""
    positions = column(mesh.vertices, "co", 3)
    if not np.isfinite(positions).all():
        raise AnimatorError(f"'{name}' has vertices that are infinite or not a number. Delete them, or leave it out.")
    loops = column(mesh.loop_triangles, "loops", 3, dtype=np.int32).ravel()
    vertices = column(mesh.loops, "vertex_index", dtype=np.int32)[loops]
    looks = np.zeros((len(loops), 8), np.float32)
    looks[:, :3] = column(mesh.corner_normals, "vector", 3)[loops]
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), None) or next(iter(mesh.uv_layers), None)
    if layer and len(loops):
        looks[:, 6:] = np.nan_to_num(column(layer.uv, "vector", 2)[loops], posinf=0, neginf=0)
        if column(mesh.polygons, "loop_total", dtype=np.int32).max() <= 4:
            mesh.calc_tangents(uvmap=layer.name)
            looks[:, 3:6] = column(mesh.loops, "tangent", 3)[loops]
        else:
            looks[:, 3:6] = _tangents_of_triangles(positions, vertices, looks)
    slots = column(mesh.polygons, "material_index", dtype=np.int32)
    polygons = column(mesh.loop_triangle_polygons, "value", dtype=np.int32)
    return Surface(positions, vertices, np.nan_to_num(looks) + np.float32(0), slots[polygons])


def with_uvs(surface: Surface, triangles: Bools, uvs: Floats, along: Floats) -> Surface:
    """With new UVs on some triangles, and tangents that follow the UVs `along`. Both have shape (corners, 2)."""
    corners, looks = triangles.repeat(3), surface.looks.copy()
    if not np.array_equal(looks[corners, 6:], along[corners]):
        looks[corners, 6:] = along[corners]
        looks[corners, 3:6] = _tangents_of_triangles(surface.positions, surface.vertices[corners], looks[corners])
    looks[corners, 6:] = uvs[corners]
    return replace(surface, looks=np.nan_to_num(looks) + np.float32(0))


def is_inside_out(surface: Surface) -> bool:
    """Whether nearly all triangles face against their normals, as in a mirrored skin from Blender's glTF exporter."""
    some = slice(None, None, len(surface.slots) // _SAMPLE + 1)
    a, b, c = surface.positions[surface.vertices.reshape(-1, 3)[some].T]
    normals = surface.looks.reshape(-1, 3, 8)[some, :, :3].sum(axis=1)
    facing = np.einsum("ni,ni->n", np.cross(b - a, c - a), normals)
    return bool((facing < 0).sum() > 9 * (facing > 0).sum())


def rewound(surface: Surface) -> Surface:
    """With each triangle's corners in the opposite order."""
    corners = np.arange(len(surface.vertices)).reshape(-1, 3)[:, [0, 2, 1]].ravel()
    return replace(surface, vertices=surface.vertices[corners], looks=surface.looks[corners])


def _tangents_of_triangles(positions: Floats, vertices: Ints, looks: Floats) -> Floats:
    """Blender's MikkTSpace refuses n-gons, so it gets a triangulated copy with the same normals."""
    mesh = bpy.data.meshes.new(".Blender Animator")
    try:
        mesh.vertices.add(len(positions))
        mesh.vertices.foreach_set("co", positions.ravel())
        mesh.loops.add(len(vertices))
        mesh.loops.foreach_set("vertex_index", vertices)
        mesh.polygons.add(len(vertices) // 3)
        mesh.polygons.foreach_set("loop_start", np.arange(0, len(vertices), 3, dtype=np.int32))
        mesh.update(calc_edges=True)
        mesh.uv_layers.new().uv.foreach_set("vector", looks[:, 6:].ravel())
        mesh.shade_smooth()
        mesh.normals_split_custom_set(looks[:, :3].tolist())
        mesh.calc_tangents()
        return column(mesh.loops, "tangent", 3)
    finally:
        bpy.data.meshes.remove(mesh)


def records_of(
    surface: Surface,
    name: str,
    materials: Sequence[str],
    matrix: Floats,
    bone: int = 0,
    skin: tuple[Ints, Floats] | None = None,
) -> Iterator[tuple[Mesh, Ints]]:
    """Each record, and the surface's vertex at each of its corners.

    `materials` names each slot, `matrix` places the vertices, and `skin` holds their joints and weights.
    """
    of_triangle = np.array([materials.index(each) for each in materials]).take(surface.slots, mode="clip")
    linear = matrix[:3, :3]
    mirrored = bool(np.linalg.det(linear) < 0)
    winding = [0, 2, 1] if mirrored else [0, 1, 2]
    # Cofactors turn normals as the inverse does, and still exist for an object that is scaled flat.
    turn = np.cross(linear.T[[1, 2, 0]], linear.T[[2, 0, 1]]) * (-1 if mirrored else 1)
    for slot in np.unique(of_triangle).tolist():
        corners = (3 * np.flatnonzero(of_triangle == slot)[:, None] + winding).ravel()
        first, indices = _weld(surface.vertices[corners], surface.looks[corners])
        vertices, looks = surface.vertices[corners[first]], surface.looks[corners[first]]
        normals = unit(looks[:, :3] @ turn)
        normals[~normals.any(axis=1), 2] = 1
        mesh = Mesh(
            name,
            materials[slot],
            bone,
            surface.positions[vertices] @ linear.T + matrix[:3, 3],
            normals,
            _across(normals, unit(looks[:, 3:6] @ linear.T)),
            looks[:, 6:].astype(float),
            skin[0][vertices] if skin else np.zeros((len(vertices), 4), int),
            skin[1][vertices] if skin else np.zeros((len(vertices), 4)),
            indices.reshape(-1, 3),
        )
        yield mesh, vertices[indices]


def _weld(vertices: Ints, looks: Floats) -> tuple[Ints, Ints]:
    """One corner of each kind, and which of them each corner is."""
    bits = looks.view(np.uint32)
    digest = ((bits ^ (bits >> 15)) * _MIXERS).sum(axis=1, dtype=np.uint32)
    # Sorting by a digest brings equal corners together. Comparing them whole keeps a collision harmless.
    order = np.argsort(vertices.astype(np.int64) << 32 | digest, kind="stable")
    new = np.r_[True, (np.diff(vertices[order]) != 0) | np.diff(bits[order], axis=0).any(axis=1)]
    indices = np.empty(len(order), int)
    indices[order] = np.cumsum(new) - 1
    return order[new], indices


def _across(normals: Floats, tangents: Floats) -> Floats:
    """Unit tangents at right angles to the normals. Any direction will do where the UVs give none."""
    tangents = tangents - normals * np.einsum("ni,ni->n", normals, tangents)[:, None]
    lost = np.einsum("ni,ni->n", tangents, tangents) < 1e-6
    tangents[lost] = np.cross(normals[lost], np.eye(3)[np.abs(normals[lost]).argmin(axis=1)])
    return unit(tangents)
