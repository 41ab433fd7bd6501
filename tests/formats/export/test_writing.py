import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image as Picture

from blender_animator.formats import AnimatorError, load_character
from blender_animator.formats.export.writing import (
    ClipDialect,
    MeshDialect,
    Parts,
    existing_clip_order,
    vanishing_bones,
)
from blender_animator.formats.png import encode_png
from blender_animator.model.clip import Clip
from blender_animator.model.graph import graph_of_clips
from blender_animator.model.mesh import DetailLevel, Image, Material
from blender_animator.model.pose import Pose
from tests.support.engine_files import Engine, contents, export, hero, material_file, posed_points, put

PIXEL = encode_png(np.full((1, 1, 4), 9, np.uint8))


def said(report):
    return " ".join(report.warnings + report.notes)


def assert_plays(character, out):
    engine, loaded = Engine(out), load_character(out / "Models/Hero")
    engine.check_texture()
    assert [name for name, _ in engine.clips] == [clip.name for clip in character.clips]
    for index, clip in enumerate(character.clips):
        np.testing.assert_allclose(engine.points(index), posed_points(character, clip), atol=5e-6)
        np.testing.assert_allclose(posed_points(loaded, loaded.clips[index]), posed_points(character, clip), atol=5e-6)
    return engine, loaded


def with_stretch(character, bone, stretch):
    character.clips[0].keys.stretch[1, bone] = stretch
    return character


def test_an_export_holds_its_files_and_plays_as_the_model_does(tmp_path):
    character = hero("Run", "Idle")
    assert not export(character, tmp_path, extra_files={"skin.hlsl": b"code"}).warnings
    own = ["character", "mesh", "dds", "model.xml", "animator.xml", "export.json"]
    assert set(contents(tmp_path)) == {
        *(f"Models/Hero/{name}" for name in ["Run.clip", "Idle.clip", "skin.hlsl", *(f"Hero.{end}" for end in own)]),
        *("Textures/Hero/Hero.xml", "Textures/Hero/white.png"),
    }
    engine, loaded = assert_plays(character, tmp_path)
    assert engine.indices == list(range(7)) and loaded.graph.layers == graph_of_clips(["Run", "Idle"]).layers
    for keys in engine.clips[0][1].values():
        assert keys[:, 0].tolist() == [0, 1, 2, 3] and ((keys[1:, 4:8] * keys[:-1, 4:8]).sum(axis=1) >= 0).all()


def test_the_same_input_gives_the_same_bytes_whatever_was_there(tmp_path):
    export(hero("Walk", "Run", seed=1), tmp_path / "a")
    for out in ("a", "b"):
        export(hero("Run", "Idle", shear=0.1), tmp_path / out)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize(("mesh", "clip"), list(zip(MeshDialect, [*ClipDialect, *ClipDialect], strict=False)))
def test_every_dialect_can_be_written(tmp_path, mesh, clip):
    character = hero("Run|Fast")
    export(character, tmp_path, mesh_dialect=mesh, clip_dialect=clip)
    loaded = load_character(tmp_path / "Models/Hero")
    assert loaded.clips[0].name == "Run|Fast"
    np.testing.assert_allclose(
        posed_points(loaded, loaded.clips[0]), posed_points(character, character.clips[0]), atol=5e-6
    )


@pytest.mark.parametrize(
    ("stretch", "helpers"),
    [
        ([[1, 0.3, 0], [0.3, 2, 0], [0, 0, 1]], ["elbow_$Shear"]),
        ([[-1, 0, 0.2], [0, -1, 0], [0.2, 0, -3]], ["elbow_$Shear"]),
        ([[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]], ["elbow_$Shear"]),
        ([[1, 1e-6, 0], [1e-6, 2, 0], [0, 0, 1]], []),
        (np.diag([0, -2, 1]), []),
    ],
)
def test_a_helper_is_written_only_where_a_bone_shears_and_is_folded_on_reading(tmp_path, stretch, helpers):
    character = with_stretch(hero("Run", "Idle"), 3, stretch)
    export(character, tmp_path)
    engine, loaded = assert_plays(character, tmp_path)
    assert [name for name in engine.names if "$" in name] == helpers
    assert loaded.skeleton.names == character.skeleton.names
    np.testing.assert_allclose(loaded.clips[0].keys.matrices(), character.clips[0].keys.matrices(), atol=2e-6)


