"""The export operators and the buttons beside the lists, called as a script would."""

import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.pipeline.export.job import export_character
from blender_animator.scene.properties.rigs import actions_of
from tests.support.engine_files import contents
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


@pytest.mark.parametrize("operator", ["export_again", "export_to_game"])
@pytest.mark.parametrize(("released", "copy_name"), [(False, "Rig.001"), (False, "Orc"), (True, "Rig.001")])
def test_a_duplicate_does_not_export_over_the_original(blender, tmp_path, operator, released, copy_name):
    puppet, export = Puppet(), getattr(blender.ops.blender_animator, operator)
    puppet.settings.directory = blender.context.scene.blender_animator_game.folder = str(tmp_path)
    puppet.settings.model_name = "Hero"
    export()
    if released:  # the first release didn't save this
        puppet.settings.property_unset("exported_as")
    before = contents(tmp_path)
    blender.ops.object.select_all(action="SELECT")
    blender.ops.object.duplicate(linked=True)  # or the action's copy would be one more clip
    copy = blender.context.object
    copy.name, copy.scale = copy_name, (2, 2, 2)
    with pytest.raises(RuntimeError, match=f"'{copy_name}' would replace the export of 'Rig'"):
        export()
    blender.context.view_layer.objects.active = puppet.rig
    assert export() == {"FINISHED"} and contents(tmp_path) == before
    blender.context.view_layer.objects.active, copy.blender_animator.model_name = copy, "Twin"
    assert export() == {"FINISHED"} and before.items() < contents(tmp_path).items()


def test_a_renamed_rig_goes_on_exporting(blender, tmp_path):
    puppet = Puppet()
    blender.ops.blender_animator.export_model(directory=str(tmp_path), filename="Hero")
    puppet.rig.name = "Renamed"
    assert blender.ops.blender_animator.export_again() == {"FINISHED"}


@pytest.mark.parametrize(("runtime_only", "cause"), [(False, "'Long' has 900000 frames"), (True, "frames x bones")])
def test_a_clip_past_the_limit_is_refused_before_it_is_sampled(blender, tmp_path, runtime_only, cause):
    puppet, sampled = Puppet(), []
    puppet.settings.runtime_only = runtime_only
    for name in ["Long", *(f"Long{n}" for n in range(12 * runtime_only))]:
        add_action(puppet.rig, name, frames=[1, 900_000])
    with pytest.raises(AnimatorError, match=cause):
        export_character(puppet.rig, tmp_path, "Hero", Report(on_progress=lambda _, doing: sampled.append(doing)))
    assert not sampled
