"""Which rig, meshes and actions an export is about."""

import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.scene import marks
from blender_animator.scene.properties.export import set_clip_order
from blender_animator.scene.properties.rigs import actions_of, clip_name, find_model, find_rig, meshes_of
from blender_animator.scene.read.character import read_character
from blender_animator.scene.versions import HAS_SLOTS, assign_action, fcurves_of, new_fcurve
from tests.support.rigs import Puppet, activate, add_action, add_bones, add_object, add_prop, animate, boxes, key


def names(items):
    return [item.name for item in items]


def test_the_rig_is_found_from_whatever_is_active(blender):
    first, second = Puppet("First"), Puppet("Second")
    first.body.parent = None
    for active, rig in ((first.body, first.rig), (add_prop(second.rig, "arm"), second.rig), (add_object("Lamp"), None)):
        activate(active)
        assert find_rig(blender.context) == find_model(blender.context) == rig
    blender.data.objects.remove(first.body)
    assert find_rig(blender.context) == second.rig  # the other is bare, like a metarig


def test_a_static_model_is_the_topmost_parent(blender):
    Puppet()
    root = add_object("House")
    activate(add_object("Wall", boxes("Wall", [(0, 0, 0)]), add_object("Floor", None, root)))
    assert find_model(blender.context) == root


def test_meshes_are_the_visible_followers_that_are_ticked(blender):
    puppet = Puppet()
    add_object("Ground", boxes("Ground", [(0, 0, 0)]))
    add_prop(puppet.rig, "arm", "Hidden").hide_set(True)
    add_prop(puppet.rig, "arm", "Unticked").blender_animator.export_mesh = False
    add_prop(puppet.rig, "arm", "Axe")
    assert names(meshes_of(puppet.rig)) == ["Axe", "Body"]
    assert [mesh.name for mesh in read_character(puppet.rig, Report()).meshes] == ["Axe", "Body"]


def test_foreign_actions_are_left_out(blender):
    puppet, twin = Puppet(), Puppet("Twin", action="Twin's")
    animate(add_object("Camera"), "location", {1: (0, 0, 0), 5: (1, 1, 1)})
    horse = add_object("Horse", blender.data.armatures.new("Horse"))
    add_bones(horse, {"hips": ((0, 0, 1), (0, 1, 1), None), "mane": ((0, 1, 1), (0, 1, 2), "hips")})
    add_action(horse, "Gallop", ["hips", "mane"])
    blender.data.actions.new("Empty")
    add_action(puppet.rig, "Spare", ["arm"])
    assert names(actions_of(puppet.rig)) == ["Move", "Spare"]
    set_clip_order(puppet.rig, [twin.action])
    assert names(actions_of(puppet.rig)) == ["Twin's", "Move", "Spare"]


def test_an_action_that_only_moves_the_armature_object_is_its_own(blender):
    puppet = Puppet()
    animate(puppet.rig, "location", {1: (0, 0, 0), 5: (1, 1, 1)})
    assert names(actions_of(puppet.rig)) == ["Move", "Rig moves"]


def test_the_order_and_each_clips_settings_are_saved(blender, tmp_path):
    puppet = Puppet()
    zebra, apple = add_action(puppet.rig, "Zebra"), add_action(puppet.rig, "Apple")
    set_clip_order(puppet.rig, [puppet.action, zebra, apple])
    puppet.settings.clips[0].export = False
    set_clip_order(puppet.rig, [zebra, zebra])
    add_action(puppet.rig, "Added")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    rig = blender.data.objects["Rig"]
    assert names(actions_of(rig)) == ["Zebra", "Apple", "Added"]
    assert names(actions_of(rig, left_out=True)) == ["Zebra", "Move", "Apple", "Added"]


def test_a_chosen_slot_wins(blender):
    if not HAS_SLOTS:
        pytest.skip("this Blender has no action slots")
    puppet, twin = Puppet(), Puppet("Twin")
    slot = puppet.action.slots.new("OBJECT", "Twin")
    puppet.action.layers[0].strips[0].channelbags.new(slot).fcurves.new('pose.bones["arm"].scale')
    assert len(fcurves_of(puppet.action, twin.rig)) == 1 < len(fcurves_of(puppet.action, puppet.rig))
    set_clip_order(puppet.rig, [puppet.action])
    puppet.settings.clips[0].slot = slot.identifier
    assign_action(puppet.rig, puppet.action)
    assert puppet.rig.animation_data.action_slot == slot


def test_new_curves_leave_another_objects_slot_alone(blender):
    if not HAS_SLOTS:
        pytest.skip("this Blender has no action slots")
    puppet, lamp = Puppet(), add_object("Lamp")
    action = blender.data.actions.new("Shared")
    key(action, lamp, "location", {1: (0, 0, 0)})
    new_fcurve(action, puppet.rig, 'pose.bones["arm"].scale')
    assert [len(fcurves_of(action, obj)) for obj in (lamp, puppet.rig)] == [3, 1]


def test_imported_clip_names_stay_distinct(blender):
    puppet, other = Puppet(), Puppet("Other")
    marks.keep_name(other.action, "Move")
    assert (other.action.name, clip_name(other.action)) == ("Move.001", "Move")
    set_clip_order(puppet.rig, [puppet.action, other.action])
    assert [clip.name for clip in read_character(puppet.rig, Report()).clips] == ["Move", "Move.001"]


def test_settings_of_a_newer_version_are_refused(blender):
    puppet = Puppet()
    puppet.settings.version = 2
    with pytest.raises(AnimatorError, match="'Rig' was set up by a newer"):
        read_character(puppet.rig, Report())


@pytest.mark.parametrize("switch", ["exclude", "hide_viewport"])
def test_meshes_in_a_hidden_collection_are_left_out(blender, switch):
    puppet, outer, inner = Puppet(), blender.data.collections.new("Outer"), blender.data.collections.new("Inner")
    blender.context.scene.collection.children.link(outer)
    outer.children.link(inner)
    inner.objects.link(puppet.body)
    blender.context.scene.collection.objects.unlink(puppet.body)
    assert meshes_of(puppet.rig) == [puppet.body]
    setattr(blender.context.view_layer.layer_collection.children["Outer"], switch, True)
    assert not meshes_of(puppet.rig)
