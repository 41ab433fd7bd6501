from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.clip_table import ClipTable
from blender_animator.model.graph import Blending
from blender_animator.offline.mesh.weld import by_material
from blender_animator.render.camera import Camera, camera_around, perspective, view_from
from blender_animator.render.culling import Bounds, Sighting
from blender_animator.render.instances import Packer
from blender_animator.render.ordering import in_cache_order
from blender_animator.runtime.evaluate import skin_of
from tests.support.figures import figure, placed, random_crowd, skinned

FIGURE = figure()
BAKE = ClipTable(FIGURE.skeleton, FIGURE.clips)
VIEW = view_from(np.array([0.0, -10, 0]), np.array([0.0, -1, 0]))


MIXES = pytest.mark.parametrize(
    ("blending", "layers"),
    [
        (Blending.MATRIX, [{"slots": 3}]),
        (Blending.MATRIX, [{"slots": 1, "explicit": True}]),
        (Blending.LOCAL, [{"slots": 3}]),
        (Blending.LOCAL, [{"slots": 1}, {"slots": 2, "additive": True}, {"slots": 1}]),
    ],
)


@MIXES
def test_every_posed_vertex_is_inside_its_sphere(blending, layers):
    crowd, meshes = random_crowd(BAKE, blending, layers, count=300), by_material(FIGURE.meshes, FIGURE.skeleton)
    spheres = Bounds.of(BAKE, meshes).in_world(crowd.samples, crowd.positions, crowd.headings, np.arange(300)).T
    skin = skin_of(BAKE, crowd.samples, np.arange(300))
    for mesh in meshes:
        points = placed(skinned(mesh, skin), crowd.positions, crowd.headings)
        assert (np.linalg.norm(points - spheres[:, None, :3], axis=-1) <= spheres[:, None, 3]).all()


def in_view(bounds, crowd, camera):
    return Sighting(bounds, crowd, Packer(None).places(crowd), camera).in_view(crowd)


def balls_in_view(places, camera):
    crowd = replace(random_crowd(BAKE, Blending.MATRIX, [{"slots": 1}], len(places)), positions=np.array(places, float))
    ball = np.array([0, 0, 0, 1.0])
    return in_view(Bounds(BAKE, np.tile(ball[:, None], BAKE.rows).astype(np.float32), ball), crowd, camera)


@MIXES
@pytest.mark.parametrize("apart", [0, 6])
def test_whoever_has_a_vertex_in_view_is_kept_even_when_the_rig_stands_far_from_its_origin(blending, layers, apart):
    clips = []
    for place, clip in enumerate(FIGURE.clips):
        translation = clip.keys.translation.copy()
        translation[:, 0] += (7 + apart * place, 3, 2)
        clips.append(replace(clip, keys=replace(clip.keys, translation=translation)))
    bake, meshes = ClipTable(FIGURE.skeleton, tuple(clips)), by_material(FIGURE.meshes, FIGURE.skeleton)
    layers = [options | {"explicit": False} for options in layers]  # those poses would stand at the origin
    crowd, camera = random_crowd(bake, blending, layers, count=1500), Camera(VIEW, perspective(0.5, 1, 0.1, 100), 1000)
    crowd = replace(crowd, positions=3 * crowd.positions)
    skin = skin_of(bake, crowd.samples, np.arange(1500))
    points = np.hstack([placed(skinned(mesh, skin), crowd.positions, crowd.headings) for mesh in meshes])
    clip = points @ camera.world_to_clip[:, :3].T + camera.world_to_clip[:, 3]
    shown = (np.abs(clip[..., :3]) <= clip[..., 3:]).all(axis=-1).any(axis=1).nonzero()[0]
    bounds = Bounds.of(bake, meshes)
    kept = in_view(bounds, crowd, camera).instances
    assert bounds.travels == bool(apart)
    assert len(shown) > 50 and set(shown) <= set(kept)
    assert len(kept) < (2.5 if len(layers) == 1 else 6) * len(shown)  # a layer may take the body anywhere


def test_perspective_keeps_what_touches_the_view_tallest_first():
    far, near, behind, beside = (0, 10, 0), (0, 0, 0), (0, -15, 0), (7, 0, 0)
    touching, beyond = (5.9, 0.1, 0), (0, 200, 0)
    seen = balls_in_view(
        [far, near, behind, beside, touching, beyond], Camera(VIEW, perspective(0.5, 1, 0.1, 100), 1000)
    )
    assert seen.instances.tolist() == [1, 4, 0]  # 200, 198 and 100 pixels tall
    assert [seen.at_least(pixels, 2.0) for pixels in (np.inf, 202, 199.9, 197, 101, 99, 0)] == [0, 0, 1, 2, 2, 3, 3]


def test_an_orthographic_view_shows_all_equally_tall():
    seen = balls_in_view([(0, 30, 0), (4, 0, 0), (6.1, 0, 0)], Camera(VIEW, np.diag([0.2, 0.2, -0.01, 1]), 1000))
    assert (seen.instances.tolist(), seen.at_least(202, 2.0), seen.at_least(200, 2.0)) == ([0, 1], 0, 2)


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
