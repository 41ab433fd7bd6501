"""Measures what an error in a bone's transform does to the skin.

A vertex is a weighted mean of where its bones put it, so it is never further off than the worst of them puts it.
"""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from ...model.skeleton import Skeleton, invert
from ..mesh.shapes import weighted_points
from ..mesh.weld import as_skinned, box_of, height_of

_PRECISION = 5e-5  # of the height: 0.1 mm on 2 m
_BARE_RADIUS = 0.03  # metres round a bone that moves no vertex, and more on a character over 2 m
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
# The corners of an icosahedron, which holds every point within a distance of 1.
_BALL = 0.662 * np.array([np.roll([0, a, b * 1.618], turn) for a in (-1, 1) for b in (-1, 1) for turn in range(3)])
_BLOCK = 1 << 20


def automatic_precision(meshes: Sequence[Mesh], skeleton: Skeleton) -> float:
    """In metres."""
    return _PRECISION * height_of(box_of(meshes, skeleton))


class SkinError:
    """Errors are differences of model matrices, shape (3, 4, bones, rows)."""

    def __init__(self, skeleton: Skeleton, meshes: Sequence[Mesh]) -> None:
        self.skeleton = skeleton
        depths = np.zeros(len(skeleton), int)
        for bone, parent in enumerate(skeleton.parents.tolist()):
            depths[bone] = depths[parent] + 1 if parent >= 0 else 0
        self.levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        self.bind_scales = np.linalg.norm(skeleton.bind[:, :3, :3], axis=1).max(axis=1)

        self._points = _points_of(skeleton, meshes)
        boxes = np.array([[points.min(axis=0), points.max(axis=0)] for points in self._points])
        self._corners = np.concatenate([boxes[:, _CORNERS, np.arange(3)], np.ones((len(boxes), 8, 1))], -1, dtype="f4")
        self.radii = np.array([np.linalg.norm(points[:, :3], axis=1).max() for points in self._points])
        self._fits = self._least_squares()

    def distances(self, errors: Floats, exact_from: float) -> Floats:
        """How far each bone puts any of its points, shape (bones, rows). Below `exact_from` it is a bound."""
        worst = np.array([_furthest(errors[:, :, bone], corners) for bone, corners in enumerate(self._corners)])
        for bone in np.flatnonzero(worst.max(axis=1) > exact_from).tolist():
            near, points = np.flatnonzero(worst[bone] > exact_from), self._points[bone]
            for rows in np.array_split(near, len(near) * len(points) // _BLOCK + 1):
                worst[bone, rows] = _furthest(errors[:, :, bone, rows], points)
        return worst

    def best_turns(self, bones: Ints, exact: Floats, errors: Floats) -> Floats:
        """Rotation vectors (3, bones, rows), in each bone's own axes, that undo most of `errors`.

        `exact` (3, 3, bones, rows) are the true matrices. A bone that is stretched, sheared or shrunk is left as it is,
        since a turn would do something else there.
        """
        squares = np.einsum("ijbr,ikbr->jkbr", exact, exact).reshape(9, *exact.shape[2:])
        size = squares[::4].mean(axis=0)
        is_even = np.einsum("ibr,ibr->br", squares, squares) < 3.05 * size**2  # 3 for a rotation
        is_even &= size > 0.1 * self.bind_scales[bones, None].astype(np.float32) ** 2
        own = np.einsum("jibr,jkbr->bikr", exact, errors).reshape(len(bones), 12, -1)
        turns = (self._fits[bones] @ own).swapaxes(0, 1)
        return turns / np.where(is_even, size, np.float32(np.inf))

    def _least_squares(self) -> Floats:
        """Each bone's best turn for its corners and its children's joints, as a linear function (3, 12) of an error."""
        parents, corners = self.skeleton.parents, self._corners.astype(float)
        joints = np.column_stack([self.skeleton.rest.translation, np.ones(len(parents))])[parents >= 0]
        moments = np.einsum("bpi,bpj->bij", corners, corners)
        np.add.at(moments, parents[parents >= 0], joints[:, :, None] * joints[:, None])
        inertia = np.zeros_like(moments)
        inertia[:, :3, :3] = 1.02 * np.einsum("bii,jk->bjk", moments[:, :3, :3], np.eye(3)) - moments[:, :3, :3]
        torques = np.einsum("ilk,blj->bkij", np.cross(np.eye(3)[:, None], np.eye(3)), moments[:, :3])
        return (invert(inertia)[:, :3, :3] @ torques.reshape(-1, 3, 12)).astype(np.float32)


def _points_of(skeleton: Skeleton, meshes: Sequence[Mesh]) -> list[Floats]:
    """What each bone moves, in its own space, shape (points, 4) each."""
    weighted = [weighted_points(as_skinned(mesh, skeleton)) for mesh in meshes]
    bones, places = map(np.concatenate, zip((np.zeros(0, int), np.zeros((0, 3))), *weighted, strict=True))
    groups = np.split(places[np.argsort(bones, kind="stable")], np.cumsum(np.bincount(bones, minlength=len(skeleton))))
    bare = _BALL * _BARE_RADIUS * max(height_of(box_of(meshes, skeleton)) / 2, 1)
    points = [
        group if len(group) else joint + bare for group, joint in zip(groups, skeleton.bind[:, :3, 3], strict=False)
    ]
    return [
        (np.column_stack([own, np.ones(len(own))]) @ inverse.T).astype(np.float32)
        for own, inverse in zip(points, skeleton.inverse_bind, strict=True)
    ]


def _furthest(errors: Floats, points: Floats) -> Floats:
    """Of errors (3, 4, rows) and points (count, 4), shape (rows,)."""
    moves = points @ errors
    return np.sqrt(np.einsum("ipr,ipr->pr", moves, moves).max(axis=0))
