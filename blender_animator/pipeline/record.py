"""Record to Action: plays the preview's run again, frame by frame, and keys it."""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Matrix

from ..model.arrays import Floats
from ..model.clip import Clip
from ..model.errors import AnimatorError, Report
from ..model.pose import Pose
from ..preview.playback import playback_of
from ..preview.player import Change, Playback, Step
from ..runtime.animator import Animator
from ..runtime.attachments import world_transforms
from ..runtime.evaluate import local_pose
from ..scene.properties.export import clip_settings, set_clip_order
from ..scene.properties.rigs import actions_of
from ..scene.properties.units import model_scale, model_unit
from ..scene.rate import scene_rate
from ..scene.versions import assign_action
from ..scene.write.action import build_action
from ..scene.write.puppet import is_driven, puppet_of

_SAME_TIME = 1e-9


def record_action(rig: bpy.types.Object, name: str, last_seconds: float, report: Report) -> bpy.types.Action:
    """Key the end of the watched instance's run, and make that the active action of the rig or of a free copy."""
    playback = playback_of(rig)
    if playback is None:
        raise AnimatorError(f"'{rig.name}' has no run to record. Press Preview, play with its parameters, then record.")
    clip, start = _clip_of(playback, name, last_seconds, report)
    to_model = np.diag([model_scale(rig)] * 3 + [1]) @ np.array(rig.matrix_world)
    keyed = puppet_of(rig, name) if is_driven(rig) else rig
    others = actions_of(rig, left_out=True)
    bones = len(keyed.pose.bones)
    action = build_action(keyed, playback.character.skeleton, clip, to_model)
    if added := len(keyed.pose.bones) - bones:
        report.note(f"Some poses shear, so '{keyed.name}' got {added} helper bones. They are never exported.")
    for owner in {rig, keyed}:  # it is a take to render, not one more clip for the game
        set_clip_order(owner, [*others, action] if owner == rig else [action])
        clip_settings(owner, action).export = False
    if (data := keyed.animation_data) and data.action:
        data.action.use_fake_user = True  # or it could be lost on saving
    assign_action(keyed, action)
    if keyed != rig:
        start[:3, 3] /= model_unit(rig)
        keyed.matrix_world = Matrix(start.tolist()) @ rig.matrix_world
        report.note(f"Constraints or drivers would overrule the keys on '{rig.name}', so '{keyed.name}' plays them.")
    report.note(f"Recorded {clip.frames} frames as the action '{action.name}'.")
    return action


def _clip_of(playback: Playback, name: str, last_seconds: float, report: Report) -> tuple[Clip, Floats]:
    """The run at the scene's rate, and the instance's place (4, 4) at the start of it. Travel goes to the roots."""
    if playback.driver:
        return playback.driver.recording(name, scene_rate(), last_seconds), np.eye(4)
    rate, total = scene_rate(), math.fsum(it.seconds for it in playback.history if isinstance(it, Step))
    last = math.floor(total * rate + 1e-6)
    first = max(last - round(last_seconds * rate), 0)
    if last <= first:
        raise AnimatorError("The preview has not played for a whole frame yet. Let it play, then record.")
    poses: list[Floats] = []
    places = []
    for animator in _replay(playback, np.arange(first, last + 1) / rate, report):
        report.progress(len(poses) / (last + 1 - first), name)
        # Always bone by bone: a mix of matrices shears, which Blender's bones can't do.
        poses.append(local_pose(animator.stepper.clips, animator.stepper.samples(), np.zeros(1, int)).matrices()[0])
        places.append(world_transforms(animator.positions, animator.headings)[0])
    local, roots = np.array(poses, float), playback.character.skeleton.parents < 0
    local[:, roots] = (np.linalg.inv(places[0]) @ np.array(places))[:, None] @ local[:, roots]
    return Clip(name, rate, Pose.from_matrices(local)), places[0]


def _replay(playback: Playback, times: Floats, report: Report) -> Iterator[Animator]:
    """The watched instance at each of `times`. The rules don't depend on the step size, so any steps will do."""
    animator, known = playback.watched_at_start(), {parameter.name for parameter in playback.parameters}
    changes, now = [], 0.0
    for entry in playback.watched_history():
        if isinstance(entry, Step):
            now += entry.seconds
        elif entry.name not in known:
            report.warn(f"'{entry.name}' was renamed or removed during the run, so its changes are not recorded.")
        elif entry.instance in (None, playback.watched):
            changes.append((now, entry))
    changes.reverse()
    for time in times.tolist():
        while changes and changes[-1][0] < time - _SAME_TIME:
            _apply(animator, *changes.pop())
        animator.step(max(time - animator.time, 0))
        yield animator


def _apply(animator: Animator, time: float, change: Change) -> None:
    if time > animator.time + _SAME_TIME:  # changes made together must be seen together
        animator.step(time - animator.time)
    animator.set(change.name, change.value)
