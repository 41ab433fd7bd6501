"""Outlines of a posed character, for judging how well a simpler mesh stands in for it."""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.character import Character
from ...model.clip_table import skin_matrices
from ...model.mesh import Mesh
from ...model.vectors import unit
from .weld import joined

SIDE = 128  # samples across a view
_MARGIN = 8
_GOLDEN_TURN = np.pi * (3 - np.sqrt(5))


class Silhouettes:
    """Views from all around, level and from above, each of another moment of the clips."""

    def __init__(self, character: Character, meshes: Sequence[Mesh], views: range) -> None:
        """Ranges that share no number share no view."""
        mesh = joined(meshes)
        projections, scales = [], []
        for place, view in enumerate(views):
            flat = _axes(view) @ _skin(character, view, place / len(views))[:, :3]
            points = projected(per_vertex(mesh, flat), mesh.positions)
            scales.append((SIDE - 2 * _MARGIN) / max(float(np.ptp(points[:, :2], axis=0).max()), 1e-30))
            flat[:, :, 3] -= points.min(axis=0) - _MARGIN / scales[-1]
            projections.append(flat * scales[-1])
        self.projections = np.array(projections)  # (views, bones, 3, 4): from the bind pose to samples
        self.scales = np.array(scales)  # samples a metre
        self.full = self._covered(mesh)
        # Crossings of the outline along rows and columns; over all directions they are 4 / pi of its length.
        crossings = sum(np.count_nonzero(np.diff(self.full, axis=axis), axis=(1, 2)) for axis in (1, 2))
        self._lengths = np.maximum(crossings * np.pi / 4, 1)

    def error(self, meshes: Sequence[Mesh]) -> float:
        """Metres that the outline lies from the full meshes', on average along it, in the worst view."""
        wrong = np.count_nonzero(self._covered(joined(meshes)) ^ self.full, axis=(1, 2))
        return float((wrong / self._lengths / self.scales).max())

    def _covered(self, mesh: Mesh) -> Bools:
        points = np.array([projected(per_vertex(mesh, flat), mesh.positions) for flat in self.projections])
        return np.array([filled(view, mesh.triangles) for view in points])


def _axes(view: int) -> Floats:
    """Right, up and toward the viewer, shape (3, 3)."""
    turn, tilt = view * _GOLDEN_TURN, 0.35 * (view % 3)
    backward = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    right = unit(np.cross([0, 0, 1], backward))
    return np.array([right, np.cross(backward, right), backward])


def _skin(character: Character, view: int, through_clips: float) -> Floats:
    if not character.clips:
        return np.tile(np.eye(4), (len(character.skeleton), 1, 1))
    clip = character.clips[int(through_clips * len(character.clips))]
    return skin_matrices(character.skeleton, clip.keys[int(view * 0.618 % 1 * clip.frames)])


def per_vertex(mesh: Mesh, matrices: Floats) -> Floats:
    """Matrices (bones, 3, 4) blended by the weights, shape (vertices, 3, 4)."""
    return (mesh.weights[:, None] @ matrices.reshape(-1, 12).take(mesh.joints, axis=0)).reshape(-1, 3, 4)


def projected(matrices: Floats, positions: Floats) -> Floats:
    """Each vertex through its own matrix."""
    return np.einsum("vij,vj->vi", matrices[..., :3], positions) + matrices[..., 3]


def filled(points: Floats, triangles: Ints) -> Bools:
    """Which whole-numbered samples the triangles cover, shape (SIDE, SIDE) by y and x. Fills each row by row."""
    x, y = points[triangles.T, 0], points[triangles.T, 1]
    first = np.clip(np.ceil(y.min(axis=0)), 0, SIDE).astype(int)
    counts = np.clip(np.ceil(y.max(axis=0)), 0, SIDE).astype(int) - first
    triangle = np.repeat(np.arange(len(counts)), counts)
    rows = np.arange(len(triangle)) + (first - np.cumsum(counts) + counts)[triangle]
    x, y = x[:, triangle], y[:, triangle]
    next_x, next_y = np.roll(x, 1, axis=0), np.roll(y, 1, axis=0)
    crosses = (y <= rows) != (next_y <= rows)
    meets = x + (next_x - x) * (rows - y) / np.where(crosses, next_y - y, 1)
    left, right = np.where(crosses, meets, np.inf).min(axis=0), np.where(crosses, meets, -np.inf).max(axis=0)
    starts, stops = (rows * (SIDE + 1) + np.clip(np.ceil(end), 0, SIDE).astype(int) for end in (left, right))
    size = SIDE * (SIDE + 1)
    layers = np.cumsum(np.bincount(starts, minlength=size) - np.bincount(stops, minlength=size))
    return layers.reshape(SIDE, -1)[:, :SIDE] > 0
