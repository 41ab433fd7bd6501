"""Blender's state makes no difference to what is read, and reading makes none to it."""

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Cancelled, Report
from blender_animator.scene.read.character import capture_steps, read_character
from blender_animator.scene.versions import assign_action
from tests.support.deformation import TOLERANCE, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet, activate, add_action, add_prop, changed, turn


def busy_puppet(*cases):
    puppet = Puppet()
    add_prop(puppet.rig, "hand")
    puppet.other = add_action(puppet.rig, "Other", ["arm"])
    for name in cases:
        CASES[name](puppet)
    return puppet


def snapshot(bpy, rig):
    scene, data = bpy.context.scene, rig.animation_data
    bpy.context.view_layer.update()
    animation = ("action", "action_slot", "use_nla", "use_tweak_mode", "action_influence", "action_blend_type")
    return {
        "data": [[item.name for item in items] for items in (bpy.data.scenes, bpy.data.meshes, bpy.data.images)],
        "frame": (scene.frame_current, scene.frame_subframe),
        "objects": [(obj.mode, obj.select_get(), obj.hide_viewport, obj.visible_get()) for obj in scene.objects],
        "places": np.ravel([obj.matrix_world for obj in scene.objects]).tolist(),
        "active": bpy.context.view_layer.objects.active,
        "pose": [(np.round(bone.matrix_basis, 6).tolist(), bone.get("spread")) for bone in rig.pose.bones],
        "position": rig.data.pose_position,
        "animation": data and [getattr(data, name, None) for name in animation],
        "tracks": data and [(track.mute, track.is_solo, len(track.strips)) for track in data.nla_tracks],
    }


def assert_kept(bpy, rig, before):
    assert snapshot(bpy, rig) == before | {"places": pytest.approx(before["places"], abs=1e-5)}


def arrays(character):
    meshes = [
        getattr(mesh, name) for mesh in character.meshes for name in ("positions", "normals", "weights", "joints")
    ]
    return [character.skeleton.bind, *meshes, *(clip.keys.matrices() for clip in character.clips)]


def in_mode(mode, of="rig"):
    def enter(bpy, puppet):
        puppet.rig.select_set(False)
        activate(getattr(puppet, of))
        bpy.ops.object.mode_set(mode=mode)

    return enter


def tweaking(bpy, puppet):
    data = puppet.rig.animation_data
    track = data.nla_tracks.active = data.nla_tracks.new()
    track.strips.new("Strip", 20, puppet.other).select = True
    area = changed(bpy.context.window_manager.windows[0].screen.areas[0], type="NLA_EDITOR")
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        bpy.ops.nla.select_all(action="SELECT")
        bpy.ops.nla.tweakmode_enter()
    assert data.use_tweak_mode and data.action == puppet.other


def in_excluded_collection(bpy, puppet):
    collection = bpy.data.collections.new("Rigs")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(puppet.rig)
    bpy.context.scene.collection.objects.unlink(puppet.rig)
    bpy.context.view_layer.layer_collection.children["Rigs"].exclude = True


def posed_by_hand(bpy, puppet):
    bpy.context.scene.frame_set(5, subframe=0.25)
    changed(puppet.rig.pose.bones["arm"], rotation_quaternion=turn(2, 1), scale=(2, 1, 1))


def without_an_action(_bpy, puppet):
    assign_action(puppet.rig, None)
    if not puppet.rig.animation_data.drivers:
        puppet.rig.animation_data_clear()


STATES = {
    "rest position": lambda _, puppet: CASES["rest_position_on"](puppet),
    "hidden": lambda _, puppet: puppet.rig.hide_set(True),
    "disabled": lambda _, puppet: CASES["hidden_armature"](puppet),
    "excluded": in_excluded_collection,
    "editing bones": in_mode("EDIT"),
    "posing": in_mode("POSE"),
    "editing the mesh": in_mode("EDIT", "body"),
    "painting weights": in_mode("WEIGHT_PAINT", "body"),
    "tweaking": tweaking,
    "posed by hand": posed_by_hand,
    "no action": without_an_action,
}


