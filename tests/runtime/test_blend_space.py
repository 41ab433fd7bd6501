import itertools

import numpy as np
import pytest

from blender_animator.offline.graph.triangulation import blend_space
from blender_animator.runtime.blend_space import blend_weights

ANGLES = np.arange(8) * np.pi / 4
RING = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
LAYOUTS = {
    "grid": np.array(list(itertools.product([-1.0, 0, 1], repeat=2))),
    "ring": RING,
    "two rings": np.concatenate([[[0, 0]], 2 * RING, 5 * RING]),
    "scattered": np.random.default_rng(1).normal(size=(12, 2)),
    "speed and angle": np.array(list(itertools.product([0.0, 2, 5], [-180, 0, 180]))),
    "line": np.array([[0.0, 0], [2, 2], [1, 1]]),
    "one": np.array([[1.0, 2]]),
}


def dense(points, inputs):
    children, weights = blend_weights(blend_space(tuple(range(points.shape[1])), points * np.ones(2)), inputs.T)
    table = np.zeros((len(inputs), len(points)))
    np.add.at(table, (np.arange(len(inputs)), children), weights)
    return table


@pytest.mark.parametrize("points", LAYOUTS.values(), ids=LAYOUTS)
class TestInAPlane:
    def test_a_clip_plays_alone_at_its_position(self, points):
        assert dense(points, points) == pytest.approx(np.eye(len(points)))

    def test_positions_average_to_the_nearest_place_inside(self, points):
        inputs = np.random.default_rng(2).normal(size=(300, 2)) * (points.std(axis=0) + 0.5)
        weights = dense(points, inputs)
        assert weights.min() >= 0
        assert weights.sum(axis=1) == pytest.approx(1)
        reached = weights @ points
        # From the nearest point of a convex set, no other point of it lies toward the input.
        assert np.einsum("nd,npd->np", inputs - reached, points - reached[:, None]).max() < 1e-6

    def test_weights_never_jump(self, points):
        turn = np.linspace(0, 6 * np.pi, 8000)
        spiral = np.column_stack([np.cos(turn), np.sin(turn)]) * turn[:, None] / 16
        inputs = points.mean(axis=0) + spiral * np.ptp(points, axis=0) / 2
        assert np.abs(np.diff(dense(points, inputs), axis=0)).max() < 0.2


def test_a_line_clamps_and_takes_the_first_of_equal_positions():
    weights = dense(np.array([[2.0], [0], [2], [5]]), np.array([[-1.0], [0.5], [3], [9]]))
    assert weights == pytest.approx(np.array([[0, 1, 0, 0], [0.25, 0.75, 0, 0], [2 / 3, 0, 0, 1 / 3], [0, 0, 0, 1]]))
