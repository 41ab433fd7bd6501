"""Shape keys as sparse targets. Each is found by moving its slider, so modifiers and vertex groups count."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats, Ints
from ...model.errors import Report
from ...model.mesh import Mesh, Shape
from ...model.steps import Steps
from ...model.vectors import unit
from ..columns import column
from ..versions import playing_fcurves
from .capture import Origin
from .curve_sources import Source, keys_behind, shape_sources, split_property
from .curves import SceneCurves
from .evaluator import change

_LEAST_MOVE = 1e-7  # of the mesh's size: less is rounding
_LEAST_TURN = 1e-4


class _Target(NamedTuple):
    """What `step` units of a shape key do, in the object's own space."""

    name: str
    least: float
    most: float
    step: float
    vertices: Ints
    offsets: Floats
    loops: Ints
    turns: Floats  # added to the loops' normals


@dataclass(frozen=True, eq=False)
class ObjectShapes:
    positions: Floats  # with every shape key at its default
    normals: Floats  # (loops, 3)
    loop_vertices: Ints
    targets: list[_Target] = field(default_factory=list)

    @classmethod
    def of(cls, obj: Object, graph: Depsgraph) -> "ObjectShapes":
        mesh: Any = obj.evaluated_get(graph).data
        loops = column(mesh.loops, "vertex_index", dtype=np.int32)
        return cls(column(mesh.vertices, "co", 3), column(mesh.corner_normals, "vector", 3), loops)

    def onto(self, mesh: Mesh, origin: Origin, matrix: Floats) -> Mesh:
        if not self.targets or origin.vertices != len(self.positions):
            return mesh
        base = self.positions @ matrix[:3, :3].T + matrix[:3, 3]
        vertices, linear = np.zeros(len(mesh.positions), int), matrix[:3, :3]
        vertices[mesh.triangles.ravel()] = origin.corners
        turn = np.linalg.pinv(linear)
        loops = self._loops_of(vertices, mesh.normals, turn)
        before = unit(self.normals[loops] @ turn)
        shapes = []
        for target in self.targets:
            moves, normals = np.zeros(self.positions.shape), self.normals.copy()
            moves[target.vertices] = target.offsets
            normals[target.loops] += target.turns
            rows = np.flatnonzero(moves[vertices].any(axis=1) | np.isin(loops, target.loops))
            offsets, turns = moves[vertices[rows]] @ linear.T, unit(normals[loops[rows]] @ turn) - before[rows]
            if len(rows):
                shapes.append(Shape(*target[:3], rows, offsets / target.step, turns / target.step))
        return replace(mesh, positions=base[vertices], shapes=tuple(shapes))

    def _loops_of(self, vertices: Ints, normals: Floats, turn: Floats) -> Ints:
        """For each, the loop of that vertex whose normal fits best, which tells the two sides of a hard edge apart."""
        order, counts = np.argsort(self.loop_vertices), np.bincount(self.loop_vertices)
        sizes = counts[vertices]
        owners, starts = np.repeat(np.arange(len(vertices)), sizes), sizes.cumsum() - sizes
        choices = order[(counts.cumsum() - counts)[vertices][owners] + np.arange(len(owners)) - starts[owners]]
        fits = np.einsum("ij,ij->i", unit(self.normals[choices] @ turn), normals[owners])
        return choices[np.lexsort((choices, -fits, owners))[starts]]


def read_shapes(
    objects: Sequence[Object], curves: SceneCurves, evaluated: Callable[[], Depsgraph], report: Report
) -> Steps[Mapping[Object, ObjectShapes]]:
    """`evaluated` updates the rest pose. Objects that no shape key can move are left out."""
    followers = {obj: keys for obj in objects if obj.type == "MESH" and (keys := keys_behind(obj))}
    by_curve: dict[str, list[Source]] = defaultdict(list)
    for source in shape_sources(objects):
        by_curve[curves.keys[source.identity][1]].append(source)
    if not by_curve:
        return {}
    with ExitStack() as undo:
        blocks = {it: split_property(it.owner, it.path)[0] for sources in by_curve.values() for it in sources}
        for source, block in blocks.items():
            undo.callback(setattr, block, "value", block.value)
            data: Any = source.owner.animation_data  # type: ignore[attr-defined]
            for curve in (
                (it for it in [*playing_fcurves(data), *data.drivers] if it.data_path == source.path) if data else ()
            ):
                change(curve, "mute", True, undo)
            block.value = curves.defaults[curves.keys[source.identity]]
        graph = evaluated()
        shapes = {obj: ObjectShapes.of(obj, graph) for obj in followers}
        for done, (name, sources) in enumerate(by_curve.items()):
            report.progress(done / len(by_curve), name)
            own = [blocks[source] for source in sources]
            default, low, high = own[0].value, max(it.slider_min for it in own), min(it.slider_max for it in own)
            if not (
                step := max(np.clip([0, 1], low, high) - default, key=abs)
                or max(low - default, high - default, key=abs)
            ):
                continue
            with ExitStack() as back:
                for block in own:
                    change(block, "value", default + step, back)
                graph = evaluated()
                for obj in (obj for obj, keys in followers.items() if any(it.owner in keys for it in sources)):
                    reach = min(it.slider_min for it in own) - default, max(it.slider_max for it in own) - default
                    _add_target(shapes[obj], ObjectShapes.of(obj, graph), (name, *reach, float(step)), obj, report)
            yield
    return shapes


def with_shapes(
    records: Sequence[tuple[Mesh, Origin]], shapes: Mapping[Object, ObjectShapes], matrix: Floats
) -> list[tuple[Mesh, Origin]]:
    """`records` are those of one part, which `matrix` placed."""
    return [
        (shapes[it.source].onto(mesh, it, matrix) if it.source in shapes and not it.instanced else mesh, it)
        for mesh, it in records
    ]


def _add_target(
    base: ObjectShapes, moved: ObjectShapes, about: tuple[str, float, float, float], obj: Object, report: Report
) -> None:
    if not np.array_equal(base.loop_vertices, moved.loop_vertices) or len(base.positions) != len(moved.positions):
        report.warn(
            f"The shape key '{about[0]}' is left out of '{obj.name}', because a modifier makes other vertices when it "
            "is on. Turn off merging, such as a Mirror's, or apply that modifier."
        )
    elif not np.isfinite(moved.positions).all():
        report.warn(f"The shape key '{about[0]}' is left out of '{obj.name}': it is infinite or not a number.")
    elif len(base.loop_vertices):
        offsets, turns = moved.positions.astype(float) - base.positions, moved.normals - base.normals
        vertices = np.flatnonzero(np.abs(offsets).max(axis=1) > _LEAST_MOVE * np.ptp(base.positions, axis=0).max())
        loops = np.flatnonzero(np.abs(turns).max(axis=1) > _LEAST_TURN)
        base.targets.append(_Target(*about, vertices, offsets[vertices], loops, turns[loops]))
