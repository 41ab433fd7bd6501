"""A plain rig's motion as its channels have it. A bone is posed only when something asks where it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...model.arrays import Floats
from ...model.pose import scaled_matrices
from ...model.skeleton import compose
from .action_ranges import Motion, Track

LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)


@dataclass(frozen=True, eq=False)
class KeyedMotion:
    """Serves as a `Motion`. The chosen bones come first, then those that they hang from."""

    rig: Floats  # (frames, 4, 4) the armature object in the world
    bases: Floats  # (bones, 10, frames) each `matrix_basis` as a location, a unit quaternion and a scale
    parents: Sequence[int]  # -1 for a root
    offsets: Floats  # (bones, 4, 4) at rest, in the parent's space
    objects: Mapping[Track, Floats] = field(default_factory=dict)  # a plain rig has none
    _posed: dict[int, Floats] = field(default_factory=dict)

    def bone(self, index: int) -> Floats:
        """In the armature's space, shape (frames, 4, 4)."""
        line = [index]
        while line[-1] >= 0 and line[-1] not in self._posed:
            line.append(self.parents[line[-1]])
        for bone in reversed(line[:-1]):
            local, parent = compose(self.offsets[bone], basis_matrices(self.bases[bone])), self.parents[bone]
            self._posed[bone] = local if parent < 0 else compose(self._posed[parent], local)
        return self._posed[index]

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.bases).all() and np.isfinite(self.rig).all())

    def posed(self, chosen: int) -> Motion:
        """With the matrices of all the chosen bones."""
        motion = Motion.empty(len(self.rig), chosen, ())
        motion.rig[:] = self.rig
        for index in range(chosen):
            motion.bones[:, index] = self.bone(index)
        return motion


def basis_matrices(basis: Floats) -> Floats:
    """From shape (10, frames) to (frames, 4, 4)."""
    return scaled_matrices(basis[LOCATION].T, basis[ROTATION].T, basis[SCALE].T)


AnyMotion = Motion | KeyedMotion
