"""Adds the takes of other files to a rig."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ...formats.files import require_content
from ...model.arrays import Floats, Ints
from ...model.errors import AnimatorError, Report
from ...model.names import counted, listed
from ...model.skeleton import Skeleton
from ...offline.retarget.bone_map import match_bones
from ...offline.retarget.source import SourceAnimation, limb_span
from ...offline.retarget.transfer import retarget
from ...scene import marks
from ...scene.properties.bone_map import bone_map_of
from ...scene.properties.rigs import actions_of
from ...scene.properties.saved import saved_path
from ...scene.read.evaluator import edits_applied
from ...scene.sources.bvh import read_bvh
from ...scene.sources.importers import SUFFIXES, is_unnamed, read_takes
from ...scene.versions import assign_action, fcurves_of
from ...scene.write.armature import armature_skeleton, bones_for
from ...scene.write.character import append_clips, build_actions
from ...scene.write.keys import hold_object
from ...scene.write.layout import pivots_of
from ...scene.write.state import all_or_nothing, data_of
from ..importing import clip_actions
from .retargeting import retargeting_for

ANIMATION_SUFFIXES = (*SUFFIXES, ".bvh", ".clip")
_AWAY = (
    "Takes that start away from the origin stay there. To play them in a state, turn on Recentre and Face Forward "
    "under Root Motion (--recentre all --face-forward all)."
)


def add_animations(rig: Object, paths: Sequence[Path], report: Report) -> list[Action]:
    """One action for each take, named after its file, after the rig's other clips. A refusal adds none."""
    for path in paths:
        require_file(path, ANIMATION_SUFFIXES)
    if rig.type != "ARMATURE":
        raise AnimatorError(f"'{rig.name}' has no skeleton for {paths[0].name} to move. Start from a rigged character.")
    actions: list[Action] = []
    misfits: dict[str, list[str]] = defaultdict(list)
    with all_or_nothing(), edits_applied():
        bpy.context.view_layer.update()
        travels = _moves_object(rig)
        for done, path in enumerate(paths):
            report.progress(done / len(paths), path.name)
            if path.suffix.lower() == ".clip":
                actions += clip_actions(rig, [path], report)
                continue
            own = Report(notes=report.notes)
            actions += _take_actions(rig, path, travels, own)
            for warning in own.warnings:
                misfits[warning.removeprefix(path.name)].append(path.name if warning.startswith(path.name) else "")
        append_clips(rig, actions)
    # Twenty files from one source have the same faults, which are told once.
    for fault, names in misfits.items():
        report.warn(f"{listed(names)}{fault}" if names[0] else fault)
    return actions


def retarget_again(rig: Object, place: int, report: Report) -> None:
    """Replaces the actions of one of the Bone Map's packs. What used them, and their markers, pass to the new ones."""
    pack = bone_map_of(rig).packs[place]
    old = {(saved_path(row.file), row.take): row.action for row in pack.takes if row.action and row.file}
    if not old:
        raise AnimatorError(f"No action of '{rig.name}' came from {pack.name}. Add its files with Add Animations.")
    paths, before = list(dict.fromkeys(path for path, _ in old)), len(pack.takes)
    for path in paths:
        require_file(path, ANIMATION_SUFFIXES)
    with all_or_nothing(), edits_applied():
        bpy.context.view_layer.update()
        made = [action for path in paths for action in _take_actions(rig, path, _moves_object(rig), report)]
    takes = bone_map_of(rig).packs[place].takes
    new = {(saved_path(row.file), row.take): row.action for row in takes[before:]}
    while len(takes) > before:
        takes.remove(before)
    replaced = [(old[key], new[key]) for key in old if key in new]
    bpy.data.batch_remove(set(made) - {action for _, action in replaced})  # takes that the user had deleted
    for stale, fresh in replaced:
        _replace(rig, stale, fresh)
    report.note(f"Retargeted again: {counted(len(replaced), 'action')}.")


def _replace(rig: Object, stale: Action, fresh: Action) -> None:
    name, is_playing = marks.engine_name(stale), bool(rig.animation_data and rig.animation_data.action == stale)
    for marker in stale.pose_markers:
        fresh.pose_markers.new(marker.name).frame = marker.frame
    for setting in ("use_frame_range", "frame_start", "frame_end", "use_cyclic"):
        setattr(fresh, setting, getattr(stale, setting))
    stale.user_remap(fresh)
    bpy.data.actions.remove(stale)
    fresh.name = name
    marks.keep_name(fresh, name)
    if is_playing:
        assign_action(rig, fresh)


def _moves_object(rig: Object) -> bool:
    keyed = (curve.data_path for action in actions_of(rig, left_out=True) for curve in fcurves_of(action, rig))
    return any(path.startswith(("location", "rotation_", "scale")) for path in keyed)


