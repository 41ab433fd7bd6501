"""BVH motion capture, upright and in metres. The format says nothing of units, up or a rest pose, so we look."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...formats.bvh import BvhFile, Joint, read_bvh_file
from ...model import quaternions
from ...model.arrays import Floats
from ...model.errors import AnimatorError, Report
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from ...offline.retarget.source import SourceAnimation, limb_span

_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

# The largest span from hand to foot at which each unit is believed. A person's is about 2.2 m.
_UNITS = (
    (8.0, 1.0, "metres"),
    (24.0, 0.1, "decimetres"),
    (55.0, 0.0254 / 0.45, "the CMU library's units"),
    (110.0, 0.0254, "inches"),
    (700.0, 0.01, "centimetres"),
    (np.inf, 0.001, "millimetres"),
)


@dataclass(frozen=True, eq=False)
class Capture:
    take: SourceAnimation
    tips: Floats  # (bones, 3) where each bone ends, in its own space


def read_bvh(path: Path, report: Report) -> Capture:
    """The rest pose stands on the ground at the origin, facing -Y. The motion stays where it was recorded."""
    file = read_bvh_file(path, report)
    nodes, frame_time = file.joints, file.frame_time
    offsets, tips = np.array([node.offset for node in nodes]), _tips(nodes)
    if not (np.isfinite(file.values).all() and np.isfinite(offsets).all() and np.isfinite(tips).all()):
        raise AnimatorError(f"{path.name} holds a value that is not a number. Export it again from its source.")
    local = np.stack([_local(node, file.values) for node in nodes], axis=1)
    _warn_of_other_channels(file, path, report)

    skeleton = Skeleton(tuple(node.name for node in nodes), np.array([node.parent for node in nodes]), np.empty(0))
    zero = skeleton.to_model(Pose.scaled(offsets, Pose.identity(len(nodes)).rotation, np.ones_like(offsets)).matrices())
    joints = skeleton.to_model(local) if len(local) else zero[None].copy()
    span = limb_span(replace(skeleton, bind=zero))
    if not _is_z_up(joints[..., :3, 3], span):
        zero, joints = _Y_UP @ zero, _Y_UP @ joints
    scale, unit = next((scale, unit) for most, scale, unit in _UNITS if span <= most)
    if scale != 1:
        report.note(f"The motion capture looks like {unit}, so it was scaled by {scale:.4g} to metres.")
    zero[..., :3, 3] *= scale
    joints[..., :3, 3] *= scale

    rest = _placed(_rest_pose(zero, joints), tips * scale, skeleton.names)
    if len(local) < 2:
        joints = np.repeat(joints if len(local) else rest[None], 2, axis=0)
    return Capture(SourceAnimation(path.stem, _rate(frame_time), replace(skeleton, bind=rest), joints), tips * scale)


def _tips(joints: Sequence[Joint]) -> Floats:
    """A bone ends at its End Site, or else amid its children."""
    children: list[list[Floats]] = [[] for _ in joints]
    for joint in joints:
        if joint.parent >= 0:
            children[joint.parent].append(joint.offset)
    means = [np.mean(offsets or [np.zeros(3)], axis=0) for offsets in children]
    return np.array([mean if joint.end is None else joint.end for joint, mean in zip(joints, means, strict=True)])


def _local(joint: Joint, values: Floats) -> Floats:
    """Parent-local matrices, shape (frames, 4, 4). A position channel takes the offset's place."""
    translation = np.tile(joint.offset, (len(values), 1))
    rotation = np.tile(quaternions.IDENTITY, (len(values), 1))
    for channel, column in joint.columns.items():
        axis = "xyz".index(channel[0])
        if channel[1:] == "position":
            translation[:, axis] = values[:, column]
        elif channel[1:] == "rotation":
            turn = quaternions.from_rotation_vector(np.radians(values[:, column, None]) * np.eye(3)[axis])
            rotation = quaternions.multiply(rotation, turn)
    return Pose.scaled(translation, rotation, np.ones_like(translation)).matrices()


def _warn_of_other_channels(file: BvhFile, path: Path, report: Report) -> None:
    for joint in file.joints:
        others = [column for channel, column in joint.columns.items() if channel[1:] not in ("position", "rotation")]
        if (file.values[:, others] != file.values[:1, others]).any():
            report.warn(f"{path.name} animates channels other than position and rotation, which are left out.")


def _rate(frame_time: float) -> float:
    """Files round the frame time, so 0.0333 means 30 a second."""
    decimals = len(f"{frame_time:.7f}".rstrip("0").partition(".")[2])
    whole = max(round(1 / frame_time), 1)
    return float(whole) if decimals > 2 and abs(1 / whole - frame_time) < 10**-decimals else 1 / frame_time


def _is_z_up(positions: Floats, span: float) -> bool:
    """Y is up by custom, but Blender and 3ds Max write Z up. The feet tell: they stay near zero on the up axis."""
    grounded = np.median(np.abs(positions.min(axis=1)), axis=0) < 0.1 * span
    standing = grounded & (np.median(positions.max(axis=1), axis=0) > 0.5 * span)
    return bool(standing[2] and not grounded[1])


def _rest_pose(zero: Floats, joints: Floats) -> Floats:
    """The pose with no rotations if that stands upright, as a T-pose does. In many files it is a tangle of limbs."""
    offsets = zero[:, :3, 3] - zero[0, :3, 3]
    rise = offsets[:, 2] / np.maximum(np.linalg.norm(offsets, axis=1), 1e-9)
    heights = joints[..., 2, 3]
    aside = np.linalg.norm(joints[..., :2, 3] - joints[:, :1, :2, 3], axis=-1)  # so that a raised hand isn't the top
    top, bottom = int((heights - aside).mean(axis=0).argmax()), int(heights.mean(axis=0).argmin())
    tall = np.ptp(heights, axis=1)
    upright = rise[top] > 0.8 and (rise[bottom] < -0.8 or bottom == 0)
    never_stands = np.percentile(tall, 90) < 0.6 * np.ptp(offsets[:, 2])
    if upright or never_stands:
        return zero
    # Of the tallest frames, the one with its limbs most nearly under it: standing, or feet passing in a stride.
    spread = joints[..., :2, 3].std(axis=1).sum(axis=1)
    return joints[int(np.where(tall >= 0.97 * np.percentile(tall, 90), spread, np.inf).argmin())]


def _placed(rest: Floats, tips: Floats, names: tuple[str, ...]) -> Floats:
    heads = rest[:, :3, 3]
    left, right = (
        heads[[bool(re.search(side, name, re.IGNORECASE)) for name in names]]
        for side in (r"left|(^|[ _.:])l([ _.]|$)|^l(hip|thigh)", r"right|(^|[ _.:])r([ _.]|$)|^r(hip|thigh)")
    )
    across = left.mean(axis=0) - right.mean(axis=0) if len(left) and len(right) else np.array([1.0, 0, 0])
    angle = np.arctan2(across[1], across[0])
    move = np.eye(4)
    if abs(angle) > np.radians(3):
        move[:3, :3] = quaternions.to_matrix(quaternions.from_rotation_vector(np.array([0, 0, -angle])))
    ends = heads + np.einsum("bij,bj->bi", rest[:, :3, :3], tips)
    move[:3, 3] = -move[:3, :3] @ [*heads[0, :2], min(heads[:, 2].min(), ends[:, 2].min())]
    return move @ rest
