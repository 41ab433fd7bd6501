"""Keeps one of each set of poses that put every vertex in nearly the same place."""

from collections.abc import Sequence

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.mesh import Mesh
from .mesh.shapes import weighted_points

_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
_TABLES, _AXES, _SLOTS = 4, 4, 2**20
_MIXERS = np.array([73_856_093, 19_349_663, 83_492_791, 49_979_687])
_SPREADS = (4, 2, 1)  # in cells. New poses are taken far apart first, so that each serves many


def weighted_bones(meshes: Sequence[Mesh]) -> Ints:
    return np.unique(np.concatenate([mesh.joints[mesh.weights > 0] for mesh in meshes]))


class PoseLibrary:
    """A pose is a row: the top three rows of each of `bones`' skin matrices, then its curves.

    Hashes of random projections suggest a kept pose, and a bound on the distance of every vertex decides.
    """

    def __init__(self, meshes: Sequence[Mesh], reaches: Floats, tolerance: float) -> None:
        """`meshes` are skinned. `reaches` (curves,) are the metres by which a unit of each curve moves a vertex."""
        self.bones, self.error, self._count = weighted_bones(meshes), 0.0, 0
        self._tolerance, self._reaches = tolerance, reaches.astype(np.float32)
        self._corners = _corners_of(meshes, self.bones)
        random, bones = np.random.default_rng(0), len(self.bones)
        along = random.normal(size=(bones, 3, 8, _TABLES * _AXES)) / np.sqrt(8 * bones)
        moves = np.einsum("bjc,bick->bijk", self._corners, along).reshape(12 * bones, -1)
        shapes = reaches[:, None] * random.normal(size=(len(reaches), _TABLES * _AXES)) / 3
        self._projection = (np.concatenate([moves, shapes]) / tolerance).astype(np.float32)
        self._slots = np.zeros((_TABLES, _SLOTS), np.int32)
        self._rows = np.zeros((64, len(self._projection)), np.float32)
        self._sketches = np.full((64, _TABLES * _AXES), np.inf, np.float32)

    @property
    def poses(self) -> Floats:
        return self._rows[: self._count]

    def places_of(self, skin: Floats, curves: Floats) -> Ints:
        """The kept pose that stands for each of these: (count, all bones, 4, 4) and (count, curves)."""
        rows = np.hstack([skin[:, self.bones, :3].reshape(len(skin), -1), curves], dtype=np.float32)
        sketches, places = rows @ self._projection, np.full(len(rows), -1)
        for spread in _SPREADS:
            left = self._match(rows, sketches, places)
            if not len(left):
                return places
            new = left[np.unique(_cells(sketches[left] / spread)[:, 0], return_index=True)[1]]
            places[new] = self._keep(rows[new], sketches[new])
        left = self._match(rows, sketches, places)
        places[left] = self._keep(rows[left], sketches[left])
        return places

    def _match(self, rows: Floats, sketches: Floats, places: Ints) -> Ints:
        """Fills in the places that are -1 where a kept pose will do. Returns those that still are."""
        left = np.flatnonzero(places < 0)
        offers = self._slots[np.arange(_TABLES), _cells(sketches[left])]
        gaps = np.square(self._sketches[offers] - sketches[left, None]).mean(axis=2)
        for choice in gaps.argsort(axis=1).T[:2]:
            tried = np.flatnonzero((places[left] < 0) & (gaps[np.arange(len(left)), choice] < 1))
            offered = offers[tried, choice[tried]]
            distances = self._distances(rows[left[tried]], self._rows[offered])
            near = distances <= self._tolerance
            places[left[tried[near]]] = offered[near]
            self.error = float(distances[near].max(initial=self.error))
        return left[places[left] < 0]

    def _distances(self, rows: Floats, others: Floats) -> Floats:
        """No vertex differs by more: each is a weighted mean of points within its bones' boxes."""
        change, count, bones = rows - others, len(rows), len(self.bones)
        matrices = change[:, : 12 * bones].reshape(count, bones, 3, 4).transpose(1, 2, 0, 3)
        moves = matrices.reshape(bones, 3 * count, 4) @ self._corners
        moves = np.square(moves, out=moves).reshape(bones, 3, count, 8)
        distances = np.sqrt((moves[:, 0] + moves[:, 1] + moves[:, 2]).max(axis=0).max(axis=1))
        if len(self._reaches):
            linear = rows[:, : 12 * bones].reshape(count, bones, 3, 4)[..., :3]
            stretch = np.sqrt(np.square(linear).sum(axis=(2, 3)).max(axis=1, initial=1))
            distances += stretch * (np.abs(change[:, 12 * bones :]) @ self._reaches)
        return distances

    def _keep(self, rows: Floats, sketches: Floats) -> Ints:
        places = self._count + np.arange(len(rows))
        self._count += len(rows)
        for kept, new in ((self._rows, rows), (self._sketches, sketches)):
            if self._count > len(kept):
                kept.resize((self._count * 5 // 4, kept.shape[1]), refcheck=False)  # in place, as it may be gigabytes
            kept[places] = new
        self._slots[np.arange(_TABLES), _cells(sketches)] = places[:, None]
        return places


def _cells(sketches: Floats) -> Ints:
    """A slot in each table, shape (count, tables)."""
    return np.floor(sketches).astype(np.int64).reshape(-1, _TABLES, _AXES) @ _MIXERS % _SLOTS


def _corners_of(meshes: Sequence[Mesh], bones: Ints) -> Floats:
    """Of a box round all that each bone moves, as columns, shape (bones, 4, 8)."""
    owners, points = (np.concatenate(parts) for parts in zip(*map(weighted_points, meshes), strict=True))
    corners = np.ones((len(bones), 4, 8), np.float32)
    for place, bone in enumerate(bones.tolist()):
        own = points[owners == bone]
        corners[place, :3] = np.array([own.min(axis=0), own.max(axis=0)])[_CORNERS, np.arange(3)].T
    return corners
