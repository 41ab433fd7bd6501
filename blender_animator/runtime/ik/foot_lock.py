"""Keeps planted toes where they are while the body moves otherwise than its animation."""

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.ground import ramp
from ...model.pose_database import BipedBones
from ...model.vectors import length, limited
from ..spring import settle
from .placement import Placement

# Distances, speeds and accelerations are an adult's; BipedBones.size scales them.
_RELEASE_SECONDS = 0.35
_GRIP = 6.0  # m/s² with which a lock takes hold, and as much again for each m/s of the body's speed
_LET_GO = 2.0  # gentler, because it adds to the toe's own push-off
_FIRM_GRIP, _FIRM_RELEASE_SECONDS = 64.0, 0.13  # times the grip, and in place of the release
_STEP_SECONDS = 0.35
_STEP_HEIGHT = 0.05
_GIVE = 0.02
_PRESSED, _HURRYING = (0.005, 0.02), (0.5, 1.0)  # below the ground, and the speed at which that holds a toe
_TIDY = 0.4  # of the longest stretch: a foot that stays further than this from its pose steps back into it
_EVEN = 1e-3  # likewise: of two feet that are as far, the left steps


class FootLock:
    """Each toe's offset from where the animation has it, over the ground, shape (count, 2 feet, 2)."""

    def __init__(self, body: BipedBones, most: float, count: int) -> None:
        self._size, self._sole, self._most = body.size, body.sole, most
        self._offsets, self._velocities, self._toes = np.zeros((3, count, 2, 2))
        self._stepping = np.zeros((count, 2))  # seconds left of a step that the animation doesn't have
        self._known, self.firm = np.zeros((2, count), bool)

    def forget(self, instances: Bools) -> None:
        self._offsets[instances] = self._velocities[instances] = self._stepping[instances] = 0
        self._known[instances] = False

    def is_stepping(self) -> Bools:
        return self._stepping > 0

    def step(self, instances: Ints, toes: Floats, at: Placement, contacts: Floats, dt: float) -> Floats:
        """How far to move `toes` (count, 2, 3), which are measured from the instances along the world's axes."""
        if dt > 0:
            slip = toes[..., :2] - self._toes[instances] + at.moves[:, None, :2]
            speeds = length(at.velocities)
            # A quick change of stride can bring a toe down before its contact does, and it mustn't plough on.
            hurrying = ramp(speeds / self._size, *_HURRYING) * (self.firm[instances] & ~at.in_air)
            pressed = ramp((self._sole - toes[..., 2]) / self._size, *_PRESSED) * hurrying[:, None]
            self._hold(instances, slip * self._known[instances, None, None], np.maximum(contacts, pressed), speeds, dt)
        self._toes[instances], self._known[instances] = toes[..., :2], True
        lift = _STEP_HEIGHT * self._size * np.sin(np.pi * self._stepping[instances] / _STEP_SECONDS) ** 2
        sunk = np.maximum(self._sole - toes[..., 2], 0)  # a blend can push a toe into the ground
        lift += sunk**2 / (sunk + _GIVE * self._size)
        return np.concatenate([self._offsets[instances], lift[..., None]], axis=-1)

    def _hold(self, instances: Ints, slip: Floats, contacts: Floats, speeds: Floats, dt: float) -> None:
        offsets, velocities, most = self._offsets[instances], self._velocities[instances], self._most
        stepping = self._steps(instances, length(offsets) / max(most, 1e-9), contacts, speeds, dt)
        firm = self.firm[instances, None]
        release = np.where(firm, _FIRM_RELEASE_SECONDS, _RELEASE_SECONDS)[..., None]
        freed = (settle(offsets, velocities, release, np.asarray(dt))[0] - offsets) / dt
        # A toe that leaps, as when a travelling loop starts over, is somewhere else now.
        hold = contacts * (stepping == 0) * (length(slip) < most + 2 * speeds[:, None] * dt)
        wanted = freed + hold[..., None] * (-slip / dt - freed)
        grip = (
            (_LET_GO + (_GRIP - _LET_GO) * hold) * (self._size + speeds[:, None]) * np.where(firm, _FIRM_GRIP, 1) * dt
        )
        velocities = velocities + limited(wanted - velocities, grip)
        outward = np.maximum((velocities * offsets).sum(axis=-1), 0) / np.maximum(length(offsets) ** 2, 1e-18)
        velocities -= offsets * (outward * ramp(length(offsets), 0.7 * most, most + 1e-9))[..., None]
        self._offsets[instances], self._velocities[instances] = limited(offsets + velocities * dt, most), velocities

    def _steps(self, instances: Ints, strain: Floats, contacts: Floats, speeds: Floats, dt: float) -> Floats:
        """A standing body that is turned or pulled away from its feet steps after them, one at a time."""
        stepping = np.maximum(self._stepping[instances] - dt, 0)
        standing = (contacts.min(axis=1) > 0.9 + 1e-6) & (speeds < 0.15 * self._size) & ~stepping.any(axis=1)
        starts = np.flatnonzero(standing & (strain.max(axis=1) > _TIDY))
        stepping[starts, (strain[starts] + np.array([_EVEN, 0])).argmax(axis=1)] = _STEP_SECONDS
        self._stepping[instances] = stepping
        return stepping
