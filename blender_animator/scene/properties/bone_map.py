"""Which bone plays each part of the body, in a rig and in the packs that were added to it."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Object

from ...offline.retarget.roles import ROLES
from ..versions import RELATIVE_PATH_OPTIONS
from .saved import SAVED, SAVED_LIST, require_version, stamp_version

VERSION = 1


class AnimatorBoneRole(bpy.types.PropertyGroup):
    role: StringProperty(name="Part", description="A part of the body", **SAVED)
    bone: StringProperty(name="Bone", description="The bone that plays this part. Empty, the part is left out", **SAVED)


class AnimatorPackTake(bpy.types.PropertyGroup):
    action: PointerProperty(type=Action, name="Action", description="The action that was made of a take", **SAVED)
    take: StringProperty(name="Take", description="The take's name in its file", **SAVED)
    file: StringProperty(
        name="File",
        description="The file that the take came from",
        subtype="FILE_PATH",
        options=RELATIVE_PATH_OPTIONS,
        override={"LIBRARY_OVERRIDABLE"},
    )


class AnimatorPack(bpy.types.PropertyGroup):
    """Files with one skeleton. One that came from a Bone Map file has no `key` until a skeleton fits it."""

    key: StringProperty(name="Skeleton", description="Tells this skeleton from others", **SAVED)
    bones: CollectionProperty(type=bpy.types.PropertyGroup, name="Bones", description="The pack's bones", **SAVED_LIST)
    roles: CollectionProperty(type=AnimatorBoneRole, name="Parts", description="A bone for each part", **SAVED_LIST)
    takes: CollectionProperty(type=AnimatorPackTake, name="Takes", description="What was retargeted", **SAVED_LIST)


class AnimatorBoneMap(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of these settings", default=1, **SAVED)
    roles: CollectionProperty(type=AnimatorBoneRole, name="Parts", description="A bone for each part", **SAVED_LIST)
    packs: CollectionProperty(type=AnimatorPack, name="Packs", description="The skeletons of added files", **SAVED_LIST)
    active_pack: IntProperty(name="Pack", description="The pack being edited", min=0, **SAVED)
    always: BoolProperty(name="Always Retarget", description="Use the Bone Map even where the names match", **SAVED)
    show_fingers: BoolProperty(name="Fingers", description="Also list the fingers", **SAVED)


CLASSES = (AnimatorBoneRole, AnimatorPackTake, AnimatorPack, AnimatorBoneMap)


def bone_map_of(rig: Object) -> AnimatorBoneMap:
    return rig.blender_animator_bone_map  # type: ignore[attr-defined]


def require_known_bone_map(rig: Object) -> None:
    require_version(bone_map_of(rig).version, VERSION, f"The Bone Map of '{rig.name}'")


def names_in(owner: Any) -> dict[str, str]:
    """The bone of each role that has one. `owner` is a Bone Map or a pack."""
    return {row.role: row.bone for row in owner.roles if row.bone and row.role in ROLES}


def set_names(owner: Any, names: Mapping[str, str]) -> None:
    rows = {row.role for row in owner.roles}
    for role in (role for role in ROLES if role not in rows):
        owner.roles.add().role = role
    for row in owner.roles:
        row.bone = names.get(row.role, "")


@persistent
def stamp_bone_maps(*_: object) -> None:
    """Call before saving."""
    for obj in bpy.data.objects:
        stamp_version(obj, "blender_animator_bone_map", VERSION)
