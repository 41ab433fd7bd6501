"""In glTF, a bone that an animation leaves alone has its node's own transform, which needn't be the bind pose."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..versions import fcurves_of, new_fcurve

Pose = dict[tuple[str, str], tuple[float, ...]]  # what isn't at rest, by bone and data path

_AT_REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


@contextmanager
def default_poses() -> Iterator[dict[Object, Pose]]:
    """Of the armatures that are imported meanwhile. The importer's first action overwrites them once it plays."""
    known, poses = set(bpy.data.objects), dict[Object, Pose]()

    def note(*_: object) -> None:
        for rig in bpy.data.objects:
            if rig.pose and rig not in known and rig not in poses and rig.animation_data and rig.animation_data.action:
                poses[rig] = _pose_of(rig)

    bpy.app.handlers.depsgraph_update_pre.append(note)
    try:
        yield poses
    finally:
        bpy.app.handlers.depsgraph_update_pre.remove(note)
    poses |= {rig: _pose_of(rig) for rig in bpy.data.objects if rig.pose and rig not in known and rig not in poses}


def key_default_pose(rig: Object, action: Action, pose: Pose) -> None:
    """Where the action has no curve, since that would export as the rest pose."""
    keyed, start = {curve.data_path for curve in fcurves_of(action, rig)}, action.frame_range[0]
    for (bone, path), values in pose.items():
        for index, value in enumerate(() if path in keyed else values):
            new_fcurve(action, rig, path, index, bone).keyframe_points.insert(start, value)


def _pose_of(rig: Any) -> Pose:
    return {
        (bone.name, bone.path_from_id(name)): getattr(bone, name)[:]
        for bone in rig.pose.bones
        for name, rest in _AT_REST.items()
        if not np.allclose(getattr(bone, name)[:], rest, atol=1e-5)
    }