def test_the_limits_are_refused_with_the_count_and_can_be_raised(tmp_path):
    with pytest.raises(AnimatorError, match=r"14 bones, 7 of them helpers.*holds 13.*--max-bones"):
        export(hero("Run", shear=0.1), tmp_path / "out", max_bones=13)
    with pytest.raises(AnimatorError, match=r"'Run' has 501 frames.*holds 500.*--max-frames"):
        export(hero("Run", frames=501), tmp_path / "out")
    assert not list(tmp_path.iterdir())
    export(hero("Run", frames=501), tmp_path, max_frames=501)
    assert Engine(tmp_path).texture().shape[1] == 501


def test_nan_is_refused_by_name(tmp_path):
    with pytest.raises(AnimatorError, match="Clip 'Run' has a NaN"):
        export(with_stretch(hero("Run"), 2, np.nan), tmp_path)
    character = hero()
    character.meshes[0].positions[0] = np.inf
    with pytest.raises(AnimatorError, match="Mesh 'Skin' holds NaN"):
        export(character, tmp_path)


def test_a_single_pose_is_written_as_two_frames(tmp_path):
    export(hero(clips=(Clip("Pose", 30.0, Pose.identity(1, 7)),)), tmp_path)
    assert Engine(tmp_path).clips[0][1]["hips"][:, 0].tolist() == [0, 1]


def test_a_rigid_mesh_on_a_mirrored_bone_gets_weights_tangents_and_outward_faces(tmp_path):
    character = hero("Run")
    body = character.meshes[0]
    character.skeleton.bind[4, :3, 0] *= -2
    prop = replace(body, bone=4, weights=0 * body.weights, tangents=0 * body.tangents)
    character = replace(character, meshes=(body, prop))
    export(character, tmp_path)
    *_, vertices, indices = assert_plays(character, tmp_path)[0].meshes[1]
    a, b, c = vertices[indices.reshape(-1, 3).T]
    assert (np.cross(b[:, :3] - a[:, :3], c[:, :3] - a[:, :3]) * (a + b + c)[:, 5:8]).sum(axis=1).min() >= 0
    np.testing.assert_allclose(np.linalg.norm(vertices[:, 8:11], axis=1), 1, atol=1e-6)


def test_missing_tangents_follow_the_uvs(tmp_path):
    body = hero().meshes[0]
    export(hero(meshes=(replace(body, tangents=0 * body.tangents),)), tmp_path)
    (mesh,) = load_character(tmp_path / "Models/Hero").meshes
    assert (mesh.tangents * body.tangents).sum(axis=1)[9:-9].min() > 0.8


def test_a_rig_without_clips_keeps_its_weights_and_is_drawn_in_place(tmp_path):
    export(hero("Run"), tmp_path)
    export(hero(), tmp_path)
    engine = Engine(tmp_path)
    assert all((engine.bind[mesh[1]] == np.eye(4)).all() for mesh in engine.meshes)
    np.testing.assert_allclose(engine.vertices[:, 15:].sum(axis=1), 1, atol=1e-6)
    assert {path.name for path in engine.folder.iterdir()} == {
        "Hero.character",
        "Hero.mesh",
        "Hero.model.xml",
        "Hero.export.json",
    }
    assert "StaticMesh_Shader" in (engine.folder / "Hero.model.xml").read_text()


def test_any_name_survives_inside_files_with_safe_names(tmp_path):
    clips = [
        "Run",
        "run",
        "RUN__2",
        "a/b",
        "a\\b",
        "..",
        "CON",
        "nul.x",
        '<&">',
        "달리기",
        "走る",
        "x" * 300,
        " ",
        "Hero",
    ]
    character = hero(*clips, name="../주인공")
    export(character, tmp_path / "out")
    files = list(contents(tmp_path))
    assert all(name.isascii() and name.startswith("out/") and name.count("/") == 3 for name in files)
    assert len({name.lower() for name in files}) == len(files)
    assert {"dalrigi.clip", "CON_.clip", "nul_.x.clip", "run__3.clip"} <= {name.rpartition("/")[2] for name in files}
    loaded = load_character(tmp_path / "out/Models/_juingong")
    assert (loaded.name, [clip.name for clip in loaded.clips]) == ("../주인공", clips)
    assert existing_clip_order(tmp_path / "out", "../주인공") == clips


def test_a_clip_file_takes_the_short_name_where_that_is_distinct(tmp_path):
    files = {"A|A|Run": "Run", "A|Hop|BaseLayer": "Hop", "A|Hit": "A_Hit", "B|hit": "B_hit", "A|Die": "A_Die"}
    files |= {"Die": "Die", "A|": "A_", "A|CON": "CON_"}
    export(hero(*files), tmp_path)
    folder = tmp_path / "Models/Hero"
    assert {path.stem for path in folder.glob("*.clip")} == set(files.values())
    assert [clip.name for clip in load_character(folder).clips] == existing_clip_order(tmp_path, "Hero") == list(files)

    export(hero("B|Run", *files), tmp_path)
    assert {path.stem for path in folder.glob("*.clip")} == {"B_Run", *files.values()}
    assert b"A|A|Run" in (folder / "Run.clip").read_bytes()


