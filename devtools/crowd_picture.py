"""Renders the sample's crowd for the manual: `python -m devtools.crowd_picture`."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

import blender_animator

from . import ROOT

Point = tuple[float, float, float]


def main() -> None:
    ops: Any = bpy.ops
    ops.wm.read_factory_settings(use_empty=True)
    blender_animator.register()
    ops.blender_animator.add_sample()
    rig: Any = bpy.context.object
    scene: Any = bpy.context.scene
    settings = rig.blender_animator_preview
    settings.count, settings.layout, settings.vary_heading, scene.frame_end = 300, "SCATTER", 1, 72
    ops.blender_animator.wander()
    ops.blender_animator.crowd_to_scene()
    for mesh in rig.children:
        mesh.hide_render = True
        _vary_hue(mesh.material_slots[0].material)
    scene.frame_set(70)
    render_crowd(ROOT / "docs/images/rendered-crowd.jpg", (0, -19, 4.2), (0, -7, 0.2), (1120, 560), samples=12)


def _vary_hue(material: Any) -> None:
    nodes, links = material.node_tree.nodes, material.node_tree.links
    color = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    random, hue = nodes.new("ShaderNodeAttribute"), nodes.new("ShaderNodeHueSaturation")
    random.attribute_type, random.attribute_name = "INSTANCER", "character_random"
    hue.inputs["Color"].default_value = color.default_value
    for link in color.links:
        links.new(link.from_socket, hue.inputs["Color"])
    links.new(random.outputs["Fac"], hue.inputs["Hue"])
    links.new(hue.outputs[0], color)


def render_crowd(path: Path, eye: Point, target: Point, size: tuple[int, int], samples: int) -> None:
    """In Cycles with motion blur, on a floor under a sun."""
    scene: Any = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=2000)
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, -0.9))
    bpy.context.object.data.energy = 3  # type: ignore[union-attr]
    bpy.ops.object.camera_add(location=eye, rotation=(Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler())
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("Sky")
    scene.camera.data.lens, scene.world.use_nodes = 35, True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.25, 0.33, 0.45, 1)
    render = scene.render
    render.engine, render.use_motion_blur, scene.cycles.samples = "CYCLES", True, samples
    render.resolution_x, render.resolution_y = size
    render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
