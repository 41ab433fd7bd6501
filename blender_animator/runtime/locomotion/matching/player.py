"""Plays the database's takes: playheads, inertialized switches, and a body that follows its controller."""

from abc import ABC, abstractmethod

import numpy as np

from ....model import quaternions
from ....model.arrays import Bools, Floats, Ints
from ....model.clip import split_frames
from ....model.ground import HAIR, turned
from ....model.locomotion import Matching
from ....model.pose import Pose
from ....model.pose_database import PoseDatabase
from ...spring import settle
from ..movement.snapshot import Snapshot
from .warp import twist_trunk

_ROOT_BLEND = 0.3  # of the blend time: the root must take up the new clip's velocity quickly, or feet skate
_CONTACT_SECONDS = 0.1


class PlayerDriver(ABC):
    """What the two kinds of state share."""

    database: PoseDatabase
    player: "Player"

    @abstractmethod
    def enter(self, instances: Ints, offset: Floats) -> Floats: ...

    def shown(self, instances: Ints) -> Pose:
        self.adopt(instances)
        return self.player.shown(instances)

    def curves(self, instances: Ints) -> Floats:
        return self.player.curves(instances)

    def contacts(self, instances: Ints) -> Floats:
        return self.player.contacts(instances)

    def swings(self, instances: Ints) -> Floats:
        return self.player.swings(instances)

    def is_firm(self, instances: Ints) -> Bools:
        return np.ones(len(instances), bool)

    def adopt(self, instances: Ints) -> None:
        """After an edit, instances may be in the state already without having entered this driver."""
        if len(new := instances[~self.player.started[instances]]):
            self.enter(new, np.zeros(len(new)))


