"""A character measured against Blender's own evaluated meshes, with none of the exporter's code."""

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.kdtree import KDTree

from blender_animator.model.clip_table import skin_matrices

TOLERANCE = 2e-5  # of the character's diagonal


def world_points(objects):
    graph = bpy.context.evaluated_depsgraph_get()
    points = []
    for obj in (obj.evaluated_get(graph) for obj in objects):
        used = sorted({loop.vertex_index for loop in obj.data.loops})
        points += [obj.matrix_world @ obj.data.vertices[index].co for index in used]
    return np.array(points)


def skinned_points(character, skin):
    """`skin` has shape (bones, 4, 4)."""
    return np.concatenate(
        [
            np.einsum("vk,vkij,vj->vi", mesh.weights, skin[mesh.joints][..., :3, :], _homogeneous(mesh.positions))
            for mesh in character.meshes
        ]
    )


def static_points(character):
    bind = character.skeleton.bind
    return np.concatenate([_homogeneous(mesh.positions) @ bind[mesh.bone, :3].T for mesh in character.meshes])


def _homogeneous(points):
    return np.column_stack([points, np.ones(len(points))])


def distance(ours, theirs):
    """How far a point of either set is from the other set, at most."""
    worst = 0
    for points, others in ((ours, theirs), (theirs, ours)):
        tree = KDTree(len(others))
        for index, point in enumerate(others.tolist()):
            tree.insert(point, index)
        tree.balance()
        worst = max(worst, *(tree.find(point)[2] for point in points.tolist()))
    return worst


def worst_error(rig, character, objects=None):
    """Over every frame of every clip, as a share of the diagonal. Plays the actions, and doesn't clean up."""
    scene = bpy.context.scene
    objects = objects or [obj for obj in scene.objects if obj.type == "MESH" and obj.visible_get()]
    bpy.context.view_layer.update()
    saved = {name: tuple(getattr(rig, name)) for name in ("location", "rotation_euler", "scale")}
    custom = [(owner, name, owner[name]) for owner in (rig, *rig.pose.bones) for name in owner.keys()]  # noqa: SIM118
    size = np.linalg.norm(np.ptp(np.concatenate([mesh.positions for mesh in character.meshes]), axis=0))
    worst = 0
    for clip in character.clips:
        action = bpy.data.actions[clip.name]
        _play(rig, action)
        for name, value in saved.items():
            setattr(rig, name, value)
        for owner, name, value in custom:
            if isinstance(value, float):
                owner[name] = value
        start, end = action.frame_range
        seconds = (end - start) * scene.render.fps_base / scene.render.fps
        assert not seconds or abs(clip.seconds / seconds - 1) < 1e-5
        for frame, skin in zip(
            np.linspace(start, end, clip.frames), skin_matrices(character.skeleton, clip.keys), strict=True
        ):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            worst = max(worst, distance(skinned_points(character, skin), world_points(objects)) / size)
    return worst


def _play(rig, action):
    data = rig.animation_data_create()
    data.use_tweak_mode = data.use_nla = False
    data.action, data.action_influence, data.action_blend_type = action, 1, "REPLACE"
    if hasattr(action, "slots"):
        bags = action.layers[0].strips[0].channelbags
        data.action_slot = max(bags, key=lambda bag: sum("pose.bones" in curve.data_path for curve in bag.fcurves)).slot
    rig.data.pose_position = "POSE"
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()


def assert_sound(character):
    """What every engine relies on."""
    skeleton = character.skeleton
    assert len(set(skeleton.names)) == len(skeleton)
    assert (skeleton.parents < np.arange(len(skeleton))).all()
    for mesh in character.meshes:
        np.testing.assert_allclose(mesh.weights.sum(axis=1), 1, atol=1e-6)
        for vectors in (mesh.normals, mesh.tangents):
            np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
        a, b, c = mesh.positions[mesh.triangles.T]
        assert (np.einsum("ti,ti->t", np.cross(b - a, c - a), mesh.normals[mesh.triangles].sum(axis=1)) > 0).all()
    for clip in character.clips:
        assert (np.einsum("fbi,fbi->fb", clip.keys.rotation[1:], clip.keys.rotation[:-1]) >= -1e-6).all()


def enclosed_volume(meshes):
    """Positive if the faces of closed meshes point outward."""
    return sum(np.linalg.det(mesh.positions[mesh.triangles]).sum() for mesh in meshes) / 6
