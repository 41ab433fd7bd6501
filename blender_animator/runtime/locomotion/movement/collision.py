"""The ground and walls that characters meet: an upright cylinder against triangles, found through a grid."""

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.ground import HAIR
from ....model.locomotion import Movement
from ....model.vectors import length, unit

_MAX_CELLS = 128  # along each side
_MAX_SUBSTEPS = 64
_PUSHES = 3  # enough to settle in a corner
_SKIN = 1e-4  # metres


class Grid:
    """Which triangles lie within `margin` of a point, seen from above."""

    def __init__(self, triangles: Floats, margin: float) -> None:
        self.triangles = triangles
        low, high = triangles[..., :2].min(axis=1) - margin, triangles[..., :2].max(axis=1) + margin
        self._origin: Floats = low.min(axis=0) if len(triangles) else np.zeros(2)
        top = high.max(axis=0) if len(triangles) else np.ones(2)
        self._cell = max((top - self._origin).max() / (_MAX_CELLS - 1), np.median(high - low) / 2 if len(low) else 1)
        first, last = self._cells(low), self._cells(high)
        spans = last - first + 1
        owners, ranks = _expanded(spans.prod(axis=1))
        cells = (first[owners] + np.column_stack(np.divmod(ranks, spans[owners, 1]))) @ (_MAX_CELLS, 1)
        order = np.argsort(cells, kind="stable")
        self._members, self._starts = owners[order], np.searchsorted(cells[order], np.arange(_MAX_CELLS**2 + 1))

    def near(self, points: Floats) -> tuple[Ints, Floats]:
        """Candidate pairs: places in `points`, and triangles (pairs, 3, 3)."""
        cells = self._cells(points[:, :2]) @ (_MAX_CELLS, 1)
        owners, ranks = _expanded(self._starts[cells + 1] - self._starts[cells])
        return owners, self.triangles[self._members[self._starts[cells[owners]] + ranks]]

    def _cells(self, points: Floats) -> Ints:
        return np.minimum(np.maximum((points - self._origin) / self._cell, 0), _MAX_CELLS - 1).astype(int)


