"""Bones and their hierarchy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Floats, Ints
from .columns import Column
from .errors import AnimatorError
from .pose import Pose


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
        local, children = model.copy(order="K"), np.flatnonzero(self.parents >= 0)
        parents, which = np.unique(self.parents[children], return_inverse=True)
        above = invert(model[..., parents, :, :])[..., which, :, :]
        local[..., children, :, :] = compose(above, model[..., children, :, :])
        return local


def compose(outer: Floats, inner: Floats) -> Floats:
    """`outer @ inner` for affine (..., 4, 4) matrices, in Fortran order.

    Given that order too it is the faster, because numpy runs along the many matrices and not along rows of four.
    """
    product = np.empty(np.broadcast(outer, inner).shape, np.result_type(outer, inner), order="F")
    np.einsum("...ij,...jk->...ik", outer[..., :3, :3], inner[..., :3, :], out=product[..., :3, :])
    product[..., :3, 3] += outer[..., :3, 3]
    product[..., 3, :3], product[..., 3, 3] = 0, 1
    return product


def invert(matrices: Floats) -> Floats:
    """Inverses of affine (..., 4, 4) matrices; the pseudo-inverse where one is collapsed.

    In numpy 1.26, `linalg.inv` and `solve` leave threads spinning for a tenth of a second. This doesn't.
    """
    linear = matrices[..., :3, :3]
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(linear, (-2, -1), (0, 1))
    cofactors = [
        [e * i - f * h, c * h - b * i, b * f - c * e],
        [f * g - d * i, a * i - c * g, c * d - a * f],
        [d * h - e * g, b * g - a * h, a * e - b * d],
    ]
    determinant = a * cofactors[0][0] + d * cofactors[0][1] + g * cofactors[0][2]
    size = np.einsum("...ij,...ij->...", linear, linear)
    collapsed = np.abs(determinant) <= 1e-14 * size * np.sqrt(size)
    determinant = np.where(collapsed, 1, determinant)
    inverse = np.zeros_like(matrices)
    for row, column in np.ndindex(3, 3):
        inverse[..., row, column] = cofactors[row][column] / determinant
    if collapsed.any():
        inverse[collapsed, :3, :3] = np.linalg.pinv(linear[collapsed], rcond=1e-10)
    inverse[..., :3, 3] = -np.einsum("...ij,...j->...i", inverse[..., :3, :3], matrices[..., :3, 3])
    inverse[..., 3, 3] = 1
    return inverse


@dataclass(frozen=True, eq=False)
class AssetSkeleton(Skeleton):
    """With what a plain skeleton works out held as data, so that every runtime starts from the same numbers."""

    names: Annotated[tuple[str, ...], Column(fewest=1)]
    parents: Annotated[Ints, Column("i32", per="names", index="names", least=-1)]
    bind: Annotated[Floats, Column("f32", (4, 4), per="names")]
    inverse_bind: Annotated[Floats, Column("f32", (4, 4), per="names")] = field()
    rest_translation: Annotated[Floats, Column("f32", (3,), per="names")]
    rest_rotation: Annotated[Floats, Column("f32", (4,), per="names")]
    rest_stretch: Annotated[Floats, Column("f32", (3, 3), per="names")]

    @classmethod
    def of(cls, skeleton: Skeleton, dtype: DTypeLike) -> "AssetSkeleton":
        rest = skeleton.rest
        arrays = skeleton.bind, skeleton.inverse_bind, rest.translation, rest.rotation, rest.stretch
        return cls(skeleton.names, skeleton.parents, *(array.astype(dtype, order="C") for array in arrays))

    @cached_property
    def rest(self) -> Pose:
        return Pose(self.rest_translation, self.rest_rotation, self.rest_stretch)


def lineage(skeleton: Skeleton, bone: int) -> list[int]:
    """From the bone's root down to the bone."""
    bones = [bone]
    while skeleton.parents[bones[0]] >= 0:
        bones.insert(0, int(skeleton.parents[bones[0]]))
    return bones
