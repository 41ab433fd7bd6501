"""Packs on other rigs, measured on the joints that Blender evaluates."""

import json

import numpy as np
import pytest

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.pipeline.convert.sources import add_animations, open_source
from blender_animator.scene.properties.bone_map import bone_map_of, names_in
from blender_animator.scene.sources.bvh import read_bvh
from tests.support.bipeds import biped, limb_error
from tests.support.importing import joint_paths
from tests.support.mocap import write_bvh
from tests.support.rigs import add_bones, add_object, add_rigify_human, add_skin, changed


def hero(bpy, **make):
    skeleton = biped(droop=0.7, **make)
    rig, heads = add_object("Hero", bpy.data.armatures.new("Hero")), skeleton.bind[:, :3, 3]
    bones = {}
    for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        ends = {"thigh": "shin", "shin": "foot"}.get(name.rpartition("_")[2])
        tail = heads[skeleton.index(f"{name.partition('_')[0]}_{ends}")] if ends else heads[bone] + (0, 0.1, 0)
        bones[name] = heads[bone], tail, skeleton.names[parent] if parent >= 0 else None
    add_bones(rig, bones)
    add_skin(rig)
    return rig


def error_of(bpy, rig, action, path):
    take, bone_map = read_bvh(path, Report()).take, bone_map_of(rig)
    paths = joint_paths(bpy, rig, action, np.arange(len(take.joints)) / take.rate)
    theirs = {role: take.joints[:, take.skeleton.index(it), :3, 3] for role, it in names_in(bone_map.packs[0]).items()}
    return limb_error({role: paths[name] for role, name in names_in(bone_map).items()}, theirs)


@pytest.mark.parametrize("ik", [False, True])
def test_a_take_goes_onto_other_names_and_through_ik(blender, tmp_path, ik):
    rig, path, report = hero(blender, loose_feet=ik), write_bvh(tmp_path / "Stagger.bvh"), Report()
    for side, x in (("left", 0.1), ("right", -0.1)) if ik else ():
        add_bones(rig, {f"pole_{side}": ((x, -1, 0.5), (x, -1, 0.6), "root")}, deform=False)
        solver = changed(rig.pose.bones[f"{side}_shin"].constraints.new("IK"), chain_count=2, pole_angle=-1.87)
        changed(solver, target=rig, subtarget=f"{side}_foot", pole_target=rig, pole_subtarget=f"pole_{side}")
    (action,) = add_animations(rig, [path], report)
    assert error_of(blender, rig, action, path) < 15
    assert not report.warnings
    assert "Only the character has 'neck'" in report.notes[0]


def test_rigify_is_posed_through_its_controls_in_both_ik_and_fk(blender, tmp_path):
    (rig, _), path = add_rigify_human(), write_bvh(tmp_path / "Stagger.bvh", frames=3)
    (action,) = add_animations(rig, [path], Report())
    assert {"root": "root", "hips": "DEF-spine", "head": "DEF-spine.006"}.items() <= names_in(bone_map_of(rig)).items()
    assert error_of(blender, rig, action, path) < 15
    for limb in ("thigh_parent.L", "thigh_parent.R", "upper_arm_parent.L", "upper_arm_parent.R"):
        rig.pose.bones[limb]["IK_FK"] = 1.0
    assert error_of(blender, rig, action, path) < 15


def test_an_edited_map_is_saved_with_the_rig_and_used_again(blender, tmp_path):
    path = write_bvh(tmp_path / "Stagger.bvh")
    (action,) = add_animations(rig := hero(blender), [path], Report())
    action.pose_markers.new("Step")
    rig.blender_animator.clips[0].recentre = True
    next(row for row in bone_map_of(rig).packs[0].roles if row.role == "left_hand").bone = ""
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "Hero.blend"))
    rig = blender.data.objects["Hero"]
    assert blender.ops.blender_animator.retarget_again() == {"FINISHED"}
    (clip,) = rig.blender_animator.clips
    assert (blender.data.actions.keys(), clip.action.pose_markers.keys(), clip.recentre) == (
        ["Stagger"],
        ["Step"],
        True,
    )
    joint_paths(blender, rig, clip.action, [0.1])
    angles = [rig.pose.bones[f"{side}_hand"].matrix_basis.to_quaternion().angle for side in ("left", "right")]
    assert angles[0] < 1e-3 < 0.05 < angles[1]


def test_the_command_needs_no_flags_and_takes_a_corrected_map(blender, tmp_path, capsys):
    hero(blender)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    command = ["export", str(tmp_path / "Hero.blend"), str(write_bvh(tmp_path / "Stagger.bvh")), "--out", str(tmp_path)]
    file = tmp_path / "map.json"
    assert main([*command, "--save-bone-map", str(file)]) == 0
    assert [clip.name for clip in load_character(tmp_path / "Models" / "Hero").clips] == ["Stagger"]
    saved = json.loads(file.read_text())
    assert saved["packs"]["Stagger"]["left_shin"] == "LeftLeg"
    del saved["packs"]["Stagger"]["head"]
    file.write_text(json.dumps(saved))
    assert main([*command, "--bone-map", str(file)]) == 0
    assert "Only the character has 'neck', 'head'" in capsys.readouterr().err
    file.write_text(json.dumps(saved | {"character": saved["character"] | {"head": "skull"}}))
    assert main([*command, "--bone-map", str(file)]) == 1
    assert "'skull'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["khronos/cesium_man.gltf", "quaternius/KnightCharacter.blend", "quaternius/Robot.blend"]
)
def test_real_characters_take_a_capture(blender, shared, name):
    path = shared / "data/mocap/accad/Male1_C03_Run.bvh"
    rig = open_source(shared / "data/characters" / name, [path], report := Report())
    assert not [warning for warning in report.warnings if "Constraints" in warning]
    if "cesium" in name:  # it faces +X, and the take is turned with it
        rig.matrix_world = type(rig.matrix_world).Rotation(-np.pi / 2, 4, "Z") @ rig.matrix_world
    assert error_of(blender, rig, blender.data.actions[path.stem], path) < 15


def test_a_fox_is_refused(blender, shared):
    with pytest.raises(AnimatorError, match="more than two legs"):
        open_source(
            shared / "data/characters/khronos/Fox.glb", [shared / "data/mocap/accad/Male1_C03_Run.bvh"], Report()
        )
