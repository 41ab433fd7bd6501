"""Removes triangles by collapsing edges, many at a time.

The surface is joined across UV seams, hard edges and materials, so it never cracks. Each side of a seam keeps its own
vertices, and a collapse only ever mixes two that share a triangle, so no texture is smeared from one island to another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.mesh import Mesh
from ...model.vectors import unit
from . import quadrics
from .shading import tangents_across
from .shapes import shapes_at, sketch_of
from .weld import distinct_rows, joined, with_vertices

_BORDER, _SEAM = 0.3, 0.3  # how firmly an open edge and a UV seam hold their line, against the surface's 1
_SKIN = 0.02  # the cost of joining vertices that follow different bones
_SHAPE = 0.25  # and those that shape keys move differently
_BEND = 0.02  # of the body's size: curved and thin parts make the outline, and their area alone undervalues them
_VOLUME = 4.0  # without it limbs grow thin
_ROUND = 0.08  # the share of edges, cheapest first, that one round may collapse
_HURRY_FROM = 6000  # triangles; above this no single collapse can be seen, so a round takes three times as many
_LEAST_TURN = 0.0  # cosine: a triangle that turns further has folded over


@dataclass(frozen=True, eq=False)
class _Edges:
    ends: Ints  # (edges, 2) points, the lower first
    of_side: Ints  # (triangles, 3) the edge from each corner to the next


class Simplifier:
    """Takes skinned, welded meshes. A *point* is a place on the surface, shared by the vertices that lie there."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        mesh = joined(meshes)
        self._sources = meshes
        self._owners = np.repeat(np.arange(len(meshes)), [len(part.positions) for part in meshes])
        self._vertices = replace(mesh, normals=mesh.normals.astype(float), uvs=mesh.uvs.astype(float))
        self._triangles = mesh.triangles
        self._bones = np.unique(mesh.joints[mesh.weights > 0])
        weights = np.zeros((len(mesh.positions), len(self._bones)), np.float32)
        for joints, column in zip(mesh.joints.T, mesh.weights.T, strict=True):
            weights[np.arange(len(weights)), np.searchsorted(self._bones, joints)] += column
        # Parts that only touch at rest, such as a sword and its sheath or two lips, stay apart.
        sketch = sketch_of(mesh)
        first, self._point_of = distinct_rows(np.column_stack([mesh.positions, mesh.joints[:, 0], sketch]))
        self._centre, self._scale = mesh.positions.mean(axis=0), max(float(np.ptp(mesh.positions, axis=0).max()), 1e-30)
        self._places = (mesh.positions[first].astype(float) - self._centre) / self._scale
        self._weights = weights[first]
        self._nearest, self._sketch = first, sketch / self._scale  # each point takes that vertex's shape keys
        self._drop_collapsed()
        self._quadrics = self._first_quadrics()

    @property
    def triangle_count(self) -> int:
        return len(self._triangles)

    def reduce_to(self, triangles: int) -> None:
        """Collapse until no more than this many triangles are left."""
        while self.triangle_count > triangles:
            self._collapse_round(max((self.triangle_count - triangles) // 2, 1))

    def meshes(self, most_bones: int = 4) -> tuple[Mesh, ...]:
        """The surface as it stands, a mesh for each of the first ones that is left. `most_bones` is a vertex's."""
        return tuple(
            self._mesh(source, triangles, most_bones)
            for place, source in enumerate(self._sources)
            if len(triangles := self._triangles[self._owners[self._triangles[:, 0]] == place])
        )

    def _mesh(self, source: Mesh, triangles: Ints, most_bones: int) -> Mesh:
        used, corners = np.unique(triangles, return_inverse=True)
        points = self._point_of[used]
        dense = np.pad(self._weights[points], ((0, 0), (0, 3)))
        heaviest = np.argsort(-dense, axis=1, kind="stable")[:, :4]
        weights = np.take_along_axis(dense, heaviest, axis=1).astype(float)
        weights[:, most_bones:] = 0
        weights[weights < 0.02 * weights[:, :1]] = 0  # too little to see, and each bone costs the shader three fetches
        mesh = with_vertices(self._vertices, used, corners.reshape(-1, 3))
        normals = unit(mesh.normals)
        return replace(
            mesh,
            shapes=shapes_at(self._vertices, self._nearest[points]),
            name=source.name,
            material=source.material,
            bone=source.bone,
            positions=self._places[points] * self._scale + self._centre,
            normals=normals,
            tangents=tangents_across(mesh.tangents, normals),
            joints=np.where(weights > 0, np.pad(self._bones, (0, 3))[heaviest], 0),
            weights=weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30),
        )

    def _first_quadrics(self) -> Floats:
        corners = self._point_of[self._triangles]
        places = self._places[corners]
        normals = _area_normals(places)
        importance = np.linalg.norm(normals, axis=1) + _BEND * _bending(corners, places, unit(normals))
        planes = quadrics.of_planes(unit(normals), places[:, 0], importance / 3)
        total = _sums(corners, planes, len(self._places))

        _, islands = distinct_rows(np.column_stack([self._vertices.uvs, self._owners, self._point_of]))
        hold = np.where(_open_sides(corners), _BORDER, _SEAM * _open_sides(islands[self._triangles]))
        triangle, side = np.nonzero(hold)
        ends = np.column_stack([corners[triangle, side], corners[triangle, (side + 1) % 3]])
        start, along = self._places[ends[:, 0]], np.diff(self._places[ends], axis=1)[:, 0]
        weights = hold[triangle, side] * np.einsum("ij,ij->i", along, along)
        fences = quadrics.of_planes(unit(np.cross(along, normals[triangle])), start, weights)
        return total + _sums(ends, fences, len(self._places))

    def _collapse_round(self, most: int) -> None:
        corners = self._point_of[self._triangles]
        edges = _edges_of(corners)
        targets, costs = self._plan(corners, edges)
        share = _ROUND * (3 if self.triangle_count > _HURRY_FROM else 1)
        order = np.argsort(costs, kind="stable")[: max(min(int(share * len(costs)), 3 * most), 1)]
        chosen = order[_apart(edges.ends[order], len(self._places))][:most]
        sound = chosen[~self._folds(corners, edges.ends[chosen], targets[chosen])]
        if 2 * len(sound) < len(chosen):  # the cheapest edges are those that folded before; look further
            order = np.argsort(costs, kind="stable")[: max(len(costs) // 3, 1)]
            wider = order[_apart(edges.ends[order], len(self._places))]
            sound = wider[~self._folds(corners, edges.ends[wider], targets[wider])][: len(chosen)]
        chosen = sound if len(sound) else chosen
        self._collapse(corners, edges, chosen, targets[chosen])

    def _plan(self, corners: Ints, edges: _Edges) -> tuple[Floats, Floats]:
        """For each edge, where its ends would meet and what that would cost."""
        low, high = edges.ends.T
        places = self._places[corners]
        normals = _area_normals(places)
        cones = np.column_stack(
            [normals, np.einsum("ij,ij->i", normals, places[:, 0]), np.linalg.norm(normals, axis=1)]
        )
        around = _sums(corners, cones, len(self._places))
        around = around[low] + around[high] - _sums(edges.of_side, cones, len(low))
        areas = np.maximum(around[:, 4], 1e-30)
        # The plane on which the new point encloses as much as the triangles that it replaces.
        volume = quadrics.of_equations(np.column_stack([around[:, :3], -around[:, 3]]), _VOLUME / areas)
        error = self._quadrics[low] + self._quadrics[high]
        middles, spans = (self._places[low] + self._places[high]) / 2, self._places[high] - self._places[low]
        targets = quadrics.lowest_near(error + volume, middles)
        lengths = np.einsum("ij,ij->i", spans, spans)
        apart = self._weights[low] - self._weights[high]
        skin = _SKIN * np.einsum("ij,ij->i", apart, apart) + 1e-5  # the constant takes short edges first on a plane
        shaped = self._sketch[self._nearest[low]] - self._sketch[self._nearest[high]]
        shape = _SHAPE * np.einsum("ij,ij->i", shaped, shaped)
        return targets, quadrics.error_at(error, targets) + skin * lengths * areas + shape * areas

    def _folds(self, corners: Ints, ends: Ints, targets: Floats) -> Bools:
        """Which of these collapses would turn a triangle over."""
        moved, merged = self._places.copy(), np.arange(len(self._places))
        moved[ends[:, 0]], merged[ends[:, 1]] = targets, ends[:, 0]
        touched = np.zeros(len(moved), bool)
        touched[ends] = True
        corners = corners[touched[corners].any(axis=1) & _has_area(merged[corners])]
        before, after = unit(_area_normals(self._places[corners])), unit(_area_normals(moved[merged[corners]]))
        blamed = np.zeros(len(moved), bool)
        blamed[corners[(np.einsum("ij,ij->i", before, after) < _LEAST_TURN) & before.any(axis=1)]] = True
        return blamed[ends].any(axis=1)

    def _collapse(self, corners: Ints, edges: _Edges, chosen: Ints, targets: Floats) -> None:
        kept, gone = edges.ends[chosen].T
        spans = self._places[gone] - self._places[kept]
        along = np.einsum("ij,ij->i", targets - self._places[kept], spans)
        shares = np.full(len(edges.ends), -1.0)
        shares[chosen] = np.clip(along / np.maximum(np.einsum("ij,ij->i", spans, spans), 1e-60), 0, 1)
        self._merge_vertices(corners, shares[edges.of_side])
        self._weights[kept] += (self._weights[gone] - self._weights[kept]) * shares[chosen, None].astype(np.float32)
        self._places[kept] = targets
        choices = self._nearest[edges.ends[chosen]]
        gaps = self._vertices.positions[choices] - (targets * self._scale + self._centre)[:, None]
        self._nearest[kept] = choices[np.arange(len(kept)), np.einsum("eci,eci->ec", gaps, gaps).argmin(axis=1)]
        self._quadrics[kept] += self._quadrics[gone]
        merged = np.arange(len(self._places))
        merged[gone] = kept
        self._point_of = merged[self._point_of]
        self._drop_collapsed()

    def _merge_vertices(self, corners: Ints, shares: Floats) -> None:
        """Join the two vertices of each collapsing side: those whose share (triangles, 3) isn't negative."""
        triangle, side = np.nonzero(shares >= 0)
        following = (side + 1) % 3
        forward = corners[triangle, side] < corners[triangle, following]
        kept = self._triangles[triangle, np.where(forward, side, following)]
        gone = self._triangles[triangle, np.where(forward, following, side)]
        merged = np.arange(len(self._point_of))
        merged[gone] = kept
        # Where a seam starts on the edge, one vertex faces two. It joins neither.
        torn = gone[merged[gone] != kept]
        merged[torn] = torn
        whole = merged[gone] == kept
        kept, gone, share = kept[whole], gone[whole], shares[triangle, side][whole, None]
        for values in (self._vertices.uvs, self._vertices.normals):
            values[kept] += (values[gone] - values[kept]) * share
        self._triangles = merged[self._triangles]

    def _drop_collapsed(self) -> None:
        """Drop triangles that have lost a corner, and one of each pair that has been pressed flat together."""
        triangles = self._triangles[_has_area(self._point_of[self._triangles])]
        corners = np.sort(self._point_of[triangles], axis=1).astype(np.int64)
        _, pairs = np.unique(corners[:, 0] << 32 | corners[:, 1], return_inverse=True)
        _, first = np.unique(pairs.astype(np.int64) << 32 | corners[:, 2], return_index=True)
        self._triangles = triangles[np.sort(first)]


def _edges_of(corners: Ints) -> _Edges:
    following = np.roll(corners, -1, axis=1)
    keys = np.minimum(corners, following).astype(np.int64) << 32 | np.maximum(corners, following)
    keys, of_side = np.unique(keys, return_inverse=True)
    return _Edges(np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), of_side.reshape(-1, 3))


def _bending(corners: Ints, places: Floats, normals: Floats) -> Floats:
    """For each triangle, its half of length times angle over the folds along its sides."""
    edges = _edges_of(corners)
    means = _sums(edges.of_side, normals, len(edges.ends)) / np.bincount(edges.of_side.ravel())[:, None]
    half_angles = np.arccos(np.minimum(np.linalg.norm(means, axis=1), 1))
    return (half_angles[edges.of_side] * np.linalg.norm(np.roll(places, -1, axis=1) - places, axis=2)).sum(axis=1)


def _open_sides(corners: Ints) -> Bools:
    """The sides that no other triangle shares, shape (triangles, 3)."""
    of_side = _edges_of(corners).of_side
    return np.bincount(of_side.ravel())[of_side] == 1


def _apart(ends: Ints, points: int) -> Ints:
    """Places in `ends` of edges that share no point, preferring the earlier."""
    free = [True] * points
    chosen = []
    for place, (low, high) in enumerate(ends.tolist()):
        if free[low] and free[high]:
            free[low] = free[high] = False
            chosen.append(place)
    return np.array(chosen, int)


def _has_area(corners: Ints) -> Bools:
    return (corners != np.roll(corners, 1, axis=1)).all(axis=1)


def _area_normals(places: Floats) -> Floats:
    return np.cross(places[:, 1] - places[:, 0], places[:, 2] - places[:, 0]) / 2


def _sums(targets: Ints, values: Floats, count: int) -> Floats:
    """Add each row of `values` to every one of its row of `targets`, shape (count, columns)."""
    flat, spread = targets.ravel(), targets.shape[1]
    return np.column_stack([np.bincount(flat, column.repeat(spread), count) for column in values.T])
