"""Export to Game, and Animators from game scenes."""

import bpy
from bpy.props import PointerProperty

from ..operators import game as operators
from ..operators.cpp_library import BLENDER_ANIMATOR_OT_copy_cpp_library
from ..panels.game import BLENDER_ANIMATOR_PT_game
from ..scene.properties.game import GameObjectSettings, GameSettings, stamp_game_settings
from .registration import Registration

REGISTRATION = Registration(
    classes=(
        GameSettings,
        GameObjectSettings,
        operators.BLENDER_ANIMATOR_OT_export_to_game,
        operators.BLENDER_ANIMATOR_OT_import_animator,
        operators.BLENDER_ANIMATOR_OT_choose_animator,
        BLENDER_ANIMATOR_OT_copy_cpp_library,
        BLENDER_ANIMATOR_PT_game,
    ),
    properties=(
        (
            bpy.types.Scene,
            "blender_animator_game",
            PointerProperty(  # type: ignore[func-returns-value]
                type=GameSettings, name="Game", description="Where Export to Game writes"
            ),
        ),
        (
            bpy.types.Object,
            "blender_animator_game",
            PointerProperty(  # type: ignore[func-returns-value]
                type=GameObjectSettings,
                name="Game Object",
                description="This model's object in the game's scene",
                override={"LIBRARY_OVERRIDABLE"},
            ),
        ),
    ),
    handlers=((bpy.app.handlers.save_pre, stamp_game_settings),),
    menus=((bpy.types.TOPBAR_MT_file_import, operators.draw_import_menu),),
)
