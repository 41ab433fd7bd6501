"""Bones and their hierarchy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ._arrays import Floats, Ints
from ._errors import AnimatorError
from ._pose import Pose


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Model space is Blender's: right-handed, Z up, metres, column vectors. Characters face -Y."""

    names: tuple[str, ...]
    parents: Ints  # (bones,) -1 for a root; a parent comes before its children
    bind: Floats  # (bones, 4, 4) bone to model space; may be scaled or mirrored

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def inverse_bind(self) -> Floats:
        return np.linalg.inv(self.bind)

    @cached_property
    def rest(self) -> Pose:
        """The bind pose as parent-local transforms, shape (bones,)."""
        return Pose.from_matrices(self.to_local(self.bind))

    def index(self, name: str) -> int:
        if name not in self.names:
            raise AnimatorError(f"The skeleton has no bone called '{name}'. Check the spelling, or export that bone.")
        return self.names.index(name)

    def to_model(self, local: Floats) -> Floats:
        """Parent-local matrices to model space, shape (..., bones, 4, 4)."""
        model = local.copy()
        for bone, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                model[..., bone, :, :] = model[..., parent, :, :] @ local[..., bone, :, :]
        return model

    def to_local(self, model: Floats) -> Floats:
        """Model-space matrices to parent-local ones. Under a parent scaled to zero, gives the nearest there is."""
        local, children = model.copy(), np.flatnonzero(self.parents >= 0)
        parents, which = np.unique(self.parents[children], return_inverse=True)
        local[..., children, :, :] = invert(model[..., parents, :, :])[..., which, :, :] @ model[..., children, :, :]
        return local


def invert(matrices: Floats) -> Floats:
    """Inverses of affine (..., 4, 4) matrices; the pseudo-inverse where one is collapsed."""
    linear = matrices[..., :3, :3]
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(linear, (-2, -1), (0, 1))
    rows = [
        [e * i - f * h, c * h - b * i, b * f - c * e],
        [f * g - d * i, a * i - c * g, c * d - a * f],
        [d * h - e * g, b * g - a * h, a * e - b * d],
    ]
    cofactors = np.moveaxis(np.array(rows), (0, 1), (-2, -1))
    determinant = np.einsum("...i,...i->...", cofactors[..., 0, :], linear[..., 0])
    collapsed = np.abs(determinant) <= 1e-14 * np.einsum("...ij,...ij->...", linear, linear) ** 1.5
    inverse = np.zeros_like(matrices)
    inverse[..., :3, :3] = cofactors / np.where(collapsed, 1, determinant)[..., None, None]
    if collapsed.any():
        inverse[collapsed, :3, :3] = np.linalg.pinv(linear[collapsed], rcond=1e-10)
    inverse[..., :3, 3] = -np.einsum("...ij,...j->...i", inverse[..., :3, :3], matrices[..., :3, 3])
    inverse[..., 3, 3] = 1
    return inverse
