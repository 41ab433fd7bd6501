"""Gives a coarse mesh's triangles the material, UVs and normals that the full mesh shows in their place.

Collapsing edges keeps whichever UV island happens to be left, so a head of four triangles may take an eye's colour. And
a head that comes through its coarse helmet should look like the helmet.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from ...model.vectors import unit
from .shading import tangents_across
from .silhouettes import SIDE, Silhouettes, per_vertex, projected
from .weld import distinct_rows, joined, with_vertices

_DOTS = 12_000  # scattered over a surface
_CELLS = SIDE // 2  # across a view
_CHARTS = 2  # across a texture: an island is cut into these, since one that wraps round a limb meets its own far side
_STEADY = 0.3  # in votes: holds a vertex with few of them at their mean


class _Dots:
    """Points spread by area, and which is in front in each cell of each view.

    A mesh that is named in `switched` neither hides others nor is hidden, since it isn't always there.
    """

    def __init__(self, meshes: Sequence[Mesh], switched: list[str], views: Silhouettes) -> None:
        self.mesh = mesh = joined(meshes)
        self.owners = np.repeat(np.arange(len(meshes)), [len(part.triangles) for part in meshes])
        a, b, c = mesh.positions[mesh.triangles.T]
        areas = np.cumsum(np.linalg.norm(np.cross(b - a, c - a), axis=1), dtype=float)
        self.triangles = np.searchsorted(areas, (np.arange(_DOTS) + 0.5) / _DOTS * areas[-1])
        # Two irrational steps fill a triangle evenly, and the same way in every version of numpy.
        steps = np.sort(np.arange(_DOTS)[:, None] * np.array([0.7548777, 0.5698403]) % 1)
        self.shares = np.diff(steps, prepend=0, append=1)
        layers = np.array([part.name in switched and 1 + switched.index(part.name) for part in meshes], np.int64)
        layers = layers[self.owners[self.triangles]]
        cells, front = [], []
        for view, flat in enumerate(views.projections):
            points = self.values(projected(per_vertex(mesh, flat), mesh.positions))
            x, y = (points[:, :2] * (_CELLS / SIDE)).clip(0, _CELLS - 1).astype(np.int64).T
            keys = ((view * (1 + len(switched)) + layers) * _CELLS + y) * _CELLS + x
            order = np.argsort(keys + 0.5 - points[:, 2].clip(-1e4, 1e4) / 4e4)
            first = order[np.diff(keys[order], prepend=-1) > 0]
            cells.append(keys[first])
            front.append(first)
        self.cells, self.front = np.concatenate(cells), np.concatenate(front)

    def values(self, per_vertex: Floats) -> Floats:
        return (self.shares[:, None] @ per_vertex.take(self.mesh.triangles[self.triangles], axis=0))[:, 0]


class Painter:
    def __init__(self, meshes: Sequence[Mesh], switched: list[str], views: Silhouettes) -> None:
        self._switched, self._views = switched, views
        self._full = full = _Dots(meshes, switched, views)
        self._looks, owners = full.values(_looks_of(full.mesh)), full.owners[full.triangles]
        islands = _islands(full.mesh)[full.triangles]
        first, self._charts = distinct_rows(np.column_stack([owners, islands, np.floor(self._looks[:, :2] * _CHARTS)]))
        self._materials = [meshes[owner].material for owner in owners[first]]

    def repainted(self, meshes: Sequence[Mesh]) -> tuple[Mesh, ...]:
        """Each triangle takes the chart that is seen most in its place, with that chart's material."""
        own = _Dots(meshes, self._switched, self._views)
        _, ours, theirs = np.intersect1d(own.cells, self._full.cells, assume_unique=True, return_indices=True)
        dots, seen = own.front[ours], self._full.front[theirs]
        mesh, voters = own.mesh, own.triangles[dots]
        charts = _most_frequent(voters, self._charts[seen], len(mesh.triangles))
        agree = charts[voters] == self._charts[seen]

        # Corners at one point share a vertex if they share a chart. A triangle that was never seen stays as it is.
        points = distinct_rows(np.column_stack([mesh.positions, mesh.joints, mesh.weights]))[1]
        ids = np.where(charts[:, None] < 0, mesh.triangles, points[mesh.triangles])
        first, corners = distinct_rows(np.column_stack([ids.ravel(), charts.repeat(3), own.owners.repeat(3)]))
        mesh = with_vertices(mesh, mesh.triangles.ravel()[first], corners.reshape(-1, 3))
        voted = mesh.triangles[voters[agree]], own.shares[dots[agree]], self._looks[seen[agree]]
        looks = _fitted_values(_looks_of(mesh), *voted)
        normals = unit(looks[:, 2:])
        mesh = replace(mesh, uvs=looks[:, :2], normals=normals, tangents=tangents_across(mesh.tangents, normals))

        groups: dict[tuple[str, str], list[int]] = {}
        for triangle, (owner, chart) in enumerate(zip(own.owners.tolist(), charts.tolist(), strict=True)):
            material = meshes[owner].material if chart < 0 else self._materials[chart]
            groups.setdefault((meshes[owner].name, material), []).append(triangle)
        parts = []
        for (name, material), triangles in groups.items():
            used, corners = np.unique(mesh.triangles[triangles], return_inverse=True)
            part = with_vertices(mesh, used, corners.reshape(-1, 3))
            parts.append(replace(part, name=name, material=material, bone=meshes[own.owners[triangles[0]]].bone))
        return tuple(parts)


def _looks_of(mesh: Mesh) -> Floats:
    return np.column_stack([mesh.uvs, mesh.normals])


def _fitted_values(values: Floats, corners: Ints, shares: Floats, wanted: Floats) -> Floats:
    """Least squares, for points at `shares` of `corners` (count, 3). A vertex stays among the values wanted of it."""
    products, sums, votes = np.zeros((len(values), len(values))), np.zeros(values.shape), np.full(len(values), 1e-9)
    np.add.at(products, (corners[:, :, None], corners[:, None]), shares[:, :, None] * shares[:, None])
    np.add.at(sums, corners, shares[..., None] * wanted[:, None])
    np.add.at(votes, corners, shares)
    means = (sums + 1e-9 * values) / votes[:, None]
    low, high = means.copy(), means.copy()
    np.minimum.at(low, corners, wanted[:, None])
    np.maximum.at(high, corners, wanted[:, None])
    return np.linalg.solve(products + _STEADY * np.eye(len(values)), sums + _STEADY * means).clip(low, high)


def _most_frequent(groups: Ints, values: Ints, count: int) -> Ints:
    """The commonest value in each of `count` groups, or -1."""
    pairs, counts = np.unique(groups.astype(np.int64) << 32 | values, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    voted, first = np.unique(pairs >> 32, return_index=True)
    winners = np.full(count, -1)
    winners[voted] = pairs[first] & 0xFFFFFFFF
    return winners


def _islands(mesh: Mesh) -> Ints:
    """For each triangle, a number that it shares with all that are joined to it on the surface and in the texture."""
    corners = distinct_rows(np.column_stack([mesh.positions, mesh.uvs]))[1][mesh.triangles]
    roots = np.arange(corners.max() + 1)
    while np.ptp(found := roots[corners], axis=1).any():
        np.minimum.at(roots, found, found.min(axis=1, keepdims=True))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return found[:, 0]
