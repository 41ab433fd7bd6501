"""BVH motion capture, upright and in metres. The format says nothing of units, up or a rest pose, so we look."""

import importlib
import re
import string
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

import bpy
import numpy as np

from ...formats.text import decode_text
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
    nodes, frame_time = _parse(path, report)
    parents = np.array([nodes.index(node.parent) if node.parent else -1 for node in nodes])
    offsets = np.array([node.rest_head_local for node in nodes], float)
    tips = np.array([node.rest_tail_world - node.rest_head_world for node in nodes], float)
    local = np.stack([_local(node) for node in nodes], axis=1)
    if not (np.isfinite(local).all() and np.isfinite(offsets).all() and np.isfinite(tips).all()):
        raise AnimatorError(f"{path.name} holds a value that is not a number. Export it again from its source.")

    skeleton = Skeleton(tuple(unquote(node.name) for node in nodes), parents, np.empty(0))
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


def _parse(path: Path, report: Report) -> tuple[list[Any], float]:
    """Blender's reader, without its operator: that one keys frame by frame in Python, and knows no units."""
    reader = importlib.import_module("io_anim_bvh.import_bvh")
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder, redirect_stdout(StringIO()):  # it chatters
            # The reader knows no byte order mark and assumes the system's encoding, so it gets an ASCII copy.
            plain, text = Path(folder, "plain.bvh"), decode_text(path.read_bytes())[0].removeprefix("\ufeff")
            plain.write_bytes(quote(text, safe=string.printable.replace("%", "")).encode())
            nodes, frame_time, frames = reader.read_bvh(bpy.context, str(plain))
    except OSError:
        raise
    except Exception as error:  # it raises whatever its indexing runs into
        raise AnimatorError(f"{path.name} is cut off or is not a BVH file. Export it again from its source.") from error
    if not nodes or not frame_time or not 1e-5 < frame_time < 1e5:
        raise AnimatorError(f"{path.name} has no joints or no frame time. Export it again from its source.")
    ordered = reader.sorted_nodes(nodes)
    found = len(ordered[0].anim_data) - 1
    if frames and found < frames:
        report.warn(f"{path.name}: only {found} of {frames} frames are there. It may have been cut off.")
    return ordered, frame_time


def _local(node: Any) -> Floats:
    """Parent-local matrices, shape (frames, 4, 4)."""
    values = np.array(node.anim_data[1:], float).reshape(-1, 6)  # the reader puts a row of zeros first
    translation = np.where(np.array(node.channels[:3]) >= 0, values[:, :3], np.array(node.rest_head_local))
    rotation = np.tile(quaternions.IDENTITY, (len(values), 1))
    for axis in (axis for axis in node.rot_order if axis is not None):
        turn = quaternions.from_rotation_vector(values[:, 3 + axis, None] * np.eye(3)[axis])
        rotation = quaternions.multiply(rotation, turn)
    return Pose.scaled(translation, rotation, np.ones_like(translation)).matrices()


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
