"""A rig's body without its controls."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ...model.arrays import Floats
from ...model.skeleton import Skeleton
from .. import marks
from .hierarchy import parents_of
from .root import root_bone_of


def body_skeleton(rig: Object, to_model: Floats, also: Iterable[str] = ()) -> Skeleton:
    """The deform bones, the root bone and `also`, by Blender's names and in the body's hierarchy."""
    bones = [bone for bone in rig.data.bones if not marks.has(bone, marks.HELPER)]  # type: ignore[union-attr]
    wanted, deforms = {root_bone_of(rig), *also}, any(bone.use_deform for bone in bones)
    chosen = {bone.name: bone for bone in bones if bone.use_deform or not deforms or bone.name in wanted}
    parents = parents_of(rig, list(chosen))
    places = {name: place for place, name in enumerate(parents)}
    return Skeleton(
        tuple(parents),
        np.array([places.get(parent or "", -1) for parent in parents.values()], int),
        to_model @ np.array([chosen[name].matrix_local for name in parents], float).reshape(-1, 4, 4),
    )
