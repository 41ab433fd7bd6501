"""Record to Action, against the poses that the preview itself had."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.model.graph import Blending, Target
from tests.support.trees import BONES, add_rig, full_graph

CHANGES = {5: {"Speed": 2.5}, 20: {"Jump": 1}, 50: {"Speed": 0.0, "Pace": 2.0}}


def previewed(bpy, prepare=None, **settings):
    """Play 60 frames in uneven steps. Returns the rig, and each frame's bones in the world (frames, bones, 4, 4)."""
    from blender_animator.nodes.build import build_tree
    from blender_animator.preview import playback
    from blender_animator.scene.versions import new_fcurve

    rig, actions = add_rig(bpy)
    rig.location, rig.rotation_euler.z = (1, 2, 0), 0.5
    travel = new_fcurve(actions["Run"], rig, 'pose.bones["Hips"].location', 2)
    travel.keyframe_points.insert(1, 0)
    travel.keyframe_points.insert(21, 3)
    if prepare:
        prepare(rig)
    bpy.context.view_layer.update()
    rig.blender_animator.graph = build_tree(replace(full_graph(), target=Target.FULL, **settings), actions, "Hero")
    playback = playback.start(rig, Report())
    seen = []
    for frame in range(61):
        seen.append([playback.animator.bone_transform(bone, 0) for bone in BONES])
        for name, value in CHANGES.get(frame, {}).items():
            playback.set_parameter(name, value)
        for share in (0.3, 0.7) if frame < 60 else ():
            playback.step(share / 24)
    return rig, np.array(seen)


def played(bpy, rig, frames):
    poses = []
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)
        poses.append([rig.matrix_world @ rig.pose.bones[bone].matrix for bone in BONES])
    return np.array(poses)


def from_first_frame(poses):
    """The preview stands beside the rig, so compare the way travelled."""
    moved = poses.copy()
    moved[..., :3, 3] -= poses[0, 0, :3, 3]
    return moved


def test_the_keys_give_the_previews_poses_and_root_motion(blender):
    from blender_animator.scene.properties.rigs import actions_of

    rig, seen = previewed(blender)
    blender.ops.blender_animator.record_action(name="Take")
    assert tuple(rig.animation_data.action.frame_range) == (1, 61)
    assert np.linalg.norm(seen[-1, 0, :3, 3] - seen[0, 0, :3, 3]) > 0.3
    assert np.abs(from_first_frame(played(blender, rig, 61)) - from_first_frame(seen)).max() < 1e-5
    assert [action.name for action in actions_of(rig)] == ["Idle", "Jump", "Run", "Walk"]


def test_only_the_end_of_a_long_run_is_kept(blender):
    rig, seen = previewed(blender, root_motion=False)
    blender.ops.blender_animator.record_action(seconds=1)
    assert tuple(rig.animation_data.action.frame_range) == (1, 25)
    assert np.abs(from_first_frame(played(blender, rig, 25)) - from_first_frame(seen[36:])).max() < 1e-5


def test_matrix_blending_adds_no_bones_and_keeps_limbs_whole(blender):
    rig, _ = previewed(blender, blending=Blending.MATRIX)
    blender.ops.blender_animator.record_action()
    assert len(rig.data.bones) == len(BONES)
    assert np.allclose(np.linalg.det(played(blender, rig, 61)), 1, atol=1e-5)


def test_a_rig_with_constraints_is_left_alone_and_a_free_copy_plays_the_keys(blender):
    def constrain(rig):
        copy = rig.pose.bones["Leg"].constraints.new("COPY_ROTATION")
        copy.target, copy.subtarget, copy.influence = rig, "Spine", 0.5

    rig, seen = previewed(blender, constrain)
    blender.ops.blender_animator.record_action(name="Take")
    puppet = blender.data.objects["Take"]
    assert np.abs(played(blender, puppet, 61) - seen).max() < 1e-5
    assert [child.modifiers[0].object for child in puppet.children] == [puppet] * len(BONES)
    assert len(rig.pose.bones["Leg"].constraints) == 1
    assert not (rig.animation_data and rig.animation_data.action)


def test_recording_needs_a_run(blender, built):
    assert not blender.ops.blender_animator.record_action.poll()
    blender.ops.blender_animator.bake()
    with pytest.raises(RuntimeError, match="Let it play"):
        blender.ops.blender_animator.record_action()
