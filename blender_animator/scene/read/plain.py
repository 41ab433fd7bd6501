"""Plain keyframed rigs, posed in numpy. That is many times faster than stepping the scene."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.pose import scaled_matrices
from ...model.skeleton import compose
from ...model.vectors import unit
from ..columns import column, matrices
from ..evaluator import REST_CHANNELS
from ..properties.rigs import ancestors_of
from ..versions import all_channels, channels_of, has_one_strip
from .action_ranges import ActionRange, Motion
from .carriers import hangs_rigidly, has_constraints, moves_by_itself
from .fcurves import sample_curves

_OFFSETS = dict(zip(REST_CHANNELS, np.cumsum([0, *map(len, REST_CHANNELS.values())]).tolist(), strict=False))
_REST = np.concatenate(list(REST_CHANNELS.values())).astype(float)


def is_plain(rig: Object) -> bool:
    """Whether nothing but keys on transforms moves the rig. In doubt it says no."""
    own, data = rig.animation_data, rig.data.animation_data
    deltas = [name for name, rest in REST_CHANNELS.items() if tuple(getattr(rig, f"delta_{name}", rest)) != rest]
    return (
        not (own and own.drivers)
        and not (data and (data.drivers or data.action or data.nla_tracks))
        and not has_constraints(rig)
        and not deltas
        and all(hangs_rigidly(obj) for obj in (rig, *ancestors_of(rig)))
        and not any(moves_by_itself(obj) for obj in ancestors_of(rig))
        and not any(bone.constraints for bone in rig.pose.bones)
        and all(
            bone.inherit_scale == "FULL" and bone.use_inherit_rotation and bone.use_local_location
            for bone in rig.data.bones  # type: ignore[union-attr]
        )
    )


class PlainRig:
    """A rig that `is_plain`, as it stands now. Channels are a table with a row for each bone, then the object's."""

    def __init__(self, rig: Object, chosen: Sequence[str]) -> None:
        bones = rig.data.bones  # type: ignore[union-attr]
        places = {bone.name: index for index, bone in enumerate(bones)}  # Blender lists parents first
        owners: list[Any] = [*(rig.pose.bones[name] for name in places), rig]
        self._rig = rig
        self._chosen = [places[name] for name in chosen]
        self._parents = np.array([places[bone.parent.name] if bone.parent else -1 for bone in bones], int)
        self._generations = _generations(self._parents)
        self._connected = np.flatnonzero([bone.use_connect for bone in bones])
        self._modes = np.array([owner.rotation_mode for owner in owners])
        rest = np.concatenate([matrices(bones, "matrix_local"), np.eye(4)[None]])
        self._offsets = np.linalg.inv(rest[self._parents]) @ rest[:-1]
        self._above = np.eye(4)
        for obj in (rig, *ancestors_of(rig)):
            if obj.parent:
                self._above = np.array(obj.parent.matrix_basis, float) @ obj.matrix_parent_inverse @ self._above
        self._defaults = np.tile(_REST, (len(owners), 1))
        self._defaults[-1] = [value for channel in REST_CHANNELS for value in getattr(rig, channel)]
        prefixes = [*(owner.path_from_id() + "." for owner in owners[:-1]), ""]
        self._cells = {  # for each data path, its first cell in the table and how many it has
            prefix + channel: (row * len(_REST) + offset, len(REST_CHANNELS[channel]))
            for row, prefix in enumerate(prefixes)
            for channel, offset in _OFFSETS.items()
        }
        self._layouts: dict[tuple[str, ...], Ints] = {}

    def channels(self, take: ActionRange) -> Floats | None:
        """Shape (cells, frames). None if the action does more than we can work out here."""
        playing = self._curves(take)
        if playing is None:
            return None
        cells, curves = playing
        table = np.repeat(self._defaults.reshape(-1, 1), len(take.frames), axis=1)
        table[cells] = sample_curves(curves, take.frames)
        return table

    def motion(self, channels: Sequence[Floats]) -> Motion:
        """Takes end to end, from their `channels`."""
        table = np.concatenate(channels, axis=1).reshape(*self._defaults.shape, -1).transpose(2, 0, 1)
        table[:, self._connected, :3] = 0
        bases = _bases(table, self._modes)
        posed = compose(self._offsets, bases[:, :-1])
        for bones in self._generations:
            posed[:, bones] = compose(posed[:, self._parents[bones]], posed[:, bones])
        return Motion(self._above @ bases[:, -1], posed[:, self._chosen], {})

    def _curves(self, take: ActionRange) -> tuple[Ints, list[FCurve]] | None:
        """The cells in the table that are keyed, and their curves."""
        channels = channels_of(take.action, self._rig)
        if channels is None:
            return None if all_channels(take.action) else (np.zeros(0, int), [])
        if not has_one_strip(take.action) or column(channels.groups, "mute", dtype=bool).any():
            return None
        curves = channels.fcurves[:]
        muted, empty, valid = (column(channels.fcurves, name, dtype=bool) for name in ("mute", "is_empty", "is_valid"))
        indices = column(channels.fcurves, "array_index", dtype=np.int32)
        paths = tuple([curve.data_path for curve in curves])
        firsts, widths = self._layout(paths)
        sounding, placed = ~(muted | empty), indices < widths
        if not all(self._is_idle(paths[row]) for row in np.flatnonzero(sounding & ~placed | ~valid).tolist()):
            return None
        playing = sounding & placed
        return (firsts + indices)[playing], list(compress(curves, playing.tolist()))

    def _layout(self, paths: tuple[str, ...]) -> Ints:
        """The paths' first cells and widths, shape (2, paths). Actions from one source often key the same paths."""
        if paths not in self._layouts:
            self._layouts[paths] = np.array([self._cells.get(path, (0, 0)) for path in paths], int).reshape(-1, 2).T
        return self._layouts[paths]

    def _is_idle(self, path: str) -> bool:
        """Whether it is a custom property, which only a driver could use, or something that isn't there."""
        try:
            self._rig.path_resolve(path)
        except ValueError:
            return True
        return path.endswith('"]')


