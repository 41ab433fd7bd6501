from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.curves import Curve, CurveKind
from blender_animator.offline.mesh.detail_levels import detail_levels_of, triangles_in
from blender_animator.offline.mesh.simplify import Simplifier
from blender_animator.offline.mesh.weld import as_skinned, box_of, by_material, distinct_rows, height_of, joined
from tests.support.figures import figure, skinned

DENSE = figure(rings=40, sides=24, turn=0.3, shear=0)


@pytest.fixture(scope="module")
def levels():
    return detail_levels_of(DENSE)


def outline(meshes, skin, axes, size=400):
    """Drawn by Pillow, whose only part in this is to be another rasteriser."""
    picture = Image.new("1", (size, size))
    for mesh in meshes:
        flat = (skinned(mesh, skin) - (0, 0, 1)) @ np.transpose(axes) * size / 2.6 + size / 2
        for triangle in flat[mesh.triangles]:
            ImageDraw.Draw(picture).polygon(triangle.ravel().tolist(), fill=1)
    return np.array(picture)


def outlines(character, level, size=400):
    """Pairs of the full meshes' and the level's, in the middle of each clip."""
    full = [as_skinned(mesh, character.skeleton) for mesh in character.meshes]
    for turn, clip in enumerate(character.clips):
        skin = skin_matrices(character.skeleton, clip.keys[clip.frames // 2])
        axes = [(np.cos(turn), np.sin(turn), 0), (0, 0, 1)]
        yield outline(full, skin, axes, size), outline(level.meshes, skin, axes, size)


def assert_looks_the_same(character, level, size=400):
    """Where it takes over, the outline is within a quarter of a pixel, and as much of the picture is covered."""
    pairs = list(outlines(character, level, size))
    pixel = height_of(box_of(character.meshes, character.skeleton)) * size / 2.6 / level.below_pixels
    for before, after in pairs:
        length = np.pi / 4 * (np.diff(before, axis=0).sum() + np.diff(before, axis=1).sum())
        assert (before ^ after).sum() / length < 0.25 * pixel
    before, after = np.sum(pairs, axis=(0, 2, 3))
    assert after == pytest.approx(before, rel=0.08)


def test_levels_get_simpler_and_take_over_at_smaller_sizes(levels):
    counts = [triangles_in(DENSE.meshes), *(triangles_in(level.meshes) for level in levels)]
    sizes = [level.below_pixels for level in levels]
    assert len(levels) >= 4 and counts[-1] <= 36
    assert counts == sorted(set(counts), reverse=True) and sizes == sorted(set(sizes), reverse=True)


def test_the_posed_outline_is_kept(levels):
    for level in levels:
        assert_looks_the_same(DENSE, level)
    assert min((before & after).sum() / (before | after).sum() for before, after in outlines(DENSE, levels[1])) > 0.9


def test_a_far_level_follows_two_bones_a_vertex(levels):
    assert not joined(levels[-1].meshes).weights[:, 2:].any()


def test_kachujin_keeps_her_outline_with_a_few_dozen_triangles(shared):
    from blender_animator.formats import load_character

    character = load_character(shared / "data/engine/Jihoon-Jung/Resources/Models/Kachujin")
    simplest = detail_levels_of(character)[-1]
    assert triangles_in(simplest.meshes) <= 36
    assert_looks_the_same(character, simplest, 800)


def test_weights_materials_and_directions_stay_valid(levels):
    for level in levels:
        assert [mesh.material for mesh in level.meshes] == ["body", "arm"]
        for mesh, bones in zip(level.meshes, ({0, 1, 2, 5, 6}, {1, 3, 4}), strict=True):
            assert set(mesh.joints[mesh.weights > 0]) == bones and mesh.weights.min() >= 0
            np.testing.assert_allclose(mesh.weights.sum(axis=1), 1)
            np.testing.assert_allclose(np.linalg.norm([mesh.normals, mesh.tangents], axis=-1), 1)
            assert set(mesh.triangles.ravel()) == set(range(len(mesh.positions)))


def test_the_texture_stays_in_place_and_its_seam_closed(levels):
    body = levels[0].meshes[0]
    np.testing.assert_allclose(body.uvs[:, 1], body.positions[:, 2] / 1.8, atol=0.03)
    middle = np.abs(body.uvs[:, 1] - 0.5) < 0.4
    around = np.arctan2(-body.positions[:, 0], body.positions[:, 1]) / (2 * np.pi)
    assert np.abs((body.uvs[:, 0] - around + 0.5) % 1 - 0.5)[middle].max() < 0.06
    sides = body.triangles[middle[body.triangles].all(axis=1)]
    assert np.ptp(body.uvs[sides, 0], axis=1).max() < 0.4, "a triangle reaches across the seam"
    corners = distinct_rows(body.positions)[1][body.triangles]
    edges = np.sort(np.stack([corners, np.roll(corners, 1, axis=1)], axis=-1).reshape(-1, 2))
    assert np.unique(edges, axis=0, return_counts=True)[1].min() >= 2, "the surface has cracked"


def test_islands_of_the_texture_never_mix():
    body = DENSE.meshes[0]
    upper = body.positions[body.triangles].mean(axis=1)[:, 2] > 0.9
    halves = [replace(body, triangles=body.triangles[upper == side], uvs=body.uvs + 10 * side) for side in (0, 1)]
    simplifier = Simplifier(by_material(halves, DENSE.skeleton))
    simplifier.reduce_to(60)
    (mesh,) = simplifier.meshes()
    islands = (mesh.uvs[mesh.triangles] / 10).round()
    assert (
        np.ptp(islands, axis=(1, 2)).max() == 0 and np.abs(mesh.uvs[mesh.triangles] - 10 * islands - 0.5).max() <= 0.5
    )


def two_shells(curves=()):
    """The body inside a slightly wider coat, which has another material and another part of the texture."""
    body = figure(rings=16, sides=12, shear=0).meshes[0]
    coat = replace(body, name="coat", material="arm", positions=body.positions * 1.03 - (0, 0, 0.027), uvs=body.uvs + 5)
    return detail_levels_of(replace(DENSE, meshes=(body, coat), clips=(), curves=curves))[-2].meshes


def test_what_comes_through_a_coat_looks_like_the_coat_unless_the_coat_can_come_off():
    through = [mesh for mesh in two_shells() if (mesh.name, mesh.material) == ("body", "arm")]
    assert through and through[0].uvs.min() >= 5
    for mesh in two_shells((Curve("coat", CurveKind.VISIBILITY, 1.0),)):
        assert (mesh.material, mesh.uvs.min() >= 5) == (("arm", True) if mesh.name == "coat" else ("body", False))


def test_a_repainted_level_keeps_the_texture_at_its_height_and_its_normals_outward(levels):
    body = next(mesh for mesh in levels[-3].meshes if (mesh.name, mesh.material) == ("body", "body"))
    assert len(body.triangles) < 600
    assert np.percentile(np.abs(body.uvs[:, 1] - body.positions[:, 2] / 1.8), 90) < 0.06
    assert np.mean((body.normals[:, :2] * body.positions[:, :2]).sum(axis=1) > 0) > 0.9


def test_the_same_character_gives_the_same_levels(levels):
    again = detail_levels_of(DENSE)
    assert np.array_equal(joined(again[-1].meshes).positions, joined(levels[-1].meshes).positions)


def test_a_static_model_of_any_size_is_simplified_in_model_space():
    body = DENSE.meshes[0]
    rigid = replace(body, positions=1000 * body.positions, weights=0 * body.weights, bone=2)
    simplest = detail_levels_of(replace(DENSE, meshes=(rigid,), clips=()))[-1].meshes[0]
    expected = as_skinned(rigid, DENSE.skeleton).positions
    np.testing.assert_allclose(np.ptp(simplest.positions, axis=0), np.ptp(expected, axis=0), rtol=0.15)
    assert set(simplest.joints[:, 0]) == {2}


@pytest.mark.parametrize("squash", [(0, 0, 0), (0, 0, 1), (1, 0, 1)])
def test_a_mesh_collapsed_to_a_point_a_line_or_a_sheet_gives_finite_levels(squash):
    small = figure(rings=10, sides=8)
    flat = replace(small, meshes=tuple(replace(mesh, positions=mesh.positions * squash) for mesh in small.meshes))
    with np.errstate(all="raise", under="ignore"):
        made = detail_levels_of(flat)
    assert all(np.isfinite(mesh.positions).all() for level in made for mesh in level.meshes)


def test_nothing_is_made_for_what_is_simple_already():
    assert detail_levels_of(figure(rings=2, sides=3)) == detail_levels_of(replace(DENSE, meshes=())) == ()
