"""FBX and glTF files, through Blender's own importers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.skeleton import Skeleton
from ...offline.retarget.source import SourceAnimation
from .. import marks
from ..chatter import quietly
from ..columns import column, matrices
from ..properties.relations import ancestors_of
from ..rate import scene_rate
from ..versions import HAS_NEWER_FBX_IMPORTER, HAS_SLOTS, all_channels, assign_action, fcurves_of, import_fbx
from ..write.armature import armature_skeleton
from ..write.state import Additions, all_or_nothing, data_of, leave_mode, scratch_work
from .default_pose import default_poses, key_default_pose
from .quantised import importable

SUFFIXES = (".fbx", ".glb", ".gltf")

# What programs call a take that nobody named.
_UNNAMED = re.compile(r"mixamo\.com|take ?0*1|unreal take|(anim(ation)?|scene)(_?0+)?|", re.IGNORECASE)


@dataclass
class Loaded:
    """What one file put into the scene."""

    objects: list[Object]
    takes: dict[str, dict[Object, Action]] = field(default_factory=dict)  # by the take's name in the file

    def movers(self) -> set[Object]:
        """The objects whose own transform depends on the take or the frame."""
        pairs = (pair for actions in self.takes.values() for pair in actions.items())
        return {obj for obj, action in pairs if any(_moves(obj, curve) for curve in fcurves_of(action, obj))}

    def takes_of(self, *objects: Object) -> dict[str, dict[Object, Action]]:
        """The takes with keys for the objects or for what they hang from."""
        carriers = {carrier for obj in objects for carrier in (obj, *ancestors_of(obj))}
        keyed = {
            name: {obj: action for obj, action in actions.items() if obj in carriers and _key_times(action, obj).size}
            for name, actions in self.takes.items()
        }
        return {name: actions for name, actions in keyed.items() if actions}


def _moves(obj: Object, curve: bpy.types.FCurve) -> bool:
    if not curve.data_path.startswith(("location", "rotation_", "scale")):
        return False
    values = column(curve.keyframe_points, "co", 2)[:, 1]
    return not np.allclose(values, getattr(obj, curve.data_path)[curve.array_index], rtol=1e-5, atol=1e-5)


def is_unnamed(take: str) -> bool:
    return bool(_UNNAMED.fullmatch(take))


def load_file(path: Path, for_motion: bool = False) -> Loaded:
    """Import into the current scene. An FBX file sets the scene's rate. `for_motion` skips what can be skipped."""
    additions, is_fbx = Additions(), path.suffix.lower() == ".fbx"
    leave_mode()
    try:
        with quietly():
            if is_fbx:
                _import_fbx(path, use_image_search=not for_motion, use_custom_normals=not for_motion)
            else:
                with importable(path) as file, default_poses() as poses:
                    bpy.ops.import_scene.gltf(
                        filepath=str(file), disable_bone_shape=True, import_pack_images=not for_motion
                    )
    except RuntimeError as error:
        cause = next(
            (line for line in reversed(str(error).splitlines()) if line and not line.startswith("Location")), ""
        )
        cause = cause.removeprefix("Error: ")
        raise AnimatorError(f"Blender can't import {path.name} ({cause}). {_way_out(cause, is_fbx)}") from error
    objects = additions.objects()
    takes = _fbx_takes(objects, additions.actions()) if is_fbx else _gltf_takes(objects)
    if is_fbx:
        _make_visible(objects)
    else:
        for actions in takes.values():
            _mark_rate(actions)
            for rig in actions.keys() & poses.keys():
                key_default_pose(rig, actions[rig], poses[rig])
    return Loaded(objects, takes)


def _import_fbx(path: Path, **options: bool) -> None:
    """The older importer goes first, because clips are named as it names them."""
    try:
        with all_or_nothing():
            import_fbx(path, False, **options)
    except RuntimeError:  # as on text, files from before 2011, and an armature that hangs from a bone
        if not HAS_NEWER_FBX_IMPORTER:
            raise
        import_fbx(path, True, **options)


