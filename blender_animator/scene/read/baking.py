"""Bakes what a material's nodes give with Cycles, in a scene of its own that is gone afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...model.arrays import Bools, Floats
from ..chatter import quietly
from ..columns import column
from .images import pixels_of
from .placement import Placement
from .shading import Constants, Found, Input, source_of, surface_of, upstream
from .unlit import CLEAR, alpha_input, color_input, constants_of, is_shader

_NAME = ".Blender Animator"
_MARGIN = 8  # pixels round each island
_FAINTEST = 1e-3  # alpha: rounds to 0, but keeps the colour under it


def can_bake() -> bool:
    return hasattr(bpy.context.scene, "cycles")


class Canvas:
    """A mesh to bake on, with a UV map for the result."""

    def __init__(self, mesh: Any, trash: list[Any], source: bpy.types.Mesh, is_square: bool) -> None:
        self._mesh, self._trash, self._source, self._is_square = mesh, trash, source, is_square
        self._layer = self._mesh.uv_layers.new(name=_NAME, do_init=False)
        if self._layer is None:
            raise RuntimeError("the mesh has no room for another UV map")

    def lay_out(self, faces: Bools, uvs: Floats | None, size: int) -> Floats:
        """Give these faces `uvs`, or a new layout, and keep the others off the image. Returns shape (loops, 2)."""
        mesh = self._mesh
        if uvs is None:
            mesh.uv_layers.active = self._layer
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.reveal()
            bpy.ops.mesh.select_mode(type="FACE")
            bpy.ops.mesh.select_all(action="DESELECT")
            bpy.ops.object.mode_set(mode="OBJECT")
            mesh.polygons.foreach_set("select", faces)
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=2 / size, correct_aspect=False)
            bpy.ops.object.mode_set(mode="OBJECT")
            uvs = column(mesh.uv_layers[_NAME].uv, "vector", 2)
        own = faces.repeat(column(mesh.polygons, "loop_total", dtype=np.int32))
        mesh.uv_layers[_NAME].uv.foreach_set("vector", np.where(own[:, None], uvs, -1).astype(np.float32).ravel())
        return uvs

    def unlit(self, material: bpy.types.Material, size: tuple[int, int], is_opaque: bool) -> Floats:
        """Linear colour and alpha, shape (height, width, 4), bottom row first."""
        color = self._baked(self._glowing(material, colored=True), size)
        alpha = np.ones_like(color) if is_opaque else self._baked(self._glowing(material, colored=False), size)
        return np.dstack([color / np.maximum(alpha, 1e-12), alpha[..., 0].clip(0, 1)])

    def resampled(self, image: bpy.types.Image, placement: Placement, size: tuple[int, int]) -> Floats:
        """An image in the new layout, linear, shape (height, width, 3). It spoils the canvas for `unlit`."""
        uvs = placement.uvs(self._source).astype(np.float32)
        self._mesh.uv_layers[placement.uv_map].uv.foreach_set("vector", uvs.ravel())
        material = bpy.data.materials.new(_NAME)
        self._trash.append(material)
        if material.node_tree is None:
            material.use_nodes = True
        tree: Any = material.node_tree
        uv_map, texture = tree.nodes.new("ShaderNodeUVMap"), tree.nodes.new("ShaderNodeTexImage")
        uv_map.uv_map, texture.image = placement.uv_map, image
        tree.links.new(uv_map.outputs[0], texture.inputs[0])
        tree.links.new(texture.outputs[0], tree.get_output_node("CYCLES").inputs[0])
        return self._baked(material, size)

    def _glowing(self, material: bpy.types.Material, colored: bool) -> bpy.types.Material:
        """A copy that emits its colour, or else white, times its alpha."""
        copy = material.copy()
        self._trash.append(copy)
        tree: Any = copy.node_tree
        self._own_groups(tree)
        surface = surface_of(copy)
        assert surface
        _emit(surface, colored, constants_of(surface, self._source), self._is_square)
        output = tree.nodes.new("ShaderNodeOutputMaterial")  # alone: no displacement, and none for another renderer
        _feed(output.inputs[0], surface)
        for node in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node != output]:
            tree.nodes.remove(node)
        return copy

    def _baked(self, material: bpy.types.Material, size: tuple[int, int]) -> Floats:
        image = bpy.data.images.new(_NAME, *size, float_buffer=True, is_data=True)
        self._trash.append(image)
        nodes: Any = material.node_tree.nodes
        target = nodes.new("ShaderNodeTexImage")
        nodes.active, target.image, target.select = target, image, True
        self._mesh.materials.clear()
        self._mesh.materials.append(material)
        margin = 0 if self._is_square else _MARGIN
        with quietly():
            bpy.ops.object.bake(type="EMIT", uv_layer=_NAME, margin=margin, margin_type="EXTEND", use_clear=True)
        return pixels_of(image)[..., :3]

    def _own_groups(self, tree: Any) -> None:
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree:
                node.node_tree = node.node_tree.copy()
                self._trash.append(node.node_tree)
                self._own_groups(node.node_tree)


@contextmanager
def canvas(mesh: bpy.types.Mesh, world: Matrix | None) -> Iterator[Canvas]:
    """A copy of the mesh at `world`. With none it is a square, on which each of the material's images lies once."""
    scene: Any = bpy.data.scenes.new(_NAME)
    copy = bpy.data.meshes.new(_NAME) if world is None else mesh.copy()
    obj = bpy.data.objects.new(_NAME, copy)
    trash = [scene, obj, copy]
    try:
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
        scene.collection.objects.link(obj)
        layer = scene.view_layers[0]
        layer.update()
        layer.objects.active = obj
        obj.select_set(True, view_layer=layer)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        if world is None:
            copy.from_pydata(np.pad(corners, ((0, 0), (0, 1))).tolist(), [], [range(4)])
        else:
            obj.matrix_world = world
        made = Canvas(copy, trash, mesh, is_square=world is None)
        chosen: Any = dict.fromkeys(("object", "active_object", "edit_object"), obj)
        chosen |= {"selected_objects": [obj], "selected_editable_objects": [obj]}
        with bpy.context.temp_override(scene=scene, view_layer=layer, **chosen):
            if world is None:
                made.lay_out(np.ones(1, bool), corners, 1)
            yield made
    finally:
        bpy.data.batch_remove(trash)


