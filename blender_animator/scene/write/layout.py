"""Chooses where Blender's bones point. Engines know only joints, and their axes may point anywhere."""

from collections.abc import Sequence

import numpy as np

from ...formats.classic.clip_reading import PIVOT
from ...model import quaternions
from ...model.arrays import Bools, Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.pose import Pose
from ...model.skeleton import Skeleton

_ALONG_AXIS = np.cos(np.radians(1))


def pivots_of(skeleton: Skeleton) -> Bools:
    return np.array([PIVOT in name for name in skeleton.names], bool)


def weight_centres(character: Character) -> tuple[Floats, Floats]:
    """Each bone's total weight, shape (bones,), and the model-space centre of what it moves, shape (bones, 3)."""
    count = len(character.skeleton)
    totals, sums = np.zeros(count), np.zeros((count, 3))
    for mesh in character.meshes:
        joints = np.where(mesh.weights > 0, mesh.joints, 0).ravel()
        totals += np.bincount(joints, mesh.weights.ravel(), count)
        for axis in range(3):
            sums[:, axis] += np.bincount(joints, (mesh.weights * mesh.positions[:, axis, None]).ravel(), count)
    return totals, sums / np.maximum(totals, 1e-30)[:, None]


def scene_nodes_of(skeleton: Skeleton, weighted: Bools) -> Bools:
    """The cameras, lamps and mesh nodes that converters list as bones: nothing above or below them has weights."""
    above, below = weighted.copy(), weighted.copy()
    links = [(bone, parent) for bone, parent in enumerate(skeleton.parents.tolist()) if parent >= 0]
    for bone, parent in links:
        above[bone] |= above[parent]
    for bone, parent in reversed(links):
        below[parent] |= below[bone]
    return ~(above | below) & weighted.any()


def lay_out(character: Character) -> tuple[Floats, Floats]:
    """Rest rotations, shape (bones, 3, 3), whose Y points along the limb, and lengths in metres, shape (bones,)."""
    skeleton = character.skeleton
    axes = quaternions.to_matrix(Pose.from_matrices(skeleton.bind).rotation)
    limbs = _limbs(character, axes)
    lengths = np.linalg.norm(limbs, axis=1)
    directions = limbs / lengths[:, None]

    rows = np.arange(len(skeleton))
    cosines = np.einsum("bij,bi->bj", axes, directions)
    nearest = np.abs(cosines).argmax(axis=1)
    along = axes[rows, :, nearest] * np.sign(cosines[rows, nearest])[:, None]
    # Blender scales along a bone's own axes, so a bone that is stretched must keep those of its joint.
    keep_axes = (np.abs(cosines[rows, nearest]) > _ALONG_AXIS) | _stretched(skeleton, character.clips)
    y = np.where(keep_axes[:, None], along, directions)
    z = np.cross(axes[rows, :, np.where(nearest == 0, 1, 0)], y)
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    return np.stack([np.cross(y, z), y, z], axis=-1), lengths


def _stretched(skeleton: Skeleton, clips: Sequence[Clip]) -> Bools:
    stretched = np.zeros(len(skeleton), bool)
    for clip in clips:
        scale = np.abs(np.einsum("...ii->...i", clip.keys.stretch))
        stretched |= (np.ptp(scale, axis=-1) > 1e-3 * scale.max(axis=-1)).any(axis=0)
    return stretched


def _limbs(character: Character, axes: Floats) -> Floats:
    """From each bone's head to its tail, shape (bones, 3). None is zero."""
    skeleton = character.skeleton
    heads, pivots = skeleton.bind[:, :3, 3], pivots_of(skeleton)
    totals, centres = weight_centres(character)
    nodes = scene_nodes_of(skeleton, totals > 0)
    points = np.concatenate([heads[~nodes], *(mesh.positions for mesh in character.meshes)])
    size = float(np.linalg.norm(np.ptp(points, axis=0))) or 1.0
    shortest = max(0.002 * size, 1e-4 * float(np.abs(heads[~nodes]).max()), 1e-4)

    joint_above = skeleton.parents.copy()
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if parent >= 0 and pivots[parent]:
            joint_above[bone] = joint_above[parent]

    # For each joint, the next ones that lie elsewhere, and how many joints each of them carries.
    ends: list[list[int]] = [[] for _ in skeleton.names]
    carried = np.ones(len(skeleton))
    for bone, above in reversed(list(enumerate(joint_above.tolist()))):
        if above >= 0 and not pivots[bone]:
            ends[above] += ends[bone] if np.linalg.norm(heads[bone] - heads[above]) < shortest else [bone]
            carried[above] += carried[bone]

    limbs = axes[:, :, 1] * max(0.03 * size, shortest)
    for bone, above in enumerate(joint_above.tolist()):
        if pivots[bone] or nodes[bone]:
            continue
        if ends[bone]:
            limb = _toward(heads[ends[bone]] - heads[bone], carried[ends[bone]])
        elif totals[bone] > 0:
            limb = 1.5 * (centres[bone] - heads[bone])
            limb *= 0.1 * size / max(float(np.linalg.norm(limb)), 0.1 * size)
        else:
            limb = limbs[above] / 2 if above >= 0 else limbs[bone]
        if np.linalg.norm(limb) >= shortest:
            limbs[bone] = limb
        elif above >= 0:
            limbs[bone] = limbs[above] * 2 * shortest / np.linalg.norm(limbs[above])
    return limbs


def _toward(offsets: Floats, carried: Floats) -> Floats:
    """The limb of a joint whose children lie at `offsets`: the spine from the hips, the middle finger from a hand."""
    lengths = np.linalg.norm(offsets, axis=1)
    directions = offsets / np.maximum(lengths, 1e-30)[:, None]
    if carried.max() > 0.6 * carried.sum():
        return offsets[carried.argmax()]
    if len(offsets) == 2:
        return offsets.mean(axis=0)
    middle = carried @ directions
    return offsets[(directions @ middle).argmax()]