def _way_out(cause: str, is_fbx: bool) -> str:
    if "ASCII" in cause:
        return "Use Blender 4.5 or later, or export it again as binary FBX."
    if "meshopt" in cause:
        return "Run gltfpack without -c, or export it again without meshopt compression."
    if "basisu" in cause:
        return "Run gltfpack without -tc, or export it again with PNG or JPEG images."
    return f"Export it again as {'FBX 2013 or later' if is_fbx else 'glTF 2.0'}."


def _make_visible(objects: list[Object]) -> None:
    """Older exporters write an opaque material in a way that Blender imports with an alpha of 0."""
    for material in {slot.material for obj in objects for slot in obj.material_slots if slot.material}:
        nodes: Any = material.node_tree.nodes if material.node_tree else ()
        for alpha in (node.inputs["Alpha"] for node in nodes if node.type == "BSDF_PRINCIPLED"):
            if not alpha.links and alpha.default_value == 0:
                alpha.default_value = 1


def _fbx_takes(objects: list[Object], actions: list[Action]) -> dict[str, dict[Object, Action]]:
    """The importer makes an action for each object and take, called Object|Take|Layer, or one with a slot each."""
    takes: dict[str, dict[Object, Action]] = defaultdict(dict)
    for action in actions:
        owners = [obj for obj in objects if action.name.startswith(f"{obj.name}|")]
        if owner := max(owners, key=lambda obj: len(obj.name), default=None):
            parts = re.sub(r"\.\d{3}$", "", action.name[len(owner.name) + 1 :]).split("|")
            # Blender's exporter puts the object's name into the take's, and its importer the layer's name after it.
            own = len(parts) > 1 and (parts[0] == re.sub(r"\.\d{3}$", "", owner.name) or len(parts) > 2)
            name = parts[1] if own else parts[0]
            slotted = [obj for obj in objects if _has_slot(action, obj)]
            takes[name if owner not in takes[name] else "|".join(parts)] |= dict.fromkeys(slotted or [owner], action)
        elif owners := [obj for obj in objects if _has_slot(action, obj)]:
            takes[action.name.split("|")[-1]].update(dict.fromkeys(owners, action))
        elif rig := next((obj for obj in objects if obj.type == "ARMATURE" and _keys_bones(action, obj)), None):
            takes[action.name][rig] = action  # the object's name took all the room in the action's
    return takes


def _has_slot(action: Action, obj: Object) -> bool:
    return HAS_SLOTS and any(bag.slot.identifier == f"OB{obj.name}" for bag in all_channels(action))


def _keys_bones(action: Action, rig: Object) -> bool:
    return any(curve.data_path.startswith("pose.bones") for curve in fcurves_of(action, rig))


def _gltf_takes(objects: list[Object]) -> dict[str, dict[Object, Action]]:
    """The importer stashes each animation on a track of its name."""
    takes: dict[str, dict[Object, Action]] = defaultdict(dict)
    for obj in objects:
        for track in reversed(obj.animation_data.nla_tracks) if obj.animation_data else ():
            for strip in track.strips:
                takes[track.name][obj] = strip.action
    return takes


def _key_times(action: Action, obj: Object) -> Floats:
    """The frames of the curve with the most keys."""
    keys = max((curve.keyframe_points for curve in fcurves_of(action, obj)), key=len, default=None)
    return column(keys, "co", 2)[:, 0].astype(float) if keys else np.empty(0)


def _mark_rate(actions: dict[Object, Action]) -> None:
    """glTF times are in seconds. Where the keys sit on a usual rate, sampling at that rate loses nothing."""
    times = [np.r_[_key_times(action, obj), action.frame_range] for obj, action in actions.items()]
    seconds = np.concatenate(times) / scene_rate()
    for rate in (scene_rate(), 30.0, 25.0, 24.0):
        ends, keys = np.array([seconds.min(), seconds.max()]) * rate, seconds * rate * 2  # 60 a second fits 30
        if max(np.abs(frames - np.round(frames)).max() for frames in (ends, keys)) < 0.01:
            for action in actions.values() if rate != scene_rate() else ():
                action[marks.RATE] = rate
            return


