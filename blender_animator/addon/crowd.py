"""Crowd to Scene."""

import bpy
from bpy.props import PointerProperty

from ..operators.crowd import BLENDER_ANIMATOR_OT_crowd_to_scene
from ..panels.crowd import BLENDER_ANIMATOR_PT_preview_render
from ..scene.properties.crowd import CrowdSettings, stamp_crowds
from .registration import Registration

_SETTINGS = PointerProperty(  # type: ignore[func-returns-value]
    type=CrowdSettings,
    name="Crowd to Scene",
    description="How this model's crowd is put into the scene",
    override={"LIBRARY_OVERRIDABLE"},
)

REGISTRATION = Registration(
    classes=(CrowdSettings, BLENDER_ANIMATOR_OT_crowd_to_scene, BLENDER_ANIMATOR_PT_preview_render),
    properties=((bpy.types.Object, "blender_animator_crowd", _SETTINGS),),
    handlers=((bpy.app.handlers.save_pre, stamp_crowds),),
)
