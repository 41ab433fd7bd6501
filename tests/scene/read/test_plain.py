"""numpy and the dependency graph agree, and numpy takes on only what it understands."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_animator.model.errors import Report
from blender_animator.model.steps import finish
from blender_animator.scene.read.action_ranges import range_of
from blender_animator.scene.read.evaluator import evaluator_for
from blender_animator.scene.read.fcurves import sample_curves
from blender_animator.scene.read.plain import PlainRig, is_plain
from blender_animator.scene.read.sampling import step_through
from blender_animator.scene.versions import new_fcurve
from tests.support.rig_cases import CASES
from tests.support.rigs import BONES, Puppet, changed

PLAIN = (
    *("small_and_turned", "under_a_stretched_empty", "mirrored_rig", "keyed_object", "stretched_parent"),
    *("connected_bone_with_location_keys", "negative_bone_scale", "bone_scaled_to_zero", "euler_orders", "axis_angle"),
    *("quaternions_not_unit", "mixed_interpolation", "curve_modifiers", "muted_curve", "curves_of_deleted_bones"),
)
NOT_PLAIN = (
    *("under_a_moving_empty", "delta_transform", "inverse_kinematics", "driver_on_a_keyed_property", "muted_group"),
    *("inherit_scale_none", "no_inherited_rotation", "location_not_local"),
)


def in_numpy(puppet):
    if not is_plain(puppet.rig):
        return None
    take = range_of(puppet.rig, puppet.action)
    plain = PlainRig(puppet.rig, list(BONES), len(take.frames))
    return plain.motion().posed(len(BONES)) if plain.read(take, slice(None)) else None


@pytest.mark.parametrize("names", [*([name] for name in PLAIN), PLAIN], ids=[*PLAIN, "all"])
def test_both_ways_give_the_same_matrices(blender, names):
    puppet = Puppet()
    for name in names:
        CASES[name](puppet)
    puppet.settings.sample_rate = 97  # between the keys too
    ours = in_numpy(puppet)
    with evaluator_for(puppet.rig) as evaluator:
        theirs = finish(step_through(evaluator, range_of(puppet.rig, puppet.action), list(BONES), [], Report()))
    np.testing.assert_allclose(ours.bones, theirs.bones, atol=2e-5)
    np.testing.assert_allclose(ours.rig, theirs.rig, atol=2e-6)


@pytest.mark.parametrize("name", NOT_PLAIN)
def test_anything_else_goes_to_the_dependency_graph(blender, name):
    puppet = Puppet()
    CASES[name](puppet)
    assert in_numpy(puppet) is None


def test_a_key_past_the_end_of_a_channel_goes_to_the_dependency_graph(blender):
    puppet = Puppet()
    new_fcurve(puppet.action, puppet.rig, 'pose.bones["arm"].scale', 7).keyframe_points.insert(1, 2)
    assert in_numpy(puppet) is None


def test_channels_that_move_nothing_are_passed_over(blender):
    puppet = Puppet()
    before = in_numpy(puppet)
    puppet.add_control("loose", (1, 0, 0), "hand")
    puppet.key("arm", "rotation_euler", {1: (1, 2, 3), 7: (3, 2, 1)})
    np.testing.assert_allclose(in_numpy(puppet).bones, before.bones, atol=1e-6)


def test_a_keyed_rotation_mode_goes_to_the_dependency_graph(blender):
    puppet = Puppet()
    puppet.key("arm", "rotation_mode", {1: 0, 4: 1})
    assert in_numpy(puppet) is None


KEYS = st.lists(
    st.tuples(st.integers(-40, 80), st.integers(-9, 9), st.sampled_from(["LINEAR", "LINEAR", "CONSTANT", "BEZIER"])),
    min_size=1,
    max_size=6,
)


@given(curves=st.lists(st.tuples(KEYS, st.booleans()), min_size=1, max_size=4), count=st.integers(2, 50))
def test_curves_have_blenders_own_values(blender, curves, count):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    made = []
    for index, (keys, continues) in enumerate(curves):
        curve = changed(new_fcurve(action, rig, "color", index), extrapolation="LINEAR" if continues else "CONSTANT")
        curve.keyframe_points.add(len(keys))
        for point, (quarter, value, kind) in zip(curve.keyframe_points, keys, strict=True):
            changed(point, co=(quarter / 4, value), interpolation=kind)
        curve.update()
        made.append(curve)
    frames = np.linspace(-4, 12, count)
    expected = [[curve.evaluate(frame) for frame in frames] for curve in made]
    np.testing.assert_allclose(sample_curves(made, frames), expected, atol=2e-5, rtol=1e-5)


@pytest.mark.parametrize("extrapolation", ["CONSTANT", "LINEAR"])
@pytest.mark.parametrize("kind", ["LINEAR", "CONSTANT", "BEZIER", "ELASTIC"])
def test_level_keys_may_still_move_between_and_beyond_them(blender, kind, extrapolation):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    made = [changed(new_fcurve(action, rig, "color", index), extrapolation=extrapolation) for index in range(3)]
    for count, curve in enumerate(made, 1):
        curve.keyframe_points.add(count)
        for frame, point in zip((0, 6, 12), curve.keyframe_points, strict=False):
            changed(point, co=(frame, 2), interpolation=kind, handle_left_type="FREE", handle_right_type="FREE")
            changed(point, handle_left=(frame - 1, 1), handle_right=(frame + 1, 3))
    frames = np.linspace(-3, 15, 40)
    expected = [[curve.evaluate(frame) for frame in frames] for curve in made]
    np.testing.assert_allclose(sample_curves(made, frames), expected, atol=1e-6)


def test_curves_keyed_at_the_same_times_keep_their_own_interpolation(blender):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    kinds = list(product(["LINEAR", "CONSTANT", "BEZIER"], repeat=2))
    made = [new_fcurve(action, rig, "color", index) for index in range(2 * len(kinds))]
    for index, (curve, (first, second)) in enumerate(zip(made, kinds * 2, strict=True)):
        curve.extrapolation = "LINEAR" if index < len(kinds) else "CONSTANT"
        for frame, kind in zip((0, 4, 9), (first, second, "LINEAR"), strict=True):
            curve.keyframe_points.insert(frame, np.sin(frame + index)).interpolation = kind
    for frames in (np.linspace(0, 9, 28), np.linspace(-2, 11, 27), np.array([0.0, 4, 9])):
        expected = [[curve.evaluate(frame) for frame in frames] for curve in made]
        np.testing.assert_allclose(sample_curves(made, frames), expected, atol=1e-6)


def test_long_curves_have_blenders_own_values(blender):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    made = [new_fcurve(action, rig, "color", index) for index in range(4)]
    for index, curve in enumerate(made):
        for frame in range(index + 1):
            curve.keyframe_points.insert(7 * frame, (index - frame) ** 2).interpolation = "LINEAR"
    frames = np.linspace(0, 24, 12_000)  # more than one batch
    expected = [list(map(curve.evaluate, frames.tolist())) for curve in made]
    np.testing.assert_allclose(sample_curves(made, frames), expected, atol=1e-4)


def test_curves_baked_to_samples_have_no_keyframes_to_read(blender):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    made = [new_fcurve(action, rig, "color", index) for index in range(2)]
    for curve, frame in product(made, (0, 4, 9)):
        curve.keyframe_points.insert(frame, np.sin(frame))
    made[0].convert_to_samples(0, 9)
    frames = np.linspace(0, 9, 28)
    expected = [[curve.evaluate(frame) for frame in frames] for curve in made]
    np.testing.assert_allclose(sample_curves(made, frames), expected, atol=1e-6)
    np.testing.assert_allclose(sample_curves(made[:1], frames), expected[:1], atol=1e-6)
