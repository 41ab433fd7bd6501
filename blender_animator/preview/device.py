"""The renderer's device on Blender's gpu module, which runs on OpenGL, Vulkan or Metal."""

from collections.abc import Mapping

import bpy
import numpy as np
from gpu.types import Buffer, GPUBatch, GPUShader, GPUShaderCreateInfo, GPUTexture, GPUUniformBuf

from ..model.arrays import Floats, Ints
from ..model.mesh import Image
from ..render.bindings import ATTRIBUTES, BLOCKS, COLOR_OUTPUT, GROUP, RESULT_IMAGE, Shader
from ..render.device import Bindings, Map
from .gpu import gpu


class BlenderDevice:
    """Needs a GPU context. Compiled shaders last as long as it does."""

    def __init__(self) -> None:
        self.max_side: int = gpu.capabilities.max_texture_size_get()
        self.max_layers: int = gpu.capabilities.max_texture_layers_get()
        self._programs: dict[Shader, GPUShader] = {}

    def table(self, texels: Floats) -> GPUTexture:
        layers, height, width, _ = texels.shape
        return gpu.types.GPUTexture((width, height), layers=layers, format="RGBA32F", data=_buffer(texels))

    def target(self, width: int, height: int) -> GPUTexture:
        return gpu.types.GPUTexture((width, height), format="RGBA32F")

    def white(self) -> GPUTexture:
        return gpu.types.GPUTexture((1, 1), format="RGBA16F", data=_buffer(np.ones(4, np.float32)))

    def map(self, image: Image, *, color: bool) -> Map | None:
        # Only an image gets mipmaps. The texture outlives it, and the user's file never sees it.
        with bpy.data.temp_data() as scratch:  # type: ignore[attr-defined]
            decoded = scratch.images.new(image.name, 1, 1)
            decoded.pack(data=image.data, data_len=len(image.data))
            decoded.source = "FILE"
            decoded.alpha_mode = "CHANNEL_PACKED"
            if not color:
                decoded.colorspace_settings.is_data = True
            if not decoded.size[0]:
                return None
            return Map(gpu.texture.from_image(decoded), color and _has_alpha(decoded))

    def block(self, values: Floats) -> GPUUniformBuf:
        return gpu.types.GPUUniformBuf(values.tobytes())

    def batch(self, attributes: Mapping[str, Floats], triangles: Ints) -> GPUBatch:
        layout = gpu.types.GPUVertFormat()
        for name, values in attributes.items():
            layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
        vertices = gpu.types.GPUVertBuf(layout, len(values))
        for name, values in attributes.items():
            vertices.attr_fill(name, values)
        return gpu.types.GPUBatch(type="TRIS", buf=vertices, elem=gpu.types.GPUIndexBuf(type="TRIS", seq=triangles))

    def dispatch(self, shader: Shader, bindings: Bindings, groups: tuple[int, int]) -> None:
        program = self.bound(shader, bindings)
        program.image(RESULT_IMAGE, bindings[RESULT_IMAGE])
        gpu.compute.dispatch(program, *groups, 1)

    def draw(self, shader: Shader, batch: GPUBatch, bindings: Bindings, instances: int) -> None:
        batch.draw_instanced(self.bound(shader, bindings), instance_count=instances)
        gpu.shader.unbind()  # Blender 5.2 binds the last shader again after making mipmaps, even a freed one

    def bound(self, shader: Shader, bindings: Bindings) -> GPUShader:
        if shader not in self._programs:
            self._programs[shader] = gpu.shader.create_from_info(_create_info(shader))
        program = self._programs[shader]
        program.bind()
        for name, kind in shader.constants.items():
            (program.uniform_int if kind == "int" else program.uniform_float)(name, bindings[name])
        for name in (*shader.tables, *shader.textures):
            program.uniform_sampler(name, bindings[name])
        for name in shader.blocks:
            program.uniform_block(name, bindings[name])
        return program


def _create_info(shader: Shader) -> GPUShaderCreateInfo:
    info = gpu.types.GPUShaderCreateInfo()
    for name in shader.defines:
        info.define(name, "1")
    for name, kind in shader.constants.items():
        info.push_constant(kind.upper(), name)
    # Metal numbers images and samplers together, so slot 0 is left to the image.
    for slot, name in enumerate((*shader.tables, *shader.textures), start=1):
        info.sampler(slot, "FLOAT_2D_ARRAY" if name in shader.tables else "FLOAT_2D", name)
    if shader.blocks:
        info.typedef_source("".join("struct {} {{ {} }};\n".format(*BLOCKS[name]) for name in shader.blocks))
    for slot, name in enumerate(shader.blocks):
        info.uniform_buf(slot, BLOCKS[name][0], name)
    if shader.compute:
        info.image(0, "RGBA32F", "FLOAT_2D", RESULT_IMAGE, qualifiers={"WRITE"})
        info.local_group_size(*GROUP, 1)
        info.compute_source(shader.compute)
        return info
    for slot, name in enumerate(shader.attributes):
        info.vertex_in(slot, f"VEC{ATTRIBUTES[name]}", name)
    between = gpu.types.GPUStageInterfaceInfo("CrowdInterface")
    for name, kind in shader.varyings.items():
        between.smooth(kind.upper(), name)
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", COLOR_OUTPUT)
    info.vertex_source(shader.vertex)
    info.fragment_source(shader.fragment)
    return info


def _buffer(values: Floats) -> Buffer:
    return gpu.types.Buffer("FLOAT", values.size, values.reshape(-1))


def _has_alpha(image: bpy.types.Image) -> bool:
    if image.channels < 4 or image.depth in (8, 24, 96):
        return False
    pixels = np.empty(4 * image.size[0] * image.size[1], np.float32)
    image.pixels.foreach_get(pixels)  # type: ignore[attr-defined]
    return bool(pixels[3::4].min() < 1)