def _emit(surface: Input, colored: bool, constants: Constants, is_square: bool) -> None:
    """Make each shader glow instead. Light counts as white and full."""
    for output, value in constants.items():
        node = output.id_data.nodes.new("ShaderNodeRGB")
        node.outputs[0].default_value = (*value, 1)
        _reroute(output, node.outputs[0])
    nodes = list(upstream(surface))
    for found in nodes:
        tree, node = found.node.id_data, found.node
        if node.type == "SHADERTORGB":
            shader = next(filter(is_shader, upstream(found.input("Shader"))), None)
            lit = tree.nodes.new("ShaderNodeGamma")  # it passes a colour on
            lit.inputs[0].default_value = (1, 1, 1, 1)
            _feed(lit.inputs[0], color_input(shader) if shader and shader.groups == found.groups else None)
            _reroute(node.outputs[0], lit.outputs[0])
        elif node.type == "TEX_IMAGE" and is_square:
            _unlink(node.inputs["Vector"])
        elif node.type == "MIX_SHADER":
            sides = (source_of(Input(socket, found.groups)) for socket in node.inputs[1:])
            if any(isinstance(side, Found) and side.node.type in CLEAR for side in sides):
                _clamp(node.inputs[0], Input(node.inputs[0]), 1 - _FAINTEST)
    for found in filter(is_shader, nodes):
        glow = found.node.id_data.nodes.new("ShaderNodeEmission")
        glow.inputs[0].default_value, glow.inputs[1].default_value = (1, 1, 1, 1), found.node.type not in CLEAR
        _feed(glow.inputs[0], color_input(found) if colored else None)
        if alpha := alpha_input(found):
            _clamp(glow.inputs[1], alpha, 1)
        _reroute(found.node.outputs[0], glow.outputs[0])


def _feed(socket: Any, like: Input | None) -> None:
    """Give an input what another in its tree has."""
    if like is None or like.socket is None:
        return
    if links := [link for link in like.socket.links if not link.is_muted]:
        socket.id_data.links.new(links[0].from_socket, socket)
    elif socket.type == "RGBA":
        socket.default_value = (*np.resize(like.socket.default_value, 3).tolist(), 1)
    else:
        socket.default_value = like.socket.default_value


def _clamp(socket: Any, like: Input, most: float) -> None:
    clamp = socket.id_data.nodes.new("ShaderNodeClamp")
    clamp.inputs[1].default_value, clamp.inputs[2].default_value = _FAINTEST, most
    _feed(clamp.inputs[0], like)
    socket.id_data.links.new(clamp.outputs[0], socket)


def _reroute(old: Any, new: Any) -> None:
    for socket in [link.to_socket for link in old.links if not link.is_muted]:
        old.id_data.links.new(new, socket)


def _unlink(socket: Any) -> None:
    for link in socket.links:
        socket.id_data.links.remove(link)
