"""Reads what the real shaders compute. Import it only once Blender is loaded."""

from dataclasses import replace
from functools import cache

import gpu
import numpy as np

from blender_animator.model.errors import Report
from blender_animator.preview.device import BlenderDevice
from blender_animator.preview.offscreen import drawn_offscreen
from blender_animator.render.bindings import crowd_shader
from blender_animator.render.camera import Camera, view_from
from blender_animator.render.renderer import CrowdRenderer, Look
from blender_animator.runtime.evaluate import skin_of

from .figures import placed, skinned

_WIDTH = 512

# The vertex shader runs as it is. Only then is its vertex sent to a pixel of its own, to be read.
_AFTER = f"""
void main()
{{
  skin_vertex();
  int pixel = (u_base + gl_InstanceID) * u_vertices + gl_VertexID;
  vec2 place = (vec2(pixel % {_WIDTH}, pixel / {_WIDTH}) + 0.5) / vec2({_WIDTH}, u_rows);
  gl_Position = vec4(place * 2.0 - 1.0, 0.0, 1.0);
  gl_PointSize = 1.0;
}}
"""


@cache
def _probe(varying):
    real = crowd_shader(False, False, False)
    return replace(
        real,
        vertex=real.vertex.replace("void main()", "void skin_vertex()") + _AFTER,
        fragment=f"void main() {{ out_color = vec4({varying}, 1.0); }}",
        constants=dict.fromkeys(("u_first", "u_base", "u_vertices", "u_rows"), "int"),
        textures=("palette",),
        blocks=("view",),
    )


class ProbingDevice(BlenderDevice):
    """Draws the vertices of one batch as pixels, in the order in which the renderer sends instances."""

    def batch(self, attributes, triangles):
        layout = gpu.types.GPUVertFormat()
        for name, values in attributes.items():
            layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
        vertices = gpu.types.GPUVertBuf(layout, len(values))
        for name, values in attributes.items():
            vertices.attr_fill(name, values)
        return gpu.types.GPUBatch(type="POINTS", buf=vertices)

    def draw(self, shader, batch, bindings, instances):
        if batch is self.wanted:
            super().draw(_probe(self.varying), batch, {**bindings, **self.sizes, "u_base": self.done}, instances)
            self.done += instances


@cache
def probing_device():
    return ProbingDevice()


def flat_camera(half_width, height=64, backward=(0, -1, 0), centre=(0, 0, 0)):
    """Orthographic, square, and as deep as it is wide."""
    view = view_from(np.array(centre, float), np.array(backward, float))
    return Camera(view, np.diag([1 / half_width, 1 / half_width, -1 / half_width, 1]), height)


def read_vertices(character, crowd, varying="v_position"):
    """For each material, its welded mesh and the vertex shader's results, shape (instances, vertices, 3)."""
    device, count = probing_device(), len(crowd.positions)
    renderer, results = CrowdRenderer(device, character, Report()), []
    for part in renderer.levels[0]:
        vertices = len(part.mesh.positions)
        rows = -(-count * vertices // _WIDTH)
        device.wanted, device.varying, device.done = part.batch, varying, 0
        device.sizes = {"u_vertices": vertices, "u_rows": rows}
        # All are equally tall in an orthographic view, so they keep their order.
        pixels = drawn_offscreen((_WIDTH, rows), lambda: renderer.draw(crowd, flat_camera(1e5), Look()))
        values = pixels[::-1].reshape(-1, 4)[: count * vertices]
        assert values[:, 3].all(), "some vertices weren't drawn"
        results.append((part.mesh, values[:, :3].reshape(count, vertices, 3)))
    return results


def worst_error(character, crowd, skin=None):
    """Metres between the shader's vertices and those of `skin`, which defaults to the numpy evaluator's."""
    skin = skin_of(crowd.clips, crowd.samples, np.arange(len(crowd.positions))) if skin is None else skin
    return max(
        np.abs(read - placed(skinned(mesh, skin), crowd.positions, crowd.headings)).max()
        for mesh, read in read_vertices(character, crowd)
    )
