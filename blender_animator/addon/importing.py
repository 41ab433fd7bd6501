"""Importing engine files and adding animations."""

import bpy

from ..operators import importing
from .registration import Registration

REGISTRATION = Registration(
    classes=(
        importing.BLENDER_ANIMATOR_OT_import_files,
        importing.BLENDER_ANIMATOR_OT_add_animations,
        importing.BLENDER_ANIMATOR_OT_add_body,
        importing.BLENDER_ANIMATOR_FH_engine_files,
        importing.BLENDER_ANIMATOR_FH_captures,
        importing.BLENDER_ANIMATOR_FH_animations,
    ),
    menus=((bpy.types.TOPBAR_MT_file_import, importing.draw_import_menu),),
)
