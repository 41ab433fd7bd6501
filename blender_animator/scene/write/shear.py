"""Shows sheared poses, which no single Blender bone can hold.

A shear is a scale along turned axes. Two hidden bones above the sheared one turn and scale, then turn back.
"""

from collections.abc import Sequence

import bpy
import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.pose import Pose
from ...model.vectors import AXIS_SWAPS
from .. import marks
from .armature import bind_matrices, bone_collection, set_bind
from .state import blender_name, data_of, editing_bones


def helpers_of(bone: bpy.types.Bone) -> list[str]:
    """The names of the bone's two helpers, upper first, or none."""
    lower = bone.parent
    if lower and marks.has(lower, marks.HELPER) and lower.parent and marks.has(lower.parent, marks.HELPER):
        return [lower.parent.name, lower.name]
    return []


def add_helpers(rig: bpy.types.Object, names: Sequence[str]) -> None:
    """Put helpers above the named bones, which moves nothing."""
    binds = dict(zip(data_of(rig).bones.keys(), bind_matrices(rig), strict=True))
    added = []
    with editing_bones(rig) as bones:
        for name in names:
            bone = bones[name]
            bone.use_connect = False
            for prefix in ("Shear", "Unturn"):
                helper = bones.new(blender_name(f"{prefix} {name}", prefix))
                helper.head, helper.tail, helper.roll = bone.head, bone.tail, bone.roll
                helper.use_deform = False
                helper.parent = bone.parent
                bone.parent = helper
                added.append(helper.name)
    for name in added:
        data_of(rig).bones[name][marks.HELPER] = True
        bone_collection(rig, "Shear Helpers", visible=False).assign(data_of(rig).bones[name])
    for name, bind in binds.items():  # Edit mode rounds every bone's matrix anew
        if marks.has(data_of(rig).bones[name], marks.BIND_OFFSET):
            set_bind(data_of(rig).bones[name], bind)


def split_shear(bone: bpy.types.Bone, basis: Floats) -> tuple[Pose, Pose, Pose]:
    """Unsheared keys for the upper helper, the lower helper and the bone, that together do `basis` (frames, 4, 4)."""
    pose = Pose.from_matrices(basis)
    turn = quaternions.to_matrix(pose.rotation)
    stretch = turn @ pose.stretch @ turn.transpose(0, 2, 1)
    axes = _steady_axes(stretch)
    scale = np.einsum("fij,fik,fkj->fj", axes, stretch, axes)
    # Rounding leaves the helpers' axes a little off the bone's, which a strong stretch would magnify.
    own, lower, upper = (np.array(each.matrix_local, float)[:3, :3] for each in (bone, bone.parent, bone.parent.parent))
    onto_upper, onto_lower = np.linalg.solve(upper, own), np.linalg.solve(lower, own)
    back = np.linalg.solve(lower, upper) @ axes.transpose(0, 2, 1) @ np.linalg.inv(onto_lower)
    nowhere, unscaled = np.zeros_like(scale), np.ones_like(scale)
    return (
        Pose.scaled(pose.translation @ onto_upper.T, quaternions.from_matrix(onto_upper @ axes), scale),
        Pose.scaled(nowhere, quaternions.from_matrix(back), unscaled),
        Pose.scaled(nowhere, pose.rotation, unscaled),
    )


def _steady_axes(stretch: Floats) -> Floats:
    """Principal axes, shape (frames, 3, 3), that turn little from key to key, so that Blender can blend the keys."""
    scale, axes = np.linalg.eigh(stretch)
    axes[np.linalg.det(axes) < 0] *= -1
    start = int(np.diff(scale).min(axis=1).argmax())  # where the axes are clearest
    for step, frames in ((1, range(start + 1, len(axes))), (-1, range(start - 1, -1, -1))):
        for frame in frames:
            known = axes[frame - step]
            askew = np.abs(np.triu(known.T @ stretch[frame] @ known, 1)).max()
            choices = axes[frame] @ AXIS_SWAPS
            nearest = choices[np.einsum("sij,ij->s", choices, known).argmax()]
            axes[frame] = known if askew <= 1e-7 * np.abs(scale[frame]).max() else nearest
    return axes
