"""Draws an export with its own skinning shader, and boxes. The world is in metres with Z up. MIT licence."""

import io
from collections.abc import Sequence
from pathlib import Path

import moderngl
import numpy as np
from engine_files import read_meshes, read_transforms
from numpy.typing import ArrayLike
from PIL import Image

MAX_INSTANCES = 200  # in one draw, as in skinning.glsl
FROM_ENGINE = np.array([[0.01, 0, 0, 0], [0, 0, 0.01, 0], [0, 0.01, 0, 0], [0, 0, 0, 1]])  # Y up, centimetres

LIT_SHADER = """#version 330 core
uniform sampler2D DiffuseMap;
uniform vec3 Colour;
in vec3 worldPosition;
in vec2 surfaceUv;
out vec4 pixel;
void main() {
    vec3 facet = normalize(cross(dFdx(worldPosition), dFdy(worldPosition)));
    float light = 0.7 + 0.4 * dot(facet, vec3(0.36, -0.48, 0.8));
    pixel = vec4(texture(DiffuseMap, surfaceUv).rgb * Colour * light, 1.0);
}"""

BOX_SHADER = """#version 330 core
uniform mat4 ViewProjection, World;
out vec3 worldPosition;
out vec2 surfaceUv;
void main() {
    vec3 corner = vec3(ivec3(0x287a, 0x02af, 0x31e3) >> gl_VertexID & 1) - 0.5; // a cube, as one strip of 14
    worldPosition = (World * vec4(corner, 1.0)).xyz;
    surfaceUv = worldPosition.xy / 4.0;
    gl_Position = ViewProjection * vec4(worldPosition, 1.0);
}"""


class Renderer:
    def __init__(self, context: moderngl.Context, model: Path, materials: Sequence) -> None:
        self.context = context
        self.skinning = context.program((model / "skinning.glsl").read_text(), LIT_SHADER)
        self.skinning["Transforms"] = 1
        size, texels = read_transforms(model / f"{model.name}.dds")
        self.transforms = context.texture_array(size, 4, texels, dtype="f4")
        self.transforms.filter = moderngl.NEAREST, moderngl.NEAREST
        self.records = context.buffer(reserve=80 * MAX_INSTANCES, dynamic=True)
        self.worlds = context.buffer(reserve=64 * MAX_INSTANCES, dynamic=True)

        self.parts = []
        named = {material.name: material for material in materials}
        for name, vertices, indices in read_meshes(model / f"{model.name}.mesh"):
            layout = [
                (context.buffer(vertices), "3f 2f 24x 4f 4f", "position", "uv", "bones", "weights"),
                (self.worlds, "16f/i", "world"),
            ]
            image = Image.open(io.BytesIO(named[name].diffuse_map.data)).convert("RGBA")
            triangles = context.vertex_array(self.skinning, layout, context.buffer(indices))
            self.parts.append((triangles, context.texture(image.size, 4, image.tobytes()), named[name].diffuse[:3]))

        self.box = context.vertex_array(context.program(BOX_SHADER, LIT_SHADER), [])
        self.chequer = context.texture((2, 2), 4, bytes([255] * 4 + [230] * 8 + [255] * 4))
        self.chequer.filter = moderngl.NEAREST, moderngl.NEAREST

    def begin(self, look_at: np.ndarray) -> None:
        self.context.enable(moderngl.DEPTH_TEST)
        self.context.clear(0.68, 0.8, 0.92)
        width, height = self.context.viewport[2:]
        camera = upload(view_projection(look_at, max(height, 1) / max(width, 1)))
        self.skinning["ViewProjection"].write(camera)
        self.box.program["ViewProjection"].write(camera)

    def draw_characters(self, positions: np.ndarray, headings: np.ndarray, records: np.ndarray) -> None:
        worlds = np.tile(np.eye(4), (len(positions), 1, 1))
        worlds[:, 0, 0] = worlds[:, 1, 1] = np.cos(headings)
        worlds[:, 1, 0], worlds[:, 0, 1] = np.sin(headings), -np.sin(headings)
        worlds[:, :3, 3] = positions
        self.transforms.use(1)
        self.records.bind_to_uniform_block(self.skinning["Animation"].binding)
        for first in range(0, len(worlds), MAX_INSTANCES):
            these = slice(first, first + MAX_INSTANCES)
            self.records.write(records[these].tobytes())
            self.worlds.write(upload(worlds[these] @ FROM_ENGINE))
            for triangles, texture, colour in self.parts:
                texture.use(0)
                self.skinning["Colour"] = colour
                triangles.render(instances=len(records[these]))

    def draw_box(self, world: np.ndarray, colour: tuple[float, float, float]) -> None:
        self.chequer.use(0)
        self.box.program["World"].write(upload(world))
        self.box.program["Colour"] = colour
        self.box.render(moderngl.TRIANGLE_STRIP, vertices=14)


def box(centre: ArrayLike, size: ArrayLike) -> np.ndarray:
    """The matrix that puts a unit cube there."""
    matrix = np.diag([*size, 1.0])
    matrix[:3, 3] = centre
    return matrix


def view_projection(target: np.ndarray, height_over_width: float) -> np.ndarray:
    """A camera south of the target and above it."""
    sin, cos = np.sin(0.4), np.cos(0.4)
    view = np.array([[1, 0, 0, 0], [0, sin, cos, -1], [0, -cos, sin, -8], [0, 0, 0, 1]])
    zoom, near = 2.8, 0.2
    projection = np.array([[zoom * height_over_width, 0, 0, 0], [0, zoom, 0, 0], [0, 0, -1, -2 * near], [0, 0, -1, 0]])
    return projection @ view @ box(-target, (1, 1, 1))


def upload(matrices: np.ndarray) -> bytes:
    """GLSL wants a column after a column."""
    return matrices.swapaxes(-1, -2).astype("f4").tobytes()
