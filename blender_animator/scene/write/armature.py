"""A skeleton as a Blender armature."""

import json
from collections import defaultdict

import bpy
import numpy as np

from ...model.arrays import Bools, Floats
from ...model.character import Character
from ...model.skeleton import Skeleton
from .. import marks
from ..columns import matrices
from .layout import lay_out, pivots_of, scene_nodes_of, weight_centres
from .state import blender_name, data_of, editing_bones, new_object


def build_armature(character: Character, fold_pivots: bool = False) -> bpy.types.Object:
    """Blender's rest bones hold no scale, so each bone remembers the way from itself to its bind matrix."""
    skeleton = character.skeleton
    rig = new_object(character.name, bpy.data.armatures.new(blender_name(character.name, "Armature")))
    marks.keep_name(rig, character.name)
    rig.show_in_front = True
    rig.data[marks.VERSION_KEY] = marks.VERSION

    pivots, weighted = pivots_of(skeleton), weight_centres(character)[0] > 0
    folded = pivots & ~weighted & fold_pivots
    if folded.any():
        whole = {"names": skeleton.names, "parents": skeleton.parents.tolist(), "bind": skeleton.bind.tolist()}
        rig.data[marks.UNFOLDED] = json.dumps(whole)

    nodes = scene_nodes_of(skeleton, weighted)
    for index, name in _add_bones(rig, character, folded).items():
        bone = data_of(rig).bones[name]
        bone[marks.FILE_ORDER] = index
        marks.keep_name(bone, skeleton.names[index])
        set_bind(bone, skeleton.bind[index])
        group = "Pivots" if pivots[index] else "Scene Nodes" if nodes[index] else "Bones"
        bone_collection(rig, group, visible=group == "Bones").assign(bone)
    return rig


def _add_bones(rig: bpy.types.Object, character: Character, folded: Bools) -> dict[int, str]:
    """Returns the name that Blender gave each bone."""
    skeleton = character.skeleton
    rotations, lengths = lay_out(character)
    with editing_bones(rig) as bones:
        # Names that fit go first, so that a shortened one can't take theirs.
        order = sorted(np.flatnonzero(~folded).tolist(), key=lambda index: len(skeleton.names[index].encode()) > 63)
        made = {index: bones.new(blender_name(skeleton.names[index], "Bone")) for index in order}
        for index, bone in made.items():
            head = skeleton.bind[index, :3, 3]
            bone.head, bone.tail = head.tolist(), (head + rotations[index, :, 1] * lengths[index]).tolist()
            bone.align_roll(rotations[index, :, 2])
            parent = int(skeleton.parents[index])
            while parent >= 0 and folded[parent]:
                parent = int(skeleton.parents[parent])
            bone.parent = made.get(parent)
        return {index: bone.name for index, bone in made.items()}


def set_bind(bone: bpy.types.Bone, bind: Floats) -> None:
    """`bind` is the engine's matrix in the armature's space, shape (4, 4)."""
    bone[marks.BIND_OFFSET] = np.linalg.solve(np.array(bone.matrix_local, float), bind).ravel().tolist()


def rest_matrices(rig: bpy.types.Object) -> Floats:
    """Of `data_of(rig).bones`, in the armature's space, shape (bones, 4, 4)."""
    return matrices(data_of(rig).bones, "matrix_local").astype(float)


def bind_matrices(rig: bpy.types.Object) -> Floats:
    """Like `rest_matrices`, with the engine's scale and axes where a bone remembers them."""
    plain = np.eye(4).tobytes()
    offsets = b"".join([bone.get(marks.BIND_OFFSET, plain) for bone in data_of(rig).bones])
    return rest_matrices(rig) @ np.frombuffer(offsets).reshape(-1, 4, 4)


def bone_collection(rig: bpy.types.Object, name: str, visible: bool) -> bpy.types.BoneCollection:
    collection: bpy.types.BoneCollection | None = data_of(rig).collections_all.get(name)
    if collection is None:
        collection = data_of(rig).collections.new(name)
        collection.is_visible = visible
    return collection


def bones_for(rig: bpy.types.Object, skeleton: Skeleton) -> list[bpy.types.Bone | None]:
    """The rig's bone for each of the skeleton's, where it has one. Bones that share a name pair up in order."""
    by_name: dict[str, list[bpy.types.Bone]] = defaultdict(list)
    for bone in data_of(rig).bones:
        if not marks.has(bone, marks.HELPER):
            by_name[marks.engine_name(bone)].append(bone)
    for namesakes in by_name.values():
        if len(namesakes) > 1:
            namesakes.sort(key=lambda bone: bone.get(marks.FILE_ORDER, 0))
    return [by_name[name].pop(0) if by_name[name] else None for name in skeleton.names]


def file_skeleton(rig: bpy.types.Object) -> Skeleton | None:
    """The skeleton that an imported rig's clips animate, in the armature's space. None for a rig made in Blender."""
    if not marks.has(rig.data, marks.VERSION_KEY):
        return None
    marks.require_known_marks(rig)
    if marks.has(rig.data, marks.UNFOLDED):
        whole = json.loads(rig.data[marks.UNFOLDED])
        return Skeleton(tuple(whole["names"]), np.array(whole["parents"]), np.array(whole["bind"]))
    return armature_skeleton(rig)


def armature_skeleton(rig: bpy.types.Object) -> Skeleton:
    """Every bone but the shear helpers, in the armature's space."""
    every = data_of(rig).bones.values()  # Blender lists parents first
    rows = [row for row, bone in enumerate(every) if not marks.has(bone, marks.HELPER)]
    bones = [every[row] for row in rows]
    places = {bone.name: index for index, bone in enumerate(bones)}
    return Skeleton(
        tuple(marks.engine_name(bone) for bone in bones),
        np.array([nearest_ancestor(bone, places) for bone in bones], int),
        bind_matrices(rig)[rows],
    )


def nearest_ancestor(bone: bpy.types.Bone, places: dict[str, int]) -> int:
    """The place of the first bone above this one whose name is in `places`, or -1."""
    while (bone := bone.parent) is not None:
        if (place := places.get(bone.name)) is not None:
            return place
    return -1
