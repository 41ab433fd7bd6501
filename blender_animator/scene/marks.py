"""Custom properties that keep what Blender's own data can't hold, mostly from an import for the export."""

import bpy

from ..model.errors import AnimatorError

# On the armature data, or a static model's root object: the version of all these marks.
VERSION_KEY, VERSION = "animator_version", 1

# On a bone that came from a .mesh: its place in that file. Such bones are always exported, in this order.
# A static model has no armature: there each bone is an object with this mark, whose world matrix is the bind matrix.
FILE_ORDER = "animator_order"

# On a bone: 16 floats, row by row. The engine's bone is Blender's bone matrix times this, at rest and posed.
BIND_OFFSET = "animator_bind_offset"

# On a bone, object, action or material: its name in engine files, where Blender couldn't give it that name, and the
# name that Blender gave it instead. Use `keep_name` and `engine_name`.
ENGINE_NAME, GIVEN_NAME = "animator_name", "animator_given_name"

# On a bone that a setting names: its name when that setting last agreed with it.
KNOWN_AS = "animator_known_as"

# On a bone that only lets Blender show a sheared pose. It is never exported.
HELPER = "animator_helper"

# On an action: the clip's frames a second. Its keys sit at the scene's rate, so it lasts as long as the clip did.
RATE = "animator_rate"

# On a material: 16 floats, the file's ambient, diffuse, specular and emissive colours.
COLORS = "animator_colors"

# On a material: the file names of textures that weren't found, by `diffuse_map`, `specular_map` or `normal_map`.
MISSING_MAPS = "animator_missing_maps"

# On the armature data, where pivots were folded away: the file's whole skeleton, which its clips still animate.
UNFOLDED = "animator_unfolded"

# On a crowd in the scene: the rig that it was baked from.
CROWD_OF = "animator_crowd_of"

# On such a crowd, and on all the data that goes when it is baked again: the version of its tables and nodes.
CROWD_PART, CROWD_VERSION = "animator_crowd", 1


def has(item: bpy.types.ID | bpy.types.Bone, mark: str) -> bool:
    return mark in item  # type: ignore[operator]


def require_known_marks(model: bpy.types.Object) -> None:
    if (model.data if model.type == "ARMATURE" else model).get(VERSION_KEY, 0) > VERSION:
        raise AnimatorError(f"'{model.name}' was imported by a newer Blender Animator. Update the add-on to use it.")


def keep_name(item: bpy.types.ID | bpy.types.Bone, name: str) -> None:
    """Remember `name` if it was too long for Blender, empty or taken."""
    if item.name != name:
        item[ENGINE_NAME], item[GIVEN_NAME] = name, item.name


def engine_name(item: bpy.types.ID | bpy.types.Bone) -> str:
    """The name to export. Once the user renames the item, the new name wins."""
    if has(item, ENGINE_NAME) and item.get(GIVEN_NAME, item.name) == item.name:
        return str(item[ENGINE_NAME])
    return item.name
