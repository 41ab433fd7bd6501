"""Between Blender's space and the engine's: left-handed, Y up, centimetres, row vectors."""

import numpy as np

from ...model.arrays import Floats, Ints

CENTIMETRES = 100.0  # in a metre

_AXES = [0, 2, 1]
_MATRIX_AXES = [0, 2, 1, 3]


def swap_axes(vectors: Floats) -> Floats:
    """Directions or scales of shape (..., 3), either way."""
    return vectors[..., _AXES]


def points_to_engine(points: Floats) -> Floats:
    return swap_axes(points) * CENTIMETRES


def points_from_engine(points: Floats) -> Floats:
    return swap_axes(points).astype(float) / CENTIMETRES


def swap_rotations(quaternions: Floats) -> Floats:
    """Shape (..., 4), either way. Changing hands reverses the sense of a turn."""
    return quaternions[..., _MATRIX_AXES] * np.array([-1, -1, -1, 1], quaternions.dtype)


def swap_uvs(uvs: Floats) -> Floats:
    """Shape (..., 2), either way."""
    return uvs * np.array([1.0, -1.0]) + np.array([0.0, 1.0])


def swap_winding(triangles: Ints) -> Ints:
    """Shape (count, 3), either way."""
    return triangles[:, _AXES]


def matrices_to_engine(matrices: Floats) -> Floats:
    """Affine (..., 4, 4) matrices on column vectors, to the engine's on row vectors."""
    engine = _swapped_transpose(matrices)
    engine[..., 3, :3] *= CENTIMETRES
    return engine


def matrices_from_engine(matrices: Floats) -> Floats:
    model = _swapped_transpose(matrices.astype(float))
    model[..., :3, 3] /= CENTIMETRES
    model[..., 3, :] = (0, 0, 0, 1)
    return model


def _swapped_transpose(matrices: Floats) -> Floats:
    rows, columns = np.meshgrid(_MATRIX_AXES, _MATRIX_AXES)
    return np.ascontiguousarray(matrices[..., rows, columns])
