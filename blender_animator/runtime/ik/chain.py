"""Some bones and their ancestors in model space, and edits to a local pose that are stated in that space."""

from collections.abc import Iterable

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.pose import Pose
from ...model.skeleton import Skeleton, invert, lineage


class Chain:
    def __init__(self, skeleton: Skeleton, ends: Iterable[int]) -> None:
        self._parents = skeleton.parents
        self._bones = sorted({bone for end in ends for bone in lineage(skeleton, end)})
        self.places = np.full(len(skeleton) + 1, -1)  # of each bone in `model`; the last stands for a root's parent
        self.places[self._bones] = np.arange(len(self._bones))
        self._links = [(at, int(self.places[self._parents[bone]])) for at, bone in enumerate(self._bones)]

    def model(self, pose: Pose) -> Floats:
        """Matrices, shape (count, bones + 1, 4, 4). The last is the identity."""
        model = np.empty((pose.shape[0], len(self._bones) + 1, 4, 4))
        model[:, :-1], model[:, -1] = pose[:, self._bones].matrices(), np.eye(4)
        for bone, parent in self._links:
            if parent >= 0:
                model[:, bone] = model[:, parent] @ model[:, bone]
        return model

    def turn(self, pose: Pose, model: Floats, bones: Ints, turns: Floats) -> None:
        """Turns `bones` about their heads. Each turn is about model axes as they were before any."""
        parents = model[..., :3, :3][:, self.places[self._parents[bones]]]
        parents = parents / np.cbrt(np.linalg.det(parents) + 1e-300)[..., None, None]
        local = np.concatenate([np.einsum("...ij,...i->...j", parents, turns[..., :3]), turns[..., 3:]], axis=-1)
        pose.rotation[:, bones] = quaternions.normalized(quaternions.multiply(local, pose.rotation[:, bones]))

    def move(self, pose: Pose, model: Floats, bones: Ints, shifts: Floats) -> None:
        inverse = invert(model[:, self.places[self._parents[bones]]])[..., :3, :3]
        pose.translation[:, bones] += np.einsum("...ij,...j->...i", inverse, shifts)
