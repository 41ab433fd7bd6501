"""GPU memory. Mesa's software renderer keeps it in the process, where it can be measured."""

import gc
import os
from pathlib import Path

import pytest

from blender_animator.model.errors import Report

_STATUS = Path("/proc/self/statm")
pytestmark = pytest.mark.skipif(not _STATUS.exists(), reason="reads Linux's count of a process's memory")


def megabytes():
    return int(_STATUS.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


@pytest.fixture
def show(gpu_ready, blender):
    """Starts a textured crowd and draws some frames as the viewport would. With the collector off, a cycle leaks."""
    from blender_animator.preview import playback as previews
    from blender_animator.preview.device import BlenderDevice
    from blender_animator.preview.offscreen import drawn_offscreen
    from tests.support.previewed import add_post
    from tests.support.read_back import flat_camera

    rig, device = add_post(), BlenderDevice()
    rig.blender_animator_preview.count = 1000
    material = blender.data.materials["Post"]
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = blender.data.images.new("Paint", 400, 400)
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs[0])

    def show(frames):
        """Returns how much the memory grew after the first tenth of the frames."""
        playback, view = previews.start(rig, Report()), previews.view_of(rig)
        view.prepare(device)
        for frame in range(frames):
            if frame == frames // 10:
                before = megabytes()
            playback.step(1 / 60)
            drawn_offscreen((8, 8), lambda: view.draw(rig, flat_camera(100)))
        assert sum(view.drawn.instances) == 1000
        grown = megabytes() - before
        previews.stop(rig)
        return grown

    gc.disable()
    yield show
    gc.enable()


def test_memory_stays_level_over_a_thousand_frames(show):
    assert show(1000) < 10  # keeping each frame's records would take 58 MB


def test_memory_stays_level_over_fifty_restarts(show):
    for _ in range(5):
        show(1)
    before = megabytes()
    for _ in range(50):
        show(1)
    assert megabytes() - before < 10  # keeping each one's image would take 42 MB
