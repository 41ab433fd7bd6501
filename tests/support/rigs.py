"""A small keyed character to start from, and the means to change it."""

import math

import bpy  # it makes Blender's other modules importable

# isort: split
import addon_utils
import bmesh
import numpy as np
from mathutils import Euler, Matrix, Vector

from blender_animator.scene.versions import assign_action, fcurves_of, new_fcurve

BONES = {  # head, tail, parent
    "hips": ((0, 0, 0.8), (0, 0.02, 1.1), None),
    "spine": ((0, 0.02, 1.1), (0.02, 0, 1.5), "hips"),
    "arm": ((0.1, 0, 1.45), (0.45, 0.06, 1.4), "spine"),
    "hand": ((0.45, 0.06, 1.4), (0.8, 0, 1.35), "arm"),
    "leg": ((0.1, 0, 0.8), (0.1, -0.05, 0.4), "hips"),
    "shin": ((0.1, -0.05, 0.4), (0.1, 0, 0.05), "leg"),
}


def add_object(name, data=None, parent=None, **attributes):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = parent
    return changed(obj, **attributes)


def changed(item, **attributes):
    for name, value in attributes.items():
        setattr(item, name, value)
    return item


def activate(obj):
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)


def add_bones(rig, bones, deform=True):
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    edited = rig.data.edit_bones
    for name, (head, tail, parent) in bones.items():
        changed(edited.new(name), head=head, tail=tail, roll=0.3, use_deform=deform, parent=edited.get(parent or ""))
    bpy.ops.object.mode_set(mode="OBJECT")


def edit_bone(rig, name, /, parent=..., **attributes):
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    if parent is not ...:
        attributes["parent"] = rig.data.edit_bones.get(parent or "")
    changed(rig.data.edit_bones[name], **attributes)
    bpy.ops.object.mode_set(mode="OBJECT")


def boxes(name, centres, size=0.12):
    """Mesh data of a skewed box at each centre, so that no turn or mirror maps it onto itself."""
    made = bmesh.new()
    made.loops.layers.uv.new("UVMap")
    skew = Matrix(((1, 0.2, 0, 0), (0, 0.7, 0.1, 0), (0, 0, 1.3, 0), (0, 0, 0, 1)))
    for centre in centres:
        bmesh.ops.create_cube(made, size=size, matrix=Matrix.Translation(centre) @ skew, calc_uvs=True)
    mesh = bpy.data.meshes.new(name)
    made.to_mesh(mesh)
    made.free()
    return mesh


