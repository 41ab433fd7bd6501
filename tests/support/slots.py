"""Actions with a slot for each owner, and playing them by hand, with none of the exporter's code."""

import bpy
import numpy as np
from mathutils import Matrix

from blender_animator.model.clip_table import skin_matrices

from .deformation import distance, skinned_points
from .rigs import add_bones, add_object, add_skin, turn


def slot(name, owner, curves, slot_name=None):
    """Key `curves`, {path: {frame: values}}, in a new slot of the action, and play it. Gives what `play` takes."""
    action = bpy.data.actions.get(name) or bpy.data.actions.new(name)
    action.use_fake_user = True
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    made = action.slots.new(owner.id_type, slot_name or owner.name)
    bag = action.layers[0].strips[0].channelbag(made, ensure=True)
    for path, keys in curves.items():
        for index, values in enumerate(np.reshape(list(keys.values()), (len(keys), -1)).T):
            curve = bag.fcurves.new(path, index=index)
            for frame, value in zip(keys, values, strict=True):
                curve.keyframe_points.insert(frame, value)
    play((owner, made))
    return owner, made


def bend(bone, angle, first=1, last=5):
    return {f'pose.bones["{bone}"].rotation_quaternion': {first: turn(0), last: turn(angle, angle / 2)}}


def play(*roles):
    """Each role is an owner and its slot, or None to rest it."""
    for owner, chosen in roles:
        data = owner.animation_data_create()
        data.action = chosen and chosen.id_data
        if chosen:
            data.action_slot = chosen
        for bone in owner.pose.bones if getattr(owner, "pose", None) else ():
            bone.matrix_basis = Matrix()


def add_strip(rig, name, action, start=1, **attributes):
    track = rig.animation_data.nla_tracks.new()
    strip = track.strips.new(name, start, action)
    strip.name = name
    for attribute, value in attributes.items():
        setattr(strip, attribute, value)
    return strip


def add_bow(name="Bow", parent=None, bone="hand"):
    """A small skinned rig, which hangs from a bone if given a parent."""
    rig = add_object(f"{name}Rig", bpy.data.armatures.new(name), parent, rotation_euler=(0.3, 0, 1), scale=(0.5,) * 3)
    if parent:
        rig.parent_type, rig.parent_bone = "BONE", bone
    add_bones(rig, {"grip": ((0, 0, 0), (0, 0, 0.4), None), "limb": ((0, 0, 0.4), (0, 0.1, 0.8), "grip")})
    add_skin(rig, name)
    return rig


def drawn_points(without=()):
    """Every vertex of every mesh and instance that Blender draws now."""
    points = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == "MESH" and each.object.original.name not in without:
            points += [each.matrix_world @ vertex.co for vertex in each.object.data.vertices]
    return np.array(points)


def clip_error(character, name, frames=None, without=()):
    """Metres between the clip and what the scene plays now. `frames` start at 1 unless given."""
    clip = next(clip for clip in character.clips if clip.name == name)
    frames, worst = range(1, clip.frames + 1) if frames is None else frames, 0
    for frame, skin in zip(frames, skin_matrices(character.skeleton, clip.keys), strict=True):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        worst = max(worst, distance(skinned_points(character, skin), drawn_points(without)))
    return worst


def parents(character):
    names = character.skeleton.names
    return {
        name: names[above] if above >= 0 else None
        for name, above in zip(names, character.skeleton.parents, strict=True)
    }
