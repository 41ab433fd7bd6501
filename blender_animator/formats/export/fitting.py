"""Makes a character fit the classic files and their limits, or says why it can't."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError, Report
from ...model.mesh import Material
from ...model.names import listed
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from ..classic.materials import stored_name
from ..classic.mesh_reading import with_origin
from ..classic.mesh_writing import weighted
from ..classic.shear import Unfolded, helpers_in, sheared_bones, with_each_mesh, without_helpers
from .options import ExportOptions

_SAME_BIND = 5e-5  # of the skeleton's size, and of a bone's scale


def drawable(character: Character, report: Report) -> Character:
    """With meshes that land in the right place under the engine's shader, and a material for each."""
    for kind, names in (("bones", character.skeleton.names), ("clips", [clip.name for clip in character.clips])):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise AnimatorError(f"{character.name} has two {kind} called {listed(repeated)}. Rename one of them.")
    if empty := [mesh.name for mesh in character.meshes if not len(mesh.triangles)]:
        report.warn(f"The meshes {listed(empty)} have no faces and were left out.")
    character = replace(character, meshes=tuple(mesh for mesh in character.meshes if len(mesh.triangles)))
    character = with_each_mesh(character, lambda mesh: replace(mesh, material=stored_name(mesh.material)))
    materials = {stored_name(material.name): material for material in character.materials}
    materials |= {mesh.material: Material(mesh.material) for mesh in character.meshes if mesh.material not in materials}
    character = replace(character, materials=tuple(materials.values()))
    skeleton = character.skeleton
    if character.clips or any(mesh.skinned for mesh in character.meshes):
        character = with_each_mesh(character, lambda mesh: weighted(mesh, skeleton))
    if character.clips or (len(skeleton) and not any(mesh.skinned for mesh in character.meshes)):
        return character
    # Without clips the engine draws even a skinned mesh by its bone's bind matrix, which must then do nothing.
    skeleton, origin = with_origin(skeleton)
    return with_each_mesh(replace(character, skeleton=skeleton), lambda mesh: replace(mesh, bone=origin))


def check_bone_count(name: str, rig: Unfolded, options: ExportOptions) -> None:
    if len(rig.skeleton) > options.max_bones:
        helpers = f", {rig.helped.sum()} of them helpers for shear" if rig.helped.any() else ""
        raise AnimatorError(
            f"{name} needs {len(rig.skeleton)} bones{helpers}, and the engine holds {options.max_bones}. "
            "Turn off Deform on bones that the game doesn't need, keep fewer attachment bones, "
            "or raise the Bone Limit (--max-bones) if your engine holds more. Runtime Only (--runtime-only) lifts it."
        )


def fitted_clips(character: Character, options: ExportOptions, report: Report) -> list[Clip]:
    """Within the frame limit. A locomotion set keeps long takes whole in its own files, so here they are thinned."""
    most = options.max_frames
    long = [clip for clip in character.clips if clip.frames > most]
    if long and (not character.locomotion or most < 2):
        raise too_many_frames({clip.name: clip.frames for clip in long}, most)
    if long:
        report.warn(
            f"{listed([clip.name for clip in long])} are longer than the engine's {most} frames. Their .clip files "
            "have a lower frame rate. Locomotion is unaffected: the runtime file holds every frame."
        )
    return [_thinned(clip, most) if clip in long else clip for clip in character.clips]


def too_many_frames(long: Mapping[str, int], most: int) -> AnimatorError:
    counts = ", ".join(f"'{name}' has {frames} frames" for name, frames in list(long.items())[:5])
    return AnimatorError(
        f"Clip {counts}{f' and {len(long) - 5} more are too long' if len(long) > 5 else ''}, "
        f"and the engine holds {most} a clip. Shorten or split the action, lower the sample rate, "
        "or raise the Frame Limit (--max-frames) if your engine holds more. Runtime Only (--runtime-only) lifts it."
    )


def _thinned(clip: Clip, frames: int) -> Clip:
    return Clip(clip.name, (frames - 1) / clip.seconds, clip.sample(np.linspace(0, clip.seconds, frames)))


def onto_exported(
    skeleton: Skeleton, clips: Sequence[Clip], exported: Skeleton, mesh: Path, report: Report
) -> tuple[Unfolded, list[Clip]]:
    """The clips for the bones of a .mesh that stays as it is. Its bones that the rig has lost stay at rest."""
    helpers = helpers_in(exported)
    target = without_helpers(exported, helpers)
    places = {name: bone for bone, name in enumerate(skeleton.names)}
    sources = np.array([places.get(name, -1) for name in target.names])
    _check_same_bones(skeleton, target, sources, mesh)
    if unknown := sorted(set(skeleton.names) - set(target.names)):
        report.warn(f"{mesh.name} lacks the bones {listed(unknown)}, so they won't move until you export everything.")
    moved = [replace(clip, keys=_rearranged(clip.keys, sources, target.rest)) for clip in clips]
    helped = ((exported.parents >= 0) & helpers[exported.parents])[~helpers]
    if needy := [target.names[bone] for bone in np.flatnonzero(sheared_bones(target, moved) & ~helped)]:
        raise AnimatorError(f"These clips shear {listed(needy)}, for which {mesh} has no helpers. Export everything.")
    rig = Unfolded.of(target, helped)
    if rig.skeleton.names != exported.names:
        raise AnimatorError(f"The shear helpers in {mesh} have been reordered. Export everything.")
    return replace(rig, skeleton=exported), moved


def _check_same_bones(skeleton: Skeleton, target: Skeleton, sources: np.ndarray, mesh: Path) -> None:
    shared = np.flatnonzero(sources >= 0)
    if not len(shared):
        raise AnimatorError(f"{mesh} has none of this rig's bones. Export everything, or choose another name.")
    ours, theirs = sources[shared], target.parents[shared]
    reparented = skeleton.parents[ours] != np.where(theirs < 0, -1, np.where(sources[theirs] < 0, -2, sources[theirs]))
    gap, size = np.abs(skeleton.bind[ours] - target.bind[shared]), np.abs(target.bind[:, :3, 3]).max()
    scale = np.abs(target.bind[shared, :3, :3]).max(axis=(1, 2))
    moved = (gap[:, :3, :3].max(axis=(1, 2)) > _SAME_BIND * scale) | (
        gap[:, :3, 3].max(axis=1) > _SAME_BIND * size + 1e-7
    )
    if changed := [target.names[bone] for bone in shared[reparented | moved]]:
        raise AnimatorError(
            f"The rest pose or parent of {listed(changed)} differs from that in {mesh}, so new clips would distort it. "
            "Export everything."
        )


def _rearranged(keys: Pose, sources: np.ndarray, rest: Pose) -> Pose:
    pose, lost = keys[:, np.maximum(sources, 0)], sources < 0
    pose.translation[:, lost], pose.rotation[:, lost] = rest.translation[lost], rest.rotation[lost]
    pose.stretch[:, lost] = rest.stretch[lost]
    return pose