def test_materials_have_all_their_children_and_distinct_images(tmp_path):
    first, second = Image("피부.png", PIXEL), Image("피부.PNG", encode_png(np.zeros((1, 1, 4), np.uint8)))
    materials = (
        Material('<&">', first, first, Image("lost.png", None), diffuse=(0.1, 0.2, 0.3, 1)),
        Material("B", second),
    )
    report = export(hero(materials=materials), tmp_path)
    rows = [
        [child.text for child in material]
        for material in ElementTree.parse(tmp_path / "Textures/Hero/Hero.xml").getroot()
    ]
    assert [row[:4] for row in rows] == [
        ['<&">', "pibu.png", "pibu__2.png", None],
        ["B", "pibu__3.PNG", None, None],
        ["Skin", "white.png", None, None],
    ]
    assert {len(row) for row in rows} == {8} and "'lost.png' is missing" in said(report)
    loaded = load_character(tmp_path / "Models/Hero").materials[0]
    assert (loaded.diffuse, loaded.specular_map.data) == ((0.1, 0.2, 0.3, 1), PIXEL)


def test_png_pixels_are_exact():
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    np.testing.assert_array_equal(Picture.open(io.BytesIO(encode_png(pixels[::-1]))), pixels[::-1])


def test_every_change_of_an_anim_index_is_reported_and_files_keep_their_clips(tmp_path):
    export(hero("Idle", "Run", "Jump"), tmp_path)
    assert not export(hero("Idle", "Run", "Jump", "Fall"), tmp_path).warnings
    report = export(hero("Idle", "run", "Run", "Fall"), tmp_path)
    assert "animIndex changed: 'Run' from 1 to 2, 'Jump' (2) is gone." in said(report)
    assert b"\3\0\0\0Run" in (tmp_path / "Models/Hero/Run.clip").read_bytes()


def test_our_stale_files_go_and_the_users_stay(tmp_path):
    export(hero("Run", "Old", "Edited", materials=(Material("Skin", Image("old.png", PIXEL)),)), tmp_path)
    theirs = {"Models/Hero/Mine.clip": b"1", "Models/Hero/Edited.clip": b"2", "Textures/Hero/source.psd": b"3"}
    put(tmp_path, theirs)
    report = export(hero("Run"), tmp_path)
    files = contents(tmp_path)
    assert theirs.items() <= files.items() and not {"Models/Hero/Old.clip", "Textures/Hero/old.png"} & set(files)
    assert "'Edited.clip' no longer belong" in said(report)


def test_an_image_that_was_in_the_folder_before_stays_the_users(tmp_path):
    (image,) = put(tmp_path, {"Textures/Hero/skin.png": PIXEL})
    for _ in range(2):
        export(hero(materials=(Material("Skin", Image("skin.png", PIXEL)),)), tmp_path)
    (picture,) = put(tmp_path, {"Models/Hero/Hero.dds": b"DDS picture"})
    export(hero(), tmp_path)
    assert image.read_bytes() == PIXEL and picture.exists()


def test_an_edited_material_file_is_kept_on_request_and_else_saved_aside(tmp_path):
    export(hero(), tmp_path)
    (path,) = put(tmp_path, {"Textures/Hero/Hero.xml": material_file("Other")})
    assert "lacks the materials 'Skin'" in said(export(hero(), tmp_path, keep_materials=True))
    assert path.read_text() == material_file("Other") and (tmp_path / "Textures/Hero/white.png").exists()
    assert "Hero.xml.bak" in said(export(hero(), tmp_path))
    assert not export(hero(materials=(Material("Skin", diffuse=(1, 0, 0, 1)),)), tmp_path).warnings
    assert path.with_name("Hero.xml.bak").read_text() == material_file("Other")


def test_the_list_of_our_files_cannot_reach_other_folders(tmp_path):
    export(hero("Run"), tmp_path)
    export(hero("Run", name="Other"), tmp_path)
    (tmp_path / "Models/Hero/Hero.export.json").write_bytes((tmp_path / "Models/Other/Other.export.json").read_bytes())
    export(hero("Run"), tmp_path)
    assert Engine(tmp_path, "Other").clips[0][0] == "Run"


