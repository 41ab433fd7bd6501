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
from ...model.names import listed
from ...model.skeleton import Skeleton
from ...offline.retarget.bone_map import match_bones
from ...offline.retarget.source import SourceAnimation, limb_span
from ...offline.retarget.transfer import retarget
from ...scene import marks
from ...scene.properties.rigs import actions_of
from ...scene.read.evaluator import edits_applied
from ...scene.sources.bvh import read_bvh
from ...scene.sources.importers import SUFFIXES, is_unnamed, read_takes
from ...scene.versions import fcurves_of
from ...scene.write.armature import armature_skeleton, bones_for
from ...scene.write.character import append_clips, build_actions
from ...scene.write.keys import hold_object
from ...scene.write.layout import pivots_of
from ...scene.write.state import all_or_nothing, data_of
from ..importing import clip_actions

ANIMATION_SUFFIXES = (*SUFFIXES, ".bvh", ".clip")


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
        keyed = (curve.data_path for action in actions_of(rig, left_out=True) for curve in fcurves_of(action, rig))
        travels = any(path.startswith(("location", "rotation_", "scale")) for path in keyed)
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
        pairs = _pairs(rig, target, takes[0].skeleton, path, report)
        takes = [retarget(take, target, pairs) for take in takes]
        takes = [take for take in takes if take.moves or not _rests(take)]
        names = [path.stem] if len(takes) == 1 else [f"{path.stem}_{take.name}" for take in takes]
        clips = [replace(take, name=name).clip() for take, name in zip(takes, names, strict=True)]
        actions = build_actions(rig, target, clips, to_model, report)
    if not actions:
        report.warn(f"{path.name}: skipped, because there is no motion.")
    for action in actions if travels else ():
        hold_object(action, rig)
    return actions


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


def _pairs(rig: Object, target: Skeleton, source: Skeleton, path: Path, report: Report) -> Ints:
    pairs = match_bones(target.names, source.names)
    if (pairs >= 0).sum() < max(0.2 * min(len(target), len(source)), 1):
        raise AnimatorError(
            f"{path.name} was made for another skeleton: its bones are called {listed(source.names[1:], 3)}, and those "
            f"of '{rig.name}' {listed(target.names, 3)}. Rename the bones to match, or choose another armature."
        )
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
    return pairs


def _is_body(bone: bpy.types.Bone) -> bool:
    return bone.use_deform and "Scene Nodes" not in bone.collections