def _generations(parents: Ints) -> list[Ints]:
    """The roots' children, then their children, and so on."""
    generations: list[Ints] = [np.flatnonzero(parents < 0)]
    while len(generations[-1]):
        generations.append(np.flatnonzero(np.isin(parents, generations[-1])))
    return generations[1:-1]


def _bases(table: Floats, modes: Any) -> Floats:
    """Each owner's `matrix_basis`, shape (frames, owners, 4, 4), from channels of shape (frames, owners, 17)."""
    rotations = np.empty((*table.shape[:2], 4), order="F")
    for mode in set(modes.tolist()):
        owners = slice(None) if (modes == mode).all() else modes == mode
        rotations[:, owners] = _rotations(table[:, owners], mode)
    return scaled_matrices(_channel(table, "location"), rotations, _channel(table, "scale"))


def _channel(table: Floats, name: str) -> Floats:
    return table[..., _OFFSETS[name] : _OFFSETS[name] + len(REST_CHANNELS[name])]


def _rotations(table: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        turns = unit(_channel(table, "rotation_quaternion")[..., [1, 2, 3, 0]])
        turns[~turns.any(axis=-1), 0] = 1  # Blender reads a zero quaternion as half a turn about X
        return turns
    if mode == "AXIS_ANGLE":
        values = _channel(table, "rotation_axis_angle")
        return quaternions.from_rotation_vector(unit(values[..., 1:]) * values[..., :1])
    angles = _channel(table, "rotation_euler")
    first, second, third = (quaternions.from_rotation_vector(angles * np.eye(3)["XYZ".index(axis)]) for axis in mode)
    return quaternions.multiply(third, quaternions.multiply(second, first))