def add_skin(rig, name="Body", offset=(0, 0, 0)):
    """A box on each deform bone, weighted to it and in part to its parent."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    body = add_object(
        name, boxes(name, [(bone.head_local + bone.tail_local) / 2 + Vector(offset) for bone in bones]), rig
    )
    groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in bones}
    for index, bone in enumerate(bones):
        corners = list(range(8 * index, 8 * index + 8))
        groups[bone.name].add(corners, 1, "REPLACE")
        if bone.parent and bone.parent.name in groups:
            groups[bone.name].add(corners[:3], 0.6, "REPLACE")
            groups[bone.parent.name].add(corners[:3], 0.4, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def add_prop(rig, bone, name="Prop", **attributes):
    prop = add_object(name, boxes(name, [(0, 0.1, 0)]), rig, location=(0.1, 0.05, 0.2), rotation_euler=(0.4, 0.2, 1))
    return changed(prop, parent_type="BONE" if bone else "OBJECT", parent_bone=bone or "", **attributes)


def key(action, owner, path, keys, bone=None, **attributes):
    """`keys` maps frames to values or to tuples. Replaces earlier curves; `attributes` are set on each key."""
    if bone:
        path = owner.pose.bones[bone].path_from_id() + ("" if path.startswith("[") else ".") + path
    known = {(curve.data_path, curve.array_index): curve for curve in fcurves_of(action, owner)}
    curves = []
    for index, values in enumerate(np.array(list(keys.values()), float).reshape(len(keys), -1).T):
        curve = known.get((path, index)) or new_fcurve(action, owner, path, index, bone or "")
        curve.keyframe_points.clear()
        for frame, value in zip(keys, values, strict=True):
            changed(curve.keyframe_points.insert(frame, value), **attributes)
        curve.update()
        curves.append(curve)
    return curves


def turn(x, y=0.0, z=0.0):
    return tuple(Euler((x, y, z)).to_quaternion())


def add_action(rig, name, bones=None, frames=(1, 4, 7)):
    """An action with a fake user that turns `bones`, or all of them, and moves the first."""
    action = changed(bpy.data.actions.new(name), use_fake_user=True)
    random = np.random.default_rng(list(name.encode()))
    bones = list(BONES if bones is None else bones)
    for bone in bones:
        key(action, rig, "rotation_quaternion", {f: turn(*random.uniform(-0.8, 0.8, 3)) for f in frames}, bone)
    for bone in bones[:1]:
        key(action, rig, "location", {f: random.uniform(-0.2, 0.2, 3) for f in frames}, bone)
    return action


def animate(obj, path, keys):
    """Give another object an action of its own."""
    action = bpy.data.actions.new(f"{obj.name} moves")
    key(action, obj, path, keys)
    assign_action(obj, action)
    return action


class Puppet:
    """A rig with a skinned body, playing its one action."""

    def __init__(self, name="Rig", action="Move"):
        self.rig = add_object(name, bpy.data.armatures.new(name))
        add_bones(self.rig, BONES)
        self.body = add_skin(self.rig)
        self.action = add_action(self.rig, action)
        assign_action(self.rig, self.action)
        self.settings = self.rig.blender_animator

    def key(self, bone, path, keys, **attributes):
        return key(self.action, self.rig, path, keys, bone, **attributes)

    def constrain(self, bone, kind, subtarget=None, **attributes):
        constraint = self.rig.pose.bones[bone].constraints.new(kind)
        if subtarget:
            changed(constraint, target=self.rig, subtarget=subtarget)
        return changed(constraint, **attributes)

    def add_control(self, name, head, parent=None):
        """A keyed bone that doesn't deform."""
        add_bones(self.rig, {name: (head, Vector(head) + Vector((0, 0.2, 0.05)), parent)}, deform=False)
        self.key(name, "location", {1: (0, 0, 0), 4: (0.1, -0.1, 0.2), 7: (-0.15, 0.1, 0.1)})
        self.key(name, "rotation_quaternion", {1: turn(0), 7: turn(0.5, 0.3, math.pi / 5)})
        return name


def add_material(obj, name, **inputs):
    """A Principled material in a new slot. Input names have underscores for spaces."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    for socket, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[socket.replace("_", " ")].default_value = value
    obj.data.materials.append(material)
    return material


def add_image(material, socket, pixels, name="Skin"):
    """A generated image of `pixels` (height, width, 4), bottom row first, on an input of the Principled node."""
    height, width, _ = np.shape(pixels)
    image = bpy.data.images.new(name, width, height, alpha=True)
    image.pixels = np.ravel(pixels).tolist()
    tree = material.node_tree
    node = changed(tree.nodes.new("ShaderNodeTexImage"), image=image)
    source = node.outputs["Color"]
    if socket == "Normal":
        between = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(source, between.inputs["Color"])
        source = between.outputs[0]
    tree.links.new(source, tree.nodes["Principled BSDF"].inputs[socket])
    return node


def add_rigify_human():
    """A generated Rigify human with a box on each deform bone. Its metarig stays in the scene, as it usually does."""
    addon_utils.enable("rigify", default_set=True)
    try:
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        addon_utils.disable("rigify", default_set=True)
    rig = bpy.data.objects["rig"]
    return rig, add_skin(rig)
