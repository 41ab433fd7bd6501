"""Keeps textures in place on a crowd. Blender would lay them out over each posed mesh, so that they swim."""

from typing import Any

import bpy

from ...marks import CROWD_PART, CROWD_VERSION

GENERATED, OBJECT = "crowd_generated", "crowd_object"  # attributes that stand in for Texture Coordinate's outputs
_READ_UVS = ("TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY", "TEX_IES", "TEX_WHITE_NOISE", "TEX_POINTDENSITY")


def for_crowd(material: Any) -> Any:
    """The material itself, unless it reads Generated or Object coordinates; then a copy that reads attributes."""
    if not (material and _swims(material.node_tree)):
        return material
    copy = _copy_of(material)
    _pin(copy.node_tree)
    return copy


def _copy_of(item: Any) -> Any:
    copy = item.copy()
    copy.use_fake_user, copy[CROWD_PART] = False, CROWD_VERSION
    return copy


def _readers(tree: Any) -> list[tuple[bpy.types.NodeSocket, str]]:
    """Each input that gets such coordinates, and its attribute."""
    textures = (node for node in tree.nodes if node.type.startswith("TEX_") and node.type not in _READ_UVS)
    found = [(it, GENERATED) for node in textures if (it := node.inputs.get("Vector")) and not it.is_linked]
    for link in (link for link in tree.links if link.from_node.type == "TEX_COORD" and not link.is_muted):
        if link.from_socket.identifier == "Generated":
            found.append((link.to_socket, GENERATED))
        elif link.from_socket.identifier == "Object" and not link.from_node.object:
            found.append((link.to_socket, OBJECT))
    return found


def _swims(tree: Any) -> bool:
    return bool(tree and (_readers(tree) or any(_swims(node.node_tree) for node in tree.nodes if node.type == "GROUP")))


def _pin(tree: Any) -> None:
    for socket, name in _readers(tree):
        attribute = tree.nodes.new("ShaderNodeAttribute")
        attribute.attribute_name, attribute.location = name, (socket.node.location.x - 200, socket.node.location.y)
        tree.links.new(attribute.outputs["Vector"], socket)
    for node in [node for node in tree.nodes if node.type == "GROUP" and _swims(node.node_tree)]:
        node.node_tree = _copy_of(node.node_tree)
        _pin(node.node_tree)
