"""A rig with its meshes and actions as a Character."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError, Report
from ...model.mesh import Mesh
from ...model.names import listed
from ...model.skeleton import Skeleton
from ...model.steps import Steps, finish, part_of
from ...offline.clips.root_motion import placed
from .. import marks
from ..properties.export import require_known_version, settings_of
from ..properties.hidden_model import drawn_or_hidden
from ..properties.relations import ancestors_of
from ..properties.rigs import actions_of, is_imported
from .action_ranges import ActionRange, Track, rows_of, takes_to_read, tracks_of
from .atlas import with_single_material
from .borrowed_weights import donor_of
from .capture import Origin, RigCapture
from .carriers import RIG, Carrier, bones_behind, carrier_of, carriers_behind, moves_by_itself
from .curves import read_curves, reread_curves
from .evaluator import RigEvaluator, evaluator_for
from .joints import Binding, Joint, Rest, bind_joints
from .keyed_motion import AnyMotion
from .keys import able_parents, direct_keys, local_keys
from .losses import warn_of_mesh, warn_of_model
from .lost_motion import warn_of_clips
from .materials import Materials
from .parts import Part, read_parts
from .root import needed_root
from .sampling import sample_takes
from .shapes import read_shapes, with_shapes
from .static import read_static, sockets_of
from .weights import skin_of

Vetting = Callable[[Sequence[ActionRange]], None]  # may refuse the takes before they are sampled


def read_character(rig: Object, report: Report) -> Character:
    """`rig` is an armature or the root of a model without one. The result has no graph. Blender is left as it was."""
    return finish(capture_steps(rig, report)).character


def capture_steps(
    rig: Object, report: Report, vet: Vetting = lambda _takes: None, looks: Report | None = None
) -> Steps[RigCapture]:
    """`read_character` in steps. Closing the generator early also leaves Blender as it was.

    What engine materials lose is told to `looks`, if that is given.
    """
    require_known_version(rig)
    bpy.context.view_layer.update()  # a new armature has no pose until then
    marks.require_known_marks(rig)
    materials = Materials(looks or report)
    if rig.pose or actions_of(rig):
        capture = yield from _rig_steps(rig, report, vet, materials)
    else:
        capture = read_static(rig, report, materials)
    warn_of_model(rig, report)
    warn_of_clips(rig, capture.takes, report)
    settings = settings_of(rig)
    if settings.single_material:
        return replace(capture, character=with_single_material(capture.character, settings.atlas_size, looks or report))
    return capture


def _rig_steps(rig: Object, report: Report, vet: Vetting, materials: Materials) -> Steps[RigCapture]:
    spans = takes_to_read(rig, actions_of(rig))  # while the NLA is still the user's
    vet(spans)
    objects = drawn_or_hidden(rig)
    curves = yield from read_curves(rig, objects, spans, part_of(report, 0, 0))
    objects = curves.ever_shown(objects, report)
    with evaluator_for(rig) as evaluator:
        carriers = {obj: carrier_of(obj, rig, evaluator.driven) for obj in objects}
        joined = _joined_bones(evaluator, objects)
        nodes = [] if rig.pose else _moving_nodes(evaluator, objects)
        sockets = [] if rig.pose else sockets_of(rig)
        free = list(
            dict.fromkeys([*(it for it in objects if carriers[it].kind == "OBJECT"), *joined, *nodes, *sockets])
        )
        always, sampled = _choose_bones(rig, objects, free, report) if rig.pose else ([], [])
        motion = (yield from sample_takes(evaluator, spans, sampled, free, part_of(report, 0, 0.7))) if spans else None
        rest_at = _where_to_rest(spans, motion) if motion else (None, bpy.context.scene.frame_start)

        evaluator.show([*objects, *free])
        graph = evaluator.rest(*rest_at)
        rest = _rest_of(rig, sampled, free, graph, motion)
        parts = []
        for part in read_parts(objects, rig, graph, materials, part_of(report, 0.7, 0.9)):
            parts.append(part)
            yield
        worlds = {obj: rest.objects.get(obj.name_full, _world(obj, graph)) for obj in objects}
        shapes = yield from read_shapes(objects, curves, lambda: evaluator.at(rest_at[1]), part_of(report, 0.9, 0.9))

    homes = {obj.name_full: carriers_behind(obj, rig) + [RIG] * (not rig.pose) for obj in free}
    own_joints = [RIG] * (not rig.pose)
    for node in nodes:
        own_joints.append(rest.simplest(Carrier.of(node), own_joints, motion))
    joints = dict(zip(parts, _joints_of(rig, parts, carriers, homes, rest, motion, own_joints), strict=True))
    used = [Joint(None, carrier) for carrier in (*own_joints, *map(Carrier.of, sockets))]
    used += [joint for of_part in joints.values() for joint in of_part.values()]
    skeleton, binding = bind_joints(rig, rest, ({rig: always} if rig.pose else {}) | joined, used, homes, report)
    records = []
    for part in parts:
        warn_of_mesh(part, rig, joints[part], report)
        matrix = np.diag([binding.scale] * 3 + [1]) @ worlds[part.source]
        records += with_shapes(_skinned(part, joints[part], matrix, binding), shapes, matrix)

    clips: dict[str, Clip] = {}
    if motion:
        if (keys := direct_keys(skeleton, binding, motion, spans)) is None:
            model = binding.model(motion)
            skeleton = _with_able_parents(skeleton, model, report)
            keys = yield from local_keys(skeleton, model, spans, part_of(report, 0.9, 1))
        clips = {
            span.name: Clip(span.name, span.rate, own, root=span.root, curves=curves.by_clip.get(span.name, {}))
            for span, own in zip(spans, keys, strict=True)
        }
    final = tuple(placed(skeleton, clips[span.name]) for span in spans)
    character = Character(marks.engine_name(rig), skeleton, tuple(mesh for mesh, _ in records), materials.all(), final)
    return RigCapture(curves.onto(character), [origin for _, origin in records], spans, clips, rest_at, binding, curves)


def reread_clip(rig: Object, capture: RigCapture, action: Action, report: Report) -> Clip:
    """One action again, on the capture's skeleton. Read it all again once bones or objects change."""
    binding, skeleton = capture.binding, capture.character.skeleton
    objects = {obj.name_full: obj for obj in bpy.data.objects}
    (span,) = takes_to_read(rig, [action])
    with evaluator_for(rig) as evaluator:
        free = [objects[it] for it in binding.rest.objects if isinstance(it, str) and it in objects] if binding else []
        bones = rig.pose.bones.keys() if rig.pose else ()
        if not binding or set(binding.rest.bones) - set(bones) or binding.rest.objects.keys() - set(tracks_of(free)):
            raise AnimatorError(f"'{rig.name}' has changed since it was baked. Bake it again.")
        motion = finish(sample_takes(evaluator, [span], list(binding.rest.bones), free, report))
    direct = direct_keys(skeleton, binding, motion, [span])
    (keys,) = direct or finish(local_keys(skeleton, binding.model(motion), [span], part_of(report, 1, 1)))
    curves = finish(reread_curves(rig, drawn_or_hidden(rig), span, capture.curves))
    return placed(skeleton, Clip(span.name, span.rate, keys, root=span.root, curves=curves))


