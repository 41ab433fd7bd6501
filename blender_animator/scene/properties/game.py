"""Where the game is. The folders are saved once for a scene, and each model names its object."""

import bpy
from bpy.app.handlers import persistent
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object, Scene

from ...formats.classic.scene_xml import object_models
from ...model.errors import AnimatorError
from ..versions import RELATIVE_PATH_OPTIONS
from .saved import SAVED, require_version, saved_path, stamp_version

VERSION = 1


class GameSettings(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of these settings", default=1, options=set())
    folder: StringProperty(
        name="Game Folder",
        description="The game's folder that holds Resources, or Resources itself. Models and Textures go in there",
        subtype="DIR_PATH",
        options=RELATIVE_PATH_OPTIONS,
    )
    descriptors: StringProperty(
        name="Descriptors",
        description="The folder from which the engine reads model descriptors. "
        "Leave it empty for Resource/Model, beside Resources or in a project folder there",
        subtype="DIR_PATH",
        options=RELATIVE_PATH_OPTIONS,
    )
    scene_file: StringProperty(
        name="Scene File",
        description="A scene or prefab XML in which one object gets the Animator. Leave it empty to change no scene",
        subtype="FILE_PATH",
        options=RELATIVE_PATH_OPTIONS,
    )


def _search_objects(_settings: object, context: Context, _typed: str) -> list[tuple[str, str]]:
    try:
        scene_file = saved_path(game_of(context.scene).scene_file)
        return object_models(scene_file) if scene_file else []
    except AnimatorError:  # there is nothing to suggest, and the export says why
        return []


class GameObjectSettings(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of these settings", default=1, **SAVED)
    object_name: StringProperty(
        name="Object",
        description="The scene's object whose Animator is updated. A new name adds a complete object. "
        "Leave it empty for the one that has this model",
        search=_search_objects,
        **SAVED,
    )


def game_of(scene: Scene) -> GameSettings:
    return scene.blender_animator_game  # type: ignore[attr-defined]


def game_object_of(model: Object) -> GameObjectSettings:
    return model.blender_animator_game  # type: ignore[attr-defined]


def require_known_game(scene: Scene, model: Object | None) -> None:
    require_version(game_of(scene).version, VERSION, f"The game of '{scene.name}'")
    if model:
        require_version(game_object_of(model).version, VERSION, f"The game object of '{model.name}'")


@persistent
def stamp_game_settings(*_: object) -> None:
    """Call before saving."""
    for owner in (*bpy.data.scenes, *bpy.data.objects):
        stamp_version(owner, "blender_animator_game", VERSION)
