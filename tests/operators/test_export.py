"""The export operators and the buttons beside the lists, called as a script would."""

import pytest

from blender_animator.formats import load_character
from blender_animator.scene.properties.rigs import actions_of
from tests.support.rigs import Puppet, add_action


def listed(puppet):
    return [clip.action.name for clip in puppet.settings.clips]


def test_the_folder_is_saved_for_the_next_export(blender, tmp_path):
    operators = blender.ops.blender_animator
    assert not operators.export_again.poll()
    puppet = Puppet()
    with pytest.raises(RuntimeError, match="no export folder yet"):
        operators.export_again()
    assert operators.export_model(directory=str(tmp_path), filename="Hero") == {"FINISHED"}
    add_action(puppet.rig, "Added")
    assert operators.export_again() == {"FINISHED"}
    assert [clip.name for clip in load_character(tmp_path / "Models" / "Hero").clips] == ["Move", "Added"]


def test_a_relative_folder_needs_a_saved_file_and_stays_relative(blender, tmp_path):
    puppet = Puppet()
    puppet.settings.directory = "//game/"
    with pytest.raises(RuntimeError, match="Save it"):
        blender.ops.blender_animator.export_again()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    blender.ops.blender_animator.export_model(directory=str(tmp_path / "game"))
    assert (tmp_path / "game" / "Models" / "Rig" / "Rig.mesh").is_file()
    assert puppet.settings.directory == "//game/"


def test_editing_the_list_of_clips(blender, tmp_path):
    puppet, operators = Puppet(), blender.ops.blender_animator
    add_action(puppet.rig, "Wave")
    operators.export_model(directory=str(tmp_path))
    add_action(puppet.rig, "Added")
    operators.list_clips()
    puppet.settings.active_clip = 2
    assert [operators.move_clip(step=-1) for _ in range(3)] == [{"FINISHED"}, {"FINISHED"}, {"CANCELLED"}]
    assert listed(puppet) == ["Added", "Move", "Wave"] and puppet.settings.order_is_set
    operators.read_clip_order()
    assert listed(puppet) == ["Move", "Wave", "Added"]

    operators.remove_clip()
    assert [action.name for action in actions_of(puppet.rig)] == ["Wave", "Added"]
    operators.add_clip()
    puppet.settings.clips[3].action = Puppet("Twin", "Borrowed").action
    blender.context.view_layer.objects.active = puppet.rig
    operators.set_all_clips(setting="export", value=True)
    assert len(actions_of(puppet.rig)) == 4
    operators.remove_clip()
    assert listed(puppet) == ["Move", "Wave", "Added"]


def test_attachment_points_start_from_the_active_bone(blender):
    puppet, operators = Puppet(), blender.ops.blender_animator
    puppet.rig.data.bones.active = puppet.rig.data.bones["hand"]
    for _ in range(2):
        operators.add_kept_bone()
    assert [each.bone for each in puppet.settings.kept_bones] == ["hand", ""]
    operators.remove_kept_bone(index=0)
    assert [each.bone for each in puppet.settings.kept_bones] == [""]