def _joined_bones(evaluator: RigEvaluator, objects: Sequence[Object]) -> dict[Object, list[str]]:
    """The other armatures that move the model's meshes, each with the bones that are exported in any case."""
    rig, choice = evaluator.rig, settings_of(evaluator.rig).bones
    skins = {skin_of(donor, rig) for obj in objects if (donor := donor_of(obj, rig))}
    holders = {above for obj in objects for above in ancestors_of(obj)} - {*evaluator.cast.controls, *ancestors_of(rig)}
    return {
        armature: [
            bone.name
            for bone in armature.data.bones  # type: ignore[union-attr]
            if choice == "ALL" or (choice == "DEFORM" and bone.use_deform and armature in skins)
        ]
        for armature in evaluator.cast.armatures
        if armature != rig and armature in skins | holders
    }


def _moving_nodes(evaluator: RigEvaluator, objects: Sequence[Object]) -> list[Object]:
    """In a model without an armature, the objects that move themselves or what hangs from them. Parents come first."""
    outside = {evaluator.rig, *ancestors_of(evaluator.rig)}
    links = dict.fromkeys(link for obj in objects for link in reversed([obj, *ancestors_of(obj)]))
    return [it for it in links if it not in outside and not it.pose and (it in evaluator.driven or moves_by_itself(it))]


