"""Characters made of tubes and random clips, for the tests of drawing."""

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.graph import Blending
from blender_animator.model.mesh import Material, Mesh
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.render.renderer import Crowd
from blender_animator.runtime.samples import ExplicitPoses, LayerSamples, Samples

JOINTS = {  # name: parent, place
    "hips": (-1, (0, 0, 0.9)),
    "chest": (0, (0, 0, 1.4)),
    "head": (1, (0, 0, 1.8)),
    "elbow": (1, (0.4, 0, 1.4)),
    "hand": (3, (0.8, 0, 1.4)),
    "knee": (0, (0, 0, 0.5)),
    "foot": (5, (0, 0, 0.0)),
}


def skeleton():
    bind = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    bind[:, :3, :3] = quaternions.to_matrix(quaternions.normalized(np.random.default_rng(1).normal(size=(7, 4))))
    bind[:, :3, 3] = [place for _, place in JOINTS.values()]
    return Skeleton(tuple(JOINTS), np.array([parent for parent, _ in JOINTS.values()]), bind)


def tube(bones, rig, radius, material, rings, sides):
    """A spindle along a chain of joints, with a UV seam down one side and weights that blend along it."""
    joints = rig.bind[bones, :3, 3]
    along, around = np.meshgrid(np.linspace(0, 1, rings + 1), np.linspace(0, 1, sides + 1), indexing="ij")
    along, around = along.ravel(), around.ravel()
    axis = (joints[-1] - joints[0]) / np.linalg.norm(joints[-1] - joints[0])
    first = np.array([0.0, 1.0, 0.0])
    angle = 2 * np.pi * (around % 1)
    normals = np.outer(np.cos(angle), first) + np.outer(np.sin(angle), np.cross(axis, first))
    widths = radius * np.sqrt(np.round(np.sin(np.pi * along), 12))
    positions = joints[0] + np.outer(along, joints[-1] - joints[0]) + normals * widths[:, None]
    distances = np.linalg.norm((joints[0] + np.outer(along, joints[-1] - joints[0]))[:, None] - joints, axis=-1)
    nearness = np.maximum(0.55 - distances, 0) ** 2
    weights, indices = np.zeros((len(along), 4)), np.zeros((len(along), 4), int)
    nearest = np.argsort(-nearness, axis=1)[:, : min(4, len(bones))][:, ::-1]  # lightest first, to test the sorting
    weights[:, : nearest.shape[1]] = np.take_along_axis(nearness, nearest, axis=1)
    indices[:, : nearest.shape[1]] = np.array(bones)[nearest]
    corner = (np.arange(rings)[:, None] * (sides + 1) + np.arange(sides)).reshape(-1, 1)
    triangles = np.vstack([corner + np.array([0, 1, sides + 2]), corner + np.array([0, sides + 2, sides + 1])])
    uvs, weights = np.column_stack([around, along]), weights / weights.sum(axis=1, keepdims=True)
    return Mesh(material, material, 0, positions, normals, np.cross(axis, normals), uvs, indices, weights, triangles)


def random_poses(rig, count, rng, turn=0.6, shear=0.1):
    shape = count, len(rig)
    wobble = rng.normal(size=(*shape, 3, 3)) * shear
    rotation = quaternions.multiply(
        rig.rest.rotation, quaternions.from_rotation_vector(rng.normal(size=(*shape, 3)) * turn)
    )
    return Pose(
        rig.rest.translation + rng.normal(size=(*shape, 3)) * shear / 2,
        rotation * rng.choice([-1, 1], (*shape, 1)),
        np.eye(3) + (wobble + wobble.swapaxes(-1, -2)) / 2,
    )


def figure(rings=6, sides=5, turn=0.6, shear=0.1, frames=(5, 9, 2)):
    """1.8 m tall with one arm, at +X. Its clips jump between random poses."""
    rig, rng = skeleton(), np.random.default_rng(2)
    meshes = (tube([6, 5, 0, 1, 2], rig, 0.15, "body", rings, sides), tube([1, 3, 4], rig, 0.07, "arm", rings, sides))
    clips = tuple(
        Clip(f"clip{place}", 10.0 + 7 * place, random_poses(rig, count, rng, turn, shear))
        for place, count in enumerate(frames)
    )
    materials = (Material("body", diffuse=(0.2, 0.4, 0.9, 1)), Material("arm", diffuse=(0.9, 0.2, 0.2, 1)))
    return Character("Figure", rig, meshes, materials, clips)


def skinned(mesh, skin):
    """Posed vertices, shape (..., vertices, 3), from skin matrices (..., bones, 4, 4)."""
    blended = np.einsum("vk,...vkij->...vij", mesh.weights, skin[..., mesh.joints, :, :])
    return np.einsum("...vij,vj->...vi", blended[..., :3, :3], mesh.positions) + blended[..., :3, 3]


def placed(points, positions, headings):
    """Points (instances, vertices, 3) in model space, turned about Z and moved."""
    turns = quaternions.from_rotation_vector(headings[:, None] * np.array([0, 0, 1.0]))
    return quaternions.rotate(turns[:, None], points) + positions[:, None]


def random_layer(bake, count, slots, rng, explicit=False, **options):
    clips = rng.integers(len(bake.clips), size=(count, slots))
    seconds = rng.uniform(-0.1, 1.1, (count, slots)) * (bake.frames[clips] - 1) / bake.rates[clips]
    weights = rng.random((count, slots + 1)) * (rng.random((count, slots + 1)) < 0.8)
    weights[:, 0] += 0.1
    posed = rng.permutation(count)[: count // 2 * explicit]
    weights[np.setdiff1d(np.arange(count), posed), -1] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    poses = ExplicitPoses(posed, weights[posed, -1], random_poses(bake.skeleton, len(posed), rng))
    shares = rng.random(count) * (rng.random(count) < 0.8)
    return LayerSamples(clips, seconds, weights[:, :-1], shares, poses if explicit else None, **options)


def random_crowd(bake, blending, layers, count=12):
    rng = np.random.default_rng(3)
    samples = Samples(tuple(random_layer(bake, count, rng=rng, **options) for options in layers), blending)
    return Crowd(bake, samples, rng.uniform(-20, 20, (count, 3)), rng.uniform(-500, 500, count))


MASK = np.array([0, 1, 0.5, 1, 1, 0, 0])
MIXES = {
    "matrix, one slot": (Blending.MATRIX, [{"slots": 1}]),
    "matrix, a blend tree's many slots": (Blending.MATRIX, [{"slots": 7}]),
    "matrix with explicit poses": (Blending.MATRIX, [{"slots": 2, "explicit": True}]),
    "local": (Blending.LOCAL, [{"slots": 5}]),
    "local with explicit poses": (Blending.LOCAL, [{"slots": 2, "explicit": True}]),
    "a masked layer": (Blending.LOCAL, [{"slots": 2}, {"slots": 3, "mask": MASK}]),
    "an additive layer": (Blending.LOCAL, [{"slots": 1}, {"slots": 2, "additive": True}]),
    "everything": (
        Blending.LOCAL,
        [
            {"slots": 4, "explicit": True},
            {"slots": 1, "additive": True, "mask": MASK, "explicit": True},
            {"slots": 2, "mask": 1 - MASK, "explicit": True},
        ],
    ),
}
