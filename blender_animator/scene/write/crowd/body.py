"""Joins a model's meshes into the one that every character of a crowd deforms."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, kdtree

from ....model.arrays import Ints
from ....model.vectors import unit
from ...columns import column
from ...read.rest_meshes import RestMesh
from ..state import blender_name
from .materials import GENERATED, OBJECT, for_crowd
from .tables import store

_ROW, _NORMAL, _UV, _COLOR = "crowd_row", "crowd_normal", "crowd_uv", "crowd_color"
_SEAM = 1e-6  # of a mesh's size


def build_body(name: str, parts: Sequence[RestMesh], detail: float) -> tuple[bpy.types.Mesh, Ints]:
    """The mesh, and the row that each of its vertices has among the model's. The parts are spoilt."""
    materials = list(dict.fromkeys(material for part in parts for material in part.materials))
    shown = [for_crowd(material) for material in materials]
    body = bpy.data.meshes.new(blender_name(f"{name} Body", "Body"))
    has_normals = any(part.data.has_custom_normals for part in parts)
    uvs, colors = _share_defaults([part.data for part in parts])
    with ExitStack() as undo:
        joined = bmesh.new()
        undo.callback(joined.free)
        for whole in parts:
            if shown != materials:
                _store_coordinates(whole)
            _place(whole, materials)
            part = whole if detail == 1 else _decimated(whole, detail, undo)
            store(part.data, _ROW, part.rows)
            joined.from_mesh(part.data)
        bmesh.ops.delete(joined, geom=[vertex for vertex in joined.verts if not vertex.link_faces])
        for layer in joined.verts.layers.deform.values():
            joined.verts.layers.deform.remove(layer)
        joined.to_mesh(body)
    for material in shown:
        body.materials.append(material)
    if uvs:
        body.uv_layers[uvs].active_render = body.uv_layers[uvs].active = True
    if colors:
        body.attributes.default_color_name = body.attributes.active_color_name = colors
    normals, rows = _taken(body, _NORMAL, "vector", 3), _taken(body, _ROW, "value", dtype=np.int32)
    if "custom_normal" in body.attributes:  # from Blender 4.5 it may be of a kind that doesn't turn with the faces
        body.attributes.remove(body.attributes["custom_normal"])
    if has_normals:
        body.normals_split_custom_set(unit(normals).tolist())
    return body, rows


def _taken(mesh: Any, name: str, field: str, *shape: int, dtype: type = np.float32) -> Any:
    values = column(mesh.attributes[name].data, field, *shape, dtype=dtype)
    mesh.attributes.remove(mesh.attributes[name])
    return values


def _store_coordinates(part: RestMesh) -> None:
    positions, (middle, reach) = column(part.data.vertices, "co", 3), part.texture_space
    store(part.data, OBJECT, positions)
    store(part.data, GENERATED, (positions - middle) / (2 * reach) + 0.5)


def _place(part: RestMesh, materials: list[bpy.types.Material | None]) -> None:
    data, linear = part.data, part.matrix[:3, :3]
    store(data, _NORMAL, unit(column(data.corner_normals, "vector", 3) @ np.linalg.pinv(linear)), "CORNER")
    slots = np.array([materials.index(material) for material in part.materials])
    store(
        data, "material_index", slots.take(column(data.polygons, "material_index", dtype=np.int32), mode="clip"), "FACE"
    )
    data.transform(Matrix(part.matrix.tolist()))
    if np.linalg.det(linear) < 0:
        data.flip_normals()


def _share_defaults(meshes: Sequence[Any]) -> tuple[str, str]:
    """The UV map and the colours that a material gets unless it names one. Where meshes differ, they get a copy."""
    uvs = {mesh: layer.name for mesh in meshes for layer in mesh.uv_layers if layer.active_render}
    if len(set(uvs.values())) > 1:
        for mesh, name in uvs.items():
            values = column(mesh.uv_layers[name].uv, "vector", 2)
            mesh.attributes.new(_UV, "FLOAT2", "CORNER").data.foreach_set("vector", values.ravel())
        uvs = dict.fromkeys(uvs, _UV)
    colors = {it: name for it in meshes if (name := it.attributes.default_color_name) in it.color_attributes}
    layers = {mesh: mesh.color_attributes[name] for mesh, name in colors.items()}
    if len({(layer.name, layer.domain, layer.data_type) for layer in layers.values()}) > 1:
        for mesh, layer in layers.items():
            values = column(layer.data, "color", 4)
            if layer.domain == "POINT":
                values = values[column(mesh.loops, "vertex_index", dtype=np.int32)]
            mesh.attributes.new(_COLOR, "FLOAT_COLOR", "CORNER").data.foreach_set("color", values.ravel())
        colors = dict.fromkeys(colors, _COLOR)
    return next(iter(uvs.values()), ""), next(iter(colors.values()), "")


def _decimated(part: RestMesh, detail: float, undo: ExitStack) -> RestMesh:
    """Each vertex that is left stands for the nearest of the whole mesh."""
    positions = column(part.data.vertices, "co", 3)
    scene, holder = bpy.data.scenes.new(".Blender Animator"), bpy.data.objects.new(".Blender Animator", part.data)
    try:
        scene.collection.objects.link(holder)
        weld: Any = holder.modifiers.new("Weld", "WELD")  # or seams would open
        decimate: Any = holder.modifiers.new("Decimate", "DECIMATE")
        weld.merge_threshold, decimate.ratio = _SEAM * np.ptp(positions, axis=0).max(), detail
        scene.view_layers[0].update()
        data = bpy.data.meshes.new_from_object(holder.evaluated_get(scene.view_layers[0].depsgraph))
    finally:
        bpy.data.batch_remove([holder, scene])
    undo.callback(bpy.data.meshes.remove, data)
    tree = kdtree.KDTree(len(positions))
    for vertex in np.flatnonzero(part.rows >= 0).tolist():
        tree.insert(positions[vertex], vertex)
    tree.balance()
    return replace(part, data=data, rows=part.rows[[tree.find(vertex.co[:])[1] for vertex in data.vertices]])