class Player:
    """`roots` holds each body's x, y and heading. Like Snapshot.continuous_positions, x and y leave out teleports."""

    def __init__(self, database: PoseDatabase, settings: Matching, count: int) -> None:
        self.database, self.settings = database, settings
        self.takes, self.frames = np.zeros(count, int), np.zeros(count)
        self.roots, self.fresh = np.zeros((count, 3)), np.ones(count, bool)
        self.started = np.zeros(count, bool)
        skeleton = database.skeleton
        # What is left of past switches: for each bone a translation and a rotation vector, and the root's velocity.
        self._offsets, self._offset_rates = np.zeros((2, count, len(skeleton), 6))
        self._root_offsets, self._root_offset_rates = np.zeros((2, count, 3))
        self._contact_offsets = np.zeros((count, 2))
        table = database.poses.curve_table  # the offsets have no columns unless a take animates a curve
        self._curve_offsets, self._curve_rates = np.zeros((2, count, 2, len(table.all) * table.any_animated))
        self._poses = Pose.identity(count, len(skeleton))
        self._roots = np.flatnonzero(skeleton.parents < 0)

    def start(self, instances: Ints, takes: Ints, frames: Floats) -> None:
        """Cut to these frames. The next `move` puts the bodies on their controllers."""
        self.takes[instances], self.frames[instances], self.fresh[instances] = takes, frames, True
        self.started[instances] = True
        self._offsets[instances] = self._offset_rates[instances] = self._root_offsets[
            instances
        ] = self._root_offset_rates[instances] = 0
        self._curve_offsets[instances] = self._curve_rates[instances] = self._contact_offsets[instances] = 0
        self._poses[instances] = self._sample(takes, frames)

    def switch(self, instances: Ints, takes: Ints, frames: Floats, paces: Floats, holds: bool = False) -> None:
        """Jump to these frames, keeping the difference in pose and velocity as offsets that fade.

        `paces` (2, instances) are those of the old takes and of the new. If it `holds`, contacts fade over too, so
        that a foot stays locked until the fading pose has lifted it.
        """
        both = np.concatenate([self.takes[instances], takes]), np.concatenate([self.frames[instances], frames])
        (old, new), rates = np.split(np.arange(2 * len(instances)), 2), self._rates(*both)
        poses, velocities = self._sample(*both), self._lerp(self.database.velocities, *both)
        rates, velocities = rates * paces.reshape(-1, 1, 1), velocities * paces.reshape(-1, 1)
        self._offsets[instances] = _difference(_shifted(poses[old], self._offsets[instances]), poses[new])
        self._offset_rates[instances] += rates[old] - rates[new]
        self._root_offsets[instances] += velocities[old] - velocities[new]
        contacts = self._lerp(self.database.contacts, *both)
        self._contact_offsets[instances] = (self._contact_offsets[instances] + contacts[old] - contacts[new]) * holds
        if self._curve_offsets.size:
            mixes = self.database.poses.curve_mix(*both, self.database.poses.curve_table.all)
            self._curve_offsets[instances] += mixes[old] - mixes[new]
        self.takes[instances], self.frames[instances] = takes, frames

    def play(self, instances: Ints, frames: Floats, seconds: Floats) -> Floats:
        """Move the playheads on by `frames`. Returns the roots' x, y and turn meanwhile, in their own space."""
        takes, before = self.takes[instances], self.frames[instances]
        after = self._within(takes, before + frames)
        played = np.where(self.database.loops[takes], frames, after - before) / self.database.rate
        own = self._lerp(self.database.velocities, takes, self._within(takes, before + frames / 2)) * played[:, None]
        self.frames[instances] = after
        settling, dt = self.settings.blend_seconds, seconds[:, None]
        fading = settle(self._offsets[instances], self._offset_rates[instances], settling, dt[..., None])
        self._offsets[instances], self._offset_rates[instances] = fading
        if self._curve_offsets.size:
            fading = settle(self._curve_offsets[instances], self._curve_rates[instances], settling, dt[..., None])
            self._curve_offsets[instances], self._curve_rates[instances] = fading
        held = self._contact_offsets[instances]
        self._contact_offsets[instances] = np.sign(held) * np.maximum(np.abs(held) - dt / _CONTACT_SECONDS, 0)
        fading = settle(self._root_offsets[instances], self._root_offset_rates[instances], settling * _ROOT_BLEND, dt)
        self._root_offsets[instances], self._root_offset_rates[instances] = fading
        return own + fading[0] * dt

    def velocities(self, instances: Ints) -> Floats:
        """The roots', in their own space, at the takes' own pace."""
        return (
            self._lerp(self.database.velocities, self.takes[instances], self.frames[instances])
            + self._root_offsets[instances]
        )

    def move(self, instances: Ints, steps: Floats, snapshot: Snapshot) -> Floats:
        """Move the bodies by `steps` from `play`. Returns the controllers' x, y and heading."""
        controllers = np.column_stack([snapshot.continuous_positions[instances, :2], snapshot.headings[instances]])
        moved = self.roots[instances] + turned(steps, self.roots[instances, 2] + steps[:, 2] / 2)
        self.roots[instances] = np.where(self.fresh[instances, None], controllers, moved)
        self.fresh[instances] = False
        return controllers

    def pose(self, instances: Ints, snapshot: Snapshot, twists: Floats | None = None) -> None:
        """Work out what `shown` gives: the pose as seen from the controller."""
        takes, frames, roots = self.takes[instances], self.frames[instances], self.roots[instances]
        pose = _shifted(self._sample(takes, frames), self._offsets[instances])
        if twists is not None and twists.any():
            twist_trunk(self.database, pose, twists)
        headings = snapshot.headings[instances]
        turn = (roots[:, 2] - headings)[:, None]
        shift = turned((roots - snapshot.continuous_positions[instances]) * np.array([1.0, 1.0, 0.0]), -headings)
        yaw = quaternions.from_rotation_vector(turn[..., None] * (0, 0, 1))
        pose.translation[:, self._roots] = turned(pose.translation[:, self._roots], turn) + shift[:, None]
        pose.rotation[:, self._roots] = quaternions.multiply(yaw, pose.rotation[:, self._roots])
        self._poses[instances] = pose

    def shown(self, instances: Ints) -> Pose:
        return self._poses[instances]

    def curves(self, instances: Ints) -> Floats:
        """The mix of named curves at the playheads, with what is left of past switches."""
        table = self.database.poses
        mix = table.curve_mix(self.takes[instances], self.frames[instances], table.curve_table.all)
        return mix + self._curve_offsets[instances] if self._curve_offsets.size else mix

    def contacts(self, instances: Ints) -> Floats:
        own = self._lerp(self.database.contacts, self.takes[instances], self.frames[instances])
        held = self._contact_offsets[instances]
        return np.clip(own + np.clip(2 * held, -1, 1), 0, 1)

    def swings(self, instances: Ints) -> Floats:
        return self._lerp(self.database.swings, self.takes[instances], self.frames[instances])

    def rows(self, instances: Ints) -> Ints:
        """The database's rows nearest to the playheads; half way between two, the later."""
        takes, poses = self.takes[instances], self.database.poses
        frames = np.minimum(self.frames[instances] + 0.5 + HAIR, poses.frames[takes] - 1)
        return poses.first_rows[takes] + frames.astype(int)

    def _within(self, takes: Ints, frames: Floats) -> Floats:
        last = self.database.poses.frames[takes] - 1
        laps = np.floor((frames + HAIR) / last) * self.database.loops[takes]
        return np.minimum(np.maximum(frames - last * laps, 0), last)

    def _lerp(self, table: Floats, takes: Ints, frames: Floats) -> Floats:
        frame, share = split_frames(frames, self.database.poses.frames[takes])
        rows = self.database.poses.first_rows[takes] + frame
        return table[rows] + (table[rows + 1] - table[rows]) * share[:, None]

    def _sample(self, takes: Ints, frames: Floats) -> Pose:
        """A quadratic B-spline through three keys. Straight lines would jolt at each key on a faster display."""
        nearest = np.rint(frames)
        share = frames - nearest + 0.5
        weights = np.column_stack([(1 - share) ** 2 / 2, 0.5 + share * (1 - share), share**2 / 2])
        around = self._within(takes[:, None], nearest[:, None] + (-1, 0, 1)).astype(int)
        keys = self.database.poses.keys(takes)[self.database.poses.first_rows[takes, None] + around]
        parts = keys.translation, quaternions.aligned(keys.rotation, keys.rotation[:, 1:2]), keys.stretch
        translation, rotation, stretch = (np.einsum("nk,nk...->n...", weights, part) for part in parts)
        return Pose(translation, quaternions.normalized(rotation), stretch)

    def _rates(self, takes: Ints, frames: Floats) -> Floats:
        before, after = (self._sample(takes, self._within(takes, frames + half)) for half in (-0.5, 0.5))
        return _difference(after, before) * self.database.rate


def _difference(pose: Pose, other: Pose) -> Floats:
    """What `_shifted` adds to `other` to give `pose`, shape (..., 6)."""
    turn = quaternions.multiply(pose.rotation, quaternions.conjugate(other.rotation))
    return np.concatenate([pose.translation - other.translation, quaternions.to_rotation_vector(turn)], axis=-1)


def _shifted(pose: Pose, offsets: Floats) -> Pose:
    rotation = quaternions.multiply(quaternions.from_rotation_vector(offsets[..., 3:]), pose.rotation)
    return Pose(pose.translation + offsets[..., :3], rotation, pose.stretch)
