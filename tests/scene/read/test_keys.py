"""Keys made straight from a plain rig's channels are those that its matrices give."""

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.model.quaternions import aligned, dot
from blender_animator.model.steps import finish
from blender_animator.scene.read.character import capture_steps
from blender_animator.scene.read.evaluator import evaluator_for
from blender_animator.scene.read.keys import direct_keys, local_keys
from blender_animator.scene.read.sampling import sample_takes
from tests.support.deformation import TOLERANCE, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet, add_action, edit_bone, key, turn


def both_ways(puppet):
    capture = finish(capture_steps(puppet.rig, Report()))
    skeleton, binding, takes = capture.character.skeleton, capture.binding, capture.takes
    with evaluator_for(puppet.rig) as evaluator:
        motion = finish(sample_takes(evaluator, takes, list(binding.rest.bones), [], Report()))
    by_matrices = finish(local_keys(skeleton, binding.model(motion), takes, Report()))
    return direct_keys(skeleton, binding, motion, takes), by_matrices


def other_units(puppet):
    puppet.settings.unit_scale = 2.5
    puppet.rig.scale = (0.01, 0.01, 0.01)
    puppet.key("hand", "location", {1: (0, 0, 0), 7: (0.1, 0.2, 0.3)})


def bone_left_out(puppet):
    edit_bone(puppet.rig, "arm", use_deform=False)


def bone_that_is_out_of_square(puppet):
    edit_bone(puppet.rig, "arm", tail=(0.101, -0.4, 1.4505))


def quaternions_that_change_sign(puppet):
    puppet.key("arm", "rotation_quaternion", {f: np.multiply(turn(f / 2), (-1) ** f) for f in range(1, 8)})


OWN = (other_units, bone_left_out, bone_that_is_out_of_square, quaternions_that_change_sign)
DIRECT = {case.__name__: case for case in OWN} | {
    name: CASES[name]
    for name in (
        *("small_and_turned", "under_a_stretched_empty", "mirrored_rig", "keyed_object", "stretched_parent"),
        *("connected_bone_with_location_keys", "negative_bone_scale", "euler_orders", "axis_angle", "two_full_turns"),
        *("quaternions_not_unit", "actions_keying_different_bones", "unweighted_vertices", "prop_on_a_control_bone"),
    )
}


@pytest.mark.parametrize("name", DIRECT)
def test_both_ways_give_the_same_keys(blender, name):
    puppet = Puppet()
    add_action(puppet.rig, "Second")
    DIRECT[name](puppet)
    for direct, by_matrices in zip(*both_ways(puppet), strict=True):
        np.testing.assert_allclose(direct.translation, by_matrices.translation, atol=2e-6)
        np.testing.assert_allclose(direct.stretch, by_matrices.stretch, atol=2e-6)
        # After a step of exactly half a turn, either sign is as near as the other.
        tied = (np.abs(dot(direct.rotation[1:], direct.rotation[:-1])) < 1e-6).any(axis=0)
        rotation = np.where(tied, aligned(direct.rotation, by_matrices.rotation), direct.rotation)
        np.testing.assert_allclose(rotation, by_matrices.rotation, atol=2e-6)


@pytest.mark.parametrize("name", ["bone_scaled_to_zero", "bone_flattened", "inverse_kinematics", "muted_group"])
def test_collapsing_and_evaluated_rigs_go_by_matrices(blender, name):
    puppet = Puppet()
    CASES[name](puppet)
    assert both_ways(puppet)[0] is None


def test_bones_that_shrink_away_only_together_go_by_matrices(blender):
    puppet = Puppet()
    for bone in ("spine", "arm"):
        puppet.key(bone, "scale", {1: (1, 1, 1), 7: (0.2, 0.2, 0.2)})
    assert both_ways(puppet)[0] is None


def test_plain_and_evaluated_actions_mix(blender):
    puppet = Puppet()
    add_action(puppet.rig, "Before"), add_action(puppet.rig, "Then")
    (curve, *_) = key(puppet.action, puppet.rig, "location", {1: (0, 0, 0), 7: (1, 0, 0)}, "hand")
    curve.group.mute = True
    shares = []
    capture = finish(capture_steps(puppet.rig, Report([], [], lambda share, _: shares.append(share))))
    assert worst_error(puppet.rig, capture.character) < TOLERANCE
    assert shares == sorted(shares)