def read_takes(path: Path, wanted: set[str]) -> list[SourceAnimation]:
    """The takes of the file's armature, in world space. Leaves nothing in the scene.

    Of several armatures, takes the animated one with the most of the `wanted` bone names.
    """
    with scratch_work():
        loaded = load_file(path, for_motion=True)
        rigs = [obj for obj in loaded.objects if obj.type == "ARMATURE" and data_of(obj).bones]
        if not rigs:
            raise AnimatorError(f"{path.name} holds no skeleton. Export it again with its bones.")
        rig = max(
            rigs,
            key=lambda obj: (
                bool(loaded.takes_of(obj)),
                len(wanted & set(data_of(obj).bones.keys())),
                len(data_of(obj).bones),
            ),
        )
        return sample_takes(rig, loaded.takes_of(rig))


def sample_takes(
    rig: Object, takes: dict[str, dict[Object, Action]], props: Sequence[Object] = ()
) -> list[SourceAnimation]:
    """The joints are the armature object, its bones, then `props`. Leaves them all at rest, with no action.

    The object counts because importers turn a skeleton's top node into it.
    """
    watched, bones = [rig, *props], armature_skeleton(rig)
    saved = {obj: obj.matrix_basis.copy() for each in watched for obj in (each, *ancestors_of(each))}

    def play(actions: dict[Object, Action]) -> None:
        for obj, basis in saved.items():
            assign_action(obj, actions.get(obj))
            obj.animation_data.use_nla = False
            obj.matrix_basis = basis
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()

    sampled = []
    with _scene_of(list(saved)) as scene:
        play({})
        skeleton = Skeleton(
            (re.sub(r"\.\d{3}$", "", rig.name), *bones.names, *(prop.name for prop in props)),
            np.r_[-1, bones.parents + 1, [-1] * len(props)].astype(int),
            _joints(scene, watched, np.zeros(1))[0],
        )
        for name, actions in takes.items():
            ranges = np.array([action.frame_range for action in actions.values()])
            start, end = ranges[:, 0].min(), ranges[:, 1].max()
            rate = next(iter(actions.values())).get(marks.RATE, scene_rate())
            seconds = (end - start) / scene_rate()
            steps = max(round(seconds * rate), 1)
            if seconds and abs(steps - seconds * rate) > 1e-3:
                rate = steps / seconds
            play(actions)
            sampled.append(
                SourceAnimation(name, rate, skeleton, _joints(scene, watched, np.linspace(start, end, steps + 1)))
            )
        play({})
    return sampled


@contextmanager
def _scene_of(objects: list[Object]) -> Iterator[bpy.types.Scene]:
    """A scene of only these objects, so that stepping through frames leaves the user's scene alone."""
    scene = bpy.data.scenes.new("Sampling")
    try:
        for obj in objects:
            scene.collection.objects.link(obj)
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def _joints(scene: bpy.types.Scene, watched: list[Object], frames: Floats) -> Floats:
    """World matrices of the first object, its bones, then the other objects, shape (frames, joints, 4, 4)."""
    rig = watched[0]
    order = [rig.pose.bones.find(bone.name) for bone in data_of(rig).bones]
    worlds, posed = np.empty((len(frames), len(watched), 4, 4)), np.empty((len(frames), len(order), 4, 4))
    for row, frame in enumerate(frames.tolist()):
        whole, part = divmod(round(frame, 4), 1)
        scene.frame_set(int(whole), subframe=part)
        evaluated = [obj.evaluated_get(scene.view_layers[0].depsgraph) for obj in watched]
        worlds[row] = [obj.matrix_world for obj in evaluated]
        posed[row] = matrices(evaluated[0].pose.bones, "matrix")[order]
    return np.concatenate([worlds[:, :1], worlds[:, :1] @ posed, worlds[:, 1:]], axis=1)
