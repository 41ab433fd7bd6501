"""Transforms split into parts that blend well."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import quaternions
from .arrays import Floats

_SQUARE_ENOUGH = 2e-6  # cosine between axes; Blender's single-precision matrices are no squarer than this
_NEARLY_RIGID = 1e-4  # its cube is the error of a series of three terms


@dataclass(frozen=True, eq=False)
class Pose:
    """Any array of affine transforms, each translation x rotation x stretch on column vectors.

    The stretch is symmetric. It is a plain scale on its diagonal unless the transform shears.
    """

    translation: Floats  # (..., 3) metres
    rotation: Floats  # (..., 4) x y z w
    stretch: Floats  # (..., 3, 3)

    @classmethod
    def identity(cls, *shape: int) -> "Pose":
        return cls.scaled(np.zeros((*shape, 3)), np.tile(quaternions.IDENTITY, (*shape, 1)), np.ones((*shape, 3)))

    @classmethod
    def zeros(cls, *shape: int, dtype: DTypeLike = float) -> "Pose":
        """To fill in or add to. Zeros take no memory until they are written."""
        return cls(np.zeros((*shape, 3), dtype), np.zeros((*shape, 4), dtype), np.zeros((*shape, 3, 3), dtype))

    @classmethod
    def scaled(cls, translation: Floats, rotation: Floats, scale: Floats) -> "Pose":
        return cls(translation, rotation, _diagonal(scale))

    @classmethod
    def from_matrices(cls, matrices: Floats) -> "Pose":
        """Split finite (..., 4, 4) matrices, also mirrored, sheared and collapsed ones."""
        # With the count as the last axis, numpy runs along it instead of along rows of three.
        linear = np.moveaxis(matrices[..., :3, :3], (-2, -1), (0, 1)).astype(float, order="C").reshape(3, 3, -1)
        scale = np.sqrt(np.einsum("ijn,ijn->jn", linear, linear))
        rotation = linear / np.maximum(scale, 1e-300)
        cosines = np.einsum("ijn,ijn->jn", rotation, rotation[:, [1, 2, 0]])
        general = ((np.abs(cosines) > _SQUARE_ENOUGH) | (scale < 1e-100)).any(axis=0)
        (a, b, c), (d, e, f), (g, h, i) = rotation
        # Mirroring through the origin keeps the stretch symmetric and favours no axis, so keys don't jump.
        sign = np.where(a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0, -1.0, 1.0)
        rotation, stretch = (rotation * sign).transpose(2, 0, 1), _diagonal((scale * sign).T)
        if general.any():
            rotation[general], stretch[general] = _polar(linear.transpose(2, 0, 1)[general])
        shape = matrices.shape[:-2]
        return cls(
            matrices[..., :3, 3].astype(float),
            quaternions.from_matrix(rotation).reshape(*shape, 4),
            stretch.reshape(*shape, 3, 3),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.translation.shape[:-1]

    def __getitem__(self, index: Any) -> "Pose":
        """Index the leading axes; an ellipsis would reach the wrong ones."""
        return Pose(self.translation[index], self.rotation[index], self.stretch[index])

    def __setitem__(self, index: Any, poses: "Pose") -> None:
        self.translation[index], self.rotation[index] = poses.translation, poses.rotation
        self.stretch[index] = poses.stretch

    def matrices(self) -> Floats:
        """Shape (..., 4, 4)."""
        matrices = np.zeros((*self.shape, 4, 4), self.translation.dtype)
        matrices[..., :3, :3] = quaternions.to_matrix(self.rotation) @ self.stretch
        matrices[..., :3, 3] = self.translation
        matrices[..., 3, 3] = 1
        return matrices

    def blend(self, other: "Pose", share: Floats) -> "Pose":
        """Move toward `other` by `share`, which broadcasts against `shape`."""
        share = share[..., None]
        return Pose(
            self.translation + (other.translation - self.translation) * share,
            quaternions.nlerp(self.rotation, other.rotation, share),
            self.stretch + (other.stretch - self.stretch) * share[..., None],
        )


def scaled_matrices(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """`Pose.scaled(...).matrices()` in Fortran order, and fastest from parts in that order."""
    matrices = np.empty((*scale.shape[:-1], 4, 4), order="F")
    matrices.T[:3, :3] = quaternions.matrix_elements(np.moveaxis(rotation.T, 0, -1)).swapaxes(0, 1) * scale.T[:, None]
    matrices[..., :3, 3] = translation
    matrices[..., 3, :3], matrices[..., 3, 3] = 0, 1
    return matrices


def _diagonal(scale: Floats) -> Floats:
    """From shape (..., 3) to (..., 3, 3)."""
    stretch = np.zeros((*scale.shape, 3), scale.dtype)
    for axis in range(3):
        stretch[..., axis, axis] = scale[..., axis]
    return stretch


def _polar(linear: Floats) -> tuple[Floats, Floats]:
    """Proper rotations and symmetric stretches, shape (count, 3, 3) each."""
    square = linear.swapaxes(1, 2) @ linear
    if np.abs(square - np.eye(3)).max() < _NEARLY_RIGID and (np.linalg.det(linear) > 0).all():
        # As an IK solver leaves them. The series of the square root and its inverse are far quicker than an SVD.
        error = square - np.eye(3)
        second = error @ error / 8
        return linear @ (np.eye(3) - error / 2 + 3 * second), np.eye(3) + error / 2 - second
    left, values, right = np.linalg.svd(linear)
    flipped = np.linalg.det(left @ right) < 0
    collapsed = values[:, 2] <= 1e-12 * values[:, 0]
    # A collapsed axis has no handedness, so turning it alone is free and avoids a needless half turn.
    signs = np.where(flipped[:, None] & (~collapsed[:, None] | (np.arange(3) == 2)), -1.0, 1.0)
    stretch = right.transpose(0, 2, 1) * (values * signs)[:, None] @ right
    return left * signs[:, None] @ right, stretch
