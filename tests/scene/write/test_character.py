from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.errors import Report
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from tests.support.importing import STRETCHES, column, deformation_error, limb_character, show, unit

EXACT = 2e-5  # metres


@pytest.fixture
def build(blender):
    from blender_animator.scene.write.character import build_character

    return lambda character, **options: build_character(character, Report(), **options)


@pytest.mark.parametrize(
    ("bind", "keys"),
    [(bind, "plain") for bind in STRETCHES]
    + [("plain", keys) for keys in ("uneven", "mirrored", "sheared", "zero", "flat")]
    + [("uneven", "zero"), ("sheared", "flat"), ("mirrored", "sheared")],
)
def test_blender_deforms_as_the_engine_does(blender, build, bind, keys):
    character = limb_character(bind, keys, rates=(30.0, 24.0))
    assert deformation_error(blender, build(character), character) < EXACT


@pytest.mark.parametrize(("bind", "keys"), [("plain", "plain"), ("scaled", "uneven"), ("mirrored", "zero")])
def test_no_helpers_where_nothing_shears(build, bind, keys):
    assert len(build(limb_character(bind, keys)).data.bones) == 5


def test_a_later_sheared_clip_leaves_earlier_ones_right(blender, build):
    from blender_animator.scene.write.action import build_action

    character = limb_character()
    rig = build(character)
    sheared = replace(limb_character(keys="sheared").clips[0], name="Sheared")
    action = build_action(rig, character.skeleton, sheared)
    assert len(rig.data.bones) == 9
    show(blender, rig, action, 0.1)
    assert deformation_error(blender, rig, replace(character, clips=(*character.clips, sheared))) < EXACT


def test_channels_at_rest_are_keyed_only_once_another_clip_moves_them(blender, build):
    from blender_animator.scene.versions import fcurves_of
    from blender_animator.scene.write.action import build_action

    character = limb_character()
    resting = Clip("Rest", 30.0, Pose.from_matrices(np.tile(character.skeleton.rest.matrices(), (4, 1, 1, 1))))
    rig = build(replace(character, clips=(resting,)))
    action = rig.animation_data.action
    assert (len(fcurves_of(action, rig)), tuple(action.frame_range)) == (3, (1, 4))
    build_action(rig, character.skeleton, character.clips[0])
    later = replace(resting, name="Later")
    build_action(rig, character.skeleton, later)
    for still in (resting, later):
        assert deformation_error(blender, rig, replace(character, clips=(character.clips[0], still))) < EXACT


def test_a_sheared_pose_holds_between_keys(blender, build):
    """The stretch passes through none at all, where its axes change places."""
    character = limb_character()
    skeleton = character.skeleton

    def local(amounts):
        stretch = np.tile(np.eye(4), (len(amounts), 5, 1, 1))
        stretch[:, 1, :3, :3] += np.multiply.outer(amounts, [[0, 0.3, 0.1], [0.3, 0.2, 0], [0.1, 0, -0.1]])
        return skeleton.rest.matrices() @ stretch

    keyed = np.array([0, 0.4, 1, -1, 0, 0])
    rig = build(replace(character, clips=(Clip("Squash", 30.0, Pose.from_matrices(local(keyed))),)))
    for frame, halfway in enumerate(skeleton.to_model(local((keyed[1:] + keyed[:-1]) / 2))):
        show(blender, rig, rig.animation_data.action, (frame + 0.5) / 30)
        assert np.array(rig.pose.bones["Hand"].head) == pytest.approx(halfway[3, :3, 3], abs=EXACT)


def test_clips_of_any_rate_last_as_long_as_they_did(blender, build):
    build(limb_character(rates=(60.0, 30.0, 1.0)))
    assert blender.context.scene.render.fps == 60
    assert [blender.data.actions[name].frame_range[1] for name in ("At60", "At30", "At1")] == [7, 13, 361]


def test_a_scene_that_has_animation_keeps_its_rate_and_range(blender, build):
    blender.data.actions.new("Mine")
    build(limb_character())
    assert (blender.context.scene.render.fps, blender.context.scene.frame_end) == (24, 250)


def test_names_that_blender_cannot_hold_are_remembered(blender, build):
    from blender_animator.scene.marks import engine_name

    names = ("", "a" + "뼈" * 100 + "A", "a" + "뼈" * 100 + "B", 'quote"\\', "Bone")
    character = limb_character(names=names)
    build(character)
    rig = build(character)
    assert sorted(engine_name(bone) for bone in rig.data.bones) == sorted(names)
    assert deformation_error(blender, rig, character) < EXACT
    action = rig.animation_data.action
    assert (action.name, engine_name(action)) == ("At30.001", "At30")
    action.name = "At"
    assert engine_name(action) == "At"


def with_pivots():
    return limb_character(names=("Hips", "Arm_$AssimpFbx$_Translation", "Arm_$AssimpFbx$_Rotation", "Arm", "Leg"))


@pytest.mark.parametrize("fold", [False, True])
def test_pivots_are_hidden_or_folded(blender, build, fold):
    character = with_pivots()
    mesh = character.meshes[0]
    character = replace(character, meshes=(replace(mesh, joints=np.where(mesh.joints < 3, 0, mesh.joints)),))
    rig = build(character, fold_pivots=fold)
    assert deformation_error(blender, rig, character) < EXACT
    if fold:
        assert rig.data.bones["Arm"].parent.name == "Hips"
    else:
        assert not rig.data.collections["Pivots"].is_visible
        assert len(rig.data.collections["Pivots"].bones) == 2


