"""Where the soles are in a pose. `frames` are those of `Legs.frames`."""

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.compiled_ik import CompiledIK

_DEEPEST = 0.1  # an adult's metres


class Soles:
    def __init__(self, ik: CompiledIK) -> None:
        self._soles, self._deepest = (ik.left_sole, ik.right_sole), _DEEPEST * ik.body.size
        points = [(sole.heel, sole.ball, sole.tip) for sole in self._soles]
        self._points = np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=1)

    def points(self, frames: Floats) -> Floats:
        """Heel, ball and tip, shape (count, 2, 3, 3)."""
        return np.einsum("npsij,spj->nspi", frames[:, [1, 2, 2]], self._points)

    def depths(self, frames: Floats, tilts: Floats) -> Floats:
        """How much further down than those points each foot's skin reaches, on the slopes that `tilts` stand for."""
        normals = quaternions.to_matrix(tilts)[..., 2]
        lowest = (self.points(frames) * normals[:, :, None]).sum(axis=-1).min(axis=-1)
        heights, depths = np.einsum("nsi,nbsij->nsbj", normals, frames), np.zeros_like(lowest)
        for side, sole in enumerate(self._soles):
            if len(sole.skin):
                depths[:, side] = lowest[:, side] - np.einsum("nbj,kbj->nk", heights[:, side], sole.skin).min(axis=1)
        return np.clip(depths / normals[..., 2], -self._deepest, self._deepest)
