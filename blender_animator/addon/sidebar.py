"""The top of the sidebar, and the sample character."""

import bpy

from ..operators.sample import BLENDER_ANIMATOR_OT_add_sample, draw_add_menu
from ..panels.character import BLENDER_ANIMATOR_PT_character
from .registration import Registration

REGISTRATION = Registration(
    classes=(BLENDER_ANIMATOR_OT_add_sample, BLENDER_ANIMATOR_PT_character),
    menus=((bpy.types.VIEW3D_MT_add, draw_add_menu),),
)