def _choose_bones(
    rig: Object, objects: Sequence[Object], free: Sequence[Object], report: Report
) -> tuple[list[str], list[str]]:
    """The bones that are exported in any case, and all that may turn out to be needed."""
    settings, bones = settings_of(rig), rig.data.bones  # type: ignore[union-attr]
    kept = [each.bone for each in settings.kept_bones if each.bone]
    if missing := [name for name in kept if name not in bones]:
        report.warn(
            f"'{rig.name}' has no bone for the attachment point {listed(missing)}. Choose it again under Export."
        )
    kept.append(needed_root(rig, report))
    real = [bone for bone in bones if bone.get(marks.HELPER) is None]
    choice = settings.bones
    if not objects and (choice == "WEIGHTED" or not any(bone.use_deform for bone in real)):
        choice = "ALL"
    always = [
        bone.name
        for bone in real
        if choice == "ALL" or bone.name in kept or (choice == "DEFORM" and (bone.use_deform or is_imported(bone)))
    ]
    needed = {*always, *(name for obj in (*objects, *free) for name in bones_behind(obj, rig))}
    return always, [bone.name for bone in bones if bone.use_deform or bone.name in needed]


def _where_to_rest(spans: Sequence[ActionRange], motion: AnyMotion) -> tuple[Action, float]:
    """A keyed armature object rests where most clips start, so that the current frame makes no difference."""
    starts = []
    for span, rows in sorted(zip(spans, rows_of(spans), strict=True), key=lambda pair: pair[0].name):
        row = _first_whole(motion.rig[rows])
        starts.append((span.action, float(span.frames[row]), motion.rig[rows][row]))
    places = [np.round(matrix, 5).tolist() for *_, matrix in starts]
    best = max(range(len(starts)), key=lambda i: (np.linalg.det(starts[i][2]) != 0, places.count(places[i])))
    return starts[best][:2]


def _first_whole(matrices: Floats) -> int:
    """The first of (frames, 4, 4) matrices, unless it has shrunk away; then the largest."""
    volumes = np.abs(np.linalg.det(matrices))
    return 0 if volumes[0] > 1e-3 * volumes.max() else int(volumes.argmax())


def _world(obj: Object, graph: Depsgraph) -> Floats:
    return np.array(obj.evaluated_get(graph).matrix_world, float)


def _rest_of(
    rig: Object, bones: Sequence[str], free: Sequence[Object], graph: Depsgraph, motion: AnyMotion | None
) -> Rest:
    world = _world(rig, graph)
    if not np.linalg.det(world):
        raise AnimatorError(f"'{rig.name}' is scaled to nothing. Give the object and its parents a size.")
    objects: dict[Track, Floats] = {}
    for obj in free:
        choices = np.concatenate([_world(obj, graph)[None], *([motion.objects[obj.name_full]] if motion else [])])
        objects[obj.name_full] = place = choices[_first_whole(choices)]
        for bone in obj.pose.bones if obj.pose else ():
            objects[obj.name_full, bone.name] = place @ np.array(bone.bone.matrix_local, float)
    return Rest(world, {name: np.array(rig.pose.bones[name].bone.matrix_local, float) for name in bones}, objects)


def _joints_of(
    rig: Object,
    parts: Sequence[Part],
    carriers: Mapping[Object, Carrier],
    homes: Mapping[str, Sequence[Carrier]],
    rest: Rest,
    motion: AnyMotion | None,
    known: Sequence[Carrier],
) -> Iterator[dict[str | None, Joint]]:
    """For each part, the joint that stands for each bone that it has weights on. The `known` carriers have joints."""
    seen = dict.fromkeys(known)
    for part in parts:
        skin = part.weights.armature
        armature = skin.name_full if skin and skin != rig else ""
        near = [Carrier.of(skin)] if armature else []
        near += [each for each in homes.get(part.source.name_full, ()) if each.kind == "BONE" and rest.knows(each)]
        carrier = rest.simplest(carriers[part.source], [*near, RIG, *seen], motion)
        seen[carrier] = None
        bones = part.weights.used(part.surface.vertices)
        yield {bone: Joint.following(carrier) if bone is None else Joint(bone, carrier, armature) for bone in bones}


def _skinned(
    part: Part, joints: Mapping[str | None, Joint], matrix: Floats, binding: Binding
) -> list[tuple[Mesh, Origin]]:
    weights = part.weights
    places = np.array([binding.joints.index(joints[bone]) if bone in joints else 0 for bone in weights.bones])
    skin = np.where(weights.shares > 0, places[weights.slots], 0), weights.shares
    # An engine that draws the model without clips multiplies by this bone's bind matrix.
    bone = int(np.abs(binding.bind - np.eye(4)).max(axis=(1, 2)).argmin())
    return part.records(matrix, bone, skin)


def _with_able_parents(skeleton: Skeleton, model: Floats, report: Report) -> Skeleton:
    parents = able_parents(skeleton, model)
    if moved := [skeleton.names[bone] for bone in np.flatnonzero(parents != skeleton.parents)]:
        report.note(f"Attached further up, because they stay while their parents shrink away: {listed(moved)}.")
    return replace(skeleton, parents=parents)