def _expanded(counts: Ints) -> tuple[Ints, Ints]:
    """Each index as often as its count, and each copy's rank."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


class World:
    """Triangles (count, 3, 3) in world space, of either winding, over an endless floor at height `floor`."""

    def __init__(self, triangles: Floats, floor: float, movement: Movement) -> None:
        self.triangles, self.floor, self._movement = triangles, floor, movement
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        real = length(normals) > 1e-12
        level = np.abs(unit(normals)[:, 2]) >= max(np.cos(movement.max_slope), 1e-3) - HAIR
        self._grounds = Grid(triangles[real & level], _SKIN)
        self._walls = Grid(triangles[real & ~level], movement.radius)

    def move(
        self, places: Floats, shifts: Floats, rising: Floats, in_air: Bools, seconds: float
    ) -> tuple[Floats, Floats, Bools, Floats]:
        """Slide `places` (count, 3) by `shifts` (count, 2), following the ground or falling.

        Returns the new places, upward speeds, who is in the air, and the upward speed at a landing (else NaN).
        """
        if not len(self.triangles):
            return self._slide(places, shifts, rising, in_air, seconds, 1)
        needed = np.clip(np.ceil(length(shifts) / (0.8 * self._movement.radius) - HAIR), 1, _MAX_SUBSTEPS)
        moved = np.empty_like(places), np.empty(len(places)), np.empty_like(in_air), np.empty(len(places))
        for substeps in np.unique(needed):  # each takes its own, so that none depends on the crowd
            own = needed == substeps
            parts = self._slide(places[own], shifts[own], rising[own], in_air[own], seconds, int(substeps))
            for whole, part in zip(moved, parts, strict=True):
                whole[own] = part
        return moved

    def _slide(
        self, places: Floats, shifts: Floats, rising: Floats, in_air: Bools, seconds: float, substeps: int
    ) -> tuple[Floats, Floats, Bools, Floats]:
        movement, places = self._movement, places.copy()
        seconds, landing = seconds / substeps, np.full(len(places), np.nan)
        for _ in range(substeps):
            places[:, :2] += shifts / substeps
            self._push_out(places)
            ground, ceiling = self._ground_and_ceiling(places)
            in_air = in_air | (places[:, 2] - ground > movement.step_height + HAIR)
            height = places[:, 2] + (rising - movement.gravity * seconds / 2) * seconds
            lands = in_air & (height <= ground + HAIR) & (rising < movement.gravity * seconds)
            fall = np.maximum(places[lands, 2] - ground[lands], 0)
            landing[lands] = -np.sqrt(rising[lands] ** 2 + 2 * movement.gravity * fall)
            in_air = in_air & ~lands
            bumps = (rising > 0) & (height + movement.height > ceiling)
            rising = np.where(in_air & ~bumps, rising - movement.gravity * seconds, 0)
            places[:, 2] = np.maximum(np.where(in_air, np.where(bumps, places[:, 2], height), ground), ground)
        return places, rising, in_air, landing

    def ground(self, points: Floats, _instances: Ints | None = None) -> tuple[Floats, Floats]:
        """The height and normal of the first walkable face or floor straight below each point; NaN where none is."""
        ground, normals = np.full(len(points), self.floor), np.tile((0.0, 0.0, 1.0), (len(points), 1))
        owners, triangles, heights = self._crossings(points)
        hits = np.flatnonzero((heights <= points[owners, 2]) & (heights >= self.floor))
        np.maximum.at(ground, owners[hits], heights[hits])
        hits = hits[heights[hits] >= ground[owners[hits]] - _SKIN]
        hits = hits[np.unique(owners[hits], return_index=True)[1]]  # where faces meet, the first
        faces = unit(np.cross(triangles[hits, 1] - triangles[hits, 0], triangles[hits, 2] - triangles[hits, 0]))
        normals[owners[hits]] = faces * np.sign(faces[:, 2:])
        return np.where(np.isfinite(ground), ground, np.nan), normals

    def _crossings(self, places: Floats) -> tuple[Ints, Floats, Floats]:
        """The walkable faces over or under `places`: for each, which place, the triangle and its height there."""
        owners, triangles = self._grounds.near(places)
        corners = triangles - places[owners, None]
        after, last = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]
        shares = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
        shares /= shares.sum(axis=1, keepdims=True)
        inside = (shares > -1e-9).all(axis=1)
        return owners[inside], triangles[inside], (shares * triangles[..., 2]).sum(axis=1)[inside]

    def _ground_and_ceiling(self, places: Floats) -> tuple[Floats, Floats]:
        ground, ceiling = np.full(len(places), self.floor), np.full(len(places), np.inf)
        if not len(self._grounds.triangles):
            return ground, ceiling
        owners, _, heights = self._crossings(places)
        below = heights <= places[owners, 2] + (self._movement.step_height + HAIR)
        np.maximum.at(ground, owners[below], heights[below])
        np.minimum.at(ceiling, owners[~below], heights[~below])
        return ground, ceiling

    def _push_out(self, places: Floats) -> None:
        """Moves `places` out of the walls, each from its deepest first; of two as deep, from the earlier."""
        if not len(self._walls.triangles):
            return
        owners, triangles = self._walls.near(places)
        low = np.maximum(triangles[..., 2].min(axis=1), places[owners, 2] + self._movement.step_height) + _SKIN
        high = np.minimum(triangles[..., 2].max(axis=1), places[owners, 2] + self._movement.height) - _SKIN
        met = low < high
        if not met.any():
            return
        owners = np.repeat(owners[met], 2)
        start, end = _sections(np.repeat(triangles[met], 2, axis=0), np.column_stack([low, high])[met].ravel())
        along = end - start
        for _ in range(_PUSHES):
            away = places[owners, :2] - start
            share = (away * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-24)
            away -= np.clip(share, 0, 1)[:, None] * along
            depth = self._movement.radius - length(away)
            hits = np.flatnonzero(depth > HAIR)
            if not len(hits):
                return
            most = np.zeros(len(places))
            np.maximum.at(most, owners[hits], depth[hits])
            hits = hits[depth[hits] >= most[owners[hits]] - HAIR]
            pushed, deepest = np.unique(owners[hits], return_index=True)
            places[pushed, :2] += unit(away[hits[deepest]]) * depth[hits[deepest], None]


def _sections(triangles: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Where each triangle crosses a height within its range: a segment's ends, shape (count, 2) each."""
    low, middle, high = np.take_along_axis(triangles, triangles[..., 2:].argsort(axis=1), axis=1).transpose(1, 0, 2)

    def crossing(start: Floats, end: Floats) -> Floats:
        share = (heights - start[:, 2]) / np.maximum(end[:, 2] - start[:, 2], 1e-12)
        return (start + share[:, None] * (end - start))[:, :2]

    under = (heights < middle[:, 2])[:, None]
    return crossing(low, high), crossing(np.where(under, low, middle), np.where(under, middle, high))
