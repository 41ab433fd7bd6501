"""Keeps planted toes where they are while blending and drift correction move the body."""

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.ground import ramp, turned
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton
from ...model.vectors import length, limited
from ..spring import settle
from .two_bone import Legs

# Distances, speeds and accelerations are an adult's; BipedBones.size scales them.
_RELEASE_SECONDS = 0.35
_GRIP = 6.0  # m/s² with which a lock takes hold, and as much again for each m/s of the body's speed
_LET_GO = 2.0  # gentler, because it adds to the toe's own push-off
_STEP_SECONDS = 0.35
_STEP_HEIGHT = 0.05
_GIVE = 0.02
_TIDY = 0.4  # of the longest stretch: a foot that stays further than this from its pose steps back into it


class FootLock:
    """Each toe's offset from where the animation has it, over the ground, shape (count, 2 feet, 2)."""

    def __init__(self, skeleton: Skeleton, body: BipedBones, count: int) -> None:
        self._legs, self._size, self._sole = Legs(skeleton, body), body.size, body.sole
        self._offsets, self._velocities, self._toes = np.zeros((3, count, 2, 2))
        self._stepping = np.zeros((count, 2))  # seconds left of a step that the animation doesn't have
        self._known = np.zeros(count, bool)

    def reset(self, instances: Ints) -> None:
        self._offsets[instances] = self._velocities[instances] = self._stepping[instances] = 0
        self._known[instances] = False

    def apply(
        self, instances: Ints, pose: Pose, roots: Floats, contacts: Floats, speeds: Floats, seconds: Floats, most: float
    ) -> None:
        """Edits `pose`, which stands at `roots` (x, y, heading) and moves at `speeds`. Offsets stay within `most`."""
        model = self._legs.place(pose)
        local = self._legs.toes(model)
        toes = turned(local[..., :2], roots[:, 2:]) + roots[:, None, :2]
        dt = np.maximum(seconds, 1e-9)[:, None, None]
        slip = np.where(self._known[instances, None, None], toes - self._toes[instances], 0) / dt
        offsets, velocities = self._offsets[instances], self._velocities[instances]
        stepping = self._steps(instances, length(offsets) / max(most, 1e-9), contacts, speeds, seconds)
        freed = (settle(offsets, velocities, _RELEASE_SECONDS, dt)[0] - offsets) / dt
        hold = contacts * (stepping == 0)
        wanted = freed + hold[..., None] * (-slip - freed)
        grip = (_LET_GO + (_GRIP - _LET_GO) * hold) * (self._size + speeds[:, None]) * dt[..., 0]
        velocities = velocities + limited(wanted - velocities, grip)
        outward = np.maximum((velocities * offsets).sum(axis=-1), 0) / np.maximum(length(offsets) ** 2, 1e-18)
        velocities -= offsets * (outward * ramp(length(offsets), 0.7 * most, most + 1e-9))[..., None]
        offsets = limited(offsets + velocities * dt, most)
        self._offsets[instances], self._velocities[instances], self._toes[instances], self._known[instances] = (
            offsets,
            velocities,
            toes,
            True,
        )
        lift = _STEP_HEIGHT * self._size * np.sin(np.pi * stepping / _STEP_SECONDS) ** 2
        sunk = np.maximum(self._sole - local[..., 2], 0)  # a blend can push a toe into the ground
        lift += sunk**2 / (sunk + _GIVE * self._size)
        self._legs.shift_ankles(pose, model, np.concatenate([turned(offsets, -roots[:, 2:]), lift[..., None]], -1))

    def _steps(self, instances: Ints, strain: Floats, contacts: Floats, speeds: Floats, seconds: Floats) -> Floats:
        """A standing body that is turned or pulled away from its feet steps after them, one at a time."""
        stepping = np.maximum(self._stepping[instances] - seconds[:, None], 0)
        standing = (contacts.min(axis=1) > 0.9) & (speeds < 0.15 * self._size) & ~stepping.any(axis=1)
        starts = np.flatnonzero(standing & (strain.max(axis=1) > _TIDY))
        stepping[starts, strain[starts].argmax(axis=1)] = _STEP_SECONDS
        self._stepping[instances] = stepping
        return stepping
