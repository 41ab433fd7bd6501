"""One mesh object, read in its rest pose."""

from collections.abc import Iterator
from dataclasses import dataclass

from bpy.types import Depsgraph, Object

from ...model.arrays import Floats, Ints
from ...model.errors import Report
from ...model.mesh import Mesh
from .. import marks
from .capture import Origin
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

    def records(self, matrix: Floats, bone: int, skin: tuple[Ints, Floats] | None = None) -> list[tuple[Mesh, Origin]]:
        """A mesh for each material. `matrix` places the vertices, and `skin` holds their joints and weights."""
        records = records_of(self.surface, self.name, self.materials, matrix, bone, skin)
        return [(mesh, Origin(self.source, len(self.surface.positions), corners)) for mesh, corners in records]


def read_parts(
    objects: list[Object], root: Object, graph: Depsgraph, materials: Materials, report: Report
) -> Iterator[Part]:
    """Objects without faces give none."""
    for index, obj in enumerate(objects):
        report.progress(index / len(objects), obj.name)
        evaluated = obj.evaluated_get(graph)
        mesh = evaluated.to_mesh()
        try:
            if mesh is None or not mesh.polygons:
                continue
            surface = read_surface(obj.name, mesh)
            weights = read_weights(evaluated, mesh, root, report)
        finally:
            evaluated.to_mesh_clear()
        if is_inside_out(surface):
            surface = rewound(surface)
            report.warn(
                f"The faces of '{obj.name}' point against its custom normals, so they are turned to match. "
                "If the normals are what is wrong, clear them under Object Data > Geometry Data."
            )
        yield Part(obj, marks.engine_name(obj), surface, materials.of(evaluated, surface.slots), weights)
