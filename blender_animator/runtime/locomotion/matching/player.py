"""Plays the library's takes: playheads, inertialized switches, and a body that follows its controller."""

from abc import ABC, abstractmethod

import numpy as np

from ....model import quaternions
from ....model.arrays import Floats, Ints
from ....model.clip import split_frames
from ....model.ground import turned
from ....model.locomotion import Matching
from ....model.pose import Pose
from ....offline.locomotion.database import Library
from ...ik.foot_lock import FootLock
from ..movement.approach import settle
from ..movement.snapshot import Snapshot
from .warp import twist_trunk

_ROOT_BLEND = 0.3  # of the blend time: the root must take up the new clip's velocity quickly, or feet skate


class PlayerDriver(ABC):
    """What the two kinds of state share."""

    library: Library
    player: "Player"

    @abstractmethod
    def enter(self, instances: Ints, offset: Floats) -> Floats: ...

    def shown(self, instances: Ints) -> Pose:
        self.adopt(instances)
        return self.player.shown(instances)

    def adopt(self, instances: Ints) -> None:
        """After an edit, instances may be in the state already without having entered this driver."""
        if len(new := instances[~self.player.started[instances]]):
            self.enter(new, np.zeros(len(new)))


class Player:
    """`roots` holds each body's x, y and heading. Like Snapshot._travel, x and y leave out teleports."""

    def __init__(self, library: Library, settings: Matching, count: int) -> None:
        self.library, self.settings = library, settings
        self.takes, self.frames = np.zeros(count, int), np.zeros(count)
        self.roots, self.fresh = np.zeros((count, 3)), np.ones(count, bool)
        self.started = np.zeros(count, bool)
        skeleton = library.skeleton
        # What is left of past switches: for each bone a translation and a rotation vector, and the root's velocity.
        self._offsets, self._offset_rates = np.zeros((2, count, len(skeleton), 6))
        self._root_offsets, self._root_offset_rates = np.zeros((2, count, 3))
        self._poses = Pose.identity(count, len(skeleton))
        self._roots = np.flatnonzero(skeleton.parents < 0)
        self._feet = FootLock(skeleton, library.body, count) if library.body.thighs else None

    def start(self, who: Ints, takes: Ints, frames: Floats) -> None:
        """Cut to these frames. The next `move` puts the bodies on their controllers."""
        self.takes[who], self.frames[who], self.fresh[who] = takes, frames, True
        self.started[who] = True
        self._offsets[who] = self._offset_rates[who] = self._root_offsets[who] = self._root_offset_rates[who] = 0
        if self._feet:
            self._feet.reset(who)
        self._store(who, self._sample(takes, frames))

    def switch(self, who: Ints, takes: Ints, frames: Floats) -> None:
        """Jump to these frames, keeping the difference in pose and velocity as offsets that fade."""
        both = np.concatenate([self.takes[who], takes]), np.concatenate([self.frames[who], frames])
        (old, new), rates = np.split(np.arange(2 * len(who)), 2), self._rates(*both)
        poses, velocities = self._sample(*both), self._lerp(self.library.velocities, *both)
        self._offsets[who] = _difference(_shifted(poses[old], self._offsets[who]), poses[new])
        self._offset_rates[who] += rates[old] - rates[new]
        self._root_offsets[who] += velocities[old] - velocities[new]
        self.takes[who], self.frames[who] = takes, frames

    def play(self, who: Ints, frames: Floats, seconds: Floats) -> Floats:
        """Move the playheads on by `frames`. Returns the roots' x, y and turn meanwhile, in their own space."""
        takes, before = self.takes[who], self.frames[who]
        after = self._within(takes, before + frames)
        played = np.where(self.library.loops[takes], frames, after - before) / self.library.rate
        own = self._lerp(self.library.velocities, takes, self._within(takes, before + frames / 2)) * played[:, None]
        self.frames[who] = after
        settling, dt = self.settings.blend_seconds, seconds[:, None]
        fading = settle(self._offsets[who], self._offset_rates[who], settling, dt[..., None])
        self._offsets[who], self._offset_rates[who] = fading
        fading = settle(self._root_offsets[who], self._root_offset_rates[who], settling * _ROOT_BLEND, dt)
        self._root_offsets[who], self._root_offset_rates[who] = fading
        return own + fading[0] * dt

    def velocities(self, who: Ints) -> Floats:
        """The roots', in their own space, at the takes' own pace."""
        return self._lerp(self.library.velocities, self.takes[who], self.frames[who]) + self._root_offsets[who]

    def move(self, who: Ints, steps: Floats, snapshot: Snapshot) -> Floats:
        """Move the bodies by `steps` from `play`. Returns the controllers' x, y and heading."""
        controllers = np.column_stack([snapshot._travel[who, :2], snapshot.headings[who]])
        moved = self.roots[who] + turned(steps, self.roots[who, 2] + steps[:, 2] / 2)
        self.roots[who] = np.where(self.fresh[who, None], controllers, moved)
        self.fresh[who] = False
        return controllers

    def pose(self, who: Ints, snapshot: Snapshot, seconds: Floats, twists: Floats | None = None) -> None:
        """Work out what `shown` gives: the pose with its feet locked, as seen from the controller."""
        takes, frames, roots = self.takes[who], self.frames[who], self.roots[who]
        pose = _shifted(self._sample(takes, frames), self._offsets[who])
        if twists is not None and twists.any():
            twist_trunk(self.library, pose, twists)
        if self._feet and self.settings.foot_lock:
            contacts = self._lerp(self.library.contacts, takes, frames) * ~snapshot.in_air[who, None]
            self._feet.apply(who, pose, roots, contacts, snapshot.speeds[who], seconds, self.settings.max_foot_stretch)
        headings = snapshot.headings[who]
        turn = (roots[:, 2] - headings)[:, None]
        shift = turned((roots - snapshot._travel[who]) * np.array([1.0, 1.0, 0.0]), -headings)
        yaw = quaternions.from_rotation_vector(turn[..., None] * (0, 0, 1))
        pose.translation[:, self._roots] = turned(pose.translation[:, self._roots], turn) + shift[:, None]
        pose.rotation[:, self._roots] = quaternions.multiply(yaw, pose.rotation[:, self._roots])
        self._store(who, pose)

    def shown(self, who: Ints) -> Pose:
        return self._poses[who]

    def rows(self, who: Ints) -> Ints:
        """The library's rows nearest to the playheads."""
        return self.library.first_rows[self.takes[who]] + np.rint(self.frames[who]).astype(int)

    def _store(self, who: Ints, pose: Pose) -> None:
        kept = self._poses
        kept.translation[who], kept.rotation[who], kept.stretch[who] = pose.translation, pose.rotation, pose.stretch

    def _within(self, takes: Ints, frames: Floats) -> Floats:
        last = self.library.frames[takes] - 1
        return np.where(self.library.loops[takes], frames % last, np.minimum(np.maximum(frames, 0), last))

    def _lerp(self, table: Floats, takes: Ints, frames: Floats) -> Floats:
        frame, share = split_frames(frames, self.library.frames[takes])
        rows = self.library.first_rows[takes] + frame
        return table[rows] + (table[rows + 1] - table[rows]) * share[:, None]

    def _sample(self, takes: Ints, frames: Floats) -> Pose:
        """A quadratic B-spline through three keys. Straight lines would jolt at each key on a faster display."""
        nearest = np.rint(frames)
        share = frames - nearest + 0.5
        weights = np.column_stack([(1 - share) ** 2 / 2, 0.5 + share * (1 - share), share**2 / 2])
        around = self._within(takes[:, None], nearest[:, None] + (-1, 0, 1)).astype(int)
        keys = self.library.keys[self.library.first_rows[takes, None] + around]
        parts = keys.translation, quaternions.aligned(keys.rotation, keys.rotation[:, 1:2]), keys.stretch
        translation, rotation, stretch = (np.einsum("nk,nk...->n...", weights, part) for part in parts)
        return Pose(translation, quaternions.normalized(rotation), stretch)

    def _rates(self, takes: Ints, frames: Floats) -> Floats:
        before, after = (self._sample(takes, self._within(takes, frames + half)) for half in (-0.5, 0.5))
        return _difference(after, before) * self.library.rate


def _difference(pose: Pose, other: Pose) -> Floats:
    """What `_shifted` adds to `other` to give `pose`, shape (..., 6)."""
    turn = quaternions.multiply(pose.rotation, quaternions.conjugate(other.rotation))
    return np.concatenate([pose.translation - other.translation, quaternions.to_rotation_vector(turn)], axis=-1)


def _shifted(pose: Pose, offsets: Floats) -> Pose:
    rotation = quaternions.multiply(quaternions.from_rotation_vector(offsets[..., 3:]), pose.rotation)
    return Pose(pose.translation + offsets[..., :3], rotation, pose.stretch)
