"""Ground that goes up and down along -Y: as a formula, and as triangles."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Terrain:
    """Heights at distances along -Y, straight between them. Two at one distance make a riser."""

    distances: np.ndarray
    heights: np.ndarray

    def height(self, points):
        return np.interp(-points[..., 1], self.distances + 1e-9 * np.arange(len(self.distances)), self.heights)

    def distance(self, points):
        """To the nearest face, and negative under the ground."""
        corners = np.column_stack([-self.distances, self.heights])
        near = np.searchsorted(self.distances, -points[:, 1].mean())
        corners = corners[max(near - 6, 0) : near + 6]
        offsets, sides = points[:, None, 1:] - corners[:-1], np.diff(corners, axis=0)
        along = np.clip((offsets * sides).sum(axis=-1) / (sides**2).sum(axis=-1), 0, 1)
        nearest = np.linalg.norm(offsets - along[..., None] * sides, axis=-1).min(axis=1)
        return np.copysign(nearest, points[:, 2] - self.height(points))

    def query(self, points, _instances):
        ahead, behind = (self.height(np.add(points, (0, step, 0))) for step in (1e-4, -1e-4))
        slopes = np.where(np.abs(ahead - behind) < 1e-3, (ahead - behind) / 2e-4, 0)
        heights = self.height(points)
        normals = np.column_stack([0 * slopes, -slopes, np.ones(len(slopes))]) / np.hypot(1, slopes)[:, None]
        return np.where(heights <= points[:, 2], heights, np.nan), normals

    @property
    def triangles(self):
        left, right = (np.column_stack([0 * self.heights + x, -self.distances, self.heights]) for x in (-50, 50))
        halves = (left[:-1], right[:-1], right[1:]), (left[:-1], right[1:], left[1:])
        return np.concatenate([np.stack(half, axis=1) for half in halves])


def _hill(distances, heights, start, top):
    """Up, along a level top, and down the same way."""
    distances, heights = np.asarray(distances, float), np.asarray(heights, float)
    both = start + np.concatenate([distances, 2 * distances[-1] + top - distances[::-1]])
    return Terrain(np.concatenate([[-50], both, [500]]), np.concatenate([[0], heights, heights[::-1], [0]]))


def level():
    return Terrain(np.array([-50.0, 500.0]), np.zeros(2))


def ramp(run=4.0, degrees=30, start=2.0, top=2.0):
    return _hill([0, run], [0, run * np.tan(np.radians(degrees))], start, top)


def stairs(run=4.0, rise=0.17, tread=0.3, start=2.0, top=2.0):
    corners = np.arange(2 * round(run / tread))
    return _hill(corners // 2 * tread, (corners + 1) // 2 * rise, start, top)
