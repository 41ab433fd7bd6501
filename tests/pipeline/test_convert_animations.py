"""Added takes are measured against the joints of the scene that the file was written from."""

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from tests.support.importing import joint_paths, scene_contents, unit
from tests.support.mocap import JOINTS, blender_bvh, export_scene, write_bvh

TIMES = np.arange(9) / 30


@pytest.fixture
def add(blender):
    from blender_animator.pipeline.convert.sources import add_animations

    return lambda rig, *paths, report=None: add_animations(rig, paths, report or Report())


def source(bpy, folder, suffix, rest_at=None, **options):
    """A file, and the world paths of its joints. With `rest_at`, it rests in that frame's pose, as a bare FBX does."""
    path = write_bvh(folder / "Stagger.bvh", **options)
    rig = blender_bvh(bpy, path)
    paths = joint_paths(bpy, rig, rig.animation_data.action, TIMES)
    if suffix != ".bvh":
        bpy.context.scene.frame_set(rest_at or 1)
        rig.data.pose_position = "POSE"
        extra = {"export_rest_position_armature": not rest_at} if suffix == ".glb" else {}
        path = export_scene(bpy, path.with_suffix(suffix), **extra)
    return path, {name.rpartition(":")[2]: positions for name, positions in paths.items()}


def character(bpy, folder, rolled=False, a_pose=False, scale=1.0, **options):
    """The biped with no actions, at 24 frames a second."""
    rig = blender_bvh(bpy, write_bvh(folder / "Hero.bvh", hips=(0, 0.95, 0), **options), global_scale=1 / scale)
    bpy.data.actions.remove(rig.animation_data.action)
    bpy.context.scene.render.fps = 24
    rig.scale = (scale,) * 3
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
        bone.rotation_euler.x = 0.8 * (a_pose and bone.name.endswith("Arm"))
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="EDIT")
    for index, bone in enumerate(rig.data.edit_bones if rolled else ()):
        bone.roll += index + 1
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def worst(ours, theirs, scale=1.0):
    return max(np.abs(ours[name] - theirs[name] * scale).max() for name in theirs)


@pytest.mark.parametrize(
    ("suffix", "file", "hero"),
    [
        (".fbx", {}, {}),
        (".fbx", {"rest_at": 5, "prefix": "mixamorig:"}, {"a_pose": True, "scale": 0.01}),
        (".fbx", {"rest_at": 5}, {"rolled": True, "a_pose": True}),
        (".glb", {}, {"rolled": True}),
        (".glb", {"rest_at": 5}, {"a_pose": True}),
        (".bvh", {"hips": (3, 1, 2)}, {"rolled": True, "a_pose": True, "scale": 0.01}),
    ],
)
def test_joints_go_where_the_file_has_them(blender, add, tmp_path, suffix, file, hero):
    path, wanted = source(blender, tmp_path, suffix, **file)
    rig = character(blender, tmp_path, **hero)
    blender.data.actions.new("Keeps the rate")
    before, report = scene_contents(blender), Report()
    (action,) = add(rig, path, report=report)
    assert scene_contents(blender) == before | {"actions": ["Keeps the rate", "Stagger"]}
    assert action.frame_range[1] - action.frame_range[0] == pytest.approx(8 / 30 * 24)
    assert worst(joint_paths(blender, rig, action, TIMES), wanted) < 5e-5
    assert not report.warnings


@pytest.mark.parametrize("hero", [{"rolled": True}, {"a_pose": True}])
def test_limbs_twist_as_in_the_file(blender, add, tmp_path, hero):
    """Joints alone don't show twist, so follow a point that lies beside each bone in the T-pose."""

    def carried(rig, action, points):
        joint_paths(blender, rig, action, [0.2])
        return {bone.name: bone.matrix @ points[bone.name] for bone in rig.pose.bones}

    def beside(rig):
        rests = {bone.name: bone.matrix_local for bone in rig.data.bones}
        return {
            name: rest.inverted() @ (rest.translation + type(rest.translation)((0.1,) * 3))
            for name, rest in rests.items()
        }

    path, _ = source(blender, tmp_path, ".fbx", rest_at=5 if "a_pose" in hero else None)
    if "rolled" in hero:
        path = export_scene(blender, path.with_suffix(".glb"))
    original = blender.context.object
    points = beside(original)
    wanted = carried(original, original.animation_data.action, points)
    rig = character(blender, tmp_path, **hero)
    ours = carried(rig, add(rig, path)[0], beside(rig) if "rolled" in hero else points)
    assert max((ours[name] - wanted[name]).length for name in wanted) < 5e-5


def test_another_build_keeps_its_limbs_and_its_feet_on_the_ground(blender, add, tmp_path):
    _, own_build = source(blender, tmp_path, ".bvh")
    path, wanted = source(blender, tmp_path, ".bvh", legs=1.3)
    rig = character(blender, tmp_path, rolled=True)
    ours = joint_paths(blender, rig, add(rig, path)[0], TIMES)
    for name, parent, offset, _ in JOINTS[1:]:
        limb = ours[name] - ours[parent]
        assert np.linalg.norm(limb, axis=1) == pytest.approx(np.linalg.norm(offset), abs=1e-5)
        assert unit(limb) == pytest.approx(unit(wanted[name] - wanted[parent]), abs=1e-3)
    assert ours["LeftFoot"][:, 2] == pytest.approx(own_build["LeftFoot"][:, 2], abs=0.002)