def test_a_pivot_with_weights_is_not_folded(blender, build):
    assert deformation_error(blender, build(with_pivots(), fold_pivots=True), with_pivots()) < EXACT


def test_bones_point_at_the_next_joint(build):
    bones = build(limb_character()).data.bones
    for name, child in (("Spine", "Arm"), ("Arm", "Hand")):
        assert (bones[name].tail_local - bones[child].head_local).length < 1e-5


def test_bones_point_past_pivots_that_sit_on_the_next_joint(build):
    character = limb_character(names=("Arm", "Elbow_$AssimpFbx$_Translation", "Elbow", "Hand", "Tag"))
    bind = character.skeleton.bind.copy()
    bind[1], bind[4] = bind[2], bind[0]
    bones = build(replace(character, skeleton=replace(character.skeleton, bind=bind), clips=())).data.bones
    assert (bones["Arm"].tail_local - bones["Elbow"].head_local).length < 1e-5


def test_normals_and_uvs_are_kept(build):
    character = limb_character()
    mesh, data = character.meshes[0], build(character).children[0].data
    assert column(data.corner_normals, "vector", 3) == pytest.approx(mesh.normals, abs=1e-3)
    assert column(data.uv_layers[0].uv, "vector", 2) == pytest.approx(mesh.uvs, abs=1e-6)


@pytest.mark.parametrize(("weld", "vertices"), [(True, 4 + 3 + 3), (False, 12)])
def test_welding_keeps_hard_edges_two_sided_faces_and_slivers(build, weld, vertices):
    character = limb_character()
    mesh = character.meshes[0]
    corners = np.array([0, 1, 2, 2, 1, 3, 2, 1, 0, 0, 0, 1])
    positions = mesh.positions[corners].reshape(-1, 3, 3)
    fronts = np.cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0])
    normals = unit(np.r_[fronts[:3], [[0, 0, 1]]]).repeat(3, axis=0)
    fields = {name: getattr(mesh, name)[corners] for name in ("positions", "uvs", "joints", "weights", "tangents")}
    soup = replace(mesh, **fields, normals=normals, triangles=np.arange(12).reshape(-1, 3))
    data = build(replace(character, meshes=(soup,)), weld=weld).children[0].data
    assert (len(data.vertices), len(data.polygons)) == (vertices, 4)
    assert column(data.corner_normals, "vector", 3)[:9] == pytest.approx(normals[:9], abs=1e-3)
    assert not data.validate()


@pytest.mark.parametrize("bind", STRETCHES)
@pytest.mark.parametrize("animated", [False, True])
def test_rigid_meshes_sit_on_their_bones(blender, build, bind, animated):
    character = limb_character(bind, rates=(30.0,) * animated)
    rigid = replace(character.meshes[0], weights=0 * character.meshes[0].weights)
    character = replace(character, meshes=(replace(rigid, bone=3), replace(rigid, bone=2, name="Arm")))
    model = build(character)
    assert model.type == ("ARMATURE" if animated else "EMPTY")
    assert deformation_error(blender, model, character) < EXACT


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY", "AXIS_ANGLE"])
def test_an_action_for_a_rig_made_in_blender(blender, mode):
    """The rig is turned and scaled, has a control bone that the skeleton lacks, and inherits unusually."""
    from blender_animator.scene.write.action import build_action

    blender.ops.object.armature_add(rotation=(1.2, 0, 0.3), location=(1, 2, 3), enter_editmode=True)
    rig = blender.context.object
    rig.scale = (0.5, 0.5, 0.5)
    parent = rig.data.edit_bones[0]
    for index, name in enumerate(("Control", "Free", "Tip")):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (index, 1, 0), (index, 2, 1), parent
        parent = bone
    rig.data.edit_bones["Free"].use_inherit_rotation = False
    rig.data.edit_bones["Tip"].use_local_location = False
    blender.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = mode

    names = ("Bone", "Free", "Tip")
    bind = np.array([(rig.matrix_world @ rig.data.bones[name].matrix_local).normalized() for name in names])
    skeleton = Skeleton(names, np.array([-1, 0, 1]), bind)
    clip = Clip("Wave", 24.0, limb_character().clips[0].keys[:, :3])
    action = build_action(rig, skeleton, clip)
    for frame in range(clip.frames):
        show(blender, rig, action, frame / 24)
        shown = np.array([(rig.matrix_world @ rig.pose.bones[name].matrix).normalized() for name in names])
        assert shown == pytest.approx(skeleton.to_model(clip.keys[frame].matrices()), abs=2e-5)


def test_a_skeleton_of_one_point_still_has_its_bones(build):
    skeleton = Skeleton(("A", "B"), np.array([-1, 0]), Pose.identity(2).matrices())
    assert len(build(Character("Point", skeleton)).data.bones) == 2


@pytest.mark.parametrize("earlier_slot", [False, True])
def test_new_curves_land_in_their_group_of_the_rigs_own_slot(blender, earlier_slot):
    from blender_animator.scene.versions import all_channels, ensure_channels, fcurves_of, new_fcurve

    blender.ops.object.armature_add()
    rig, action = blender.context.object, blender.data.actions.new("Wave")
    if earlier_slot:
        ensure_channels(action, blender.data.objects.new("Other", None))
    for index, group in enumerate(("Bone", "Bone", "")):
        new_fcurve(action, rig, 'pose.bones["Bone"].location', index, group)
    assert [curve.group and curve.group.name for curve in fcurves_of(action, rig)] == ["Bone", "Bone", None]
    assert [len(channels.fcurves) for channels in all_channels(action)] == [0] * earlier_slot + [3]
