"""Animation that lives outside the rig's own slot, and what counts as a clip."""

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.steps import finish
from blender_animator.nodes.character import read_animated
from blender_animator.scene.properties.clip_offers import offers_of
from blender_animator.scene.properties.export import set_clip_order
from blender_animator.scene.properties.rigs import actions_of, find_model
from blender_animator.scene.read.character import capture_steps, read_character, reread_clip
from tests.support.rigs import BONES, Puppet, activate, add_action, add_bones, add_object, add_prop, boxes, changed
from tests.support.slots import add_strip, bend, clip_error, parents, play, slot

EXACT = 2e-5


@pytest.fixture
def rig(blender):
    puppet = Puppet()
    blender.data.actions.remove(puppet.action)
    return puppet.rig


def read(rig, warnings=()):
    report = Report()
    character = read_character(rig, report)
    assert len(report.warnings) == len(warnings), report.warnings
    assert all(words in warning for words, warning in zip(warnings, report.warnings, strict=True)), report.warnings
    return character


def assert_plays(rig, clips):
    """`clips` gives the roles that make Blender show each."""
    playing = [owner.animation_data for roles in clips.values() for owner, _ in roles]
    before = [(data.action, data.action_slot) for data in playing]
    character = read(rig)
    assert before == [(data.action, data.action_slot) for data in playing]
    assert sorted(clip.name for clip in character.clips) == sorted(clips)
    for name, roles in clips.items():
        play(*roles)
        assert clip_error(character, name) < EXACT, name
    return character


def add_controls(blender, rig, prefix="ctrl_", name="Controls"):
    controls = add_object(name, blender.data.armatures.new(name))
    add_bones(controls, {prefix + bone: (*ends, above and prefix + above) for bone, (*ends, above) in BONES.items()})
    for bone in rig.pose.bones:
        changed(bone.constraints.new("COPY_TRANSFORMS"), target=controls, subtarget=prefix + bone.name)
    return controls


@pytest.mark.parametrize("prefix", ["ctrl_", ""])
@pytest.mark.parametrize("arrangement", ["apart", "hidden", "parent", "child"])
def test_a_control_rigs_actions_are_the_clips(blender, rig, prefix, arrangement):
    controls = add_controls(blender, rig, prefix)
    clips = {
        name: [slot(name, controls, bend(prefix + bone, 1), "Slot")] for name, bone in (("A", "arm"), ("B", "leg"))
    }
    rig.parent, controls.parent = {"parent": (controls, None), "child": (None, rig)}.get(arrangement, (None, None))
    activate(controls)
    assert find_model(blender.context) == rig
    controls.hide_viewport = arrangement == "hidden"
    assert set(parents(assert_plays(rig, clips))) == set(BONES)


def test_a_prop_on_a_control_bone_joins_the_bone_that_copies_it(blender, rig):
    controls = add_controls(blender, rig)
    add_prop(controls, "ctrl_hand", "Sword")
    character = assert_plays(rig, {"Wave": [slot("Wave", controls, bend("ctrl_arm", 1))]})
    assert set(parents(character)) == set(BONES)


def test_the_controls_of_a_horse_are_not_its_riders(blender, rig):
    controls, rider = add_controls(blender, rig), Puppet("Rider", "Sit")
    slot("Gallop", controls, bend("ctrl_leg", 1))
    changed(rider.rig, parent=rig, parent_type="BONE", parent_bone="spine")
    assert [action.name for action in actions_of(rider.rig)] == ["Sit"]
    activate(controls)
    assert find_model(blender.context) == rig


def add_target(rig):
    target = add_object("Target", location=(0.6, 0, 1.3))
    changed(rig.pose.bones["hand"].constraints.new("IK"), target=target, chain_count=2)
    return target


def reach(x):
    return {"location": {1: (0.6, 0, 1.3), 5: (0.4, x, 1.5)}}


def test_each_slot_plays_on_its_own_owner(rig):
    target, sword, ball = (
        add_target(rig),
        add_prop(rig, "hand", "Sword"),
        add_object("Ball", boxes("Ball", [(0, 0, 0)])),
    )
    rig.data["kick"] = 0.0
    driver = changed(rig.pose.bones["leg"].driver_add("location", 0).driver, type="SUM")
    changed(driver.variables.new().targets[0], id_type="ARMATURE", id=rig.data, data_path='["kick"]')
    clips = {
        name: [
            slot(name, target, reach(amount)),
            slot(name, rig, bend("spine", amount)),
            slot(name, sword, {"rotation_euler": {1: (0, 0, 0), 5: (amount, 1, 0)}}, "Old Name"),
            slot(name, ball, reach(3 * amount)),
            slot(name, rig.data, {'["kick"]': {1: 0, 5: amount}}, "Data"),
        ]
        for name, amount in (("Left", 0.3), ("Right", -0.4))
    }
    target.name = "Renamed"
    assert parents(assert_plays(rig, clips)).items() >= {("Sword", "hand"), ("Ball", None)}


