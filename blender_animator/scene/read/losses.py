"""Warns of what Blender shows but four weights on plain bones can't."""

from collections.abc import Iterable
from itertools import takewhile

import bpy
from bpy.types import Object

from ...model.errors import Report
from ...model.names import listed
from ..properties.export import settings_of
from ..properties.rigs import ancestors_of, followers_of
from ..versions import all_channels, playing_fcurves
from .weights import armature_modifiers

_DRAWN = ("CURVE", "CURVES", "FONT", "META", "SURFACE")
_SIMULATED = ("CLOTH", "SOFT_BODY", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "OCEAN", "DYNAMIC_PAINT")
_FOLLOWING = ("HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "CURVE", "SHRINKWRAP", "WARP")
_SHAPELESS = ("ARMATURE", "COLLISION", "PARTICLE_SYSTEM", "TRIANGULATE", "UV_PROJECT", "UV_WARP")


def warn_of_model(root: Object, report: Report) -> None:
    for obj in followers_of(root):
        if not settings_of(obj).export_mesh:
            continue
        if obj.type in _DRAWN:
            report.warn(f"'{obj.name}' is not a mesh, so it is left out. Object > Convert > Mesh makes it one.")
        if obj.instance_type != "NONE" and (obj.type == "MESH" or obj.instance_collection):
            report.warn(f"The instances of '{obj.name}' are left out. Object > Apply > Make Instances Real adds them.")
    render = bpy.context.scene.render
    if root.type == "ARMATURE" and render.frame_map_old != render.frame_map_new:
        report.warn("The scene's Time Stretching is ignored: clips play their actions at the scene's frame rate.")


def warn_of_mesh(obj: Object, rig: Object, weighted: Iterable[str | None], report: Report) -> None:
    """`weighted` names the bones that move its vertices."""
    bones = rig.data.bones  # type: ignore[union-attr]
    if bendy := [name for name in weighted if name and bones[name].bbone_segments > 1]:
        report.warn(
            f"'{obj.name}' is deformed by bendy bones of '{rig.name}' ({listed(bendy)}). They are exported straight, "
            "so the mesh won't curve along them."
        )
    _warn_of_armatures(obj, rig, report)
    _warn_of_modifiers(obj, rig, report)
    if _has_animated_shapes(obj):
        report.warn(f"'{obj.name}' has animated shape keys. Clips hold only bones, so it keeps one shape.")


def warn_of_own_action(obj: Object, rig: Object, report: Report) -> None:
    for link in takewhile(lambda link: link != rig, (obj, *ancestors_of(obj))):
        data = link.animation_data
        if data and data.action and link not in ancestors_of(rig):
            report.warn(
                f"'{link.name}' has an action of its own, '{data.action.name}', which plays the same in every clip. "
                "To move it differently in each, parent it to a bone and key that."
            )


def _warn_of_armatures(obj: Object, rig: Object, report: Report) -> None:
    modifiers = armature_modifiers(obj)
    by_parent = obj.parent == rig and obj.parent_type == "ARMATURE"
    if len(modifiers) + by_parent > 1 or any(modifier.object != rig for modifier in modifiers):
        report.warn(
            f"'{obj.name}' is deformed by a second armature or Armature modifier. Only '{rig.name}' moves it, once."
        )
    if any(modifier.use_deform_preserve_volume for modifier in modifiers):
        report.warn(
            f"'{obj.name}' uses Preserve Volume. Engines skin linearly, so its joints will be thinner when bent."
        )
    multiplied = any(bone.use_envelope_multiply for bone in rig.data.bones)  # type: ignore[union-attr]
    if (modifiers and multiplied) or any(modifier.use_bone_envelopes for modifier in modifiers):
        report.warn(
            f"'{obj.name}' uses bone envelopes. Only vertex groups are exported, so what envelopes move will differ. "
            "Parent it With Envelope Weights."
        )


def _warn_of_modifiers(obj: Object, rig: Object, report: Report) -> None:
    after = obj.parent == rig and obj.parent_type == "ARMATURE"
    keyed = [curve.data_path for curve in playing_fcurves(obj.animation_data)]
    keyed += [curve.data_path for curve in obj.animation_data.drivers] if obj.animation_data else []
    for modifier in obj.modifiers:
        if not modifier.show_viewport:
            continue
        animated = any(path.startswith(modifier.path_from_id()) for path in keyed)
        if after and modifier.type not in _SHAPELESS:
            report.warn(
                f"'{obj.name}' has the modifier '{modifier.name}' after its Armature. It is applied to the rest pose "
                "instead, so the bent mesh will differ. Move it above the Armature to see the result."
            )
        elif animated or modifier.type in _SIMULATED + _FOLLOWING:
            report.warn(f"'{obj.name}': the modifier '{modifier.name}' is applied once, so it won't move in the game.")
        after |= modifier.type == "ARMATURE"


def _has_animated_shapes(obj: Object) -> bool:
    keys = obj.data.shape_keys  # type: ignore[union-attr]
    data = keys.animation_data if keys else None
    if data and (data.action or data.drivers or data.nla_tracks):
        return True
    paths = {block.path_from_id("value") for block in keys.key_blocks} if keys else set()
    curves = (c for action in bpy.data.actions for channels in all_channels(action) for c in channels.fcurves[:1])
    return bool(paths) and any(curve.data_path in paths for curve in curves)
