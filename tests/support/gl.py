"""Runs the exported shaders on an export's own bytes, and saves what they compute.

A program, because Blender's gpu module and moderngl can't share a process: gl.py LANGUAGE MODEL INPUT.npz OUTPUT.npy
"""

import subprocess
import sys
from pathlib import Path

import moderngl
import numpy as np

from examples.engine_files import read_meshes, read_transforms

_VERTEX = {"position": 3, "uv": 2, "normal": 3, "tangent": 3, "bones": 4, "weights": 4}


def glsl_program(context, model, view_projection):
    outputs = ["gl_Position", "worldPosition", "surfaceUv", "worldNormal", "worldTangent"]
    program = context.program((model / "skinning.glsl").read_text(), varyings=outputs)
    program["ViewProjection"].write(view_projection)
    program["Animation"].binding = 1
    return program, list(_VERTEX), ("16f/i", "world")


def hlsl_program(context, model, view_projection, scratch):
    """HLSL to SPIR-V to GLSL. The registers b0 and b1 become bindings 0 and 1."""
    spirv = scratch / "skinning.spv"
    compile_ = ["glslangValidator", "-D", "-V", "-S", "vert", "-e", "SkinVS", model / "skinning.hlsl", "-o", spirv]
    subprocess.run(compile_, check=True)
    source = subprocess.check_output(["spirv-cross", spirv, "--version", "430", "--no-es"], text=True)
    outputs = ["gl_Position", *(f"_entryPointOutput_{name}" for name in ("position", "uv", "normal", "tangent"))]
    program = context.program(source, varyings=outputs)
    context.buffer(view_projection + bytes(16)).bind_to_uniform_block(0)
    return program, [f"input_{name}" for name in _VERTEX], ("4f 4f 4f 4f/i", *(f"input_world{row}" for row in range(4)))


def main(language, model, given, result):
    """Saves (instances, vertices, 15): clip position 4, then world position 3, uv 2, normal 3 and tangent 3."""
    model, result, given = Path(model), Path(result), np.load(given)
    context = moderngl.create_standalone_context(require=430, **({"backend": "egl"} if sys.platform == "linux" else {}))
    context.simple_framebuffer((1, 1)).use()
    camera, count = given["view_projection"].astype("f4").tobytes(), len(given["worlds"])
    if language == "hlsl":
        program, names, per_instance = hlsl_program(context, model, camera, result.parent)
    else:
        program, names, per_instance = glsl_program(context, model, camera)

    size, texels = read_transforms(model / f"{model.name}.dds")
    transforms = context.texture_array(size, 4, texels, dtype="f4")
    transforms.filter = moderngl.NEAREST, moderngl.NEAREST
    transforms.use(0)
    context.buffer(given["records"].tobytes().ljust(program["Animation"].size, b"\0")).bind_to_uniform_block(1)
    vertices = b"".join(vertices for _, vertices, _ in read_meshes(model / f"{model.name}.mesh"))
    layout = [
        (context.buffer(vertices), " ".join(f"{size}f" for size in _VERTEX.values()), *names),
        (context.buffer(given["worlds"].astype("f4").tobytes()), *per_instance),
    ]
    captured = context.buffer(reserve=count * len(vertices) // 76 * 15 * 4)
    context.vertex_array(program, layout).transform(captured, moderngl.POINTS, len(vertices) // 76, instances=count)
    np.save(result, np.frombuffer(captured.read(), "f4").reshape(count, -1, 15))


if __name__ == "__main__":
    main(*sys.argv[1:])
