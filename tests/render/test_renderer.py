"""What the renderer draws through Blender's gpu module."""

import io
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from PIL import Image as Picture

from blender_animator.model.character import Character
from blender_animator.model.clip_table import ClipTable
from blender_animator.model.errors import Report
from blender_animator.model.graph import Blending
from blender_animator.model.mesh import Image, Material, Mesh
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import build_asset
from blender_animator.offline.mesh.detail_levels import detail_levels_of
from blender_animator.render import instances
from blender_animator.render.camera import Camera, perspective, view_from
from blender_animator.render.renderer import LEVEL_COLORS, Coloring, Crowd, CrowdRenderer, Look
from blender_animator.runtime import Animator
from tests.support.figures import MIXES, figure, random_crowd

FRONT = view_from(np.zeros(3), np.array([0.0, -1, 0]))
SIDE = 128


@cache
def device():
    from blender_animator.preview.device import BlenderDevice

    return BlenderDevice()


def drawn(character, look=None, places=((0, 0, 0),), camera=None, report=None):
    """Linear pixels, and the renderer's count. The usual camera sees X and Z from -1 to 1."""
    from blender_animator.preview.offscreen import drawn_offscreen

    animator, counts = Animator(build_asset(character), len(places)), []
    crowd = Crowd(animator.stepper.clips, animator.stepper.samples(), np.array(places, float), animator.headings)
    renderer = CrowdRenderer(device(), character, report or Report())
    camera = camera or Camera(FRONT, np.diag([1, 1, -0.1, 1]), SIDE)
    return drawn_offscreen((SIDE, SIDE), lambda: counts.append(renderer.draw(crowd, camera, look or Look()))), counts[0]


def card(**material):
    """A static square that fills the usual camera's view and faces it."""
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1.0)])
    positions = np.column_stack([2 * uvs[:, 0] - 1, np.zeros(4), 2 * uvs[:, 1] - 1])
    normals, tangents, triangles = np.tile([0, -1.0, 0], (4, 1)), np.tile([1.0, 0, 0], (4, 1)), [(0, 1, 2), (0, 2, 3)]
    mesh = Mesh(
        "", "m", 0, positions, normals, tangents, uvs, np.zeros((4, 4), int), np.zeros((4, 4)), np.array(triangles)
    )
    return Character(
        "Card", Skeleton(("root",), np.array([-1]), np.eye(4)[None]), (mesh,), (Material("m", **material),)
    )


def image(rows, kind="PNG"):
    data = io.BytesIO()
    Picture.fromarray(np.array(rows, np.uint8).repeat(16, axis=0).repeat(16, axis=1)).save(data, kind)
    return Image(f"map.{kind.lower()}", data.getvalue())


def quarters(character, **options):
    """The middle of each quarter of the picture, top row first."""
    return drawn(character, **options)[0][SIDE // 4 :: SIDE // 2, SIDE // 4 :: SIDE // 2]


pytestmark = pytest.mark.usefixtures("gpu_ready")


@pytest.mark.parametrize("kind", ["PNG", "DDS", "TGA"])
def test_the_diffuse_map_is_the_right_way_up_and_decoded_from_srgb(gpu_ready, blender, kind):
    texels = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (128, 128, 128)]]
    seen = quarters(card(diffuse_map=image(texels, kind)))[..., :3] / quarters(card())[..., :3]
    np.testing.assert_allclose(seen, [[(1, 0, 0), (0, 1, 0)], [(0, 0, 1), (0.2159,) * 3]], atol=0.01)
    assert not blender.data.images


def test_colours_are_decoded_from_srgb_and_emission_needs_no_light():
    grey = quarters(card(diffuse=(0.5, 0.5, 0.5, 1)))[..., :3] / quarters(card())[..., :3]
    np.testing.assert_allclose(grey, 0.214, atol=1e-3)
    np.testing.assert_allclose(
        quarters(card(diffuse=(0, 0, 0, 1), emissive=(1, 0.5, 0, 1)))[0, 0], (1, 0.214, 0, 1), atol=1e-3
    )


