import numpy as np
import pytest

from blender_animator.model import quaternions
from blender_animator.model.clip import Clip
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.clips.root_motion import extract_root_motion, in_place
from tests.support.graphs import SKELETON, waving_clip


def hips_only(hips_height=1.0):
    bind = np.tile(np.eye(4), (3, 1, 1))
    bind[:, 2, 3] = np.array([0, 0.7, -0.95]) + hips_height
    return Skeleton(("hips", "head", "foot"), np.array([-1, 0, 0]), bind)


def take(seconds, x=0.0, y=0.0, z=1.0, yaw=0.0, pitch=0.0, kick=0.0, skeleton=None):
    """Each of the hips' channels is a number or an array over `times(seconds)`."""
    zero, rest = 0 * times(seconds), (skeleton or hips_only()).rest
    translation, rotation = np.tile(rest.translation, (len(zero), 1, 1)), np.tile(rest.rotation, (len(zero), 1, 1))
    translation[:, 0] = np.column_stack([x + zero, y + zero, z + zero])
    about_z, about_x, leg = (
        quaternions.from_rotation_vector(np.outer(angle + zero, axis))
        for angle, axis in ((yaw, (0, 0, 1)), (pitch, (1, 0, 0)), (kick, (1, 0, 0)))
    )
    rotation[:, 0], rotation[:, 2] = quaternions.multiply(about_z, about_x), leg
    return Clip("take", 30.0, Pose.scaled(translation, rotation, np.ones_like(translation)))


def times(seconds):
    return np.linspace(0, seconds, round(30 * seconds) + 1)


def hips_in_place(clip, skeleton=None):
    return in_place(skeleton or hips_only(), clip).keys.matrices()[:, 0]


@pytest.mark.parametrize("height", [1.0, 0.0])
def test_a_walk_keeps_its_sway_twist_and_height(height):
    t, skeleton = times(1), hips_only(height)
    wave = np.sin(2 * np.pi * t)
    spot = {"x": 0.05 * wave, "z": height + 0.03 * wave**2, "yaw": 0.15 * wave, "skeleton": skeleton}
    walk = take(1, y=0.02 * wave - 1.4 * t, **spot)
    assert hips_in_place(walk, skeleton) == pytest.approx(take(1, y=0.02 * wave, **spot).keys.matrices()[:, 0])
    assert extract_root_motion(skeleton, walk)[-1] == pytest.approx([0, -1.4, 0])


def test_a_ground_root_gives_its_own_motion():
    clip = waving_clip("curve", 1, velocity=(0, -2), turn=0.2)
    assert extract_root_motion(SKELETON, clip)[:, :2] == pytest.approx(clip.keys.translation[:, 0, :2])
    assert hips_in_place(clip, SKELETON) == pytest.approx(np.tile(np.eye(4), (31, 1, 1)))


def test_a_waving_limb_is_no_travel():
    assert not extract_root_motion(hips_only(), take(1, kick=np.sin(times(1)))).any()


@pytest.mark.parametrize("speed", [1.3, 4.5])
def test_a_take_that_starts_and_turns_far_from_the_origin_stays_put(speed):
    t = times(4)
    yaw = np.radians(135) * np.clip((t - 2) / 0.8, 0, 1)
    way = np.cumsum(speed * np.clip(t - 0.5, 0, 1) * -1j * np.exp(1j * yaw)) / 30
    clip = take(4, 3 + way.real, 2 + way.imag, 1 + 0.04 * np.sin(12 * t), yaw)
    hips = hips_in_place(clip)
    assert np.linalg.norm(hips[:, :2, 3] - (3, 2), axis=1).max() < 0.15
    assert hips[:, 2, 3] == pytest.approx(clip.keys.translation[:, 0, 2])
    assert hips[-1, :2] == pytest.approx(hips[0, :2])


def test_a_cycle_on_a_gentle_curve_turns_but_a_twist_doesnt():
    t = times(1)
    curve = take(1, y=-1.4 * t, yaw=0.2 * t, kick=np.sin(2 * np.pi * t))
    assert extract_root_motion(hips_only(), curve)[-1, 2] == pytest.approx(0.2)
    assert not extract_root_motion(hips_only(), take(1, y=-1.4 * t, yaw=0.2 * t, kick=t))[:, 2].any()


def test_a_spin_and_a_roll_stay_in_the_bones():
    t = times(1)
    spin = take(1, x=0.02 * np.sin(2 * np.pi * t), yaw=2 * np.pi * t)
    assert hips_in_place(spin) == pytest.approx(spin.keys.matrices()[:, 0])
    roll = take(1, y=-2 * t, pitch=2 * np.pi * t, yaw=0.1 * np.sin(np.pi * t))
    assert extract_root_motion(hips_only(), roll) == pytest.approx(np.outer(t, (0, -2, 0)))
