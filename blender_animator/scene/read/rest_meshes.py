"""Copies of a model's own meshes at rest, with all that its materials may read: UV maps, colours, attributes."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from .. import marks
from ..columns import column
from .capture import RigCapture
from .evaluator import evaluator_for


@dataclass(frozen=True, eq=False)
class RestMesh:
    data: bpy.types.Mesh
    matrix: Floats  # (4, 4) turns it as the model has it, whatever the size
    texture_space: Floats  # (2, 3) the middle and half the size of the box that Generated coordinates span
    materials: list[bpy.types.Material | None]
    rows: Ints  # (vertices,) each one's place among the model's vertices, end to end; -1 where it is in no face


@contextmanager
def rest_meshes(rig: Object, capture: RigCapture, meshes: Sequence[Mesh]) -> Iterator[list[RestMesh]]:
    """`meshes` are the capture's, in model space. The copies are removed afterwards."""
    starts, parts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)]), []
    with ExitStack() as undo:
        with evaluator_for(rig) as evaluator:
            evaluator.show(origin.source for origin in capture.origins)
            graph = (
                evaluator.rest(*capture.rest_at) if capture.binding else evaluator.at(bpy.context.scene.frame_current)
            )
            for _, group in groupby(enumerate(capture.origins), lambda it: (it[1].source, it[1].instanced)):
                places, origins = zip(*group, strict=True)
                rows = np.full(origins[0].vertices, -1)
                for place, origin in zip(places, origins, strict=True):
                    rows[origin.corners] = starts[place] + meshes[place].triangles.ravel()
                own = None if origins[0].instanced else _copy(origins[0].source, graph, rows, undo)
                parts += [own] if own else [_rebuilt(meshes[place], starts[place], undo) for place in places]
        yield parts


def _copy(source: Object, graph: Depsgraph, rows: Ints, undo: ExitStack) -> RestMesh | None:
    evaluated = source.evaluated_get(graph)
    data = bpy.data.meshes.new_from_object(evaluated)
    undo.callback(bpy.data.meshes.remove, data)
    materials = [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]
    fits = len(data.vertices) == len(rows) and rows[column(data.loops, "vertex_index", dtype=np.int32)].min() >= 0
    return (
        RestMesh(data, np.array(evaluated.matrix_world), _texture_space(source.data), materials, rows) if fits else None
    )


def _texture_space(mesh: Any) -> Floats:
    return np.array([mesh.texspace_location, mesh.texspace_size])


def _rebuilt(mesh: Mesh, start: int, undo: ExitStack) -> RestMesh:
    """Instances have no one mesh to copy, so they get what the export holds."""
    data = bpy.data.meshes.new(".Blender Animator")
    undo.callback(bpy.data.meshes.remove, data)
    data.from_pydata(mesh.positions.tolist(), [], mesh.triangles.tolist(), shade_flat=False)
    data.uv_layers.new().uv.foreach_set("vector", mesh.uvs[mesh.triangles].astype(np.float32).ravel())
    data.normals_split_custom_set_from_vertices(mesh.normals.tolist())
    material = next((it for it in bpy.data.materials if marks.engine_name(it) == mesh.material), None)
    return RestMesh(data, np.eye(4), _texture_space(data), [material], start + np.arange(len(mesh.positions)))
