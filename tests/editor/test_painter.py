import numpy as np


def test_shapes_land_on_their_pixels(gpu_ready):
    """The window tests draw on one Blender only, and the built-in shaders differ between versions."""
    from mathutils import Matrix

    from blender_animator.editor.painter import Painter

    gpu, white = gpu_ready, (1, 1, 1, 1)
    screen = gpu.types.GPUOffScreen(64, 64)
    with screen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        target = gpu.state.active_framebuffer_get()
        target.clear(color=(0, 0, 0, 1))
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Translation((-1, -1, 0)) @ Matrix.Scale(1 / 32, 4))
        painter = Painter(2)
        painter.box((4, 4, 28, 28), white, radius=4)
        painter.lines([[(36, 10), (60, 10)]], white, width=3)
        painter.heads(np.array([(32.0, 48)]), np.array([(1.0, 0)]), 6, white)
        lit = np.array(target.read_color(0, 0, 64, 64, 4, 0, "UBYTE").to_list())[..., 0] > 128
    screen.free()
    assert (lit[16, 4], lit[4, 16], lit[4, 4], lit[16, 29]) == (True, True, False, False)
    assert lit[:20, 48].sum() == 6
    assert lit[32:, 24].sum() > 3 * lit[32:, 41].sum() > 0
