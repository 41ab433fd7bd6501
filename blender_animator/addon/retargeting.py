"""The Bone Map."""

import bpy

from ..operators import bone_map as operators
from ..panels.bone_map import BLENDER_ANIMATOR_PT_bone_map
from ..scene.properties import bone_map
from .registration import Registration

_BONE_MAP = bpy.props.PointerProperty(  # type: ignore[func-returns-value]
    type=bone_map.AnimatorBoneMap,
    name="Bone Map",
    description="Which bone plays each part of the body, for retargeting",
    override={"LIBRARY_OVERRIDABLE"},
)

REGISTRATION = Registration(
    classes=(*bone_map.CLASSES, *operators.CLASSES, BLENDER_ANIMATOR_PT_bone_map),
    properties=[(bpy.types.Object, "blender_animator_bone_map", _BONE_MAP)],
    handlers=[(bpy.app.handlers.save_pre, bone_map.stamp_bone_maps)],
)
