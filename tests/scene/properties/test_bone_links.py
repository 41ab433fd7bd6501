"""Settings that name a bone follow its renaming."""

import pytest

from blender_animator.model.errors import Report
from blender_animator.nodes.character import read_animated
from blender_animator.nodes.from_actions import graph_for
from tests.support.rigs import Puppet, edit_bone
from tests.support.slots import add_bow


@pytest.fixture
def rig(blender):
    rig = Puppet().rig
    layer = graph_for(rig).layers[0]
    layer.use_mask, layer.mask.add().name = True, "arm"
    rig.blender_animator.kept_bones.add().bone = "hand"
    rig.blender_animator_locomotion.left_foot = "shin"
    rig.blender_animator_locomotion.schema.add().bone = "hand"
    return rig


def named(blender):
    blender.context.view_layer.update()
    rig = blender.data.objects["Rig"]
    settings, locomotion = rig.blender_animator, rig.blender_animator_locomotion
    return (
        settings.graph.layers[0].mask[0].name,
        settings.kept_bones[0].bone,
        locomotion.left_foot,
        locomotion.schema[0].bone,
    )


@pytest.mark.parametrize("how", ["object mode", "edit mode"])
def test_masks_locomotion_and_attachment_points_follow(blender, rig, how):
    for old, new in (("arm", "swap"), ("hand", "arm"), ("swap", "hand"), ("shin", "foot")):
        if how == "edit mode":
            edit_bone(rig, old, name=new)
        else:
            rig.data.bones[old].name = new
    assert named(blender) == ("hand", "arm", "foot", "arm")


def test_a_file_from_before_the_marks_is_followed_too(blender, rig, tmp_path):
    blender.context.view_layer.update()
    for bone in rig.data.bones:
        bone.pop("animator_known_as", None)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    blender.data.objects["Rig"].data.bones["arm"].name = "wing"
    assert named(blender)[0] == "wing"


def test_a_duplicated_bone_takes_nothing_over(blender, rig):
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.armature.select_all(action="SELECT")
    blender.ops.armature.duplicate()
    blender.ops.object.mode_set(mode="OBJECT")
    assert named(blender) == ("arm", "hand", "shin", "hand")


def test_a_mask_takes_in_the_rig_that_its_bone_holds(rig):
    add_bow(parent=rig, bone="arm")
    add_bow("Sling", rig, "leg")
    assert read_animated(rig, Report()).character.graph.layers[0].mask == ("arm", "grip", "limb")
