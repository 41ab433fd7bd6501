"""Turns the head and the chest toward a point."""

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.compiled_ik import Gaze
from ...model.ground import heading_of, turned, wrapped
from ...model.ik_settings import IKSettings
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from ...model.vectors import length
from ..spring import settle
from .chain import Chain
from .placement import Placement

_STEEPEST = np.radians(60)
_FADED = 1e-4


class LookAt:
    """A look is a yaw from the instance's heading, a pitch above level, and a weight."""

    def __init__(self, skeleton: Skeleton, gaze: Gaze, settings: IKSettings, count: int) -> None:
        self._gaze, self._settings, self._chain = gaze, settings, Chain(skeleton, [gaze.head])
        self.targets, self.weights = np.zeros((count, 3)), np.zeros(count)
        self._looks, self._rates = np.zeros((2, count, 3))

    def active(self) -> np.ndarray:
        return (self.weights > 0) | (self._looks[:, 2] > _FADED)

    def step(self, instances: Ints, pose: Pose, at: Placement, dt: float) -> None:
        looks, model = self._looks[instances], self._chain.model(pose)
        heads = model[:, self._chain.places[self._gaze.head], :3, 3]
        if self._gaze.chest >= 0:  # which carries the head with it
            chests = model[:, self._chain.places[self._gaze.chest], :3, 3]
            heads = chests + quaternions.rotate(self._turns(looks, model)[:, 0], heads - chests)
        yaw, pitch = _angles(turned(self.targets[instances] - at.positions, -at.headings) - heads)
        limit = self._settings.look_limit
        wanted = np.column_stack([yaw.clip(-limit, limit), pitch.clip(-_STEEPEST, _STEEPEST), self.weights[instances]])
        fresh = looks[:, 2] <= _FADED  # the weight alone eases these in
        looks[fresh, :2], self._rates[instances[fresh]] = wanted[fresh, :2], self._rates[instances[fresh]] * (0, 0, 1)
        gaps, self._rates[instances] = settle(
            looks - wanted, self._rates[instances], self._settings.look_seconds, np.asarray(dt)
        )
        self._looks[instances] = wanted + gaps

    def apply(self, instances: Ints, pose: Pose) -> None:
        model = self._chain.model(pose)
        turns, first = self._turns(self._looks[instances], model), int(self._gaze.chest < 0)
        self._chain.turn(pose, model, np.array([self._gaze.chest, self._gaze.head])[first:], turns[:, first:])

    def _turns(self, looks: Floats, model: Floats) -> Floats:
        """The chest's, and what the head adds to it, shape (count, 2, 4)."""
        yaw, pitch = _angles(model[:, self._chain.places[self._gaze.head], :3, :3] @ self._gaze.forward)
        shares = looks[:, 2:] * (self._settings.chest_share * (self._gaze.chest >= 0), 1)
        yaws, pitches = wrapped(looks[:, 0] - yaw)[:, None] * shares, (looks[:, 1] - pitch)[:, None] * shares
        right = turned(np.array([-1.0, 0.0, 0.0]), yaw)[:, None]
        turns = quaternions.multiply(
            quaternions.from_rotation_vector(yaws[..., None] * (0, 0, 1)),
            quaternions.from_rotation_vector(pitches[..., None] * right),
        )
        turns[:, 1] = quaternions.multiply(quaternions.conjugate(turns[:, 0]), turns[:, 1])
        return turns


def _angles(ways: Floats) -> tuple[Floats, Floats]:
    return heading_of(ways), np.arctan2(ways[:, 2], length(ways[:, :2]))
