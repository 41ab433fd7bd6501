from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model import quaternions
from blender_animator.model.clip import Clip
from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.mirror_images import ClipMirror

NAMES = ("hips", "chest", "arm.L", "hand.L", "arm.R", "hand.R", "sword")
PLACES = [(0, 0, 1), (0, 0, 1.4), (0.2, 0, 1.5), (0.7, 0, 1.5), (-0.2, 0, 1.5), (-0.7, 0, 1.5), (-0.8, -0.1, 1.5)]
TWINS = [0, 1, 4, 5, 2, 3]


def figure(places=PLACES, names=NAMES, scale=1.0):
    """Every bone has axes of its own, and every bone moves, turns and stretches."""
    rng = np.random.default_rng(1)
    axes = quaternions.from_rotation_vector(rng.normal(0, 1, (7, 3)))
    bind = Pose.scaled(np.array(places, float), axes, np.full((7, 3), scale)).matrices()
    skeleton = Skeleton(names, np.array([-1, 0, 1, 2, 1, 4, 5]), bind)
    moves = rng.normal(0, 0.3, (3, 4, 7, 3))
    change = Pose.scaled(moves[0] * 0.1, quaternions.from_rotation_vector(moves[1]), np.exp(moves[2] * 0.3))
    return skeleton, Clip("Wave", 30.0, Pose.from_matrices(skeleton.rest.matrices() @ change.matrices()))


@pytest.mark.parametrize(
    ("made", "flip"),
    [
        (figure(), (-1, 1, 1, 1)),
        (figure(scale=0.01), (-1, 1, 1, 1)),
        (figure(names=tuple("abcdefg")), (-1, 1, 1, 1)),
        (figure(places=np.array(PLACES)[:, [1, 0, 2]]), (1, -1, 1, 1)),
    ],
)
def test_the_skin_is_the_exact_reflection(made, flip):
    skeleton, clip = made
    image, flip = ClipMirror(skeleton).image(clip), np.diag(flip)
    expected = flip @ skin_matrices(skeleton, clip.keys)[:, TWINS] @ flip
    assert np.abs(skin_matrices(skeleton, image.keys)[:, :6] - expected).max() < 1e-5
    assert np.array_equal(image.keys.rotation[:, 6], clip.keys.rotation[:, 6])


def test_with_a_lopsided_rest_the_joints_are_still_reflected():
    skeleton, clip = figure(places=[*PLACES[:3], (0.2, 0, 1), *PLACES[4:]])
    rest = skeleton.rest[None][np.zeros(4, int)]
    clip = replace(clip, keys=replace(rest, rotation=clip.keys.rotation))
    before, after = (
        skeleton.to_model(it.keys.matrices())[..., :3, 3] for it in (clip, ClipMirror(skeleton).image(clip))
    )
    assert np.abs(after[:, :6] - before[:, TWINS] * (-1, 1, 1)).max() < 0.02
