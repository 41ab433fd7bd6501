"""A small rig with a graph, in the open Blender. Works inside a window too."""

import math

import bpy

from blender_animator.model.graph import (
    ClipMotion,
    Condition,
    Event,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.nodes.build import build_tree
from blender_animator.scene.versions import new_fcurve

GRAPH = Graph(
    (
        Layer(
            "base",
            "Base",
            (
                State("a", "Sway", ClipMotion("Sway", (Event(0.5, "Post::Creak"),))),
                State("b", "Bow", ClipMotion("Bow")),
            ),
            (Transition("t", "a", "b", (Condition("go"),), has_exit_time=False, duration=0.2),),
            "a",
        ),
    ),
    (
        Parameter("go", "Go", ParameterKind.BOOL),
        Parameter("pace", "Pace", ParameterKind.FLOAT, 0.5),
        Parameter("kind", "Kind", ParameterKind.INT),
        Parameter("hit", "Hit", ParameterKind.TRIGGER),
    ),
)


def add_post(name="Post", location=(0, 0, 0), color=(0.8, 0.05, 0.05, 1), graph=GRAPH):
    """A post 2 m tall on two bones. In Sway its top leans a little; in Bow it lies toward +X."""
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    low, high = rig.data.edit_bones.new(f"{name}Low"), rig.data.edit_bones.new(f"{name}High")
    low.tail, high.head, high.tail, high.parent = (0, 0, 1), (0, 0, 1), (0, 0, 2), low
    bpy.ops.object.mode_set(mode="OBJECT")

    corners = [(x, y, z) for z in (0, 1, 2) for x, y in ((-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2))]
    sides = [(ring + i, ring + (i + 1) % 4, ring + 4 + (i + 1) % 4, ring + 4 + i) for ring in (0, 4) for i in range(4)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], [*sides, (8, 9, 10, 11)])
    material = bpy.data.materials.new(name)
    material.diffuse_color = color
    if material.node_tree:
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
    mesh.materials.append(material)
    body = bpy.data.objects.new(f"{name} Body", mesh)
    bpy.context.scene.collection.objects.link(body)
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.vertex_groups.new(name=f"{name}Low").add(range(8), 1, "REPLACE")
    body.vertex_groups.new(name=f"{name}High").add(range(8, 12), 1, "REPLACE")

    actions = {"Sway": add_lean(rig, "Sway", 0, -0.1), "Bow": add_lean(rig, "Bow", -math.pi / 2, -math.pi / 2)}
    if graph:
        rig.blender_animator.graph = build_tree(graph, actions, name)
    rig.location = location
    bpy.context.view_layer.update()
    return rig


def add_lean(rig, name, start, end):
    """An action of one second, in which the upper bone turns between two angles."""
    bone = rig.pose.bones[1]
    bone.rotation_mode = "XYZ"
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    curve = new_fcurve(action, rig, bone.path_from_id("rotation_euler"), 2, bone.name)
    curve.keyframe_points.insert(1, start)
    curve.keyframe_points.insert(25, end)
    return action
