"""The scene's frame rate."""

import bpy


def scene_rate() -> float:
    """Frames a second."""
    render = bpy.context.scene.render
    return render.fps / render.fps_base
