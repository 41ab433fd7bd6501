"""Clips with left and right exchanged, for the states and blend tree children that ask for them."""

from dataclasses import replace

import numpy as np

from ..model import quaternions
from ..model.arrays import Floats
from ..model.clip import Clip
from ..model.pose import Pose
from ..model.skeleton import Skeleton
from ..model.vectors import length
from .locomotion.biped import name_parts
from .locomotion.mirror import fitted_axes, twins_of

_SYMMETRIC = 0.01  # of the skeleton's size
_AIM = 1000.0  # the rest pose only settles a bone's twist
_FLIP = np.diag([-1.0, 1.0, 1.0])


class ClipMirror:
    """Each bone moves from its rest as its twin does from its own, reflected. So no length changes."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._rest, parents, turn = skeleton.rest, skeleton.parents, _facing(skeleton)
        places, turns = skeleton.bind[:, :3, 3] @ turn.T, turn @ skeleton.bind[:, :3, :3]
        places[:, 0] -= np.median(places[:, 0])
        self._twins = twins = twins_of(skeleton, places)
        # A prop in one hand has no twin in the other, and keeps its own motion.
        self._alone = np.zeros(len(skeleton), bool)
        for bone in np.flatnonzero(parents >= 0):
            self._alone[bone] = self._alone[parents[bone]] or twins[parents[bone]] != parents[twins[bone]]
        sided = twins != np.arange(len(twins))
        gaps = length(places[twins] @ _FLIP - places)[sided]
        if len(gaps) and np.median(gaps) > _SYMMETRIC * length(np.ptp(places, axis=0)):
            # The rest is a pose, as raw capture has, so bones must also point at their children.
            children = np.flatnonzero((parents >= 0) & ~self._alone)
            axes = -quaternions.to_matrix(fitted_axes(skeleton, twins, turns, self._rest.translation, children, _AIM))
        else:
            axes = np.linalg.inv(turns[twins]) @ _FLIP @ turns
        self._axes = axes
        self._back = np.linalg.inv(np.concatenate([axes, [turn.T @ _FLIP @ turn]])[parents])

    def image(self, clip: Clip) -> Clip:
        """It keeps the clip's name."""
        twin, rest = clip.keys[:, self._twins].matrices(), self._rest.translation
        local = twin.astype(float)
        local[..., :3, :3] = self._back @ twin[..., :3, :3] @ self._axes
        local[..., :3, 3] = rest + np.einsum("bij,fbj->fbi", self._back, twin[..., :3, 3] - rest[self._twins])
        keys, kind = Pose.from_matrices(local), clip.keys.translation.dtype
        keys[:, self._alone] = clip.keys[:, self._alone]
        return replace(
            clip, keys=Pose(*(part.astype(kind) for part in (keys.translation, keys.rotation, keys.stretch)))
        )


def _facing(skeleton: Skeleton) -> Floats:
    """The turn that lays the named sides along X. Some rigs face along X themselves."""
    signs = np.array([{0: 1, 1: -1, None: 0}[name_parts(name)[0]] for name in skeleton.names])
    x, y = np.abs(signs @ (skeleton.bind[:, :2, 3] - skeleton.bind[:, :2, 3].mean(axis=0)))
    return np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]) if y > x and {1, -1} <= set(signs) else np.eye(3)
