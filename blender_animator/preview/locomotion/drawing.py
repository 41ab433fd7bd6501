"""Trajectories and the stop marker, on the ground in the 3D viewport."""

from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...model.arrays import Floats
from ...model.ground import facing_of
from ...runtime.locomotion.locomotion import Match
from ...runtime.locomotion.movement.snapshot import Snapshot
from ...runtime.locomotion.movement.trajectory import Trajectory

Color = tuple[float, float, float, float]
WANTED: Color = (0.1, 0.45, 1.0, 1.0)
MATCHED: Color = (1.0, 0.45, 0.02, 1.0)
STOP: Color = (1.0, 0.05, 0.05, 1.0)

_ARROW_SECONDS = 1 / 3
_TURNS = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros_like(_TURNS)])
_CROSS = 0.7 * np.array([[(-1, -1, 0), (1, 1, 0)], [(-1, 1, 0), (1, -1, 0)]])


def draw_trajectories(snapshot: Snapshot, instance: int, match: Match | None, radius: float) -> None:
    """Drawn over the scene, since a floor would hide lines that lie on it. `radius` is the character's."""
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("ALPHA")
    draw_segments(joined(snapshot.positions[instance] + radius * _CIRCLE), WANTED, 1.5)
    _draw_trajectory(snapshot.trajectory, instance, WANTED, 8.0, 0.55 * radius)
    if match:  # narrower, so that both show where they agree
        _draw_trajectory(match.trajectory, 0, MATCHED, 3.0, 0.4 * radius)
    if snapshot.stop_distances[instance] > 0:
        draw_segments(
            snapshot.stop_positions[instance] + 0.6 * radius * np.concatenate([joined(_CIRCLE), _CROSS]), STOP, 3.0
        )
    gpu.state.blend_set("NONE")


def _draw_trajectory(trajectory: Trajectory, instance: int, color: Color, width: float, arrow: float) -> None:
    """The past is fainter. Arrows show the facing to come."""
    times, points = trajectory.times, trajectory.positions[instance]
    draw_segments(joined(points[times <= 0]), (*color[:3], 0.4), width)
    marks = np.abs(times - np.arange(_ARROW_SECONDS, times[-1] + 1e-6, _ARROW_SECONDS)[:, None]).argmin(axis=1)
    ahead = arrow * np.pad(facing_of(trajectory.headings[instance, marks]), ((0, 0), (0, 1)))
    across, tips = ahead[:, (1, 0, 2)] * (0.7, -0.7, 0), points[marks] + 0.5 * ahead
    wings = [np.stack([tips, tips - ahead + side * across], axis=1) for side in (-1, 1)]
    draw_segments(np.concatenate([joined(points[times >= 0]), *wings]), color, width)


def joined(points: Floats) -> Floats:
    return np.stack([points[:-1], points[1:]], axis=1)


def draw_segments(segments: Floats, color: Color, width: float) -> None:
    """`segments` has shape (count, 2, 3)."""
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])  # type: ignore[func-returns-value, index]
    shader.uniform_float("lineWidth", width)
    shader.uniform_float("color", color)
    points: Any = np.ascontiguousarray(segments.reshape(-1, 3), np.float32)
    batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