def test_a_prop_that_a_clip_does_not_key_rests_whatever_the_frame(blender, rig):
    sword = add_prop(rig, "hand", "Sword")
    still = slot("Walk", rig, bend("leg", 1))
    slot("Twirl", rig, bend("arm", 1))
    slot("Twirl", sword, {"rotation_euler": {1: (0, 0, 0), 5: (2, 1, 0)}})
    blender.context.scene.frame_set(4)
    sword.location.x, turned = 0.3, tuple(sword.rotation_euler)
    character = read(rig)
    assert tuple(sword.rotation_euler) == turned
    play(still, (sword, None))
    sword.rotation_euler = (0, 0, 0)
    assert clip_error(character, "Walk") < EXACT


def test_a_slot_that_nobody_plays_now_is_found_by_its_name(rig):
    sword = add_prop(rig, "hand", "Sword")
    roles = [slot("Twirl", rig, bend("arm", 1)), slot("Twirl", sword, reach(1))]
    sword.animation_data_clear()
    character = read(rig)
    assert sword.animation_data is None
    play(*roles)
    assert clip_error(character, "Twirl") < EXACT
    sword.animation_data_clear()
    sword.name = "Blade"
    read(rig, ["slots that no object is known to play, so they are left out: 'Sword'"])


def test_a_rig_with_no_actions_takes_those_of_its_target(rig):
    target = add_target(rig)
    assert_plays(rig, {name: [slot(name, target, reach(x))] for name, x in (("Left", 0.3), ("Right", -0.3))})


def test_objects_without_an_armature_become_bones(blender):
    gate = add_object("Gate", boxes("Gate", [(0, 0, 0)]), location=(1, 2, 0), scale=(2, 2, 2))
    hinge = add_object("Hinge", None, gate, location=(0.5, 0, 0))
    door = add_object("Door", boxes("Door", [(0.3, 0, 0)]), hinge)
    knob = add_object("Knob", boxes("Knob", [(0, 0.1, 0)]), door, location=(0.5, 0, 0))
    add_object("Grip", None, knob)
    twin = add_object("Twin", boxes("Twin", [(0, 0, 1)]))
    swing = {"rotation_euler": {1: (0, 0, 0), 5: (0, 0.3, 1.2)}}
    clips = {"Open": [slot("Open", knob, swing), slot("Open", hinge, swing), slot("Open", twin, reach(1))]}
    activate(door)
    assert find_model(blender.context) == gate
    found = parents(assert_plays(gate, clips))
    assert found == {"Gate": None, "Hinge": "Gate", "Knob": "Hinge", "Grip": "Knob", "Twin": "Gate"}
    set_clip_order(gate, actions_of(gate))
    gate.blender_animator.clips[0].export = False
    assert not read_character(gate, Report()).meshes[0].skinned


def test_objects_with_an_action_each_are_offered_together(blender):
    base = add_object("Base", boxes("Base", [(0, 0, 0)]))
    top = add_object("Top", boxes("Top", [(0, 0, 1)]), base)
    slot("Slide", base, reach(1))
    slot("Lift", top, reach(-1))
    read(base, ["the NLA mix that Blender plays is left out"])
    activate(base)
    blender.ops.blender_animator.add_as_clip(name="Mix")
    assert clip_error(read(base), "Mix") < EXACT


def test_an_action_that_feeds_a_constraint_is_baked_in_and_no_clip(rig):
    _, fist = slot("Fist", rig, bend("hand", 1.3))
    settings = {"target": rig, "subtarget": "arm", "target_space": "LOCAL", "transform_channel": "ROTATION_X"}
    constraint = changed(rig.pose.bones["hand"].constraints.new("ACTION"), action=fist.id_data, **settings)
    changed(constraint, action_slot=fist, frame_start=1, frame_end=5, max=40)
    assert_plays(rig, {"Wave": [slot("Wave", rig, bend("arm", 0.6))]})
    set_clip_order(rig, actions_of(rig, left_out=True))
    assert {clip.action.name: clip.export for clip in rig.blender_animator.clips} == {"Fist": False, "Wave": True}