def require_file(path: Path, suffixes: Sequence[str]) -> None:
    if not path.is_file():
        raise AnimatorError(f"There is no file at {path}. Check the path.")
    if path.suffix.lower() not in suffixes:
        raise AnimatorError(f"{path.name} is not a kind of file that can be used here. Choose {', '.join(suffixes)}.")
    require_content(path)


def _take_actions(rig: Object, path: Path, travels: bool, report: Report) -> list[Action]:
    """`travels` says that other actions move the armature object itself."""
    is_bvh = path.suffix.lower() == ".bvh"
    takes = [read_bvh(path, report).take] if is_bvh else read_takes(path, set(data_of(rig).bones.keys()))
    if any(take.moves for take in takes):  # converters add a still take to every file
        takes = [take for take in takes if take.moves or not is_unnamed(take.name)]
    actions = []
    if takes:
        target, to_model = _target(rig, takes[0].skeleton, travels)
        pairs = match_bones(target.names, takes[0].skeleton.names)
        if retargeting := retargeting_for(rig, target, to_model, takes, pairs, path):
            named = _named(takes, path)
            actions = retargeting.actions(rig, to_model, named, path, report) if named else []
        else:
            _warn_of_misfits(rig, target, takes[0].skeleton, pairs, path, report)
            named = _named([retarget(take, target, pairs) for take in takes], path)
            clips = [replace(take, name=name).clip() for name, take in named.items()]
            actions = build_actions(rig, target, clips, to_model, report)
        if any(map(_starts_away, takes)) and _AWAY not in report.notes:
            report.note(_AWAY)
    if not actions:
        report.warn(f"{path.name}: skipped, because there is no motion.")
    for action in actions if travels else ():
        hold_object(action, rig)
    return actions


def _named(takes: Sequence[SourceAnimation], path: Path) -> dict[str, SourceAnimation]:
    """By the names for their actions, without those that only hold the rest pose."""
    takes = [take for take in takes if take.moves or not _rests(take)]
    return {path.stem if len(takes) == 1 else f"{path.stem}_{take.name}": take for take in takes}


def _starts_away(take: SourceAnimation) -> bool:
    return bool(np.linalg.norm(np.median(take.joints[0, :, :2, 3], axis=0)) > 0.5 * limb_span(take.skeleton))


def _target(rig: Object, source: Skeleton, travels: bool) -> tuple[Skeleton, Floats]:
    """The rig's bones in the file's world, and the matrix that puts them there.

    A character that the user has put aside plays the take where it stands.
    """
    skeleton = armature_skeleton(rig)
    if marks.has(rig.data, marks.VERSION_KEY):
        return skeleton, np.eye(4)
    to_model = np.array(rig.matrix_world, float)
    # A small offset is part of the character: the object of an FBX rig often sits at its hips.
    near = 0.2 * limb_span(replace(skeleton, bind=to_model @ skeleton.bind))
    if not travels and min(np.linalg.norm(to_model[:2, 3] - origin) for origin in (0, source.bind[0, :2, 3])) > near:
        to_model[:2, 3] = 0
    return replace(skeleton, bind=to_model @ skeleton.bind), to_model


def _rests(take: SourceAnimation) -> bool:
    return bool(np.allclose(take.joints[0] @ take.skeleton.inverse_bind, np.eye(4), atol=1e-3))


def _warn_of_misfits(rig: Object, target: Skeleton, source: Skeleton, pairs: Ints, path: Path, report: Report) -> None:
    first = 0 if path.suffix.lower() == ".bvh" else 1  # the armature object of other files needs no partner
    if unused := [name for index, name in enumerate(source.names) if index >= first and index not in pairs]:
        report.warn(f"{path.name}: left out, because '{rig.name}' has no such bones: {listed(unused, 20)}.")
    bones = bones_for(rig, target)
    lacking = (pairs < 0) & ~pivots_of(target)
    if still := [bone.name for bone, lacks in zip(bones, lacking, strict=True) if lacks and _is_body(bone)]:
        report.warn(f"{path.name}: no motion for these bones of '{rig.name}', which stay at rest: {listed(still, 20)}.")
    paired = [rig.pose.bones[bone.name] for bone, pair in zip(bones, pairs, strict=True) if pair >= 0]
    if held := [bone.name for bone in paired if any(c.enabled and c.influence for c in bone.constraints)]:
        report.warn(f"Constraints on {listed(held)} override the added motion. Turn them off to see it as recorded.")


def _is_body(bone: bpy.types.Bone) -> bool:
    return bone.use_deform and "Scene Nodes" not in bone.collections
