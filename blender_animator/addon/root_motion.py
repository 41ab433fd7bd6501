"""Root motion's panel and its path in the viewport."""

import bpy

from ..operators.root_motion import BLENDER_ANIMATOR_OT_copy_root_motion
from ..panels.root_motion import BLENDER_ANIMATOR_PT_root_motion
from ..preview.root_path import RootPath, toggle_path
from .registration import Registration

_SHOW_PATH = bpy.props.BoolProperty(  # type: ignore[func-returns-value]
    name="Show Path",
    description="Draw the way that the chosen clip moves the character",
    options={"SKIP_SAVE"},
    update=toggle_path,
)

REGISTRATION = Registration(
    classes=(BLENDER_ANIMATOR_OT_copy_root_motion, BLENDER_ANIMATOR_PT_root_motion),
    properties=[(bpy.types.WindowManager, "blender_animator_root_path", _SHOW_PATH)],
    sessions=(RootPath,),
)
