"""The viewport's own device, with the frames that the crowd benchmark times."""

from collections.abc import Callable

import bpy

from blender_animator.model.arrays import Floats
from blender_animator.preview.device import BlenderDevice
from blender_animator.preview.gpu import gpu
from blender_animator.preview.offscreen import depth_tested, drawn_offscreen, start_gpu


class FramedBlenderDevice(BlenderDevice):
    def __init__(self) -> None:
        start_gpu()
        super().__init__()
        self.name = f"{gpu.platform.renderer_get()}, Blender {bpy.app.version_string}"
        self._frames: dict[tuple[int, int], gpu.types.GPUOffScreen] = {}

    def frame(self, size: tuple[int, int], draw: Callable[[], object]) -> None:
        """Clear a half-float target, as the viewport's is, draw, and wait until the GPU has finished."""
        if size not in self._frames:
            self._frames[size] = gpu.types.GPUOffScreen(*size, format="RGBA16F")
        with self._frames[size].bind(), depth_tested():
            frame = gpu.state.active_framebuffer_get()
            frame.clear(color=(0.0, 0.0, 0.0, 0.0), depth=1.0)
            draw()
            frame.read_color(0, 0, 1, 1, 4, 0, "FLOAT")  # the gpu module has no other way to wait

    def picture(self, size: tuple[int, int], draw: Callable[[], object]) -> Floats:
        return drawn_offscreen(size, draw)
