import numpy as np
import pytest

from blender_animator.model.clip_table import ClipTable
from blender_animator.model.graph import Blending
from blender_animator.offline.mesh.weld import by_material
from blender_animator.render.camera import Camera, camera_around, perspective, view_from
from blender_animator.render.culling import Bounds, level_ends, visible_instances
from blender_animator.render.ordering import in_cache_order
from blender_animator.render.tables import playheads_of
from blender_animator.runtime.evaluate import skin_of
from tests.support.figures import figure, placed, random_crowd, skinned

FIGURE = figure()
BAKE = ClipTable(FIGURE.skeleton, FIGURE.clips)
VIEW = view_from(np.array([0.0, -10, 0]), np.array([0.0, -1, 0]))


@pytest.mark.parametrize(
    ("blending", "layers"),
    [
        (Blending.MATRIX, [{"slots": 3}]),
        (Blending.MATRIX, [{"slots": 1, "explicit": True}]),
        (Blending.LOCAL, [{"slots": 3}]),
        (Blending.LOCAL, [{"slots": 1}, {"slots": 2, "additive": True}, {"slots": 1}]),
    ],
)
def test_every_posed_vertex_is_inside_its_sphere(blending, layers):
    crowd, meshes = random_crowd(BAKE, blending, layers, count=300), by_material(FIGURE.meshes, FIGURE.skeleton)
    playhead = playheads_of(BAKE, crowd.samples)[0]
    spheres = Bounds.of(BAKE, meshes).in_world(crowd.samples, playhead, crowd.positions, crowd.headings).T
    skin = skin_of(BAKE, crowd.samples, np.arange(300))
    for mesh in meshes:
        points = placed(skinned(mesh, skin), crowd.positions, crowd.headings)
        assert (np.linalg.norm(points - spheres[:, None, :3], axis=-1) <= spheres[:, None, 3]).all()


def test_perspective_keeps_what_touches_the_view_tallest_first():
    far, near, behind, beside, touching, beyond = (
        (0, 10, 0),
        (0, 0, 0),
        (0, -15, 0),
        (7, 0, 0),
        (5.9, 0.1, 0),
        (0, 200, 0),
    )
    spheres = np.column_stack([[far, near, behind, beside, touching, beyond], np.ones(6)]).T
    chosen, pixels = visible_instances(spheres, 2.0, Camera(VIEW, perspective(0.5, 1, 0.1, 100), 1000))
    assert chosen.tolist() == [1, 4, 0]
    assert pixels == pytest.approx([200, 198, 100], abs=0.2)


def test_an_orthographic_view_shows_all_equally_tall():
    spheres = np.array([(0, 30, 0, 1), (4, 0, 0, 1), (6.1, 0, 0, 1)]).T
    chosen, pixels = visible_instances(spheres, 2.0, Camera(VIEW, np.diag([0.2, 0.2, -0.01, 1]), 1000))
    assert (chosen.tolist(), pixels.tolist()) == ([0, 1], [200, 200])


def test_a_level_takes_over_below_its_size():
    assert level_ends(np.array([300.0, 200, 199, 50, 49]), [200, 50]) == [2, 4, 5]


def test_a_camera_around_points_sees_them_all_and_wastes_little():
    points = np.random.default_rng(0).normal(size=(50, 3)) * (9, 4, 1)
    clip = np.column_stack([points, np.ones(50)]) @ camera_around(points, np.ones(3), 0.4, (160, 90)).world_to_clip.T
    assert 0.9 < np.abs(clip[:, :2] / clip[:, 3:]).max() < 1 and np.abs(clip[:, 2] / clip[:, 3]).max() < 1


def test_cache_order_keeps_every_triangle_and_skins_fewer_vertices():
    def skinned_again(triangles):
        recent, misses = [], 0
        for vertex in triangles.ravel().tolist():
            if vertex not in recent[-16:]:
                recent.append(vertex)
                misses += 1
        return misses / len(triangles)

    shuffled = np.random.default_rng(0).permutation(figure(rings=30, sides=30).meshes[0].triangles)
    ordered = in_cache_order(shuffled)
    assert sorted(ordered.tolist()) == sorted(shuffled.tolist())
    assert skinned_again(ordered) < 0.75 < 2.5 < skinned_again(shuffled)
