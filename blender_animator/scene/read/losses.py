"""Warns of what Blender shows but four weights on plain bones can't."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ...model.errors import Report
from ...model.names import listed
from ..properties.export import settings_of
from ..properties.hidden_model import drawn_or_hidden
from ..properties.relations import BOUND, influencing, reached
from ..properties.rigs import drawn_of, followers_of
from ..properties.units import ignores_unit_scale, scene_unit
from ..properties.visibility import is_shown, never_renders
from ..versions import playing_fcurves
from .borrowed_weights import donor_of
from .carriers import moves_by_itself
from .parts import Part
from .weights import armature_modifiers, skin_of

_DRAWN = ("CURVE", "CURVES", "FONT", "META", "SURFACE")
_SIMULATED = ("CLOTH", "SOFT_BODY", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "OCEAN", "DYNAMIC_PAINT")
_FOLLOWING = ("HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "CURVE", "SHRINKWRAP", "WARP")
_SHAPELESS = ("ARMATURE", "COLLISION", "PARTICLE_SYSTEM", "TRIANGULATE", "UV_PROJECT", "UV_WARP")


def warn_of_model(root: Object, report: Report) -> None:
    for obj in followers_of(root):
        if obj.type in _DRAWN and settings_of(obj).export_mesh and not never_renders(obj):
            report.warn(f"'{obj.name}' is not a mesh, so it is left out. Object > Convert > Mesh makes it one.")
    _warn_of_unseen(root, report)
    if ignores_unit_scale(root):
        report.warn(
            f"'{root.name}' keeps its size, so the scene's Unit Scale of {scene_unit():g} is ignored. To make a metre, "
            "as Blender shows it, 100 engine units, turn on Use Unit Scale (--scene-units) and set Scale to 1."
        )
    render = bpy.context.scene.render
    if root.type == "ARMATURE" and render.frame_map_old != render.frame_map_new:
        report.warn("The scene's Time Stretching is ignored: clips play their actions at the scene's frame rate.")


def _warn_of_unseen(root: Object, report: Report) -> None:
    drawn = drawn_or_hidden(root)
    unseen = [obj for obj in drawn_of(root, left_out=True) if obj not in drawn and settings_of(obj).export_mesh]
    if not unseen:
        return
    # Cages, cutters and bone shapes are hidden because they only serve something else.
    tools = {*influencing(drawn), *(it.custom_shape for obj in bpy.data.objects if obj.pose for it in obj.pose.bones)}
    unseen = [obj for obj in unseen if obj not in tools and (obj.type != "MESH" or obj.data.polygons or obj.modifiers)]  # type: ignore[union-attr]
    for obj in unseen:
        if is_shown(obj):
            report.note(f"'{obj.name}' is disabled in renders, so it is left out.")
        else:
            report.warn(f"'{obj.name}' is hidden, so it is left out. Show it to export it, or untick it under Meshes.")


def warn_of_mesh(part: Part, root: Object, weighted: Iterable[str | None], report: Report) -> None:
    """`weighted` names the bones that move its vertices."""
    obj, rig = part.source, part.weights.armature
    warn_of_instances(part, report)
    if obj.type != "MESH":
        return
    bones = rig.data.bones if rig else {}  # type: ignore[union-attr]
    if bendy := [name for name in weighted if name and bones[name].bbone_segments > 1]:
        report.warn(
            f"'{obj.name}' is deformed by bendy bones of '{rig.name}' ({listed(bendy)}). They are exported straight, "
            "so the mesh won't curve along them."
        )
    if skin := skin_of(obj, root):
        _warn_of_armatures(obj, skin, report)
    _warn_of_modifiers(obj, root, part.has_instances, report)
    if (keys := obj.data.shape_keys) and not keys.use_relative and keys.animation_data:  # type: ignore[union-attr]
        report.warn(f"'{obj.name}' has absolute shape keys, so it keeps one shape. Make them Relative to export them.")


def warn_of_instances(part: Part, report: Report) -> None:
    obj = part.source
    if not part.instanced:
        return
    if part.weights.armature:
        report.warn(
            f"The instances on '{obj.name}' get the weights of the places where they stand. They turn and bend with "
            "those bones, which may differ from how Blender places them."
        )
    inside = reached(
        [obj],
        lambda it: (
            it.instance_collection.all_objects if it.instance_type == "COLLECTION" and it.instance_collection else ()
        ),
    )
    if moving := [each.name for each in inside[1:] if moves_by_itself(each) or (each.pose and each.animation_data)]:
        report.warn(
            f"'{obj.name}' instances a collection, so what moves inside it keeps one pose: {listed(moving)}. "
            "Make a library override of it, or use Object > Apply > Make Instances Real."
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


def _warn_of_modifiers(obj: Object, rig: Object, has_instances: bool, report: Report) -> None:
    after, donor = obj.parent_type == "ARMATURE", donor_of(obj, rig)
    keyed = [curve.data_path for curve in playing_fcurves(obj.animation_data)]
    keyed += [curve.data_path for curve in obj.animation_data.drivers] if obj.animation_data else []
    for modifier in obj.modifiers:
        if not modifier.show_viewport or (has_instances and modifier.type == "NODES" and after):
            continue
        animated = any(path.startswith(modifier.path_from_id()) for path in keyed)
        if after and modifier.type not in _SHAPELESS:
            report.warn(
                f"'{obj.name}' has the modifier '{modifier.name}' after its Armature. It is applied to the rest pose "
                "instead, so the bent mesh will differ. Move it above the Armature to see the result."
            )
        elif modifier.type in BOUND and donor not in (None, obj):
            report.warn(
                f"'{obj.name}' follows '{donor.name}' through the modifier '{modifier.name}', so it gets that mesh's "
                "weights. They come close to the modifier's result, but don't equal it."
            )
        elif animated or modifier.type in _SIMULATED + _FOLLOWING:
            report.warn(f"'{obj.name}': the modifier '{modifier.name}' is applied once, so it won't move in the game.")
        after |= modifier.type == "ARMATURE"
