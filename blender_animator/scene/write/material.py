"""Engine materials as Principled BSDF node trees."""

import hashlib
from typing import Any, cast

import bpy
import numpy as np

from ...model.errors import Report
from ...model.mesh import Color, Image, Material
from ...model.srgb import to_linear
from .. import marks
from .state import blender_name

_DIGEST = "animator_digest"


def build_material(material: Material, report: Report) -> bpy.types.Material:
    made = bpy.data.materials.new(blender_name(material.name, "Material"))
    marks.keep_name(made, material.name)
    fill_material(made, material, report)
    return made


def fill_material(target: bpy.types.Material, material: Material, report: Report) -> None:
    """Replace the target's nodes. A map that can't be loaded is left out, so the colour shows instead of pink."""
    if target.node_tree is None:
        target.use_nodes = True
    tree = target.node_tree
    tree.nodes.clear()
    shader, output = tree.nodes.new("ShaderNodeBsdfPrincipled"), tree.nodes.new("ShaderNodeOutputMaterial")
    output.location = (300, 0)
    tree.links.new(shader.outputs[0], output.inputs[0])
    target[marks.COLORS] = [
        float(x) for x in (*material.ambient, *material.diffuse, *material.specular, *material.emissive)
    ]
    maps = {slot: getattr(material, slot) for slot in ("diffuse_map", "specular_map", "normal_map")}
    target.pop(marks.MISSING_MAPS, None)
    if missing := {slot: image.name for slot, image in maps.items() if image and image.data is None}:
        target[marks.MISSING_MAPS] = missing
    target.diffuse_color = _linear(material.diffuse)

    inputs: Any = shader.inputs  # the stubs don't know which kind of socket each is
    inputs["Roughness"].default_value = target.roughness = (2 / (max(material.specular[3], 0) + 2)) ** 0.25
    inputs["Emission Color"].default_value = _linear(material.emissive)
    inputs["Emission Strength"].default_value = 1
    if normal := _texture(tree, material.normal_map, -600, report, is_data=True):
        bump = tree.nodes.new("ShaderNodeNormalMap")
        bump.location = (-250, -600)
        tree.links.new(normal.outputs["Color"], bump.inputs["Color"])
        tree.links.new(bump.outputs["Normal"], inputs["Normal"])
    _tint(tree, inputs["Specular Tint"], material.specular, _texture(tree, material.specular_map, -300, report))
    diffuse = _texture(tree, material.diffuse_map, 0, report)
    _tint(tree, inputs["Base Color"], material.diffuse, diffuse)
    tree.nodes.active = diffuse or shader  # Solid view shows the active image


def _linear(color: Color) -> tuple[float, ...]:
    return (*to_linear(np.array(color[:3])).tolist(), 1.0)


def _tint(tree: bpy.types.NodeTree, socket: Any, color: Color, texture: bpy.types.Node | None) -> None:
    """Feed `socket` the colour times the texture."""
    socket.default_value = _linear(color)
    if texture is None:
        return
    source = texture.outputs["Color"]
    if tuple(color[:3]) != (1, 1, 1):
        mix: Any = tree.nodes.new("ShaderNodeMix")
        mix.data_type, mix.blend_type, mix.location = "RGBA", "MULTIPLY", (-250, texture.location.y)
        sockets = {each.identifier: each for each in (*mix.inputs, *mix.outputs)}
        sockets["Factor_Float"].default_value = 1
        sockets["B_Color"].default_value = _linear(color)
        tree.links.new(source, sockets["A_Color"])
        source = sockets["Result_Color"]
    tree.links.new(source, socket)


def _texture(
    tree: bpy.types.NodeTree, image: Image | None, height: float, report: Report, is_data: bool = False
) -> bpy.types.Node | None:
    loaded = _load(image, is_data, report) if image else None
    if loaded is None:
        return None
    node = cast(bpy.types.ShaderNodeTexImage, tree.nodes.new("ShaderNodeTexImage"))
    node.image, node.location = loaded, (-550, height)
    return node


def _load(image: Image, is_data: bool, report: Report) -> bpy.types.Image | None:
    """The image is packed, so the .blend survives a move, and an export over the files it came from."""
    if not image.data:
        if not any(image.name in warning for warning in report.warnings):
            report.warn(
                f"The texture '{image.name}' was not found. Put it beside the material file and import that again."
            )
        return None
    digest = hashlib.sha256(image.data).hexdigest()
    for known in bpy.data.images:
        if known.get(_DIGEST) == digest and bpy.path.basename(known.filepath_raw) == image.name and not known.is_dirty:
            return known
    made = bpy.data.images.new(blender_name(image.name, "Image"), 1, 1)
    made.pack(data=image.data, data_len=len(image.data))
    made.source, made.filepath_raw = "FILE", image.path or f"//{image.name}"
    made[_DIGEST] = digest
    if is_data:
        made.colorspace_settings.is_data = True
    if not made.size[0]:
        bpy.data.images.remove(made)
        report.warn(
            f"Blender can't read the texture '{image.name}'. Save it as PNG and import the material file again."
        )
        return None
    return made
