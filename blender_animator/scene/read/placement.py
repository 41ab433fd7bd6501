"""Where a material's images lie on a mesh."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Matrix
from mathutils.bvhtree import BVHTree

from ...model.arrays import Floats
from ..columns import column
from .shading import Found, Input, is_constant, source_of, value_of

_PROBES = 2000  # triangles that are looked at for overlaps
_EDGE = 1e-4


class Placement(NamedTuple):
    """A UV map and a Mapping node's effect on it, which exported UVs can hold."""

    uv_map: str
    matrix: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # two rows, on (u, v, 1)

    def uvs(self, mesh: bpy.types.Mesh) -> Floats:
        """Shape (loops, 2)."""
        layer: Any = mesh.uv_layers.get(self.uv_map)
        matrix = np.reshape(self.matrix, (2, 3))
        uvs = column(layer.uv, "vector", 2) if layer else np.zeros((len(mesh.loops), 2))
        return np.nan_to_num(uvs, posinf=0, neginf=0) @ matrix[:, :2].T + matrix[:, 2]


def uv_map_of(mesh: bpy.types.Mesh, name: str = "") -> Placement:
    """The one with this name, or else the render one."""
    layers = sorted(mesh.uv_layers, key=lambda layer: (layer.name != name, not layer.active_render))
    return Placement(layers[0].name if layers else "")


def placement_of(image: Found, mesh: bpy.types.Mesh) -> Placement | None:
    """None where the image isn't laid flat by a UV map."""
    matrix, found = np.eye(4), source_of(image.input("Vector"))
    while isinstance(found, Found) and found.node.type == "MAPPING" and (step := _matrix_of(found)) is not None:
        matrix, found = matrix @ step, source_of(found.input("Vector"))
    if image.node.projection != "FLAT" or image.node.image.source == "TILED":
        return None
    if isinstance(found, Input) or (found.node.type == "TEX_COORD" and found.output.name == "UV"):
        name = ""
    elif found.node.type == "UVMAP":
        name = found.node.uv_map
    elif found.node.type == "ATTRIBUTE" and found.node.attribute_name in mesh.uv_layers:
        name = found.node.attribute_name
    else:
        return None
    return uv_map_of(mesh, name)._replace(matrix=tuple(matrix[:2, [0, 1, 3]].round(7).ravel().tolist()))


def is_inside(uvs: Floats) -> bool:
    """Whether they stay within one repeat of an image."""
    return bool(uvs.min() > -_EDGE and uvs.max() < 1 + _EDGE)


def is_one_to_one(triangles: Floats) -> bool:
    """Whether UV triangles (count, 3, 2) each have pixels of their own to bake to."""
    (a, b), (c, d) = (triangles[:, 1] - triangles[:, 0]).T, (triangles[:, 2] - triangles[:, 0]).T
    if not is_inside(triangles) or (np.abs(a * d - b * c) < 1e-12).mean() > 0.01:
        return False
    flat = np.pad(triangles, ((0, 0), (0, 0), (0, 1)))
    tree: Any = BVHTree.FromPolygons(flat.reshape(-1, 3).tolist(), np.arange(3 * len(flat)).reshape(-1, 3).tolist())
    centres = flat[:: len(flat) // _PROBES + 1].mean(axis=1).tolist()
    return all(len(tree.find_nearest_range(centre, 1e-6)) < 2 for centre in centres)


def _matrix_of(mapping: Found) -> Floats | None:
    kind = mapping.node.vector_type
    inputs = [mapping.input(key) for key in ("Location", "Rotation", "Scale")]
    if kind == "NORMAL" or not all(map(is_constant, inputs)):
        return None
    location, rotation, scale = (value_of(each).tolist() for each in inputs)
    matrix = Matrix.LocRotScale(None if kind == "VECTOR" else location, Euler(rotation), scale)
    return np.array(matrix.inverted_safe() if kind == "TEXTURE" else matrix)