@pytest.mark.parametrize("kind", [(), ("inverse_kinematics",), ("driver_on_the_scene",)], ids=["plain", "ik", "scene"])
@pytest.mark.parametrize("state", STATES)
def test_state_changes_nothing_and_is_kept(blender, state, kind):
    puppet = busy_puppet(*kind)
    expected = read_character(puppet.rig, Report())
    STATES[state](blender, puppet)
    before = snapshot(blender, puppet.rig)
    found = read_character(puppet.rig, Report())
    assert_kept(blender, puppet.rig, before)
    # Entering Edit mode makes Blender work out the bones' matrices again, which rounds them.
    for ours, theirs in zip(arrays(found), arrays(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5 if state == "editing bones" else 0, rtol=0)


def test_a_keyed_object_gives_the_same_mesh_at_any_frame(blender):
    puppet = Puppet()
    for name in ("keyed_object", "prop_with_its_own_keys", "second_mesh_that_is_no_child"):
        CASES[name](puppet)
    readings = []
    for frame in (1, 6):
        blender.context.scene.frame_set(frame)
        readings.append(arrays(read_character(puppet.rig, Report())))
    for first, second in zip(*readings, strict=True):
        np.testing.assert_array_equal(first, second)


def test_edits_that_are_still_open_are_read(blender):
    puppet = Puppet()
    blender.ops.object.mode_set(mode="EDIT")
    changed(puppet.rig.data.edit_bones.new("tail"), head=(0, 1, 0), tail=(0, 2, 0))
    assert "tail" in read_character(puppet.rig, Report()).skeleton.names
    assert puppet.rig.mode == "EDIT"


@pytest.mark.parametrize("extra", ["keyed_object", "driver_on_the_scene"])
@pytest.mark.parametrize("ending", ["cancelled", "closed", "refused"])
def test_state_is_kept_when_reading_stops_early(blender, ending, extra):
    puppet = busy_puppet("driver_on_a_keyed_property", "action_only_in_the_nla", extra)
    posed_by_hand(blender, puppet)
    puppet.rig.location.x, puppet.rig.pose.bones["hips"]["spread"] = 7, 0.125
    if ending == "refused":
        puppet.body.data.vertices[0].co.x = np.nan
    before = snapshot(blender, puppet.rig)

    def cancel(share, _doing):
        if share > 0.3 and ending == "cancelled":
            raise Cancelled

    steps = capture_steps(puppet.rig, Report(on_progress=cancel))
    if ending == "closed":
        for _ in range(12):
            next(steps)
        steps.close()
    else:
        with pytest.raises(AnimatorError, match=None if ending == "cancelled" else "'Body' has vertices that are inf"):
            list(steps)
    assert_kept(blender, puppet.rig, before)


def test_a_library_override(blender, tmp_path):
    puppet = busy_puppet("inverse_kinematics")
    collection = blender.data.collections.new("Hero")
    for obj in blender.context.scene.objects:
        collection.objects.link(obj)
    blender.data.libraries.write(str(tmp_path / "hero.blend"), {collection, puppet.other})
    blender.ops.wm.read_homefile(use_empty=True)
    with blender.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, linked):
        linked.collections, linked.actions = ["Hero"], ["Other"]
    linked.collections[0].override_hierarchy_create(
        blender.context.scene, blender.context.view_layer, do_fully_editable=True
    )
    rig = blender.context.scene.objects["Rig"]
    assert rig.override_library
    assign_action(rig, add_action(rig, "Local", ["leg"]))
    before = snapshot(blender, rig)
    character = read_character(rig, Report())
    assert_kept(blender, rig, before)
    assert {clip.name for clip in character.clips} == {"Local", "Move", "Other"}
    assert worst_error(rig, character) < TOLERANCE


@pytest.mark.parametrize("edited", ["rig", "body"])
@pytest.mark.parametrize("kind", [(), ("inverse_kinematics",), ("driver_on_the_scene",)], ids=["plain", "ik", "scene"])
def test_an_unkeyed_change_to_a_keyed_channel_outlasts_reading_from_edit_mode(blender, kind, edited):
    puppet = busy_puppet("keyed_object", "driver_on_a_keyed_property", *kind)
    blender.context.scene.frame_set(5)
    in_mode("EDIT", edited)(blender, puppet)
    if edited == "rig":
        changed(puppet.rig.data.edit_bones.new("tail"), head=(0, 1, 0), tail=(0, 2, 0))
    blender.context.view_layer.update()
    bones = puppet.rig.pose.bones
    puppet.rig.location.x, bones["hips"]["spread"], bones["arm"].rotation_quaternion = 7, 0.125, turn(2, 1)
    read_character(puppet.rig, Report())
    blender.context.view_layer.update()
    bones = puppet.rig.pose.bones
    assert (puppet.rig.location.x, bones["hips"]["spread"]) == (7, 0.125) and getattr(puppet, edited).mode == "EDIT"
    assert tuple(bones["arm"].rotation_quaternion) == pytest.approx(turn(2, 1))
