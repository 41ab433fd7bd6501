"""Arrays as the attributes of a mesh."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..state import blender_name


def store(mesh: bpy.types.Mesh, name: str, values: NDArray[Any], domain: Any = "POINT") -> None:
    """`values` are whole numbers, numbers or (count, 3) vectors."""
    is_whole, is_vector = values.dtype.kind == "i", values.ndim > 1
    kind: Any = "FLOAT_VECTOR" if is_vector else "INT" if is_whole else "FLOAT"
    attribute: Any = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    flat = np.ascontiguousarray(values, np.int32 if is_whole else np.float32).ravel()
    attribute.data.foreach_set("vector" if is_vector else "value", flat)


def table_of(name: str, **columns: NDArray[Any]) -> bpy.types.Mesh:
    """A loose vertex for each row."""
    mesh = bpy.data.meshes.new(blender_name(name, "Table"))
    mesh.vertices.add(len(next(iter(columns.values()))))
    for column, values in columns.items():
        store(mesh, column, values)
    return mesh
