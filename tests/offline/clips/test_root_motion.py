from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model import quaternions
from blender_animator.model.clip import Clip
from blender_animator.model.pose import Pose
from blender_animator.model.root_options import RootOptions
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.clips.root_motion import extract_root_motion, in_place, placed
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
    assert extract_root_motion(skeleton, walk)[-1] == pytest.approx([0, -1.4, 0, 0])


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
    assert extract_root_motion(hips_only(), roll) == pytest.approx(np.outer(t, (0, -2, 0, 0)))


def on_a_root(clip, name="root", floor=0.0, **options):
    """The same take on a rig whose hips hang from a bone on the floor that stands still."""
    body = hips_only()
    bind = np.concatenate([np.eye(4)[None], body.bind])
    bind[:, 2, 3] += floor
    local = np.concatenate([np.tile(bind[0], (clip.frames, 1, 1, 1)), clip.keys.matrices()], axis=1)
    skeleton = Skeleton((name, *body.names), np.r_[-1, body.parents + 1], bind)
    return skeleton, Clip("take", 30.0, Pose.from_matrices(local), root=RootOptions(**options))


@pytest.mark.parametrize("floor", [0.0, -2.4])
def test_a_root_bone_that_stands_still_moves_nothing(floor):
    t = times(1)
    fall = take(1, y=0.8 * t, z=1 - 0.8 * t, yaw=1.5 * t)
    assert not extract_root_motion(*on_a_root(fall, floor=floor, height=True)).any()
    followed = extract_root_motion(*on_a_root(fall, floor=floor, from_body=True))
    assert followed == pytest.approx(extract_root_motion(hips_only(), fall))


def test_a_converters_scene_node_is_no_root_bone_unless_it_is_chosen():
    walk = take(1, y=-1.4 * times(1))
    assert extract_root_motion(*on_a_root(walk, "RootNode"))[-1] == pytest.approx([0, -1.4, 0, 0])
    assert not extract_root_motion(*on_a_root(walk, "RootNode", bone="RootNode")).any()


def test_in_place_brings_back_a_body_that_leaves_its_root_but_not_one_that_lies_down():
    t = times(1)
    skeleton, walk = on_a_root(take(1, y=-1.4 * t))
    held = in_place(skeleton, walk)
    assert skeleton.to_model(held.keys.matrices())[:, 1, :2, 3] == pytest.approx(0)
    assert not extract_root_motion(skeleton, held).any()
    skeleton, lying = on_a_root(take(1, y=0.1 * t, yaw=1.5 * t))
    assert in_place(skeleton, lying).keys.matrices() == pytest.approx(lying.keys.matrices())


def test_hips_rise_in_a_jump_but_dont_sink_in_a_crouch():
    t = times(1)
    jump = replace(take(1, z=1 + t * (1 - t)), root=RootOptions(height=True))
    assert extract_root_motion(hips_only(), jump)[:, 3] == pytest.approx(t * (1 - t))
    jump.keys.translation[:, 0, 2], jump.keys.translation[:, 2, 2] = 1 - 0.4 * t, -0.95 + 0.4 * t
    assert extract_root_motion(hips_only(), jump) == pytest.approx(0)


@pytest.mark.parametrize("rooted", [False, True])
def test_a_take_is_recentred_and_turned_to_face_the_way_it_walks(rooted):
    t, way = times(2), -1j * np.exp(2j)
    clip = take(2, 3 + 1.4 * t * way.real, 4 + 1.4 * t * way.imag, yaw=2 + 0.15 * np.cos(2 * np.pi * t))
    skeleton, clip = on_a_root(clip) if rooted else (hips_only(), clip)

    def hips(**options):
        keys = placed(skeleton, replace(clip, root=RootOptions(**options))).keys
        return skeleton.to_model(keys.matrices())[:, int(rooted), :2, 3]

    assert hips(recentre=True) == pytest.approx(hips() - (3, 4))
    assert hips(face_forward=True) == pytest.approx(np.outer(t, (0, -1.4)) + np.array([3, 4]))
    assert hips(recentre=True, face_forward=True) == pytest.approx(np.outer(t, (0, -1.4)))
    assert hips(recentre=True, face_forward=True, in_place=True) == pytest.approx(0)


def test_the_knight_moves_only_as_its_root_bone_does(blender, shared):
    from blender_animator.model.errors import Report
    from blender_animator.pipeline.convert.sources import open_source
    from blender_animator.scene.read.character import read_character

    knight = read_character(open_source(shared / "data/characters/kaykit/Knight.glb", [], Report()), Report())
    for clip in knight.clips:
        root = clip.keys.translation[:, knight.skeleton.index("root")]
        path = extract_root_motion(knight.skeleton, clip)
        assert path[:, :2] == pytest.approx(root[:, :2] - root[0, :2], abs=1e-5), clip.name
        assert not (clip.name.startswith(("Lie", "Sit", "Death")) and path.any())
