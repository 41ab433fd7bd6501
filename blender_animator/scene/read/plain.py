"""Plain keyframed rigs, posed in numpy. That is many times faster than stepping the scene."""

from collections.abc import Container, Sequence
from itertools import compress, repeat
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.skeleton import invert
from ...model.vectors import unit
from ..columns import column, matrices
from ..properties.relations import ancestors_of
from ..versions import has_one_strip
from .action_ranges import ActionRange
from .carriers import hangs_rigidly, has_constraints, moves_by_itself
from .evaluator import REST_CHANNELS
from .fcurves import sample_curves
from .keyed_motion import LOCATION, ROTATION, SCALE, KeyedMotion, basis_matrices

_CELLS = SCALE.stop  # of one bone
_ROTATION_CHANNELS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_UNUSED, _UNKNOWN = -1, -2  # in place of a cell: a transform that changes nothing, and any other property


def is_plain(rig: Object, driven: Container[object] = ()) -> bool:
    """Whether nothing but keys on transforms moves the rig. In doubt it says no. Clips have slots for the `driven`."""
    if not rig.pose:
        return False
    own, data = rig.animation_data, rig.data.animation_data
    deltas = [name for name, rest in REST_CHANNELS.items() if tuple(getattr(rig, f"delta_{name}", rest)) != rest]
    return (
        not (own and own.drivers)
        and not (data and (data.drivers or data.action or data.nla_tracks))
        and rig.data not in driven
        and not has_constraints(rig)
        and not deltas
        and all(hangs_rigidly(obj) for obj in (rig, *ancestors_of(rig)))
        and not any(obj in driven or moves_by_itself(obj) for obj in ancestors_of(rig))
        and not any(bone.constraints for bone in rig.pose.bones)
        and all(
            bone.inherit_scale == "FULL" and bone.use_inherit_rotation and bone.use_local_location
            for bone in rig.data.bones  # type: ignore[union-attr]
        )
    )


class PlainRig:
    """A rig that `is_plain`, as it stands now, and a table of its channels over `frames` frames.

    The table has a row for each cell of each bone that matters, then the object's.
    """

    def __init__(self, rig: Object, chosen: Sequence[str], frames: int) -> None:
        bones = rig.pose.bones
        places = {name: index for index, name in enumerate(chosen)}
        owners: list[Any] = [bones[name] for name in chosen]
        for bone in owners:  # it grows by the bones that they hang from
            if bone.parent and bone.parent.name not in places:
                places[bone.parent.name] = len(owners)
                owners.append(bone.parent)
        owners.append(rig)
        self._rig = rig
        self._parents = [places[bone.parent.name] if bone.parent else -1 for bone in owners[:-1]]
        self._modes = [owner.rotation_mode for owner in owners]
        data = rig.data.bones  # type: ignore[union-attr]
        rest = np.concatenate([matrices(data, "matrix_local")[list(map(data.find, places))], np.eye(4)[None]])
        self._offsets = invert(rest[self._parents]) @ rest[:-1]
        self._above = np.eye(4)
        for obj in (rig, *ancestors_of(rig)):
            if obj.parent:
                self._above = np.array(obj.parent.matrix_basis, float) @ obj.matrix_parent_inverse @ self._above

        prefixes = {bone: bone.path_from_id() + "." for bone in bones} | {rig: ""}
        paths = [prefix + channel for prefix in prefixes.values() for channel in REST_CHANNELS]
        self._paths = {path: index for index, path in enumerate(paths)}
        # For each path and array index. The last row and column stand for all others.
        self._cells = np.full((len(paths) + 1, 5), _UNKNOWN)
        for index, values in enumerate([*REST_CHANNELS.values()] * len(prefixes)):
            self._cells[index, : len(values)] = _UNUSED
        defaults = np.zeros(len(owners) * _CELLS)
        for row, owner in enumerate(owners):
            for channel, first in _channels_in_use(owner).items():
                values = getattr(rig, channel)[:] if owner is rig else REST_CHANNELS[channel]
                cells = np.arange(len(values)) + row * _CELLS + first
                self._cells[self._paths[prefixes[owner] + channel], : len(values)], defaults[cells] = cells, values
        self._table = np.repeat(defaults[:, None], frames, axis=1)

    def read(self, take: ActionRange, rows: slice) -> bool:
        """Put the take into those frames of the table, unless its action does more than we can work out here."""
        playing = self._curves(take)
        if playing is None:
            return False
        cells, curves = playing
        self._table[cells, rows] = sample_curves(curves, take.frames)
        return True

    def motion(self) -> KeyedMotion:
        """Ask once, after the last `read`: the table becomes the motion's."""
        bases = self._table.reshape(len(self._modes), _CELLS, -1)
        for basis, mode in zip(bases, self._modes, strict=True):
            basis[ROTATION] = _rotations(basis[ROTATION].T, mode).T
        return KeyedMotion(self._above @ basis_matrices(bases[-1]), bases[:-1], self._parents, self._offsets)

    def _curves(self, take: ActionRange) -> tuple[Ints, list[FCurve]] | None:
        """The cells in the table that are keyed, and their curves."""
        if take.roles is None:
            return None
        if (channels := take.roles.get(self._rig)) is None:
            return np.zeros(0, int), []
        if not has_one_strip(channels.id_data) or column(channels.groups, "mute", dtype=bool).any():
            return None
        curves = channels.fcurves[:]
        muted, empty, valid = (column(channels.fcurves, name, dtype=bool) for name in ("mute", "is_empty", "is_valid"))
        indices = column(channels.fcurves, "array_index", dtype=np.int32)
        paths = take.paths[self._rig]
        cells = self._cells[np.fromiter(map(self._paths.get, paths, repeat(-1)), int), np.minimum(indices, 4)]
        sounding = ~(muted | empty)
        doubtful = sounding & (cells == _UNKNOWN) | ~valid
        if not all(self._is_idle(paths[row]) for row in np.flatnonzero(doubtful).tolist()):
            return None
        playing = sounding & (cells >= 0)
        return cells[playing], list(compress(curves, playing.tolist()))

    def _is_idle(self, path: str) -> bool:
        """Whether it is a custom property, which only a driver could use, or something that isn't there."""
        try:
            self._rig.path_resolve(path)
        except ValueError:
            return True
        return path.endswith('"]')


def _channels_in_use(owner: Any) -> dict[str, int]:
    """Those that move a pose bone or an object, each with its first cell."""
    channels = {_ROTATION_CHANNELS.get(owner.rotation_mode, "rotation_euler"): ROTATION.start, "scale": SCALE.start}
    connected = not isinstance(owner, Object) and owner.bone.use_connect
    return channels if connected else channels | {"location": LOCATION.start}


def _rotations(values: Floats, mode: str) -> Floats:
    """Unit quaternions from the mode's own channel, shape (frames, 4) both."""
    if mode == "QUATERNION":
        turns = unit(values[:, [1, 2, 3, 0]])
        turns[~turns.any(axis=-1), 0] = 1  # Blender reads a zero quaternion as half a turn about X
        return turns
    if mode == "AXIS_ANGLE":
        return quaternions.from_rotation_vector(unit(values[:, 1:]) * values[:, :1])
    angles = values[:, :3]
    first, second, third = (quaternions.from_rotation_vector(angles * np.eye(3)["XYZ".index(axis)]) for axis in mode)
    return quaternions.multiply(third, quaternions.multiply(second, first))
