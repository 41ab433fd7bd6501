"""Finds where a foot meets the ground, from the skin that follows it."""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats
from ...model.compiled_ik import Sole, vector_of
from ...model.mesh import Mesh
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, invert, lineage
from ...model.vectors import length, unit
from ..mesh.weld import as_skinned

# Distances are an adult's; BipedBones.size scales them.
_HEEL, _TIP = 0.06, 0.19  # behind and ahead of the ankle, where no mesh tells
_LEEWAY = np.array([-0.008, 0.016])  # by which the mesh's sole may differ from the floor that the clips stand on
_SHOE = 0.12  # the height of the skin that can meet a step
_ROLL = np.tan(np.radians(35))  # how steeply a foot lands and pushes off
_PITCHES = np.radians([-45, -15, 0, 15, 45])  # of the ground under the clips' poses
_FLEXES = np.radians([-30, 0, 30])  # of the ankle, beyond what the clips have
_SUPPORTS, _POSES = 16, 24


def sole_of(
    skeleton: Skeleton, meshes: Sequence[Mesh], body: BipedBones, side: int, poses: Floats, facings: Floats
) -> Sole:
    foot, toe = body.feet[side], body.toes[side]
    heights = poses[:, [foot, toe], 2, 3].sum(axis=1)
    low = heights <= np.percentile(heights, 40)
    poses, facings = poses[low], facings[low]
    pose = poses[flat := _flattest(poses, foot, toe)]
    bones = np.array([body.knees[side] if body.knees else foot, foot, toe])
    ankle, joint = pose[foot, :3, 3], pose[toe, :3, 3]
    has_toe = length((joint - ankle)[:2]) > 0.02 * body.size
    parts = _skin_of(skeleton, meshes, foot, toe, pose)
    skin, shares = parts[..., :3].sum(axis=1), parts[:, 1:, 3].sum(axis=1)
    shoe = skin[:, 2] < skin[:, 2].min(initial=np.inf) + _SHOE * body.size
    skin, shares = skin[shoe] - ankle, shares[shoe]
    way = joint - ankle if has_toe else skin.mean(axis=0) if len(skin) else facings[flat]
    way = unit(way * (1, 1, 0)) if has_toe or way @ facings[flat] > 0.02 * body.size else facings[flat]
    along = skin @ way if len(skin) > 3 else np.array([-_HEEL, _TIP]) * body.size
    heel, tip = min(along.min(), -0.01 * body.size), max(along.max(), (joint - ankle) @ way + 0.03 * body.size)
    ball = (joint - ankle) @ way if has_toe else (heel + tip) / 2
    floor = joint[2] - body.sole
    bottom = np.clip(ankle[2] + skin[:, 2].min(), *(floor + _LEEWAY * body.size)) if len(skin) else floor
    ends = heel, tip
    if len(skin) > 3:  # a rounded foot rolls on points short of its ends
        rises = (skin[:, 2] - skin[:, 2].min()) / _ROLL
        levers = ball + (along - ball) * shares  # skin that partly follows the shin rolls less
        ends = min((levers + rises).min(), ball), max((levers - rises).max(), ball)
    under = np.array([*ankle[:2], bottom])
    points = (
        vector_of(invert(pose[bone]) @ (*(under + way * distance), 1))
        for bone, distance in ((foot, ends[0]), (toe, ball), (toe, ends[1]))
    )
    some = slice(None, None, max(len(poses) // _POSES, 1))
    supports = _supports(np.einsum("bij,nbj->nbi", invert(pose[bones]), parts), poses[some, bones], facings[some])
    return Sole(next(points), next(points), next(points), float(ball - heel), float(tip - ball), supports)


def _flattest(poses: Floats, foot: int, toe: int) -> int:
    """The pose in which the foot lies as it most often does."""
    ups = unit(poses[:, [foot, toe], 2, :3]).reshape(len(poses), 6)
    return int(length(ups[:, None] - ups).sum(axis=1).argmin())


def _skin_of(skeleton: Skeleton, meshes: Sequence[Mesh], foot: int, toe: int, pose: Floats) -> Floats:
    """The vertices that mostly follow the foot, posed, as what shin, foot and toe add to each: (count, 3, 4)."""
    lines = [lineage(skeleton, bone) for bone in range(len(skeleton))]
    roles = np.eye(3)[[2 if toe in line else int(foot in line) for line in lines]]
    skin, found = pose @ skeleton.inverse_bind, [np.zeros((0, 3, 4))]
    for mesh in (as_skinned(mesh, skeleton) for mesh in meshes):
        ours = (roles[mesh.joints, 0] * mesh.weights).sum(axis=1) < 0.5
        joints = mesh.joints[ours]
        points = np.einsum("nkij,nj->nki", skin[joints, :, :3], mesh.positions[ours]) + skin[joints, :, 3]
        found.append(np.einsum("nk,nkb,nki->nbi", mesh.weights[ours], roles[joints], points))
    return np.concatenate(found)


def _supports(skin: Floats, frames: Floats, facings: Floats) -> Floats:
    """The few of `skin` that are lowest, or nearly, in the poses that `frames` (count, 3, 4, 4) give its bones."""
    if not len(skin):
        return skin.astype(np.float32)
    frames = frames[:, :, :3].copy()
    frames[..., 3] -= frames[:, 1:2, :, 3]  # about the ankle
    leans = _PITCHES[:, None, None] + np.outer(_FLEXES, (1, 0, 0))
    ups = np.multiply.outer(np.sin(leans), facings) + np.multiply.outer(np.cos(leans), (0, 0, 1))[..., None, :]
    heights = np.einsum("pfbni,nbij->pfnbj", ups, frames).reshape(-1, 12) @ skin.reshape(-1, 12).T
    candidates = np.unique(heights.argmin(axis=1))
    heights, lowest, chosen = heights[:, candidates], np.full((len(heights), 1), np.inf), []
    for _ in range(min(_SUPPORTS, len(candidates))):
        chosen.append(np.minimum(heights, lowest).sum(axis=0).argmin())
        lowest = np.minimum(heights[:, chosen[-1:]], lowest)
    return skin[candidates[chosen]].astype(np.float32)
