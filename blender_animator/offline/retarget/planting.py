"""Keeps the feet of a body with other proportions where the take plants them.

Copied angles put a foot beside its scaled place, by an amount that changes through a step. While the foot is down that
change is undone. The pelvis and the heels then give way so that the legs point about as they did, and the legs reach
for the feet.
"""

from dataclasses import dataclass

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.ground import ramp
from ...model.vectors import length, unit
from .stance import UP, applied

_DOWN, _CLEAR = 0.03, 0.09  # of a leg: a foot is on the ground below the first height, and free above the second
_FIRM = 3000.0  # how much worse a planted foot's slip is than a free foot's
_SETTLING = 0.12  # seconds in which a free foot goes back to its copied place
_GIVING = 0.08  # seconds over which the pelvis and the heels give way
_MOST_ASTRAY = np.radians(14)  # a thigh or shin turns no further to reach its foot
_ROUNDS = 5
# The reluctance of the pelvis to shift and to turn along x, y and z, and of each heel to lift by another share.
_RELUCTANCE = np.array([1.5, 1.5, 0.5, 0.15, 0.15, 0.08, 0.02, 0.02])


@dataclass(frozen=True, eq=False)
class Legs:
    """Over a take's frames, left and right, in leg lengths. Heights count from a foot that lies flat on the ground."""

    joints: Floats  # (frames, 2, 4, 3) hip, knee, ankle and toe, with the angles copied
    lifts: Floats  # (frames, 2, 2) the heights of that ankle and toe
    fronts: Floats  # (frames, 2, 3) the way that the knee points
    wanted: Floats  # (frames, 2, 2, 3) the take's ankle and toe, with their heights as z
    rate: float
    is_cycle: bool


@dataclass(frozen=True, eq=False)
class Planted:
    shift: Floats  # (frames, 3) of the pelvis
    turn: Floats  # (frames, 3, 3) of the pelvis
    joints: Floats  # (frames, 2, 3, 3) hip, knee and ankle
    tilts: Floats  # (frames, 2, 3, 3) of the feet


def planted(legs: Legs) -> Planted:
    solver = _Solver(legs)
    give, stress = np.zeros((len(legs.joints), 8)), np.ones(solver.down.shape)
    for _ in range(_ROUNDS):
        give = solver.improved(give, stress)
        hips, goals = solver.ends(give)
        short = np.maximum(length(goals - hips) - solver.whole, 0)
        stress = np.sqrt(stress) * (1 + (solver.astray(hips, goals) / 0.17) ** 2 + np.minimum(short / 0.005, 4))
    hips, goals = solver.ends(give)
    # Where both can't be had, the foot slips rather than the leg point astray.
    copied, low, high = hips + solver.copied, np.zeros(stress.shape), np.ones(stress.shape)
    low[solver.astray(hips, goals) <= _MOST_ASTRAY] = 1
    for _ in range(0 if low.all() else 12):
        share = (low + high) / 2
        fits = solver.astray(hips, copied + (goals - copied) * share[..., None]) <= _MOST_ASTRAY
        low, high = np.where(fits, share, low), np.where(fits, high, share)
    joints = solver.reaching(hips, copied + (goals - copied) * low[..., None])
    return Planted(give[:, :3], _rotation(give[:, 3:6]), joints, _rotation(solver.heels * give[:, 6:, None]))


