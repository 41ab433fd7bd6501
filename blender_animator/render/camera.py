"""Where a crowd is seen from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.arrays import Floats
from ..model.vectors import unit


@dataclass(frozen=True, eq=False)
class Camera:
    """OpenGL's conventions, which Blender keeps on every back end: it looks down -Z, and clip depth is -1 to 1."""

    view: Floats  # (4, 4) world to camera
    projection: Floats  # (4, 4) perspective or orthographic
    height: int  # of the picture, in pixels

    @cached_property
    def world_to_clip(self) -> Floats:
        return self.projection @ self.view

    @cached_property
    def to_world(self) -> Floats:
        return np.linalg.inv(self.view)

    @property
    def eye(self) -> Floats:
        """Homogeneous: a point in perspective, and the direction toward the viewer in an orthographic view."""
        return self.to_world[:, 3] if self.projection[3, 2] else self.to_world[:, 2]

    @cached_property
    def pixels_per_metre(self) -> float:
        """At clip w = 1."""
        return float(np.linalg.norm(self.world_to_clip[1, :3])) * self.height / 2

    def planes(self) -> Floats:
        """The six sides of what it sees, shape (6, 4), each giving the distance inward in metres."""
        rows = self.world_to_clip
        planes = np.concatenate([rows[3] + rows[:3], rows[3] - rows[:3]])
        return planes / np.maximum(np.linalg.norm(planes[:, :3], axis=1, keepdims=True), 1e-30)


def view_from(eye: Floats, backward: Floats) -> Floats:
    """World to camera, upright, for a camera whose back points along `backward`."""
    backward = unit(backward)
    right = unit(np.cross([0.0, 0.0, 1.0], backward))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(backward, right), backward
    view[:3, 3] = -view[:3, :3] @ eye
    return view


def perspective(slope: float, aspect: float, near: float, far: float) -> Floats:
    """`slope` is the tangent of half the vertical field of view."""
    projection = np.diag([1 / (slope * aspect), 1 / slope, (far + near) / (near - far), 0.0])
    projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
    return projection


def camera_around(points: Floats, backward: Floats, slope: float, size: tuple[int, int]) -> Camera:
    """The nearest perspective camera that looks against `backward` and sees all `points` (count, 3)."""
    axes = view_from(np.zeros(3), backward)[:3, :3]
    seen = points @ axes.T
    slopes = 0.94 * slope * np.array([size[0] / size[1], 1.0])  # leaves a margin
    # Each pair of opposite sides, pushed up against the points, meets in a line.
    high = (seen[:, :2] + seen[:, 2:] * slopes).max(axis=0)
    low = (seen[:, :2] - seen[:, 2:] * slopes).min(axis=0)
    eye = np.append((high + low) / 2, ((high - low) / (2 * slopes)).max() + 1e-6)
    depths = eye[2] - seen[:, 2]
    projection = perspective(slope, size[0] / size[1], depths.min() / 4, depths.max() * 2)
    return Camera(view_from(eye @ axes, backward), projection, size[1])
