"""Shape keys, curves and visibility through an export's folder."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import Report, load_character
from blender_animator.formats.export.writing import ExportOptions, Parts, write_export
from blender_animator.formats.native.container import Damage, decode_container, encode_container
from blender_animator.formats.native.runtime_file import VERSION, _decoded
from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.curves import Curve
from blender_animator.offline.asset import build_asset
from blender_animator.offline.mesh.detail_levels import detail_levels_of
from blender_animator.runtime import Animator
from tests.support.faces import VALUE, breather, keyed, shaped
from tests.support.figures import skinned

FIGURE = breather(rings=30, sides=16, turn=0.2, shear=0)
FIGURE = replace(FIGURE, detail_levels=detail_levels_of(FIGURE))


def export(character, out, **options):
    report = Report()
    write_export(character, out, ExportOptions(**options), report)
    return report.warnings


def assert_whole(path, grip=2):
    report = Report()
    loaded = load_character(path, report)
    assert not report.warnings and loaded.curves[:4] == FIGURE.curves
    for ours, theirs in zip((FIGURE, *FIGURE.detail_levels), (loaded, *loaded.detail_levels), strict=True):
        for mesh, other in zip(ours.meshes, theirs.meshes, strict=True):
            one, two = (shaped(each, {"Breathe": 0.7, "Calves": -0.2}) for each in (mesh, other))
            assert one.name == two.name and one.positions == pytest.approx(two.positions, abs=1e-6)
            assert one.normals == pytest.approx(two.normals, abs=1e-5)
    animator = Animator(loaded, 2)
    animator.step(0.3)
    animator.play("clip1", instances=1)
    assert animator.curve("Breathe") == pytest.approx([0.75, 0.25]) and animator.curve("Grip").tolist() == [0, grip]
    assert animator.mesh_visible("arm").tolist() == [False, True]
    assert loaded.clips[0].curves[VALUE, "Breathe"] == pytest.approx(np.linspace(0, 1, 5))


def test_they_load_from_the_file_and_the_folder_and_the_classic_files_warn(tmp_path):
    shapes, properties, visibility = export(FIGURE, tmp_path)
    assert "shape keys of 'body'" in shapes and "'Grip'" in properties and "visibility of 'arm'" in visibility
    assert_whole(tmp_path / "Models/Figure")
    assert_whole(tmp_path / "Models/Figure/Figure.character")
    (tmp_path / "Models/Figure/Figure.export.json").unlink()  # so that the classic files play
    assert_whole(tmp_path / "Models/Figure")
    assert not export(FIGURE, tmp_path / "alone", runtime_only=True)


def test_partial_exports_keep_them(tmp_path):
    export(FIGURE, tmp_path)
    export(replace(FIGURE, meshes=(), clips=(), curves=()), tmp_path, parts=Parts.ANIMATOR)
    assert_whole(tmp_path / "Models/Figure/Figure.character")
    clip, new = keyed(FIGURE.clips[1], Grip=7, Noise=3), Curve("Noise", VALUE, 1.0)
    export(replace(FIGURE, clips=(clip,), curves=(new, *FIGURE.curves)), tmp_path, parts=Parts.CLIPS)
    assert_whole(tmp_path / "Models/Figure", grip=7)
    assert load_character(tmp_path / "Models/Figure").curves[4:] == (new,)


def test_a_mesh_that_was_swapped_by_hand_gets_no_shape_keys(tmp_path):
    export(FIGURE, tmp_path)
    export(breather(shear=0), tmp_path / "other")
    (tmp_path / "other/Models/Figure/Figure.mesh").replace(tmp_path / "Models/Figure/Figure.mesh")
    report = Report()
    assert not load_character(tmp_path / "Models/Figure", report).meshes[0].shapes
    assert "'body' changed" in report.warnings[-1]


def test_levels_of_detail_swell_as_the_full_mesh_does():
    full = shaped(FIGURE.meshes[0], {"Breathe": 1}).positions
    assert FIGURE.detail_levels
    for level in FIGURE.detail_levels:
        names = [mesh.name for mesh in level.meshes]
        assert names == ["body", "arm"] or (names == ["body"] and level.below_pixels < 10)  # half a pixel thick
        swollen = shaped(level.meshes[0], {"Breathe": 1}).positions
        assert np.ptp(swollen, axis=0) == pytest.approx(np.ptp(full, axis=0), rel=0.2)


def test_the_precision_holds_where_a_shape_key_takes_vertices_far_from_their_bones():
    body = FIGURE.meshes[0]
    body = replace(body, shapes=(replace(body.shapes[0], offsets=body.shapes[0].offsets * 50),))
    asset, swollen = build_asset(replace(FIGURE, meshes=(body,)), 1e-3).asset, shaped(body, {"Breathe": 0.75})
    exact = skinned(swollen, skin_matrices(FIGURE.skeleton, FIGURE.clips[1].keys))
    played = skinned(swollen, asset.animation.skin()[asset.animation.rows_of(1)])
    assert np.linalg.norm(played - exact, axis=-1).max() <= asset.error <= 1e-3


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("animation.clips.curve_tracks.curve", 3),
        ("animation.clips.curve_tracks.curve", 99),
        ("levels.meshes.visibility", 0),
        ("levels.meshes.shapes.curve", 3),
        ("levels.meshes.shapes.vertices", 500),
        ("levels.meshes.shapes.vertices", 10**6),
        ("animation.clips.curve_tracks.values", np.nan),
    ],
)
def test_damage_is_refused(tmp_path, name, value):
    export(FIGURE, tmp_path, runtime_only=True)
    contents = decode_container((tmp_path / "Models/Figure/Figure.character").read_bytes())
    arrays = {**contents.arrays, name: contents.arrays[name].copy()}
    arrays[name][0] = value
    with pytest.raises(Damage):
        _decoded(encode_container(VERSION, arrays, contents.strings))
