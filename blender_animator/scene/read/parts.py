"""One mesh object, or one object's instances, read in its rest pose."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats, Ints
from ...model.errors import Report
from ...model.mesh import Mesh
from .. import marks
from ..properties.relations import BOUND
from .borrowed_weights import donor_of, weights_near
from .capture import Origin
from .instances import joined, read_instances
from .materials import Materials
from .surface import Surface, is_inside_out, read_surface, records_of, rewound
from .weights import Weights, read_weights


@dataclass(frozen=True, eq=False)
class Part:
    source: Object
    name: str
    surface: Surface
    materials: list[str]  # a name for each slot
    weights: Weights
    instanced: bool = False  # it holds the source's instances, and not its own mesh
    has_instances: bool = False

    def records(self, matrix: Floats, bone: int, skin: tuple[Ints, Floats] | None = None) -> list[tuple[Mesh, Origin]]:
        """A mesh for each material. `matrix` places the vertices, and `skin` holds their joints and weights."""
        records = records_of(self.surface, self.name, self.materials, matrix, bone, skin)
        count = len(self.surface.positions)
        return [(mesh, Origin(self.source, count, corners, self.instanced)) for mesh, corners in records]


def read_parts(
    objects: list[Object], root: Object, graph: Depsgraph, materials: Materials, report: Report
) -> Iterator[Part]:
    """Objects without faces give none."""
    slots: list[str] = []  # of all that is instanced, end to end

    def read_piece(obj: Object) -> tuple[Surface, int]:
        try:
            mesh = obj.to_mesh()
            own, surface = materials.of(obj, mesh, read_surface(obj.name, mesh))
        finally:
            obj.to_mesh_clear()
        first = len(slots)
        slots.extend(own)
        return replace(surface, slots=surface.slots.clip(0, len(own) - 1)), first

    instances = read_instances(set(objects), graph, read_piece)
    for index, obj in enumerate(objects):
        report.progress(index / len(objects), obj.name)
        if obj.type == "MESH" and (part := _own_part(obj, root, graph, materials, report)):
            yield replace(part, has_instances=obj in instances)
        if obj in instances:
            yield _instanced_part(obj, instances[obj], slots, root, graph)


def _own_part(obj: Object, root: Object, graph: Depsgraph, materials: Materials, report: Report) -> Part | None:
    evaluated = obj.evaluated_get(graph)
    mesh = evaluated.to_mesh()
    try:
        only_instances = not obj.show_instancer_for_render and (obj.instance_type != "NONE" or obj.particle_systems)
        if mesh is None or not mesh.polygons or only_instances:
            return None
        weights = read_weights(evaluated, mesh, root, report)
        names, surface = materials.of(evaluated, mesh, read_surface(obj.name, mesh))
    finally:
        evaluated.to_mesh_clear()
    if (donor := donor_of(obj, root)) and donor != obj:
        world = np.array(evaluated.matrix_world, float)
        weights = weights_near(surface.positions @ world[:3, :3].T + world[:3, 3], donor, root, graph)
    if is_inside_out(surface):
        surface = rewound(surface)
        report.warn(
            f"The faces of '{obj.name}' point against its custom normals, so they are turned to match. "
            "If the normals are what is wrong, clear them under Object Data > Geometry Data."
        )
    return Part(obj, marks.engine_name(obj), surface, names, weights)


def _instanced_part(
    obj: Object, pieces: list[tuple[tuple[Surface, int], Floats]], slots: list[str], root: Object, graph: Depsgraph
) -> Part:
    """Each instance on a skin gets the weights of the place where it stands."""
    into_object = np.linalg.pinv(np.array(obj.evaluated_get(graph).matrix_world, float))
    surface = joined([(piece, into_object @ world, first) for (piece, first), world in pieces])
    weights = Weights.rigid(len(surface.positions))
    if (donor := donor_of(obj, root)) and instances_follow_skin(obj):
        each = weights_near(np.array([world[:3, 3] for _, world in pieces]), donor, root, graph)
        rows = np.repeat(np.arange(len(pieces)), [len(piece.positions) for (piece, _), _ in pieces])
        weights = replace(each, slots=each.slots[rows], shares=each.shares[rows])
    return Part(obj, marks.engine_name(obj), surface, slots, weights, instanced=True, has_instances=True)


def instances_follow_skin(obj: Object) -> bool:
    """Blender's deforming modifiers pass over the instances that were made before them."""
    kinds = ["ARMATURE"] * (obj.parent_type == "ARMATURE") + [it.type for it in obj.modifiers if it.show_viewport]
    deformed = next((place for place, kind in enumerate(kinds) if kind in ("ARMATURE", *BOUND)), len(kinds))
    return obj.instance_type != "NONE" or not {"NODES", "PARTICLE_SYSTEM"}.isdisjoint(kinds[deformed:])
