"""Which bones are exported, and under which parents."""

import numpy as np
import pytest

from blender_animator.formats.classic.shear import sheared_bones
from blender_animator.model.errors import Report
from blender_animator.scene.read.character import read_character
from tests.support.deformation import TOLERANCE, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import BONES, Puppet, add_action, add_bones, add_rigify_human, edit_bone, key, turn


def parents_in(skeleton):
    return {
        name: skeleton.names[up] if up >= 0 else None for name, up in zip(skeleton.names, skeleton.parents, strict=True)
    }


def parents_of(puppet, *cases):
    for name in cases:
        CASES[name](puppet)
    return parents_in(read_character(puppet.rig, Report()).skeleton)


ANATOMY = {name: parent for name, (*_, parent) in BONES.items()}


@pytest.mark.parametrize(
    "case",
    [
        *("inverse_kinematics", "control_between_deform_bones", "prop_on_a_bone", "prop_held_by_a_constraint"),
        *("bone_scaled_to_zero", "bone_flattened", "keyed_object", "mesh_that_is_no_child"),
    ],
)
def test_only_the_deform_bones_are_needed(blender, case):
    assert parents_of(Puppet(), case) == ANATOMY


@pytest.mark.parametrize(
    ("case", "added"),
    [
        ("prop_on_a_control_bone", {"holder": None}),
        ("unweighted_vertices", {"Rig": None}),
        ("prop_with_its_own_keys", {"Spinner": "hand"}),
        ("child_that_outlives_its_parent", {"hand": "spine"}),
    ],
)
def test_what_the_deform_bones_cannot_carry(blender, case, added):
    assert parents_of(Puppet(), case) == ANATOMY | added


def test_a_foot_on_an_ik_control_hangs_from_the_shin(blender):
    puppet = Puppet()
    add_bones(puppet.rig, {"foot": (BONES["shin"][1], (0.1, -0.2, 0), puppet.add_control("foot ik", (0, 0, 0)))})
    assert parents_of(puppet)["foot"] == "shin"


def test_loose_bones_that_copy_a_control_rig_take_its_hierarchy(blender):
    puppet = Puppet()
    controls = {f"c {name}": (head, tail, parent and f"c {parent}") for name, (head, tail, parent) in BONES.items()}
    add_bones(puppet.rig, controls, deform=False)
    for name in BONES:
        edit_bone(puppet.rig, name, parent=None)
        puppet.constrain(name, "COPY_TRANSFORMS", f"c {name}")
    assert parents_of(puppet) == ANATOMY


def test_the_settings_choose_bones(blender):
    puppet, report = Puppet(), Report()
    add_bones(puppet.rig, {"unweighted": ((0, 0, 2), (0, 0, 3), "spine")})
    for name in ("socket", "control"):
        puppet.add_control(name, (1, 0, 1), "hand")
    for name in ("socket", "renamed"):
        puppet.settings.kept_bones.add().bone = name
    for choice, extra in (("WEIGHTED", []), ("DEFORM", ["unweighted"]), ("ALL", ["unweighted", "control"])):
        puppet.settings.bones = choice
        assert set(read_character(puppet.rig, report).skeleton.names) == {*BONES, "socket", *extra}
    assert len(report.warnings) == 1 and "renamed" in report.warnings[0]


def test_a_vanishing_bone_blends_without_spinning_or_bursting(blender):
    puppet = Puppet()
    puppet.key("arm", "rotation_quaternion", {1: turn(1, 1), 7: turn(1, 1)})
    puppet.key("arm", "scale", {1: (1, 1, 1), 3: (0, 0, 0), 5: (0, 0, 0), 7: (1, 1, 1)})
    character = read_character(puppet.rig, Report())
    keys, index = character.clips[0].keys, character.skeleton.index
    assert np.ptp(keys.rotation[:, index("arm")], axis=0).max() < 1e-5
    assert np.ptp(keys.translation[:, index("hand")], axis=0).max() < 1e-5
    assert np.abs(keys.stretch[:, index("hand")] - np.eye(3)).max() < 1e-5


def test_a_rigify_human(blender):
    rig, _ = add_rigify_human()
    for bone in rig.data.bones:
        bone.bbone_segments = 1 if bone.use_deform else bone.bbone_segments
    controls = [bone.name for bone in rig.pose.bones if bone.name[:3] not in ("DEF", "ORG", "MCH", "VIS")]
    action, random = blender.data.actions.new("Everything"), np.random.default_rng(0)
    for name in controls:
        key(action, rig, "location", {1: (0, 0, 0), 3: random.uniform(-0.01, 0.01, 3)}, name)
    rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    swing = add_action(rig, "Swing", [])
    key(swing, rig, "rotation_quaternion", {1: turn(0), 2: turn(1.5)}, "upper_arm_fk.L")
    key(swing, rig, "rotation_quaternion", {1: turn(0), 2: turn(0, 0, 1.2)}, "chest")

    character = read_character(rig, Report())
    skeleton, parents = character.skeleton, parents_in(character.skeleton)
    assert len(skeleton) == 160 and len(skeleton) + sheared_bones(skeleton, character.clips).sum() <= 250
    assert [name for name, parent in parents.items() if parent is None] == ["DEF-spine"]
    joins = {"thigh.L": "spine", "upper_arm.R": "shoulder.R", "shoulder.R": "spine.003", "palm.01.L": "hand.L"}
    joins |= {"thumb.01.L": "palm.01.L", "jaw": "spine.006", "shin.L": "thigh.L.001"}
    assert {name: parents[f"DEF-{name}"].removeprefix("DEF-") for name in joins} == joins

    # Half way through a local blend, limbs keep their length.
    first, last = (character.clips[1].keys[frame] for frame in (0, 1))
    halfway = skeleton.to_model(first.blend(last, np.array(0.5)).matrices())
    limb = [skeleton.index(f"DEF-{name}.L") for name in ("upper_arm", "forearm", "hand", "f_index.03")]
    lengths = [np.linalg.norm(np.diff(pose[limb, :3, 3], axis=0), axis=1) for pose in (halfway, skeleton.bind)]
    np.testing.assert_allclose(*lengths, rtol=0.02)

    # A mask from the lower back up takes the fingers and the face, and leaves the legs.
    upper = {"DEF-spine.001"}
    for name, parent in parents.items():
        upper |= {name} if parent in upper else set()
    lower = ("spine", "pelvis", "thigh", "shin", "foot", "toe")
    assert all(name[4:].startswith(lower) for name in parents.keys() - upper) and len(parents.keys() - upper) == 15
    assert worst_error(rig, character) < TOLERANCE