def test_a_character_that_stands_aside_plays_the_take_there(blender, add, tmp_path):
    path, wanted = source(blender, tmp_path, ".bvh")
    rig = character(blender, tmp_path)
    rig.location.x = 5
    ours = joint_paths(blender, rig, add(rig, path)[0], TIMES)
    assert ours["Head"] == pytest.approx(wanted["Head"] + (5, 0, 0), abs=5e-5)


def test_an_action_that_moves_the_object_does_not_displace_the_added_one(blender, add, tmp_path):
    path, wanted = source(blender, tmp_path, ".bvh")
    rig = character(blender, tmp_path)
    for frame, x in ((9, 4), (1, 0)):
        rig.location.x = x
        rig.keyframe_insert("location", frame=frame)
    travel = rig.animation_data.action
    (action,) = add(rig, path)
    assert travel.users
    joint_paths(blender, rig, travel, [1])
    assert worst(joint_paths(blender, rig, action, TIMES), wanted) < 5e-5


def test_hips_connected_to_a_root_bone_still_travel_and_odd_bones_are_reported(blender, add, tmp_path):
    path, wanted = source(blender, tmp_path, ".bvh")
    rig = character(blender, tmp_path)
    blender.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    root = bones.new("Root")
    root.tail = bones["Hips"].head
    bones["Hips"].parent, bones["Hips"].use_connect = root, True
    bones.remove(bones["LeftHand"])
    del wanted["LeftHand"]
    report = Report()
    again = tmp_path / "Again.bvh"
    again.write_bytes(path.read_bytes())
    action, _ = add(rig, path, again, report=report)
    assert blender.context.mode == "EDIT_ARMATURE"
    blender.ops.object.mode_set(mode="OBJECT")
    assert worst(joint_paths(blender, rig, action, TIMES), wanted) < 5e-5
    left_out, resting = report.warnings
    assert left_out == "'Stagger.bvh', 'Again.bvh': left out, because 'Hero' has no such bones: 'LeftHand'."
    assert "'Root'" in resting


def test_twenty_files_are_named_in_order_and_empty_ones_skipped(blender, tmp_path):
    from blender_animator.scene.properties.rigs import actions_of

    fbx, _ = source(blender, tmp_path, ".fbx")
    export_scene(blender, tmp_path / "empty.fbx", bake_anim=False)
    names = [f"take {number}" for number in range(20, 0, -1)]
    for name in names:
        (tmp_path / f"{name}.fbx").write_bytes(fbx.read_bytes())
    rig = character(blender, tmp_path)
    files = [{"name": f"{name}.fbx"} for name in ("empty", *names)]
    assert blender.ops.blender_animator.add_animations(directory=str(tmp_path), files=files) == {"FINISHED"}
    assert [action.name for action in actions_of(rig)] == names
    assert (len(blender.data.actions), len(blender.data.objects), len(blender.data.armatures)) == (20, 1, 1)


@pytest.mark.parametrize("name", ["bad.fbx", "bad.glb", "bad.bvh", "bad.clip", "bad.txt", "other.bvh", "absent.fbx"])
def test_one_bad_file_adds_nothing(blender, add, tmp_path, name):
    good, _ = source(blender, tmp_path, ".bvh")
    if name.startswith("bad"):
        (tmp_path / name).write_bytes(b"not what it says")
    worm = "ROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}"
    (tmp_path / "other.bvh").write_text(f"HIERARCHY\n{worm}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0 0 0\n9 0 0\n")
    rig = character(blender, tmp_path)
    before = scene_contents(blender)
    with pytest.raises(AnimatorError, match=name):
        add(rig, good, tmp_path / name)
    assert scene_contents(blender) == before


def test_captures_make_their_own_character_in_an_empty_scene(blender, tmp_path):
    paths = [write_bvh(tmp_path / f"{seed}.bvh", 0.01, seed=seed, hips=(seed, 1, 0)) for seed in range(3)]
    blender.ops.blender_animator.add_animations(directory=str(tmp_path), files=[{"name": p.name} for p in paths])
    assert blender.data.actions.keys() == ["0", "1", "2"]
    heights = [vertex.co.z for vertex in blender.data.meshes["Body"].vertices]
    assert (min(heights), max(heights)) == pytest.approx((0, 1.75), abs=0.04)


def test_ozz_takes_match_their_files(blender, add, shared):
    folder = shared / "data/characters/ozz_pab"
    blender.ops.import_scene.fbx(filepath=str(folder / "run.fbx"))
    original = blender.data.objects["Hips"]
    wanted = joint_paths(blender, original, original.animation_data.action, TIMES * 2)
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.import_scene.fbx(filepath=str(folder / "arnaud.fbx"))
    rig = blender.data.objects["Hips"]
    ours = joint_paths(blender, rig, add(rig, folder / "run.fbx")[0], TIMES * 2)
    assert worst(wanted, ours) < 2e-5
    assert len(blender.data.objects) == 2


def test_a_mixamo_file_on_an_engine_rig_moves_as_the_clip_converted_from_it(blender, add, shared):
    from blender_animator.pipeline.importing import import_files

    game = shared / "data/engine/Jihoon-Jung"
    model = game / "Resources/Models/Kachujin"
    (rig,) = import_files([model / "Kachujin.mesh", model / "Run.clip"], Report())
    wanted = joint_paths(blender, rig, rig.animation_data.action, TIMES * 2)
    assert worst(joint_paths(blender, rig, add(rig, game / "Assets/Kachujin/Run.fbx")[0], TIMES * 2), wanted) < 1e-4