def test_slots_become_clips_as_long_as_their_own_keys(blender, rig):
    lengths = {"Idle": ("spine", 9), "Run": ("leg", 4), "Jump": ("arm", 6)}
    roles = {name: slot("Moves", rig, bend(bone, 1, last=last), name) for name, (bone, last) in lengths.items()}
    assert read(rig, ["more slots for 'Rig', which are left out: 'Idle', 'Run'"]).clips[0].frames == 6
    blender.ops.blender_animator.add_as_clip()
    roles["Run"][1].name_display = "Sprint"
    character = read(rig)
    assert {clip.name: clip.frames for clip in character.clips} == {"Moves": 6, "Jump": 6, "Idle": 9, "Run": 4}
    for name, role in roles.items():
        play(role)
        assert clip_error(character, name) < EXACT
    blender.data.actions["Moves"].slots.remove(roles["Run"][1])
    with pytest.raises(AnimatorError, match="'Run' has no motion, because its slot is gone"):
        read(rig)


def test_strips_become_clips_that_follow_later_edits(blender, rig, tmp_path):
    take = slot("Take", rig, bend("spine", 1) | bend("arm", 1, 10, 16))[1].id_data
    take.pose_markers.new("Hero::Hit").frame = 13
    play((rig, None))
    add_strip(rig, "Idle", take, action_frame_end=5, extrapolation="NOTHING")
    add_strip(rig, "Whole", take, 100, extrapolation="NOTHING")
    add_strip(rig, "Recoil", take, 30, action_frame_start=10, scale=2, use_reverse=True, extrapolation="NOTHING")
    read(rig, ["NLA strips cut 'Idle', 'Recoil' out of 'Take'"])
    blender.ops.blender_animator.add_as_clip()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "strips.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "strips.blend"))
    rig = blender.data.objects["Rig"]
    idle, _, recoil = (track.strips[0] for track in rig.animation_data.nla_tracks)
    idle.action_frame_end, recoil.name = 4, "Renamed"
    character = read(rig)
    assert clip_error(character, "Idle", range(1, 5)) < EXACT
    assert clip_error(character, "Recoil", recoil.frame_start + np.arange(13)) < EXACT
    states = {state.name: state for state in read_animated(rig, Report()).character.graph.layers[0].states}
    assert [event.time for event in states["Recoil"].motion.events] == [0.5] and not states["Idle"].motion.events


@pytest.mark.parametrize(("blend", "bone"), [("COMBINE", "spine"), ("REPLACE", "arm")])
def test_the_nla_mix_becomes_a_clip(blender, rig, blend, bone):
    walk, lean = (slot(*each)[1].id_data for each in (("Walk", rig, bend("spine", 1)), ("Lean", rig, bend(bone, -0.4))))
    play((rig, None))
    add_strip(rig, "Walk", walk)
    add_strip(rig, "Lean", lean, 3, blend_type=blend)
    read(rig, ["the NLA mix that Blender plays is left out"])
    blender.ops.blender_animator.add_as_clip(name="Mix")
    capture = finish(capture_steps(rig, Report()))
    assert clip_error(capture.character, "Mix", range(1, 8)) < EXACT
    again = reread_clip(rig, capture, blender.data.actions["Mix"], Report())
    np.testing.assert_allclose(again.keys.matrices(), capture.character.clips[-1].keys.matrices(), atol=1e-6)


def test_actions_that_are_only_kept_in_the_nla_are_no_loss(rig):
    for name in ("A", "B"):
        action = add_action(rig, name)
        rig.animation_data_create()
        add_strip(rig, name, action)
    read(rig)
    assert [(offer.source, offer.is_lost) for offer in offers_of(rig)] == [("MIX", False)]


@pytest.mark.parametrize(
    ("bones", "words"), [(["arm", "hand"], "'Old' has curves for"), (["hand"], "'Old' is left out")]
)
def test_curves_of_a_renamed_bone_are_named(blender, rig, bones, words):
    action = add_action(rig, "Old", bones)
    rig.data.bones["hand"].name = "paw"
    for curve in action.layers[0].strips[0].channelbags[0].fcurves:
        curve.data_path = curve.data_path.replace("paw", "hand")  # as if it had been in another file
    report = Report()
    read_character(rig, report)
    assert [words in warning and "'hand'" in warning for warning in report.warnings] == [True]