class _Solver:
    """`give` (frames, 8) is the pelvis's shift and rotation vector, and the share by which each heel lifts further."""

    def __init__(self, legs: Legs) -> None:
        self._legs, joints = legs, legs.joints
        self._clearance = legs.wanted[..., 2].min(axis=-1)
        self.down = 1 - ramp(self._clearance, _DOWN, _CLEAR)
        self._segments = np.diff(joints[:, :, :3], axis=2)
        self.copied, self.whole = self._segments.sum(axis=2), length(self._segments).sum(axis=2)
        self._pelvis = joints[:, :, 0].mean(axis=1, keepdims=True)
        self._foot = joints[:, :, 2] - joints[:, :, 3]
        raised = np.maximum(legs.lifts[..., 0] - legs.lifts[..., 1], 0) / np.maximum(length(self._foot), 0.05)
        self.heels = np.cross(self._foot, UP) / np.maximum(length(self._foot), 0.05)[..., None] * raised[..., None]
        lift = self._clearance - legs.lifts.min(axis=-1)
        shifts = np.stack([self._held(side) for side in range(2)], axis=1)
        self._goals = joints[:, :, 2] + np.concatenate([shifts, lift[..., None]], axis=-1)

    def _held(self, side: int) -> Floats:
        """The shift over the ground that makes the foot's lower end do just as the take's does, shape (frames, 2)."""
        legs, down = self._legs, self.down[:, side]
        on_toe = ramp(legs.wanted[:, side, 0, 2] - legs.wanted[:, side, 1, 2], -0.01, 0.02)
        shares = np.column_stack([1 - on_toe, on_toe])
        slips = np.diff(legs.joints[:, side, 2:, :2] - legs.wanted[:, side, :, :2], axis=0)
        slip = np.einsum("fk,fkx->fx", (shares[1:] + shares[:-1]) / 2, slips)
        firmness = _FIRM * np.minimum(down[1:], down[:-1])[:, None] ** 4
        pull = np.tile(np.eye(2) / (_SETTLING * legs.rate) ** 2, (len(down), 1, 1))
        steps, stiffness = -slip * firmness / (1 + firmness), (1 + firmness) * np.ones(2)
        return _steadied(pull, np.zeros((len(down), 2)), steps, stiffness, legs.is_cycle)

    def _on_ground(self, give: Floats) -> tuple[Floats, Floats]:
        hips = self._pelvis + give[:, None, :3]
        hips = hips + applied(_rotation(give[:, None, 3:6]), self._legs.joints[:, :, 0] - self._pelvis)
        return hips, self._goals + applied(_rotation(self.heels * give[:, 6:, None]), self._foot) - self._foot

    def ends(self, give: Floats) -> tuple[Floats, Floats]:
        """The hip joints, and the goals of the ankles. A free foot goes with its hip, but not into the ground."""
        hips, goals = self._on_ground(give)
        free = hips + self.copied
        free[..., :2] += (self._goals - self._legs.joints[:, :, 2])[..., :2]
        free[..., 2] = np.maximum(free[..., 2], goals[..., 2] - 0.5 * np.maximum(self._clearance, 0))
        return hips, free + (goals - free) * self.down[..., None]

    def improved(self, give: Floats, stress: Floats) -> Floats:
        """One step of weighted least squares, toward legs that lie as they were copied."""
        hips, goals = self._on_ground(give)
        way, copied = unit(goals - hips), length(self.copied)
        across = goals - hips - self.copied
        along = length(goals - hips) - copied
        slopes = np.zeros((*way.shape, 8))  # of `across`
        slopes[..., :3] = -np.eye(3)
        slopes[..., 3:6] = np.cross((hips - self._pelvis - give[:, None, :3])[..., None, :], np.eye(3)).swapaxes(2, 3)
        for side in range(2):
            slopes[:, side, :, 6 + side] = np.cross(self.heels[:, side], self._foot[:, side])
        # The straighter a leg, the more its knee moves for a change in its length.
        knee = np.sqrt(1.5 / (1.03 - (copied / self.whole) ** 2))[..., None]
        slopes = np.concatenate([slopes, (np.einsum("fsx,fsxk->fsk", way, slopes) * knee)[:, :, None]], axis=2)
        errors = np.concatenate([across, along[..., None] * knee], axis=2) - np.einsum("fsxk,fk->fsx", slopes, give)
        weighted = slopes * (self.down * stress)[..., None, None]
        pull = np.einsum("fsxj,fsxk->fjk", weighted, slopes) + np.diag(_RELUCTANCE)
        steps = np.zeros((len(give) - 1, 8))
        stiffness = steps + (_GIVING * self._legs.rate) ** 2 * _RELUCTANCE
        give = _steadied(pull, -np.einsum("fsxk,fsx->fk", weighted, errors), steps, stiffness, self._legs.is_cycle)
        give[:, 6:] = give[:, 6:].clip(-0.8, 0.8)
        return give

    def astray(self, hips: Floats, goals: Floats) -> Floats:
        """The larger angle by which the thigh and the shin turn to reach the goals, shape (frames, 2)."""
        cosines = (unit(np.diff(self.reaching(hips, goals), axis=2)) * unit(self._segments)).sum(axis=-1)
        return np.arccos(cosines.min(axis=-1).clip(-1, 1))

    def reaching(self, hips: Floats, goals: Floats) -> Floats:
        upper, lower = np.moveaxis(length(self._segments)[..., None], 2, 0)
        way, before, thigh = unit(goals - hips), unit(self.copied), self._segments[:, :, 0]
        span = np.clip(length(goals - hips)[..., None], np.abs(upper - lower) + 1e-6, upper + lower)
        along = (upper**2 - lower**2 + span**2) / (2 * span)
        out = np.sqrt(np.maximum(upper**2 - along**2, 0))
        bend = thigh - before * quaternions.dot(thigh, before)
        # A knee that was straight, or a little past it, gives way forward.
        bend = bend + 2 * self._legs.fronts * np.maximum(out - length(bend)[..., None], 0)
        bend = bend - before * quaternions.dot(bend, before)
        bend = unit(bend - (way + before) * quaternions.dot(bend, way) / (1.000001 + quaternions.dot(way, before)))
        return np.stack([hips, hips + way * along + bend * out, hips + way * span], axis=2)


def _rotation(vectors: Floats) -> Floats:
    return quaternions.to_matrix(quaternions.from_rotation_vector(vectors))


def _steadied(pull: Floats, right: Floats, steps: Floats, stiffness: Floats, is_cycle: bool) -> Floats:
    """The rows that best solve `pull` @ row = `right`, while `stiffness` holds each to its `steps` from the last."""
    count = len(pull)
    if is_cycle:  # the middle of three laps hardly feels the ends
        laps = np.arange(3 * count - 2) % (count - 1)
        pull, right, steps, stiffness = pull[laps], right[laps], steps[laps[:-1]], stiffness[laps[:-1]]
    padded = np.pad(stiffness, ((1, 1), (0, 0)))
    pull = pull + (padded[1:] + padded[:-1])[..., None] * np.eye(right.shape[1])
    right = right - np.diff(stiffness * steps, axis=0, prepend=0, append=0)
    for row in range(len(pull)):  # the system is tridiagonal in blocks
        if row:
            share = stiffness[row - 1, :, None] * pull[row - 1]
            pull[row] -= share * stiffness[row - 1]
            right[row] += share @ right[row - 1]
        pull[row] = np.linalg.inv(pull[row])
    after = np.zeros(right.shape[1])
    for row in reversed(range(len(pull))):
        right[row] = after = pull[row] @ (right[row] + padded[row + 1] * after)
    if not is_cycle:
        return right
    lap = right[count - 1 : 2 * count - 1]
    return lap - np.linspace(0, lap[-1] - lap[0], count)
