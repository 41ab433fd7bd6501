"""Shows sheared poses, which no single Blender bone can hold.

A shear is a scale along turned axes. Two hidden bones above the sheared one turn and scale, then turn back. Their turns
cancel between keys too, so the pose stays close there however the axes jump.
"""

from collections.abc import Sequence

import bpy
import numpy as np

from ..model import _quaternions as quaternions
from ..model._arrays import Floats
from ..model._pose import Pose
from . import _marks as marks
from ._build_armature import bind_matrices, bone_collection, set_bind
from ._build_state import blender_name, editing_bones


def helpers_of(bone: bpy.types.Bone) -> list[str]:
    """The names of the bone's two helpers, upper first, or none."""
    lower = bone.parent
    if lower and marks.HELPER in lower and lower.parent and marks.HELPER in lower.parent:
        return [lower.parent.name, lower.name]
    return []


def add_helpers(rig: bpy.types.Object, names: Sequence[str]) -> None:
    """Put helpers above the named bones, which moves nothing."""
    binds = dict(zip(rig.data.bones.keys(), bind_matrices(rig), strict=True))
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
        rig.data.bones[name][marks.HELPER] = True
        bone_collection(rig, "Shear Helpers", visible=False).assign(rig.data.bones[name])
    for name, bind in binds.items():  # Edit mode rounds every bone's matrix anew
        if marks.BIND_OFFSET in rig.data.bones[name]:
            set_bind(rig.data.bones[name], bind)


def split_shear(basis: Floats) -> tuple[Pose, Pose, Pose]:
    """Unsheared keys for the upper helper, the lower helper and the bone, whose product is `basis` (frames, 4, 4)."""
    pose = Pose.from_matrices(basis)
    turn = quaternions.to_matrix(pose.rotation)
    scale, axes = np.linalg.eigh(turn @ pose.stretch @ turn.transpose(0, 2, 1))
    axes[np.linalg.det(axes) < 0] *= -1
    rotation, nowhere, unscaled = quaternions.from_matrix(axes), np.zeros_like(scale), np.ones_like(scale)
    return (
        Pose.scaled(pose.translation, rotation, scale),
        Pose.scaled(nowhere, quaternions.conjugate(rotation), unscaled),
        Pose.scaled(nowhere, pose.rotation, unscaled),
    )
