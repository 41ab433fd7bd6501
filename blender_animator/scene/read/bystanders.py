"""What moves in the scene but isn't in the files. It is found by watching, whatever the export took to belong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats
from ...model.steps import Steps
from ..columns import column
from ..properties.visibility import never_renders
from .action_ranges import ActionRange
from .evaluator import RigEvaluator
from .instances import read_instances

_GEOMETRY = ("MESH", "CURVE", "CURVES", "FONT", "META", "SURFACE")
_FRAMES = 8  # of each clip
_POINTS = 200  # of each object
_STILL = 1e-5  # of the object's distance from the origin

Places = dict[Object, Floats]


@dataclass(frozen=True)
class Bystanders:
    moved: dict[Object, str] = field(default_factory=dict)  # by the clips, each with the first clip that does
    restless: set[Object] = field(default_factory=set)  # they move just the same without any clip


def watch_bystanders(
    evaluator: RigEvaluator, takes: Sequence[ActionRange], exported: Collection[Object]
) -> Steps[Bystanders]:
    """Compares frames of each take with the same frames when no clip plays."""
    seen = (obj for obj in bpy.context.view_layer.objects if obj.type in _GEOMETRY or obj.instance_collection)
    others = {obj for obj in seen if obj not in exported and not obj.hide_viewport and not never_renders(obj)}
    found = Bystanders()
    if not others:
        return found
    evaluator.show(others)
    rows = {take: np.unique(np.linspace(0, len(take.frames) - 1, _FRAMES).round().astype(int)) for take in takes}
    evaluator.play(None)
    idle: dict[float, Places] = {}
    for frame in sorted({frame for take in takes for frame in take.frames[rows[take]].tolist()}):
        idle[frame] = _places(others, evaluator.at(frame))
        found.restless.update(_differing(idle[frame], next(iter(idle.values()))))
        yield
    for take in takes:
        evaluator.play(take.action)
        for frame in take.frames[rows[take]].tolist() if len(found.moved) < len(others) else ():
            for obj in _differing(_places(others, evaluator.at(frame)), idle[frame]):
                found.moved.setdefault(obj, take.name)
            yield
    found.restless.difference_update(found.moved)
    return found


def _places(objects: Collection[Object], graph: Depsgraph) -> Places:
    """Some points of each, in the world. What has no faces has none."""
    instances, places = instance_points(objects, graph), {}
    for obj in objects:
        evaluated, points = obj.evaluated_get(graph), instances.get(obj, np.zeros((0, 3)))
        if obj.type == "MESH" and evaluated.data.polygons:  # type: ignore[union-attr]
            is_rigid = not (obj.modifiers or obj.data.shape_keys or obj.parent_type == "ARMATURE")  # type: ignore[union-attr]
            own = np.array(evaluated.bound_box) if is_rigid else local_points(evaluated)
            points = np.concatenate([points, in_world(own, np.array(evaluated.matrix_world, float))])
        places[obj] = points[:: len(points) // _POINTS + 1].copy()
    return places


def _differing(now: Places, then: Places) -> list[Object]:
    return [
        obj
        for obj, points in now.items()
        if points.shape != then[obj].shape
        or np.abs(points - then[obj]).max(initial=0) > _STILL * np.abs(points).max(initial=0)
    ]


def local_points(evaluated: Object) -> Floats:
    return column(evaluated.data.vertices, "co", 3)  # type: ignore[union-attr]


def in_world(points: Floats, world: Floats) -> Floats:
    return points @ world[:3, :3].T + world[:3, 3]


def instance_points(holders: Collection[Object], graph: Depsgraph) -> Places:
    """The vertices of each holder's instances, end to end, in the world."""
    instances = read_instances(holders, graph, local_points)
    return {holder: np.concatenate([in_world(*piece) for piece in pieces]) for holder, pieces in instances.items()}