@pytest.mark.parametrize("alpha", [1, 0.4])
def test_alpha_is_the_share_of_pixels_that_are_covered_and_those_behind_show_through(alpha):
    cells = np.array([[255, 0], [100, 160]])
    texels = np.pad(cells[..., None], ((0, 0), (0, 0), (3, 0)), constant_values=255).repeat(8, 0).repeat(8, 1)
    holed = card(diffuse_map=image(texels), diffuse=(1, 1, 1, alpha))
    inner = np.abs(np.arange(SIDE // 2) - SIDE // 4) < SIDE // 6
    covered = drawn(holed)[0][..., 3].reshape(2, SIDE // 2, 2, -1)[:, inner][..., inner].mean(axis=(1, 3))
    assert covered == pytest.approx(alpha * cells / 255, abs=0.04)
    assert alpha < 1 or quarters(holed, places=[(0, 0, 0), (1, 1, 0)])[0, :, 3].tolist() == [1, 1]


def test_the_normal_map_tilts_the_surface_toward_or_from_the_light_at_the_top_left():
    left, right, up, down = (38, 128, 218), (218, 128, 218), (128, 218, 218), (128, 38, 218)
    flat, bumped = quarters(card())[0, 0, 0], quarters(card(normal_map=image([[left, right], [up, down]])))[..., 0]
    assert bumped[:, 0].min() > flat > bumped[:, 1].max()
    np.testing.assert_allclose(quarters(card(normal_map=image([[(128, 128, 255)]])))[..., 0], flat, atol=0.01)


def test_the_specular_map_and_exponent_shape_the_highlight():
    black, half = (0, 0, 0, 1), image([[(255,) * 3, (0,) * 3]])
    wide = quarters(card(diffuse=black, specular=(1, 1, 1, 2), specular_map=half))[0, :, 0]
    assert wide[0] > 0.3 and wide[1] == 0
    assert quarters(card(diffuse=black, specular=(1, 1, 1, 100)))[0, 0, 0] < 0.01


def test_a_file_that_is_no_image_is_reported_and_a_missing_one_left_out():
    report = Report()
    broken = card(diffuse_map=Image("broken.png", b"no picture"), normal_map=Image("lost.png", None))
    np.testing.assert_allclose(quarters(broken, report=report), quarters(card()))
    assert len(report.warnings) == 1 and "'broken.png'" in report.warnings[0]


def test_levels_are_chosen_by_size_and_what_is_out_of_view_is_not_drawn():
    dense = replace(figure(rings=24, sides=16), clips=())
    finer, coarser = detail_levels_of(dense)[-2:]
    character = replace(dense, detail_levels=(replace(finer, below_pixels=60), replace(coarser, below_pixels=30)))
    places = [(2, 10, -1), (0, -5, 0), (-1, 3, -1), (0, 5, -1), (50, 5, 0)]  # 23, -, 77, 46 and - pixels tall
    camera = Camera(FRONT, perspective(0.5, 1, 0.1, 100), SIDE)
    pixels, count = drawn(character, Look(Coloring.DETAIL), places, camera)
    assert count.instances == (1, 1, 1)
    assert count.triangles == sum(len(mesh.triangles) for mesh in (*dense.meshes, *finer.meshes, *coarser.meshes))
    for (x, y, _), color in zip((places[2], places[3], places[0]), LEVEL_COLORS, strict=False):
        seen = pixels[SIDE // 2, int(SIDE * (0.5 + x / y)), :3]
        np.testing.assert_allclose(seen / seen.max(), np.array(color) / max(color), atol=1e-3)
    assert drawn(character, Look(level=0), places, camera)[1].instances == (3, 0, 0)
    assert drawn(character, places=[(0, -5, 0)], camera=camera)[1].triangles == 0


def test_weights_and_bones_show_on_the_body():
    still, place = replace(figure(), clips=()), [(0, 0, -0.9)]
    head, knee = (12, SIDE // 2), (90, SIDE // 2)
    weights = drawn(still, Look(Coloring.WEIGHTS, bone=2), place)[0]
    assert weights[knee][:3].argmax() == 2 and weights[head][0] > 4 * weights[head][2]
    plain, boned = drawn(still, places=place)[0], drawn(still, Look(skeleton=True), place)[0]
    thigh = 70, SIDE // 2
    assert plain[thigh][:3].argmax() == 2 and boned[thigh][:3].argmax() == 0


def test_a_skeleton_with_no_mesh_is_drawn_as_bones():
    assert drawn(replace(figure(), meshes=(), clips=()), places=[(0, 0, -0.9)])[0][70, SIDE // 2, 3] == 1


def test_a_renderer_that_is_used_again_follows_the_places_the_headings_and_the_camera():
    from blender_animator.preview.offscreen import drawn_offscreen

    character = figure()
    animator, used = Animator(build_asset(character), 30), CrowdRenderer(device(), character, Report())
    animator.positions[:, :2] = np.random.default_rng(0).uniform((-6, 15), (6, 40), (30, 2))
    camera, last = Camera(FRONT, perspective(0.3, 1, 0.1, 100), SIDE), 0
    for change in ("step", "step", "move", "turn", "step", "zoom", "move", "move", "step"):
        if change == "step":
            animator.step(0.03)
        elif change == "move":
            animator.positions[::2, 1] -= 4
        elif change == "turn":
            animator.headings[:] += 1
        else:  # on so few that they are picked out before they are sent
            camera = replace(camera, projection=perspective(0.35, 1, 0.1, 15))
        crowd = Crowd(animator.stepper.clips, animator.stepper.samples(), animator.positions, animator.headings)
        again, fresh = (
            drawn_offscreen((SIDE, SIDE), partial(renderer.draw, crowd, camera, Look()))
            for renderer in (used, CrowdRenderer(device(), character, Report()))
        )
        assert np.array_equal(again, fresh) and (fresh != last).any()
        last = fresh


@pytest.mark.parametrize("mix", ["matrix with explicit poses", "everything"])
def test_a_few_in_view_look_the_same_whether_they_are_picked_out_here_or_on_the_gpu(mix, monkeypatch):
    from blender_animator.preview.offscreen import drawn_offscreen

    character, pictures = figure(), []
    crowd = random_crowd(ClipTable(character.skeleton, character.clips), *MIXES[mix], count=200)
    camera = Camera(FRONT, perspective(0.5, 1, 0.1, 100), SIDE)
    for share in (0, 1):
        monkeypatch.setattr(instances, "_GATHERED_SHARE", share)
        renderer = CrowdRenderer(device(), character, Report())
        pictures.append(drawn_offscreen((SIDE, SIDE), partial(renderer.draw, crowd, camera, Look())))
    assert np.array_equal(*pictures) and pictures[0][..., 3].sum() > 100


@pytest.mark.parametrize("blending", Blending)
def test_a_far_crowd_covers_as_much_and_has_the_same_colours_as_at_full_detail(blending):
    from blender_animator.preview.offscreen import drawn_offscreen

    dense = figure(rings=16, sides=12, turn=0.3, shear=0)
    renderer = CrowdRenderer(device(), replace(dense, detail_levels=detail_levels_of(dense)), Report())
    crowd = random_crowd(ClipTable(dense.skeleton, dense.clips), blending, [{"slots": 2}], count=300)
    crowd = replace(crowd, positions=crowd.positions * (0.5, 1, 0.5) + (0, 40, 0))
    camera = Camera(FRONT, perspective(0.5, 1, 0.1, 100), SIDE)
    full, simple = (
        drawn_offscreen((512, 512), partial(renderer.draw, crowd, camera, look)).sum(axis=(0, 1))
        for look in (Look(level=0), Look())
    )
    assert simple == pytest.approx(full, rel=0.1) and (simple != full).all()