def test_a_graph_that_the_classic_engine_cannot_play_removes_the_stale_xml(tmp_path):
    plain = graph_of_clips(["Run"])
    upper = replace(plain.layers[0], id="upper", name="Upper")
    export(hero("Run", graph=plain), tmp_path)
    report = export(hero("Run", graph=replace(plain, layers=(*plain.layers, upper))), tmp_path)
    assert "No Animator XML is written" in said(report)
    assert "The previous Hero.animator.xml was removed" in said(report)
    assert len(load_character(tmp_path / "Models/Hero").graph.layers) == 2
    assert not (tmp_path / "Models/Hero/Hero.animator.xml").exists()
    export(hero("Run"), tmp_path)
    assert not (tmp_path / "Models/Hero/Hero.graph.json").exists()


def test_detail_levels_come_back_on_the_same_bones(tmp_path):
    arm = hero().meshes[1]
    export(hero("Run", shear=0.1, detail_levels=(DetailLevel((arm,), 80.0),)), tmp_path)
    (level,) = load_character(tmp_path / "Models/Hero").detail_levels
    assert level.below_pixels == 80 and (level.meshes[0].triangles == arm.triangles).all()
    np.testing.assert_allclose(level.meshes[0].positions, arm.positions, atol=1e-6)
    assert (level.meshes[0].joints == arm.joints)[arm.weights > 0].all()


def test_bones_that_would_vanish_are_listed_without_helpers(tmp_path):
    character = hero("Run", shear=0.1)
    assert vanishing_bones(character, tmp_path) == []
    export(character, tmp_path)
    renamed = replace(character.skeleton, names=("pelvis", *character.skeleton.names[1:]))
    assert vanishing_bones(replace(character, skeleton=renamed), tmp_path) == ["hips"]


@pytest.mark.parametrize("shear", [0, 0.1])
def test_chosen_clips_join_the_export_and_leave_the_rest_alone(tmp_path, shear):
    first, chosen = hero("Idle", "Run", shear=shear), hero("Longer", "Idle", seed=1, frames=9)
    export(first, tmp_path)
    put(tmp_path, {"Textures/Hero/Hero.xml": (tmp_path / "Textures/Hero/Hero.xml").read_text() + "<!-- mine -->"})
    before = contents(tmp_path)
    assert not export(replace(chosen, meshes=()), tmp_path, parts=Parts.CLIPS).warnings
    changed = {name.rpartition("/")[2] for name, data in contents(tmp_path).items() if before.get(name) != data}
    assert changed == {"Idle.clip", "Longer.clip", "Hero.character", "Hero.dds", "Hero.model.xml", "Hero.export.json"}
    assert_plays(replace(first, clips=(chosen.clips[1], first.clips[1], chosen.clips[0])), tmp_path)
    export(hero("Idle"), tmp_path)
    assert [path.name for path in tmp_path.rglob("*.clip")] == ["Idle.clip"]


def test_chosen_clips_that_no_longer_fit_the_mesh_are_refused(tmp_path):
    with pytest.raises(AnimatorError, match="Export everything once"):
        export(hero("Run"), tmp_path, parts=Parts.CLIPS)
    export(hero("Run"), tmp_path)
    before, moved = contents(tmp_path), hero("Run")
    moved.skeleton.bind[3, 0, 3] += 0.01
    with pytest.raises(AnimatorError, match="rest pose or parent of 'elbow' differs"):
        export(moved, tmp_path, parts=Parts.CLIPS)
    with pytest.raises(AnimatorError, match="has no helpers"):
        export(hero("Run", shear=0.1), tmp_path, parts=Parts.CLIPS)
    assert contents(tmp_path) == before


def test_the_animator_alone_uses_the_indices_that_are_on_disk(tmp_path):
    export(hero("Idle", "Run"), tmp_path)
    before = contents(tmp_path)
    export(hero("Run", "Idle", seed=1, graph=graph_of_clips(["Run"])), tmp_path, parts=Parts.ANIMATOR)
    changed = {name.rpartition("/")[2] for name, data in contents(tmp_path).items() if before.get(name) != data}
    assert changed == {"Hero.animator.xml", "Hero.graph.json", "Hero.character", "Hero.export.json"}
    assert ElementTree.parse(tmp_path / "Models/Hero/Hero.animator.xml").find("Clip").get("animIndex") == "1"
    with pytest.raises(AnimatorError, match="plays 'Jump'"):
        export(hero("Jump", graph=graph_of_clips(["Jump"])), tmp_path, parts=Parts.ANIMATOR)
