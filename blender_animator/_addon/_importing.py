"""Importing engine files and adding animations."""

import bpy

from ..operators import _import
from ._feature import Feature

FEATURE = Feature(
    classes=(
        _import.BLENDER_ANIMATOR_OT_import_files,
        _import.BLENDER_ANIMATOR_OT_add_animations,
        _import.BLENDER_ANIMATOR_OT_add_body,
        _import.BLENDER_ANIMATOR_FH_engine_files,
        _import.BLENDER_ANIMATOR_FH_captures,
        _import.BLENDER_ANIMATOR_FH_animations,
    ),
    menus=((bpy.types.TOPBAR_MT_file_import, _import.draw_import_menu),),
)
