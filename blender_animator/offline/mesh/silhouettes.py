"""Outlines of a posed character, for judging how well a simpler mesh stands in for it."""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.character import Character
from ...model.clip_table import skin_matrices
from ...model.mesh import Mesh
from ...model.vectors import unit
from .weld import joined

_SIDE = 128  # samples across a view
_VIEWS = 18
_GOLDEN_TURN = np.pi * (3 - np.sqrt(5))


class Silhouettes:
    """Views from all around, level and from above, each of another moment of the clips."""

    def __init__(self, character: Character, meshes: Sequence[Mesh]) -> None:
        mesh = joined(meshes)
        self._projections = []  # (bones, 2, 4): from the bind pose to samples
        for view in range(_VIEWS):
            flat = _axes(view) @ _skin(character, view)[:, :3]
            points = _projected(mesh, flat)
            scale = (_SIDE - 1) / max(float(np.ptp(points, axis=0).max()), 1e-30)
            flat[:, :, 3] -= points.min(axis=0)
            self._projections.append(flat * scale)
        self._full = self._covered(mesh)

    def overlaps(self, meshes: Sequence[Mesh]) -> Floats:
        """Intersection over union with the full meshes, one for each view."""
        covered = self._covered(joined(meshes))
        either = (covered | self._full).sum(axis=1)
        return 1 - (covered ^ self._full).sum(axis=1) / np.maximum(either, 1)

    def _covered(self, mesh: Mesh) -> Bools:
        return np.array([_filled(_projected(mesh, flat), mesh.triangles) for flat in self._projections])


def _axes(view: int) -> Floats:
    """Right and up, shape (2, 3)."""
    turn, tilt = view * _GOLDEN_TURN, 0.35 * (view % 3)
    backward = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    right = unit(np.cross([0, 0, 1], backward))
    return np.array([right, np.cross(backward, right)])


def _skin(character: Character, view: int) -> Floats:
    if not character.clips:
        return np.tile(np.eye(4), (len(character.skeleton), 1, 1))
    clip = character.clips[view * len(character.clips) // _VIEWS]
    return skin_matrices(character.skeleton, clip.keys[int(view * 0.618 % 1 * clip.frames)])


def _projected(mesh: Mesh, matrices: Floats) -> Floats:
    blended = np.einsum("vk,vkij->vij", mesh.weights, matrices[mesh.joints])
    return np.einsum("vij,vj->vi", blended[..., :3], mesh.positions) + blended[..., 3]


def _filled(points: Floats, triangles: Ints) -> Bools:
    """Which whole-numbered samples the triangles cover, flattened. Fills each triangle row by row."""
    x, y = points[triangles.T, 0], points[triangles.T, 1]
    first = np.clip(np.ceil(y.min(axis=0)), 0, _SIDE).astype(int)
    counts = np.clip(np.ceil(y.max(axis=0)), 0, _SIDE).astype(int) - first
    triangle = np.repeat(np.arange(len(counts)), counts)
    rows = np.arange(len(triangle)) + (first - np.cumsum(counts) + counts)[triangle]
    x, y = x[:, triangle], y[:, triangle]
    next_x, next_y = np.roll(x, 1, axis=0), np.roll(y, 1, axis=0)
    crosses = (y <= rows) != (next_y <= rows)
    meets = x + (next_x - x) * (rows - y) / np.where(crosses, next_y - y, 1)
    left, right = np.where(crosses, meets, np.inf).min(axis=0), np.where(crosses, meets, -np.inf).max(axis=0)
    starts, stops = (rows * (_SIDE + 1) + np.clip(np.ceil(end), 0, _SIDE).astype(int) for end in (left, right))
    size = _SIDE * (_SIDE + 1)
    return np.cumsum(np.bincount(starts, minlength=size) - np.bincount(stops, minlength=size)) > 0
