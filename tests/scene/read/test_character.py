"""Timing, weights, settings, warnings and static models."""

import numpy as np
import pytest

from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.steps import finish
from blender_animator.scene.properties.export import set_clip_order
from blender_animator.scene.read.character import capture_steps, read_character, reread_clip
from tests.support.deformation import TOLERANCE, distance, enclosed_volume, static_points, world_points, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet, add_action, add_object, add_prop, animate, boxes, changed, turn


def read(puppet):
    return read_character(puppet.rig, Report())


def test_timing(blender):
    puppet = Puppet()
    for name in ("single_pose", "odd_ranges", "halved_rate"):
        CASES[name](puppet)
    found = {clip.name: (clip.frames, pytest.approx(clip.seconds)) for clip in read(puppet).clips}
    seconds = {"Move": 6 / 12, "Pose": 1 / 12, "Late": 4 / 12, "Early": 5.25 / 12, "Trimmed": 6 / 12}
    assert found == {name: (round(12 * length) + 1, length) for name, length in seconds.items()}


def test_another_sample_rate_keeps_the_length(blender):
    puppet = Puppet()
    puppet.settings.sample_rate = 60
    character = read(puppet)
    assert (character.clips[0].frames, character.clips[0].rate) == (16, 60)
    assert worst_error(puppet.rig, character) < TOLERANCE


def test_unit_scale_resizes_everything_but_the_bones_own_scale(blender):
    puppet = Puppet()
    plain = read(puppet)
    puppet.settings.unit_scale = 2.5
    large = read(puppet)
    np.testing.assert_allclose(large.meshes[0].positions, 2.5 * plain.meshes[0].positions)
    ours, theirs = (skin_matrices(each.skeleton, each.clips[0].keys)[..., :3, :] for each in (large, plain))
    np.testing.assert_allclose(ours, theirs * (1, 1, 1, 2.5), atol=1e-6)
    np.testing.assert_allclose(np.linalg.det(large.skeleton.bind), 1)


def test_in_place_on_hips_keeps_sway_and_height(blender):
    puppet = Puppet()
    puppet.rig.data.bones["hips"].use_local_location = False
    phase = np.linspace(0, 2 * np.pi, 25)
    path = np.column_stack([0.03 * np.sin(phase), -phase / 4, 0.05 * np.sin(2 * phase)])
    puppet.key("hips", "location", dict(enumerate(path, 1)))
    puppet.key("hips", "rotation_quaternion", {1: turn(0)})
    set_clip_order(puppet.rig, [puppet.action])
    for in_place, expected in ((False, path), (True, path * (1, 0, 1))):
        puppet.settings.clips[0].in_place = in_place
        hips = read(puppet).clips[0].keys.translation[:, 0]
        np.testing.assert_allclose(hips - (0, 0, 0.8), expected, atol=1e-5)


@pytest.mark.parametrize("case", ["keyed_object", "inverse_kinematics", "prop_with_its_own_keys"])
def test_one_clip_is_read_again_on_the_same_skeleton(blender, case):
    puppet = Puppet()
    CASES[case](puppet)
    before = finish(capture_steps(puppet.rig, Report()))
    puppet.key("arm", "rotation_quaternion", {1: turn(1), 9: turn(0, 1)})
    clip = reread_clip(puppet.rig, before, puppet.action, Report())
    np.testing.assert_allclose(clip.keys.matrices(), read(puppet).clips[0].keys.matrices(), atol=1e-6)
    puppet.rig.data.bones["arm"].name = "renamed"
    with pytest.raises(AnimatorError, match="Bake it again"):
        reread_clip(puppet.rig, before, puppet.action, Report())


def test_the_strongest_four_weights_are_kept(blender):
    puppet, report = Puppet(), Report()
    for group, weight in zip(puppet.body.vertex_groups, (0.1, 0.5, 0.05, 0.4, 0.3, 0.2), strict=True):
        group.add([0], weight, "REPLACE")
    character = read_character(puppet.rig, report)
    mesh, groups = character.meshes[0], puppet.body.vertex_groups
    row = np.linalg.norm(mesh.positions - puppet.body.data.vertices[0].co, axis=1).argmin()
    assert [character.skeleton.names[joint] for joint in mesh.joints[row]] == [groups[i].name for i in (1, 3, 4, 5)]
    np.testing.assert_allclose(mesh.weights[row], np.array([0.5, 0.4, 0.3, 0.2]) / 1.4, atol=1e-6)
    assert ["'Body': 1 vertices have more than four" in warning for warning in report.warnings] == [True]


