"""Follows the toes of whatever state plays, so that a stop can begin on the same foot."""

import numpy as np

from ....model.arrays import Floats, Ints
from ....model.clip_table import ClipTable
from ....model.pose_database import PoseDatabase, TakeCurve
from ...evaluate import batches, local_pose
from ...ik.chain import Chain
from ...samples import Samples
from .search import first_of_least

_VELOCITY_SECONDS = 0.15  # turns a toe's velocity into a length
_DISTANCE_WEIGHT = 0.5  # of the miss between the frame's distance to the stop and the character's


class FootPhase:
    """Toes over the ground in model space, shape (count, 2 feet, 2)."""

    def __init__(self, database: PoseDatabase, count: int) -> None:
        self._database, self._chain = database, Chain(database.skeleton, database.body.toes)
        self._toes, self._velocities = np.zeros((2, count, 2, 2))
        self._steps = 0

    def watch(self, clips: ClipTable, samples: Samples, dt: float) -> None:
        toes, bones = np.zeros_like(self._toes), self._chain.places[list(self._database.body.toes)]
        for instances in batches(clips, np.arange(len(toes))):
            toes[instances] = self._chain.model(local_pose(clips, samples, instances))[..., :2, 3][:, bones]
        self._velocities, self._toes, self._steps = (toes - self._toes) / dt, toes, self._steps + 1

    @property
    def is_known(self) -> bool:
        return self._steps > 1

    def fitting(self, instances: Ints, stop: TakeCurve, left: Floats, slack: float) -> tuple[Ints, Floats]:
        """The take and the seconds into it that suit the feet, for stops `left` metres away.

        Only frames within `slack` metres of that distance are tried, or else the nearest.
        """
        curve = stop.distance
        toes = stop.toes.astype(float)
        states = np.concatenate([toes, np.gradient(toes, curve.times, axis=0) * _VELOCITY_SECONDS], axis=-1)
        states = np.stack([states, states[:, ::-1] * (-1, 1, -1, 1)][: 1 + (stop.mirror >= 0)])
        now = np.concatenate([self._toes[instances], self._velocities[instances] * _VELOCITY_SECONDS], axis=-1)
        misses = np.abs(curve.distances + left[:, None])
        tried = (curve.times < curve.marker) & (curve.distances < 0)
        misses = np.where(tried, misses, np.inf)
        tried = misses <= np.maximum(misses.min(axis=1, keepdims=True), slack)
        costs = ((states - now[:, None, None]) ** 2).sum(axis=(-1, -2))
        costs = np.where(tried[:, None], costs + (_DISTANCE_WEIGHT * misses[:, None]) ** 2, np.inf)
        costs = costs.reshape(len(instances), -1) / self._database.body.size**2
        mirrored, frames = np.divmod(first_of_least(costs), len(curve.times))
        return np.where(mirrored, stop.mirror, stop.take), curve.times[frames]
