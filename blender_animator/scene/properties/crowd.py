"""How a rig's crowd is put into the scene. Saved in the .blend, beside its preview settings."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, FloatProperty, IntProperty

from .saved import SAVED, require_version, stamp_version

VERSION = 1


class CrowdSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})  # 0 until it is saved
    share_meshes: BoolProperty(
        name="Share Meshes",
        description="Let characters in nearly the same pose show one mesh, which is faster and takes less memory",
        **SAVED,
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far a vertex of a shared mesh may be from its true place",
        default=0.03,
        min=0.001,
        soft_max=0.2,
        unit="LENGTH",
        **SAVED,
    )
    detail: FloatProperty(
        name="Mesh Detail",
        description="The share of the character's triangles to keep",
        default=1.0,
        min=0.01,
        max=1.0,
        subtype="FACTOR",
        **SAVED,
    )
    steps: IntProperty(
        name="Steps per Frame",
        description="Poses kept for each frame. More give curved motion blur and truer slow motion",
        default=1,
        min=1,
        max=16,
        **SAVED,
    )
    replay: BoolProperty(
        name="Replay Changes",
        description="Change parameters when you did in the preview. Otherwise their last values hold from the start",
        default=True,
        **SAVED,
    )


def crowd_settings(rig: Any) -> CrowdSettings:
    return rig.blender_animator_crowd


@persistent
def stamp_crowds(*_: object) -> None:
    """Call before saving."""
    for obj in bpy.data.objects:
        stamp_version(obj, "blender_animator_crowd", VERSION)


def require_known_version(rig: bpy.types.Object) -> None:
    require_version(crowd_settings(rig).version, VERSION, f"The crowd of '{rig.name}'")