def test_a_rig_with_no_actions_keeps_its_weights(blender):
    puppet = Puppet()
    expected = read(puppet).meshes[0]
    blender.data.actions.remove(puppet.action)
    character = read(puppet)
    assert not character.clips
    np.testing.assert_array_equal(character.meshes[0].weights, expected.weights)
    np.testing.assert_array_equal(character.meshes[0].positions, expected.positions)


def animated_shape(puppet):
    CASES["still_shape_key"](puppet)
    changed(puppet.body.data.shape_keys, use_relative=False).keyframe_insert("eval_time", frame=1)


def second_armature(puppet):
    puppet.body.modifiers.new("Face", "ARMATURE").object = Puppet("Face", "Smile").rig


LOSSES = {
    "bendy bones of 'Rig' ('arm')": lambda p: changed(p.rig.data.bones["arm"], bbone_segments=4),
    "Preserve Volume": lambda p: changed(p.body.modifiers[0], use_deform_preserve_volume=True),
    "envelopes": lambda p: changed(p.body.modifiers[0], use_bone_envelopes=True),
    "absolute shape keys": animated_shape,
    "'Smooth' after its Armature": lambda p: p.body.modifiers.new("Smooth", "SUBSURF"),
    "an action of its own": CASES["keyed_skinned_mesh"],
    "second armature": second_armature,
    "3 vertices have no weights": CASES["unweighted_vertices"],
}


@pytest.mark.parametrize("words", LOSSES)
def test_what_engines_cannot_show_is_named(blender, words):
    puppet, report = Puppet(), Report()
    read_character(puppet.rig, report)
    assert not report.warnings
    LOSSES[words](puppet)
    read_character(puppet.rig, report)
    assert [words in warning and "'Body'" in warning for warning in report.warnings] == [True]


def test_subdivision_after_the_armature_is_applied_to_the_rest_pose(blender):
    puppet = Puppet()
    puppet.body.modifiers.new("Smooth", "SUBSURF")
    character = read(puppet)
    puppet.body.modifiers.move(1, 0)
    assert worst_error(puppet.rig, character) < TOLERANCE


def test_objects_that_are_not_meshes_are_named(blender):
    puppet, report = Puppet(), Report()
    add_object("Hair", blender.data.curves.new("Hair", "CURVE"), puppet.rig)
    read_character(puppet.rig, report)
    assert "'Hair' is not a mesh" in report.warnings[0]


def test_keys_that_are_not_numbers_are_refused(blender):
    puppet = Puppet()
    puppet.key("hand", "location", {1: 0.0})[0].keyframe_points.foreach_set("co", (1, np.nan))
    with pytest.raises(AnimatorError, match="In 'Move', the transform of 'hand'"):
        read(puppet)


def test_a_stray_key_is_refused_before_it_fills_the_memory(blender):
    puppet = Puppet()
    add_action(puppet.rig, "Stray", frames=[-600_000, 600_000])
    with pytest.raises(AnimatorError, match="'Stray' has 1200001 frames"):
        read(puppet)


def test_an_added_bone_takes_no_name_from_a_real_one(blender):
    puppet = Puppet("hand")
    add_prop(puppet.rig, None)
    character = read(puppet)
    assert character.skeleton.names.index("hand") < character.skeleton.names.index("hand.001")


def test_a_static_model_has_its_transforms_in_its_vertices(blender):
    root = add_object("House", boxes("House", [(0, 0, 0)]), location=(1, 2, 3), scale=(1, 2, 3))
    door = add_object("Door", boxes("Door", [(1, 0, 0)]), root, rotation_euler=(1, 0, 0), scale=(-1, 1, 1))
    door.modifiers.new("Bevel", "BEVEL").width = 0.01
    add_object("Chimney Smoke", None, door, location=(0, 0, 1))
    animate(add_object("Camera"), "location", {1: (0, 0, 0), 2: (1, 1, 1)})
    character = read_character(root, Report())
    assert character.skeleton.names == ("House", "Chimney Smoke") and not character.clips
    np.testing.assert_array_equal(character.skeleton.bind[0], np.eye(4))
    np.testing.assert_allclose(character.skeleton.bind[1, :3, 3], door.children[0].matrix_world.translation)
    assert all(not mesh.skinned and mesh.bone == 0 and enclosed_volume([mesh]) > 0 for mesh in character.meshes)
    assert distance(static_points(character), world_points([root, door])) < 1e-6
