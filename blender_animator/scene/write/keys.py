"""Writes pose keys into an action.

Most bones only turn, so a channel that stays at rest gets no curve. Blender leaves an unkeyed channel as the previous
action had it, though, so a channel that one of the rig's actions moves is keyed in all that we build.
"""

from collections.abc import Iterator, Sequence, Set
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ...model import quaternions
from ...model.arrays import Bools, Floats
from ...model.pose import Pose
from .. import marks
from ..columns import column
from ..properties.rigs import actions_of
from ..read.evaluator import REST_CHANNELS
from ..versions import channels_of, curve_maker, ensure_channels, new_fcurve
from .state import data_of

_LINEAR, _QUATERNION = (
    1,
    0,
)  # a key's interpolation and a bone's rotation mode, as foreach_set and foreach_get have them
_FAST = {"FAST"}
_NOISE = 1e-6  # of a turn, a scale or the rig's size: what single precision leaves of no motion at all
_PARTS = {"location": slice(0, 3), "rotation_quaternion": slice(3, 7), "scale": slice(7, 10)}
_REST = np.concatenate([REST_CHANNELS[attribute] for attribute in _PARTS])
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def write_keys(
    action: bpy.types.Action, rig: bpy.types.Object, frames: Floats, names: Sequence[str], pose: Pose
) -> None:
    """Key the named bones of a new action. `pose` is unsheared, shape (frames, bones); `frames` are the scene's."""
    others = {other: channels_of(other, rig) for other in actions_of(rig, left_out=True)}
    keyed = {other: {curve.data_path for curve in bag.fcurves} for other, bag in others.items() if bag}
    wanted = set().union(*keyed.values())

    writer, moved = _Writer(ensure_channels(action, rig), frames), []
    for name, path, values, moves, rests in _channels(rig, names, pose, wanted):
        if not rests:
            moved.append((name, path))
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
        self._spans = spans
        self._new_curve = curve_maker(channels)
        self._start, self._count = float(frames[0]), len(frames)
        points = np.repeat(np.tile(frames.astype(np.float32), (4, 1)), 2, axis=1)
        self._values = points[:, 1::2].T
        # Blender reads a memoryview's layout faster than an array's.
        self._points = [row.data for row in points]
        self._linear = np.full(len(frames), _LINEAR, np.int32).data

    def write(self, bone: str, path: str, values: Floats, moves: Sequence[bool]) -> None:
        """`values` has shape (frames, components)."""
        if any(moves) or not self._spans:
            self._values[:, : values.shape[1]] = values
        for index, first in enumerate(values[0].tolist()):
            keys: Any = self._new_curve(path, index, bone).keyframe_points
            if moves[index] or not self._spans:
                keys.add(self._count)
                keys.foreach_set("co", self._points[index])
                keys.foreach_set("interpolation", self._linear)
                keys.handles_recalc()
                self._spans = True
            else:
                keys.insert(self._start, first, options=_FAST)


def _channels(
    rig: bpy.types.Object, names: Sequence[str], pose: Pose, wanted: Set[str]
) -> Iterator[tuple[str, str, Floats, list[bool], bool]]:
    """Bone, data path, values (frames, components), which components move, and whether all stay at rest.

    Of the channels that stay at rest, only the very first and those whose path is `wanted`.
    """
    wxyz = quaternions.continuous(pose.rotation)[..., [3, 0, 1, 2]]
    wxyz *= np.where(wxyz[0, :, :1] < 0, -1.0, 1.0)
    values = np.concatenate([pose.translation, wxyz, np.einsum("fbii->fbi", pose.stretch)], axis=-1)
    size = float(np.abs(column(data_of(rig).bones, "head_local", 3)).max(initial=0))
    moves, rests = _measured(values, size)
    bones = rig.pose.bones
    others = np.flatnonzero(column(bones, "rotation_mode", dtype=np.int32) != _QUATERNION).tolist()
    modes = {bones[row].name: bones[row].rotation_mode for row in others}
    candidates = ~rests | bool(wanted)
    candidates[:1, 0] = True
    parts, resting = list(_PARTS.items()), rests.tolist()
    for place, kind in np.argwhere(candidates).tolist():
        name, (attribute, part) = names[place], parts[kind]
        mode = modes.get(name) if attribute == "rotation_quaternion" else None
        attribute = _ROTATIONS.get(mode, "rotation_euler") if mode else attribute
        path = f'pose.bones["{bpy.utils.escape_identifier(name)}"].{attribute}'
        if resting[place][kind] and path not in wanted and (place or kind):
            continue
        keys, moving = values[:, place, part], moves[place][part]
        if mode:
            keys, moving = _in_mode(mode, keys), [any(moving)] * 4
        yield name, path, keys, moving, resting[place][kind]


def _measured(values: Floats, size: float) -> tuple[list[list[bool]], Bools]:
    """For each bone of `values` (frames, bones, 10): which components move, and which of `_PARTS` stay at rest."""
    noise = _NOISE * np.repeat([size / 2, 0.5, 1], [3, 4, 3])
    low, high = values.min(axis=0), values.max(axis=0)
    near = np.maximum(high - _REST, _REST - low) <= noise
    rests = np.logical_and.reduceat(near, [part.start for part in _PARTS.values()], axis=1)
    return (high - low > noise).tolist(), rests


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
