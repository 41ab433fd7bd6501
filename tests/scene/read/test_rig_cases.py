"""Every kind of scene, alone and combined, lands on Blender's own evaluated mesh."""

import random

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.scene.read.character import read_character
from tests.support.deformation import TOLERANCE, assert_sound, enclosed_volume, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet


def check(blender, names):
    puppet = Puppet()
    for name in names:
        CASES[name](puppet)
    blender.context.scene.frame_set(3)
    character = read_character(puppet.rig, Report())
    assert_sound(character)
    assert enclosed_volume(character.meshes) > 0
    linear = character.skeleton.bind[:, :3, :3]
    np.testing.assert_allclose(linear @ linear.swapaxes(1, 2), np.broadcast_to(np.eye(3), linear.shape), atol=1e-5)
    assert (np.linalg.det(linear) > 0).all()
    assert character.clips
    assert worst_error(puppet.rig, character) < TOLERANCE


@pytest.mark.parametrize("name", CASES)
def test_each_kind(blender, name):
    check(blender, [name])


# Blender divides by zero where something of the first kind meets something of the second.
COLLAPSING = {
    "bone_scaled_to_zero",
    "bone_flattened",
    "child_that_outlives_its_parent",
    "object_that_grows_from_nothing",
}
INVERTING = {
    *("stretch_to", "spline_ik", "inverse_kinematics", "target_outside_the_rig", "keyed_skinned_mesh"),
    *("skinned_mesh_on_a_bone", "mesh_that_is_no_child", "second_mesh_that_is_no_child"),
}


def combination(seed):
    names = set(random.Random(seed).sample(list(CASES), 9))
    if names & COLLAPSING and names & INVERTING:
        names -= INVERTING if seed % 2 else COLLAPSING
    return [name for name in CASES if name in names]


@pytest.mark.parametrize("seed", range(30))
def test_kinds_combined(blender, seed):
    check(blender, combination(seed))
