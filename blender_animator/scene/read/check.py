"""How far a character that was read back from its files is from Blender's own meshes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip_table import skin_matrices
from ...model.curves import CurveKey, CurveKind
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ...model.steps import Steps
from ...offline.clips.root_motion import placement
from ...offline.mesh.shapes import shaped_positions
from .. import marks
from ..properties.export import settings_of
from ..properties.rigs import actions_of
from ..properties.units import model_scale
from ..properties.visibility import is_shown, visibility_curves
from .borrowed_weights import point_tree
from .bystanders import Bystanders, in_world, instance_points, local_points, watch_bystanders
from .capture import RigCapture
from .evaluator import edits_applied, evaluator_for

_BUDGET = 20_000_000  # vertices times frames; past it, frames are skipped evenly
_STATIC_FRAMES = 4


@dataclass(frozen=True)
class Deviation:
    distance: float  # Blender units
    share: float  # of the model's diagonal
    mesh: str
    vertex: int
    bone: str
    clip: str = ""
    frame: float = 0.0
    lacking: tuple[str, ...] = ()  # objects that the clips move, and that aren't in the files
    misshown: str = ""  # a mesh that shows where Blender hides it, or the other way round, and when


def checking_steps(rig: Object, capture: RigCapture, loaded: Character, report: Report) -> Steps[Deviation]:
    """The worst place. Nothing is switched off first, so every loss counts: bendy bones, fifth weights and so on."""
    ruler, defaults = _Ruler(capture, loaded, model_scale(rig)), {it.key: it.default for it in loaded.curves}
    rest = np.broadcast_to(np.eye(4), loaded.skeleton.bind.shape)
    if capture.binding is None:
        return _check_static(rig, ruler, rest if loaded.meshes[0].skinned else loaded.skeleton.bind)
    clips = {clip.name: clip for clip in loaded.clips}
    spans = [span for span in capture.takes if span.name in clips and clips[span.name].frames == len(span.frames)]
    stride = max(1, ruler.count * sum(len(span.frames) for span in spans) / _BUDGET)
    with evaluator_for(rig, hiding=True) as evaluator:
        evaluator.show(ruler.objects)
        if not spans:
            return ruler.measure(rest, evaluator.rest(*capture.rest_at))
        found = []
        for done, span in enumerate(spans):
            skins = skin_matrices(loaded.skeleton, clips[span.name].keys)
            if span.root.moves_keys:
                root_motion = placement(capture.character.skeleton, capture.travelling[span.name])
                skins = _ground_moves(root_motion)[:, None] @ skins
            evaluator.play(span.action)
            count = max(round(len(span.frames) / stride), 2)
            for row in np.linspace(0, len(span.frames) - 1, count).round().astype(int).tolist():
                report.progress(done / len(spans), span.name)
                frame = float(span.frames[row])
                curves = defaults | {key: float(own[row]) for key, own in clips[span.name].curves.items()}
                found.append(ruler.measure(skins[row], evaluator.at(frame), span.name, frame, curves))
                yield
        bystanders = yield from watch_bystanders(evaluator, spans, ruler.objects)
    worst = max(found, key=lambda deviation: deviation.distance)
    misshown = next((each.misshown for each in found if each.misshown), "")
    return replace(worst, lacking=_lacking(bystanders, report), misshown=misshown)


def _check_static(root: Object, ruler: "_Ruler", skin: Floats) -> Deviation:
    """Over the scene's frames too, unless the user has unticked its clips, and so knows that it moves."""
    with edits_applied():
        found = [ruler.measure(skin, bpy.context.evaluated_depsgraph_get())]
    if not actions_of(root, left_out=True):
        scene = bpy.context.scene
        with evaluator_for(root) as evaluator:
            evaluator.show(ruler.objects)
            for frame in np.linspace(scene.frame_start, scene.frame_end, _STATIC_FRAMES).round().tolist():
                found.append(ruler.measure(skin, evaluator.at(frame)))
    return max(found, key=lambda deviation: deviation.distance)


def _lacking(bystanders: Bystanders, report: Report) -> tuple[str, ...]:
    """What the user chose to leave out is only mentioned."""
    wanted = sorted(obj.name for obj in bystanders.moved if settings_of(obj).export_mesh and is_shown(obj))
    if chosen := sorted({obj.name for obj in bystanders.moved} - set(wanted)):
        report.note(f"Moved by the clips, but unticked or hidden, and so not in the files: {listed(chosen)}.")
    if restless := sorted(obj.name for obj in bystanders.restless if is_shown(obj)):
        report.note(f"Moving in the scene whichever clip plays, and not in the files: {listed(restless)}.")
    return tuple(wanted)


