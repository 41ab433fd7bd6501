"""The renderer's device on moderngl, for machines where Blender can't run beside the GPU."""

import io
import sys
from collections.abc import Callable, Mapping

import moderngl
import numpy as np
from PIL import Image as Picture

from blender_animator.model.arrays import Floats, Ints
from blender_animator.model.mesh import Image
from blender_animator.render.bindings import ATTRIBUTES, BLOCKS, COLOR_OUTPUT, GROUP, RESULT_IMAGE, Shader
from blender_animator.render.device import Bindings, Map

_SRGB8_ALPHA8 = 0x8C43
_IMAGE_AND_TEXTURE_BARRIERS = 0x20 | 0x08  # those that Blender sets after a dispatch


class Batch:
    def __init__(self, buffers: dict[str, moderngl.Buffer], indices: moderngl.Buffer) -> None:
        self.buffers, self.indices = buffers, indices
        self.arrays: dict[Shader, moderngl.VertexArray] = {}


class ModernglDevice:
    """As in Blender, each table is a new texture: nothing here takes a shortcut that the add-on hasn't got."""

    def __init__(self) -> None:
        options = {"backend": "egl"} if sys.platform == "linux" else {}
        self.context = moderngl.create_standalone_context(require=430, **options)
        self.context.gc_mode = "auto"
        self.name = self.context.info["GL_RENDERER"] + ", moderngl"
        self.max_side = self.context.info["GL_MAX_TEXTURE_SIZE"]
        self.max_layers = self.context.info["GL_MAX_ARRAY_TEXTURE_LAYERS"]
        self._programs: dict[Shader, moderngl.Program | moderngl.ComputeShader] = {}
        self._frames: dict[tuple[int, int], moderngl.Framebuffer] = {}

    def frame(self, size: tuple[int, int], draw: Callable[[], object]) -> moderngl.Framebuffer:
        """Clear a half-float target, as the viewport's is, draw, and wait until the GPU has finished."""
        if size not in self._frames:
            color = self.context.texture(size, 4, dtype="f2")
            self._frames[size] = self.context.framebuffer(color, self.context.depth_renderbuffer(size))
        self._frames[size].use()
        self._frames[size].clear()
        self.context.enable_only(moderngl.DEPTH_TEST)
        self.context.depth_func = "<="
        draw()
        self.context.finish()
        return self._frames[size]

    def picture(self, size: tuple[int, int], draw: Callable[[], object]) -> Floats:
        """Linear (height, width, 4), top row first."""
        data = self.frame(size, draw).read(components=4, dtype="f4")
        return np.frombuffer(data, np.float32).reshape(size[1], size[0], 4)[::-1]

    def table(self, texels: Floats) -> moderngl.TextureArray:
        texture = self.context.texture_array(texels.shape[2::-1], 4, texels, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture

    def target(self, width: int, height: int) -> moderngl.Texture:
        texture = self.context.texture((width, height), 4, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture

    def white(self) -> moderngl.Texture:
        return self.context.texture((1, 1), 4, b"\xff" * 4)

    def map(self, image: Image, *, color: bool) -> Map:
        pixels = np.array(Picture.open(io.BytesIO(image.data)).convert("RGBA"))[::-1].copy()
        texture = self.context.texture(pixels.shape[1::-1], 4, pixels, internal_format=_SRGB8_ALPHA8 if color else None)
        texture.build_mipmaps()
        return Map(texture, color and bool(pixels[..., 3].min() < 255))

    def block(self, values: Floats) -> moderngl.Buffer:
        return self.context.buffer(values.tobytes())

    def batch(self, attributes: Mapping[str, Floats], triangles: Ints) -> Batch:
        buffers = {name: self.context.buffer(values) for name, values in attributes.items()}
        return Batch(buffers, self.context.buffer(triangles))

    def dispatch(self, shader: Shader, bindings: Bindings, groups: tuple[int, int]) -> None:
        bindings[RESULT_IMAGE].bind_to_image(0, read=False, write=True)
        self._bound(shader, bindings).run(*groups)
        self.context.memory_barrier(_IMAGE_AND_TEXTURE_BARRIERS)

    def draw(self, shader: Shader, batch: Batch, bindings: Bindings, instances: int) -> None:
        program = self._bound(shader, bindings)
        if shader not in batch.arrays:
            used = [name for name in shader.attributes if program.get(name, None) is not None]
            content = [(batch.buffers[name], f"{ATTRIBUTES[name]}f", name) for name in used]
            batch.arrays[shader] = self.context.vertex_array(program, content, batch.indices)
        batch.arrays[shader].render(instances=instances)

    def _bound(self, shader: Shader, bindings: Bindings) -> moderngl.Program | moderngl.ComputeShader:
        if shader not in self._programs:
            self._programs[shader] = self._compiled(shader)
        program = self._programs[shader]
        for name in shader.constants:
            if program.get(name, None) is not None:
                program[name].value = bindings[name]
        for slot, name in enumerate((*shader.tables, *shader.textures)):
            bindings[name].use(slot)
        for slot, name in enumerate(shader.blocks):
            bindings[name].bind_to_uniform_block(slot)
        return program

    def _compiled(self, shader: Shader) -> moderngl.Program | moderngl.ComputeShader:
        shared = ["#version 430", *(f"#define {name} 1" for name in shader.defines)]
        shared += [f"uniform {kind} {name};" for name, kind in shader.constants.items()]
        for slot, name in enumerate((*shader.tables, *shader.textures)):
            shared.append(f"layout(binding={slot}) uniform sampler2D{'Array' * (name in shader.tables)} {name};")
        for slot, name in enumerate(shader.blocks):
            shared.append("layout(std140, binding={}) uniform {} {{ {} }} {};".format(slot, *BLOCKS[name], name))
        if shader.compute:
            shared.append("layout(local_size_x={}, local_size_y={}) in;".format(*GROUP))
            shared.append(f"layout(rgba32f, binding=0) writeonly uniform image2D {RESULT_IMAGE};")
            return self.context.compute_shader("\n".join([*shared, shader.compute]))
        vertex = [f"in vec{ATTRIBUTES[name]} {name};" for name in shader.attributes]
        vertex += [f"out {kind} {name};" for name, kind in shader.varyings.items()]
        fragment = [f"in {kind} {name};" for name, kind in shader.varyings.items()] + [f"out vec4 {COLOR_OUTPUT};"]
        return self.context.program(
            "\n".join([*shared, *vertex, shader.vertex]), "\n".join([*shared, *fragment, shader.fragment])
        )
