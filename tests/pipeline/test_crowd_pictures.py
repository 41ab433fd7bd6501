"""A crowd as Cycles renders it, against the rig itself."""

import math

import bpy
import numpy as np
import pytest

from blender_animator.scene.versions import assign_action
from tests.support.previewed import add_lean, add_post

SIZE, APART = 48, 4.0


@pytest.fixture
def rig(blender):
    """Its top swings fast. Its crowd starts in step with it."""
    rig, scene = add_post(graph=None), bpy.context.scene
    bpy.data.batch_remove(bpy.data.actions[:])
    assign_action(rig, add_lean(rig, "Swing", 0, -10))
    settings, scene.frame_end = rig.blender_animator_preview, 10
    settings.vary_phase, settings.vary_speed, settings.spacing = 0, 0, APART
    bpy.ops.object.camera_add(rotation=(math.pi / 2, 0, 0))
    scene.camera, bpy.context.view_layer.objects.active = bpy.context.object, rig
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2.6
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.image_settings.file_format = "OPEN_EXR"
    return rig


def glow(build):
    """The post gives off the colour that `build(tree)` returns."""
    material = bpy.data.materials["Post"]
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    tree.links.new(build(tree), tree.nodes["Material Output"].inputs["Surface"])


def picture(x, tmp_path):
    scene = bpy.context.scene
    scene.camera.location, scene.render.filepath = (x + 0.3, -3, 1), str(tmp_path / "frame.exr")
    scene.frame_set(7)
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    return np.array(image.pixels).reshape(SIZE, SIZE, 4)[..., :3]


def grouped_checker(tree):
    group = bpy.data.node_groups.new("Pattern", "ShaderNodeTree")
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    checker, node = group.nodes.new("ShaderNodeTexChecker"), tree.nodes.new("ShaderNodeGroup")
    checker.inputs["Scale"].default_value, node.node_tree = 3.3, group
    group.links.new(checker.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    return node.outputs[0]


def test_motion_blur_and_generated_coordinates_are_as_on_the_rig(rig, tmp_path):
    glow(grouped_checker)
    bpy.ops.blender_animator.crowd_to_scene()
    counts = len(bpy.data.materials), len(bpy.data.node_groups)
    bpy.ops.blender_animator.crowd_to_scene()
    render = bpy.context.scene.render
    sharp = picture(APART, tmp_path)
    render.use_motion_blur, render.motion_blur_shutter = True, 1
    ours, native = picture(APART, tmp_path), picture(0, tmp_path)

    assert np.abs(ours - native).sum() < 0.25 * np.abs(sharp - native).sum()
    assert (len(bpy.data.materials), len(bpy.data.node_groups)) == counts
    assert len(bpy.data.node_groups["Pattern"].nodes) == 2


@pytest.mark.parametrize("name", ["character_index", "character_random"])
def test_a_material_reads_each_characters_own_value_from_a_shared_mesh(rig, tmp_path, name):
    def attribute(tree):
        node = tree.nodes.new("ShaderNodeAttribute")
        node.attribute_type, node.attribute_name = "INSTANCER", name
        return node.outputs["Fac"]

    glow(attribute)
    rig.blender_animator_preview.count, rig.blender_animator_crowd.share_meshes = 4, True
    bpy.ops.blender_animator.crowd_to_scene()
    values = [it.value for it in bpy.data.objects["Post Crowd"].data.attributes[name].data]

    assert len(set(values)) == 4
    assert [picture(x, tmp_path)[16, 18, 0] for x in (APART, -APART)] == pytest.approx(values[:2], abs=0.01)
