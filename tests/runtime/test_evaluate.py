"""A two-bone arm that turns about Z, where every result can be written down with sines."""

import numpy as np
import pytest

from blender_animator.model.clip import Clip
from blender_animator.model.clip_table import ClipTable
from blender_animator.model.graph import Blending
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.runtime.evaluate import skin_of
from blender_animator.runtime.samples import ExplicitPoses, LayerSamples, Samples


def joint(angle, x=0.0, scale=1.0):
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, 0], [0, 0, scale, 0], [0, 0, 0, 1]])


def skin(upper, lower):
    return np.array([upper, upper @ lower @ joint(0, -1)])


def clip(*frames):
    return Clip("clip", 1.0, Pose.from_matrices(np.array(frames)))


ARM = Skeleton(("upper", "lower"), np.array([-1, 0]), np.array([joint(0), joint(0, 1)]))
TILT = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
FRAMES = [
    [(joint(0), joint(0, 1)), (joint(1), joint(0.4, 1))],
    [(joint(0.6), joint(-0.2, 1)), (joint(2), joint(0.8, 2, 3))],
    [(joint(3), joint(0, 1)), (joint(-3), joint(0, 1))],
    [(TILT, joint(0, 1)), (TILT, joint(0, 1))],
]
BAKE = ClipTable(ARM, [clip(*frames) for frames in FRAMES])


def playing(*samples, weight=1.0, **settings):
    clips, seconds, weights = (np.array([column]) for column in zip(*samples, strict=True))
    return LayerSamples(clips, seconds, weights, np.array([weight]), **settings)


def posed(blending, *layers):
    return pytest.approx(skin_of(BAKE, Samples(layers, blending), np.array([0]))[0], abs=1e-6)


def test_matrices_blend_between_frames_and_then_between_clips():
    expected = 0.6 * (0.75 * skin(*FRAMES[0][0]) + 0.25 * skin(*FRAMES[0][1])) + 0.4 * skin(*FRAMES[1][1])
    assert expected == posed(Blending.MATRIX, playing((0, 0.25, 0.6), (1, 9, 0.4), (2, 0, 0)))


def test_local_blending_turns_each_bone():
    assert skin(joint(1.5), joint(0.6, 1.5, 2)) == posed(Blending.LOCAL, playing((0, 1, 0.5), (1, 1, 0.5)))


@pytest.mark.parametrize("samples", [[(2, 0.5, 1)], [(2, 0, 0.5), (2, 1, 0.5)]])
def test_rotations_take_the_short_way(samples):
    assert skin(joint(np.pi), joint(0, 1)) == posed(Blending.LOCAL, playing(*samples))


def test_an_override_layer_obeys_its_mask_and_weight():
    above = playing((1, 1, 1), weight=0.5, mask=np.array([0.0, 1]))
    assert skin(joint(1), joint(0.6, 1.5, 2)) == posed(Blending.LOCAL, playing((0, 1, 1)), above)


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_an_additive_layer_adds_the_change_since_its_first_frame(weight):
    expected = skin(TILT @ joint(1.4 * weight), joint(weight, 1 + weight, 1 + 2 * weight))
    assert expected == posed(Blending.LOCAL, playing((3, 0, 1)), playing((1, 1, 1), weight=weight, additive=True))


@pytest.mark.parametrize("blending", list(Blending))
def test_an_explicit_pose_weighs_like_a_sample(blending):
    explicit = ExplicitPoses(np.array([0]), np.array([0.3]), BAKE.clips[1].keys[1:])
    expected = skin_of(BAKE, Samples((playing((0, 1, 0.7), (1, 1, 0.3)),), blending), np.array([0]))[0]
    assert expected == posed(blending, playing((0, 1, 0.7), explicit=explicit))
