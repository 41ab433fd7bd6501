"""Writes pose keys into an action.

Most bones only turn, so a channel that stays at rest gets no curve. Blender leaves an unkeyed channel as the previous
action had it, though, so a channel that one of the rig's actions moves is keyed in all that we build.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ..model import _quaternions as quaternions
from ..model._arrays import Floats
from ..model._pose import Pose
from . import _marks as marks
from ._build_state import data_of
from ._columns import column
from ._rigs import actions_of
from ._stage import REST_CHANNELS
from ._versions import channels_of, ensure_channels, new_fcurve

_LINEAR = 1  # Keyframe.interpolation as foreach_set takes it
_NOISE = 1e-6  # of a turn, a scale or the rig's size: what single precision leaves of no motion at all
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def write_keys(
    action: bpy.types.Action, rig: bpy.types.Object, frames: Floats, names: Sequence[str], pose: Pose
) -> None:
    """Key the named bones of a new action. `pose` is unsheared, shape (frames, bones); `frames` are the scene's."""
    others = {other: channels_of(other, rig) for other in actions_of(rig, left_out=True)}
    keyed = {other: {curve.data_path for curve in bag.fcurves} for other, bag in others.items() if bag}
    wanted = set().union(*keyed.values())

    writer, moved = _Writer(ensure_channels(action, rig), frames), []
    for name, path, values, moves, rests in _channels(rig, names, pose):
        if not rests:
            moved.append((name, path))
        if not rests or path in wanted or not writer.spans:
            writer.write(name, path, values, moves)
    for other, paths in keyed.items():
        if marks.has(other, marks.RATE) and not other.library:
            writer = _Writer(others[other], np.array(other.frame_range), spans=True)
            for name, path in (pair for pair in moved if pair[1] not in paths):
                rest = REST_CHANNELS[path.rpartition(".")[2]]
                writer.write(name, path, np.array([rest]), [False] * len(rest))


class _Writer:
    """Adds curves to one slot. A still curve gets one key, except the first, which gives the action its length."""

    def __init__(self, channels: Any, frames: Floats, spans: bool = False) -> None:
        self.spans = spans
        self._curves, self._groups = channels.fcurves, channels.groups
        self._group_of = {group.name: group for group in self._groups}
        self._points = np.empty((len(frames), 2), np.float32)
        self._points[:, 0] = frames
        self._linear = np.full(len(frames), _LINEAR, np.int32)

    def write(self, bone: str, path: str, values: Floats, moves: Sequence[bool]) -> None:
        """`values` has shape (frames, components)."""
        if bone not in self._group_of:
            self._group_of[bone] = self._groups.new(bone)
        group, points = self._group_of[bone], self._points
        for index, moving in enumerate(moves):
            curve = self._curves.new(path, index=index)
            curve.group = group
            keys = curve.keyframe_points
            if moving or not self.spans:
                points[:, 1] = values[:, index]
                keys.add(len(points))
                keys.foreach_set("co", points.ravel())
                keys.foreach_set("interpolation", self._linear)
                keys.handles_recalc()
                self.spans = True
            else:
                keys.insert(points[0, 0], values[0, index], options={"FAST"})


def _channels(
    rig: bpy.types.Object, names: Sequence[str], pose: Pose
) -> Iterator[tuple[str, str, Floats, list[bool], bool]]:
    """Bone, data path, values (frames, components), which components move, and whether all stay at rest."""
    wxyz = quaternions.continuous(pose.rotation)[..., [3, 0, 1, 2]]
    wxyz *= np.where(wxyz[0, :, :1] < 0, -1, 1)
    size = float(np.abs(column(data_of(rig).bones, "head_local", 3)).max(initial=0))
    kinds = [
        _measured("location", pose.translation, _NOISE * size / 2),
        _measured("rotation_quaternion", wxyz, _NOISE / 2),
        _measured("scale", np.einsum("fbii->fbi", pose.stretch), _NOISE),
    ]
    for place, name in enumerate(names):
        bone = rig.pose.bones[name]
        prefix, mode = bone.path_from_id(), bone.rotation_mode
        for attribute, values, moves, rests in kinds:
            if attribute == "rotation_quaternion" and mode != "QUATERNION":
                turns = _in_mode(mode, values[:, place])
                path = f"{prefix}.{_ROTATIONS.get(mode, 'rotation_euler')}"
                yield name, path, turns, [any(moves[place])] * turns.shape[1], rests[place]
            else:
                yield name, f"{prefix}.{attribute}", values[:, place], moves[place], rests[place]


def _measured(attribute: str, values: Floats, noise: float) -> tuple[str, Floats, list[list[bool]], list[bool]]:
    low, high, rest = values.min(axis=0), values.max(axis=0), REST_CHANNELS[attribute]
    rests = (np.maximum(high - rest, rest - low) <= noise).all(axis=-1)
    return attribute, values, (high - low > noise).tolist(), rests.tolist()


def _in_mode(mode: str, wxyz: Floats) -> Floats:
    """The bone keeps its rotation mode, because its other actions depend on it."""
    if mode == "AXIS_ANGLE":
        sine = np.linalg.norm(wxyz[:, 1:], axis=1, keepdims=True)
        axis = np.where(sine > 1e-12, wxyz[:, 1:] / np.maximum(sine, 1e-12), (0, 1, 0))
        return np.hstack([2 * np.arctan2(sine, wxyz[:, :1]), axis])
    eulers = [Euler((0, 0, 0), mode)]
    for rotation in wxyz.tolist():
        eulers.append(Quaternion(rotation).to_euler(mode, eulers[-1]))
    return np.array(eulers[1:])


def hold_object(action: bpy.types.Action, rig: bpy.types.Object) -> None:
    """Key the armature object where it stands, so that it goes back there after an action that moves it."""
    frame = action.frame_range[0]
    for path in ("location", _ROTATIONS.get(rig.rotation_mode, "rotation_euler"), "scale"):
        for index, value in enumerate(getattr(rig, path)):
            new_fcurve(action, rig, path, index, "Object Transforms").keyframe_points.insert(frame, value)