def _ground_moves(travel: Floats) -> Floats:
    moves = np.tile(np.eye(4), (len(travel), 1, 1))
    cos, sin = np.cos(travel[:, 2]), np.sin(travel[:, 2])
    moves[:, :2, :2] = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1)
    moves[:, :3, 3] = travel[:, [0, 1, 3]]
    return moves


class _Ruler:
    """Pairs each vertex of the files with the Blender vertex that it came from, through the triangles' corners."""

    def __init__(self, capture: RigCapture, loaded: Character, scale: float) -> None:
        meshes, origins = loaded.meshes, capture.origins
        starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
        corners = np.concatenate([mesh.triangles.ravel() + start for mesh, start in zip(meshes, starts, strict=False)])
        if len(corners) != sum(len(origin.corners) for origin in origins):
            raise AnimatorError(
                f"The mesh file of '{loaded.name}' is not of this model as it is now. Export everything."
            )
        self._counts = {(origin.source, origin.instanced): origin.vertices for origin in origins}
        self._parts = list(self._counts)
        self.objects: Sequence[Object] = list(dict.fromkeys(origin.source for origin in origins))
        owners = np.concatenate(
            [np.full(len(it.corners), self._parts.index((it.source, it.instanced))) for it in origins]
        )
        theirs = np.concatenate([origin.corners for origin in origins])
        ours, first = np.unique(corners, return_index=True)
        self._owners, self._theirs, self.count = owners[first], theirs[first], len(ours)

        positions = np.concatenate([mesh.positions for mesh in meshes])[ours]
        self._points = np.column_stack([positions, np.ones(len(ours))])
        self._meshes, self._ours, self._defaults = (
            meshes,
            ours,
            {it.name: it.default for it in loaded.curves if it.kind is CurveKind.VALUE},
        )
        self._switches = {obj: {it.data_path for it in visibility_curves(obj)} for obj in self.objects}
        self._joints = np.concatenate([m.joints if m.skinned else np.full_like(m.joints, m.bone) for m in meshes])[ours]
        self._weights = np.concatenate([m.weights if m.skinned else np.full_like(m.weights, 0.25) for m in meshes])[
            ours
        ]
        self._names, self._scale = loaded.skeleton.names, scale
        placed = self._placed(loaded.skeleton.bind) if not meshes[0].skinned else positions / scale
        self._size = max(float(np.linalg.norm(np.ptp(placed, axis=0))), 1e-30)

    def _placed(self, skin: Floats) -> Floats:
        blended = np.einsum("vk,vkij->vij", self._weights, skin[:, :3][self._joints])
        return np.einsum("vij,vj->vi", blended, self._points) / self._scale

    def measure(
        self,
        skin: Floats,
        graph: Depsgraph,
        clip: str = "",
        frame: float = 0.0,
        curves: Mapping[CurveKey, float] | None = None,
    ) -> Deviation:
        """`curves` has a value for each of the character's."""
        if curves and any(mesh.shapes for mesh in self._meshes):
            weights = {name: curves[CurveKind.VALUE, name] - default for name, default in self._defaults.items()}
            self._points[:, :3] = np.concatenate([shaped_positions(mesh, weights) for mesh in self._meshes])[self._ours]
        placed, distances, misshown = self._placed(skin), np.zeros(self.count), ""
        instances = instance_points(self.objects, graph)
        for index, (obj, instanced) in enumerate(self._parts):
            evaluated, rows = obj.evaluated_get(graph), self._owners == index
            hidden = {getattr(evaluated, path) for path in self._switches[obj]}
            if (
                clip
                and hidden
                and ((curves or {}).get((CurveKind.VISIBILITY, marks.engine_name(obj)), 1) < 0.5) not in hidden
            ):
                misshown = f"'{obj.name}' in '{clip}' at frame {frame:g}"
            if evaluated.hide_viewport:  # so Blender hasn't posed it
                continue
            world = np.array(evaluated.matrix_world, float)
            points = instances.get(obj, np.zeros((0, 3))) if instanced else in_world(local_points(evaluated), world)
            if len(points) == self._counts[obj, instanced]:
                distances[rows] = np.linalg.norm(placed[rows] - points[self._theirs[rows]], axis=1)
            elif len(points):  # a modifier makes other vertices in this pose
                distances[rows] = _to_nearest(placed[rows], points)
                farthest = np.flatnonzero(rows)[distances[rows].argmax()]
                distances[farthest] = max(distances[farthest], *_to_nearest(points, placed[rows]))
        worst = int(distances.argmax())
        bone = self._names[self._joints[worst, self._weights[worst].argmax()]]
        distance, mesh = float(distances[worst]), self._parts[self._owners[worst]][0].name
        return Deviation(
            distance, distance / self._size, mesh, int(self._theirs[worst]), bone, clip, frame, (), misshown
        )


def _to_nearest(points: Floats, others: Floats) -> list[float]:
    tree = point_tree(others)
    return [tree.find(point)[2] for point in points.tolist()]
