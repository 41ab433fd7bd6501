"""Objects without an armature as a static model."""

import bpy
import numpy as np
from bpy.types import Object

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import distinct_as_blender
from ...model.skeleton import Skeleton, invert
from ...model.steps import finish
from .. import marks
from ..properties.relations import ancestors_of
from ..properties.rigs import drawn_of, followers_of, is_imported
from ..properties.units import model_scale
from .capture import RigCapture
from .curves import read_curves
from .evaluator import edits_applied
from .joints import unscaled
from .losses import warn_of_instances
from .materials import Materials
from .parts import read_parts
from .shapes import read_shapes, with_shapes


def read_static(root: Object, report: Report, materials: Materials) -> RigCapture:
    """Transforms go into the vertices, because some shaders leave the bone's matrix out for normals.

    The nodes of an imported model stay bones, with their meshes in their space. Empties become attachment points.
    """
    drawn = [obj for obj in drawn_of(root) if not obj.hide_viewport]  # with no clips, nothing will show it
    curves = finish(read_curves(root, drawn, (), report))
    with edits_applied():
        graph = bpy.context.evaluated_depsgraph_get()
        parts = list(read_parts(drawn, root, graph, materials, report))
        if not parts:
            raise AnimatorError(
                f"'{root.name}' has no visible mesh with faces. Show its meshes, or select another model."
            )
        objects = (root, *root.children_recursive, *(part.source for part in parts), *sockets_of(root))
        worlds = {obj: np.array(obj.evaluated_get(graph).matrix_world, float) for obj in objects}
        shapes = finish(read_shapes(drawn, curves, bpy.context.evaluated_depsgraph_get, report))
    scale = model_scale(root)
    scaling = np.diag([scale, scale, scale, 1])
    nodes = [obj for obj in worlds if is_imported(obj) and np.linalg.det(worlds[obj])]
    nodes.sort(key=lambda obj: max((each.get(marks.FILE_ORDER, -1), each == obj) for each in (obj, *ancestors_of(obj))))
    places = {obj: index for index, obj in enumerate(nodes)}
    holders = [_nearest(places, part.source, *ancestors_of(part.source)) for part in parts]
    rows = [(marks.engine_name(obj), _nearest(places, *ancestors_of(obj)), worlds[obj]) for obj in nodes]
    if -1 in holders:
        holders = [len(rows) if holder < 0 else holder for holder in holders]
        rows.append((marks.engine_name(root), -1, np.eye(4)))
    sockets = [obj for obj in sockets_of(root) if obj not in places]
    rows += [(obj.name, _nearest(places, *ancestors_of(obj)), unscaled(worlds[obj])) for obj in sockets]

    names, parents, binds = zip(*rows, strict=True)
    skeleton = Skeleton(distinct_as_blender(names), np.array(parents), scaling @ np.array(binds) @ invert(scaling))
    records = []
    for part, bone in zip(parts, holders, strict=True):
        warn_of_instances(part, report)
        matrix = skeleton.inverse_bind[bone] @ scaling @ worlds[part.source]
        records += with_shapes(part.records(matrix, bone), shapes, matrix)
    meshes, origins = zip(*records, strict=True)
    return RigCapture(curves.onto(Character(marks.engine_name(root), skeleton, meshes, materials.all())), origins)


def sockets_of(root: Object) -> list[Object]:
    """The empties that hold nothing, for a game to attach things to."""
    empties = (obj for obj in followers_of(root) if obj.type == "EMPTY" and obj != root)
    return [obj for obj in empties if not (obj.children or obj.instance_collection)]


def _nearest(places: dict[Object, int], *line: Object) -> int:
    return next((places[obj] for obj in line if obj in places), -1)
