"""Drawing with no window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import bpy
import numpy as np

from ..model.arrays import Floats
from ..model.errors import AnimatorError
from ..scene.chatter import without_driver_probing
from .gpu import gpu


@cache
def start_gpu() -> None:
    """Give the gpu module a context, which Blender makes by itself only for a window."""
    if not bpy.app.background:
        return
    try:
        with without_driver_probing():
            getattr(gpu, "init", _render_something)()
        gpu.capabilities.max_texture_size_get()
    except (SystemError, RuntimeError) as error:
        raise AnimatorError(
            f"Blender can't draw on this machine ({error}). Update the graphics driver; "
            "on Linux with no GPU, install Mesa: libegl1, libegl-mesa0 and libgl1-mesa-dri."
        ) from error


def _render_something() -> None:
    scene = bpy.data.scenes.new("GPU Start")
    lens = bpy.data.cameras.new("GPU Start")
    scene.camera = camera = bpy.data.objects.new("GPU Start", lens)
    images = set(bpy.data.images)
    try:
        scene.render.engine = "BLENDER_WORKBENCH"  # type: ignore[assignment]
        scene.render.resolution_x = scene.render.resolution_y = 8
        scene.display.render_aa = "OFF"
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove([scene, camera, lens, *(set(bpy.data.images) - images)])


@contextmanager
def depth_tested() -> Iterator[None]:
    """Solid, two-sided drawing against what is already there."""
    test, mask, blend = gpu.state.depth_test_get(), gpu.state.depth_mask_get(), gpu.state.blend_get()
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    gpu.state.blend_set("NONE")
    gpu.state.face_culling_set("NONE")
    try:
        yield
    finally:
        gpu.state.depth_test_set(test)
        gpu.state.depth_mask_set(mask)
        gpu.state.blend_set(blend)


def drawn_offscreen(size: tuple[int, int], draw: Callable[[], object]) -> Floats:
    """What `draw` draws on a clear background: float32 (height, width, 4), top row first."""
    width, height = size
    target = gpu.types.GPUOffScreen(width, height, format="RGBA32F")
    pixels = np.empty(height * width * 4, np.float32)
    try:
        with target.bind(), depth_tested():
            frame = gpu.state.active_framebuffer_get()
            frame.clear(color=(0.0, 0.0, 0.0, 0.0), depth=1.0)
            draw()
            # Reading into our own array avoids the wrong strides that Blender 4 gives its buffers.
            frame.read_color(0, 0, width, height, 4, 0, "FLOAT", data=gpu.types.Buffer("FLOAT", pixels.size, pixels))
    finally:
        target.free()
    return pixels.reshape(height, width, 4)[::-1]
