"""Writes pose keys into an action."""

from collections.abc import Mapping

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ..model import _quaternions as quaternions
from ..model._arrays import Floats
from ..model._pose import Pose
from ._versions import ensure_channels, new_fcurve

_LINEAR = 1  # Keyframe.interpolation as foreach_set takes it
_STILL = 1e-7  # a channel that moves less than this only holds rounding noise


def write_keys(action: bpy.types.Action, rig: bpy.types.Object, frames: Floats, poses: Mapping[str, Pose]) -> None:
    """Key each named bone's unsheared pose, shape (frames,), at the scene's `frames`.

    Still channels get a key at each end, so that nothing of the previous action lingers when this one is chosen.
    """
    points, linear = np.empty((len(frames), 2), np.float32), np.full(len(frames), _LINEAR, np.int32)
    points[:, 0] = frames
    ends = points[[0, -1]]
    channels = ensure_channels(action, rig)
    for name, pose in poses.items():
        group = channels.groups.new(name)
        bone = rig.pose.bones[name]
        prefix = bone.path_from_id()
        for attribute, values in _channels(bone.rotation_mode, pose):
            path, moves = f"{prefix}.{attribute}", np.ptp(values, axis=0) > _STILL
            for index, moving in enumerate(moves.tolist()):
                keyed = points if moving else ends
                keyed[:, 1] = values[:, index] if moving else values[0, index]
                curve = channels.fcurves.new(path, index=index)
                curve.group = group
                keys = curve.keyframe_points
                keys.add(len(keyed))
                keys.foreach_set("co", keyed.ravel())
                keys.foreach_set("interpolation", linear[: len(keyed)])
                curve.update()


def hold_object(action: bpy.types.Action, rig: bpy.types.Object) -> None:
    """Key the armature object where it stands, so that it goes back there after an action that moves it."""
    rotation = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    frame = action.frame_range[0]
    for path in ("location", rotation.get(rig.rotation_mode, "rotation_euler"), "scale"):
        for index, value in enumerate(getattr(rig, path)):
            new_fcurve(action, rig, path, index, "Object Transforms").keyframe_points.insert(frame, value)


def _channels(mode: str, pose: Pose) -> list[tuple[str, Floats]]:
    return [
        ("location", pose.translation),
        _rotation(mode, quaternions.continuous(pose.rotation)[:, [3, 0, 1, 2]]),
        ("scale", np.einsum("fii->fi", pose.stretch)),
    ]


def _rotation(mode: str, wxyz: Floats) -> tuple[str, Floats]:
    """The bone keeps its rotation mode, because its other actions depend on it."""
    if mode == "QUATERNION":
        return "rotation_quaternion", wxyz if wxyz[0, 0] >= 0 else -wxyz
    if mode == "AXIS_ANGLE":
        sine = np.linalg.norm(wxyz[:, 1:], axis=1, keepdims=True)
        axis = np.where(sine > 1e-12, wxyz[:, 1:] / np.maximum(sine, 1e-12), (0, 1, 0))
        return "rotation_axis_angle", np.hstack([2 * np.arctan2(sine, wxyz[:, :1]), axis])
    eulers = [Euler((0, 0, 0), mode)]
    for rotation in wxyz.tolist():
        eulers.append(Quaternion(rotation).to_euler(mode, eulers[-1]))
    return "rotation_euler", np.array(eulers[1:])
