"""Small engine characters, and measuring what Blender makes of them."""

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.mesh import Mesh
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton

CHAIN = ("Hips", "Spine", "Arm", "Hand", "Leg")
PARENTS = (-1, 0, 1, 2, 0)
STRETCHES = {
    "plain": np.eye(3),
    "scaled": np.eye(3) * 0.01,
    "uneven": np.diag([2.0, 0.5, 1.2]),
    "mirrored": np.diag([-1.0, 1, 1]),
    "sheared": np.array([[1.0, 0.4, 0], [0, 1, 0.3], [0, 0, 1.1]]),
}


def limb_character(bind="plain", keys="plain", names=CHAIN, rates=(30.0,), seed=1, name="Limb"):
    """Five bones with random axes, a triangle soup of about 2 m, and a clip for each rate."""
    random = np.random.default_rng(seed)
    count = len(names)
    binds = _random_pose(random, (count,), 0.5, 3).matrices()
    binds[1:, :3, :3] = binds[1:, :3, :3] @ STRETCHES[bind]
    skeleton = Skeleton(tuple(names), np.array(PARENTS), binds)

    positions = random.uniform(-0.6, 0.6, (30, 3))
    triangles = np.arange(30).reshape(-1, 3)
    fronts = np.cross(*(positions[triangles[:, 1:]] - positions[triangles[:, :1]]).transpose(1, 0, 2))
    normals = unit(unit(fronts).repeat(3, axis=0) + random.normal(0, 0.2, (30, 3)))
    joints, weights = random.integers(0, count, (30, 4)), random.dirichlet(np.ones(4), 30)
    mesh = Mesh("Skin", "Cloth", 0, positions, normals, 0 * normals, random.random((30, 2)), joints, weights, triangles)

    clips = []
    for rate in rates:
        motion = _random_pose(random, (7, count), 0.05, 0.4).matrices()
        if keys in STRETCHES:
            motion[2:5, 1:3, :3, :3] = motion[2:5, 1:3, :3, :3] @ STRETCHES[keys]
        else:
            motion[2:4, 2, :3, :3] *= {"zero": 0, "flat": (1, 0, 1)}[keys]
        clips.append(Clip(f"At{rate:g}", rate, Pose.from_matrices(skeleton.to_local(binds) @ motion)))
    return Character(name, skeleton, (mesh,), clips=tuple(clips))


def _random_pose(random, shape, reach, turn):
    rotation = quaternions.from_rotation_vector(random.normal(0, turn, (*shape, 3)))
    return Pose.scaled(random.normal(0, reach, (*shape, 3)), rotation, np.ones((*shape, 3)))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def engine_corners(character, clip=None, frame=0):
    """Where the engine draws each triangle's corners, by mesh name, shape (corners, 3)."""
    skeleton = character.skeleton
    placed = list(skeleton.bind)
    if clip:
        for bone, (parent, local) in enumerate(zip(skeleton.parents, clip.keys[frame].matrices(), strict=True)):
            placed[bone] = placed[parent] @ local if parent >= 0 else local
    skin = np.array(placed) @ np.linalg.inv(skeleton.bind)
    corners = {}
    for mesh in character.meshes:
        points = np.c_[mesh.positions, np.ones(len(mesh.positions))]
        if mesh.skinned:
            points = np.einsum("vk,vkij,vj->vi", mesh.weights, skin[mesh.joints], points)
        else:
            points = points @ placed[mesh.bone].T
        corners.setdefault(mesh.name, []).append(points[mesh.triangles.ravel(), :3])
    return {name: np.concatenate(parts) for name, parts in corners.items()}


def column(items, attribute, width, dtype=np.float32):
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(attribute, values)
    return values.reshape(-1, width)


def blender_corners(bpy, obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    world, mesh = np.array(evaluated.matrix_world), evaluated.data
    points = column(mesh.vertices, "co", 3)[column(mesh.loops, "vertex_index", 1, np.int32)[:, 0]]
    return points @ world[:3, :3].T + world[:3, 3]


def show(bpy, rig, action, seconds):
    from blender_animator.scene.versions import assign_action

    assign_action(rig, action)
    render = bpy.context.scene.render
    whole, part = divmod(action.frame_range[0] + seconds * render.fps / render.fps_base, 1)
    bpy.context.scene.frame_set(int(whole), subframe=part)


def deformation_error(bpy, model, character, step=1):
    """The worst distance in metres between Blender's meshes and the engine's, over the character's clips."""
    from blender_animator.scene.marks import engine_name
    from blender_animator.scene.properties.rigs import actions_of, meshes_of

    actions = {engine_name(action): action for action in actions_of(model)}
    moments = [(clip, frame) for clip in character.clips for frame in range(0, clip.frames, step)] or [(None, 0)]
    worst = 0.0
    for clip, frame in moments:
        if clip:
            show(bpy, model, actions[clip.name], frame / clip.rate)
        shown = {}
        for obj in meshes_of(model):
            shown.setdefault(engine_name(obj), []).append(blender_corners(bpy, obj))
        for name, wanted in engine_corners(character, clip, frame).items():
            # A mirrored prop's triangles are turned over, so compare their centres.
            apart = (np.concatenate(shown[name]) - wanted).reshape(-1, 3, 3).mean(axis=1)
            worst = max(worst, np.linalg.norm(apart, axis=1).max(initial=0))
    return worst


def joint_paths(bpy, rig, action, times):
    """World positions of each bone's head at `times` in seconds, by name, shape (times, 3)."""
    rows = []
    for seconds in times:
        show(bpy, rig, action, seconds)
        rows.append([rig.matrix_world @ bone.head for bone in rig.pose.bones])
    return dict(zip(rig.pose.bones.keys(), np.array(rows).transpose(1, 0, 2), strict=True))


def scene_contents(bpy):
    """What a failed import must leave as it was."""
    kinds = ("objects", "armatures", "meshes", "materials", "images", "actions", "collections", "scenes", "cameras")
    scene, active = bpy.context.scene, bpy.context.view_layer.objects.active
    return {
        **{kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds},
        "timing": (scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, scene.frame_current),
        "selection": (sorted(obj.name for obj in bpy.context.selected_objects), active and active.name),
        "mode": bpy.context.mode,
    }
