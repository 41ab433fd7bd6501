"""Root motion's panel and its path in the viewport."""

from ..operators.root_motion import BLENDER_ANIMATOR_OT_copy_root_motion
from ..panels.root_motion import BLENDER_ANIMATOR_PT_root_motion
from .registration import Registration

REGISTRATION = Registration(classes=(BLENDER_ANIMATOR_OT_copy_root_motion, BLENDER_ANIMATOR_PT_root_motion))
