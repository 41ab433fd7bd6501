"""Files may animate any node, but a clip holds only bones. This moves the motion of nodes onto bones."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...model.errors import Report
from ...model.skeleton import Skeleton, invert
from ..properties.rigs import ancestors_of
from ..read.carriers import bones_behind
from ..write.action import build_action
from ..write.armature import armature_skeleton
from ..write.state import blender_name, data_of, editing_bones
from .importers import Loaded, sample_takes


def bake_nodes(rig: Object, props: Sequence[Object], loaded: Loaded, report: Report) -> dict[str, Action]:
    """An action for each take that moves the bones as the whole file did. Each of `props` gets a bone to hang from."""
    takes = sample_takes(rig, loaded.takes_of(rig, *props), props)
    source = takes[0].skeleton
    world = source.bind[0]
    given = _hang_from_bones(rig, props, invert(world) @ source.bind[len(source) - len(props) :])
    sampled = [*source.names[: len(source) - len(props)], *given]

    bones = armature_skeleton(rig)
    order = [sampled.index(name, 1) for name in bones.names]
    skeleton = Skeleton(bones.names, bones.parents, world @ bones.bind)
    onto_bones = invert(source.bind[order]) @ skeleton.bind
    clips = (replace(take, skeleton=skeleton, joints=take.joints[:, order] @ onto_bones).clip() for take in takes)
    return {clip.name: build_action(rig, skeleton, clip, world, report) for clip in clips}


def _hang_from_bones(rig: Object, props: Sequence[Object], places: np.ndarray) -> list[str]:
    """`places` (props, 4, 4) are at rest in the armature's space. Returns the new bones' names."""
    bpy.context.view_layer.update()
    with editing_bones(rig) as bones:
        made = {prop: bones.new(blender_name(prop.name, "Bone")) for prop in props}
        size = max(max(prop.dimensions[:]) for prop in props) / rig.matrix_world.median_scale if props else 0
        for (prop, bone), place in zip(made.items(), places, strict=True):
            location, rotation, _ = Matrix(place.tolist()).decompose()
            bone.tail = (0, max(0.25 * size, 1e-3 * location.length) or 0.1, 0)
            bone.matrix = Matrix.LocRotScale(location, rotation, None)
            above = [made[obj] for obj in ancestors_of(prop) if obj in made]
            bone.parent = next(iter(above + [bones[name] for name in bones_behind(prop, rig)]), None)
        names = [bone.name for bone in made.values()]
    for prop, name, place in zip(props, names, places, strict=True):
        holder = data_of(rig).bones[name]
        tail = holder.matrix_local @ Matrix.Translation((0, holder.length, 0))
        prop.animation_data_clear()
        prop.parent, prop.parent_type, prop.parent_bone = rig, "BONE", name
        prop.matrix_basis, prop.matrix_parent_inverse = Matrix(), tail.inverted() @ Matrix(place.tolist())
    return names
