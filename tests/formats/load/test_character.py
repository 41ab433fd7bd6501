import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.load.character import load_files
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.sample.character import sample_character
from tests.support.engine_files import (
    ANIMATOR,
    TRACKS,
    Engine,
    bone,
    clip_file,
    descriptor_file,
    export,
    hero,
    material_file,
    mesh_file,
    put,
    put_game,
)


def names(character):
    return [clip.name for clip in character.clips]


@pytest.mark.parametrize(
    ("mesh", "materials"),
    [
        ("Resources/Models/Hero/Hero.mesh", "Resources/Textures/Hero/Hero.xml"),
        ("resources/MODELS/hero/HERO.mesh", "resources/textures/Hero/hero.XML"),
        ("_Models/Weapon/Hero.mesh", "_Textures/Weapon/Hero.material"),
        ("Assets/Models/People/Hero/Hero.mesh", "Assets/Textures/People/Hero/Hero.xml"),
        ("loose/Hero.mesh", "loose/Hero.xml"),
    ],
)
@pytest.mark.parametrize("texture", ["skin.png", "C:\\Users\\someone\\SKIN.PNG", "..\\maps/Skin.tga"])
def test_materials_and_textures_are_found_in_the_usual_folders(tmp_path, mesh, materials, texture):
    files = {
        mesh: mesh_file(),
        materials: material_file(diffuse=texture),
        f"{materials.rpartition('/')[0]}/Skin.png": b"px",
    }
    report = Report()
    (character,) = load_files(put(tmp_path, files)[:1], report)
    assert (character.materials[0].diffuse_map.data, report.warnings) == (b"px", [])


def test_a_texture_path_never_leads_out_of_its_folder(tmp_path):
    files = {"a/Hero.mesh": mesh_file(), "a/Hero.xml": material_file(diffuse="../other.png"), "other.png": b"px"}
    report = Report()
    (character,) = load_files(put(tmp_path, files)[:1], report)
    assert character.materials[0].diffuse_map.data is None and "weren't found" in report.warnings[0]


def test_a_repeated_texture_is_not_a_map_and_a_shared_one_is_read_once(tmp_path):
    second = material_file("Hair", "SKIN.png").partition("<Materials>")[2]
    xml = material_file("Skin", "skin.png", "skin.png", "skin.png").replace("</Materials>", second)
    (character,) = load_files(
        put(tmp_path, {"Hero.mesh": mesh_file(), "Hero.xml": xml, "skin.png": b"px"})[:1], Report()
    )
    skin, hair = character.materials
    assert skin.specular_map is skin.normal_map is None and skin.diffuse_map is hair.diffuse_map


@pytest.mark.parametrize("descriptors", ["Resource/Model", "Project/resource/MODEL"])
def test_the_games_descriptor_gives_the_clips_their_order_and_the_materials(tmp_path, descriptors):
    mesh, idle, run, walk, *_ = put(
        tmp_path,
        {
            "Resources/Models/Hero/Hero.mesh": mesh_file(),
            **{f"Resources/Models/Hero/{name}.clip": clip_file() for name in ("Idle", "Run", "Walk")},
            "Resources/Textures/Shared/People.xml": material_file(),
            f"{descriptors}/Other.xml": descriptor_file("Other/Idle", path="Other/Other"),
            f"{descriptors}/Player.xml": descriptor_file(
                "hero\\RUN", "Hero/Idle", path="HERO\\hero", material="shared\\people"
            ),
        },
    )
    for chosen in ([mesh], [tmp_path / descriptors / "Player.xml"]):
        (character,) = load_files(chosen, Report())
        assert (names(character), character.materials[0].diffuse) == (["Run", "Idle"], (0.8, 0.5, 0.25, 1))
    assert names(load_files([walk, idle, mesh, run], Report())[0]) == ["Run", "Idle", "Walk"]
    assert names(load_files([walk], Report())[0]) == ["Walk"]


def test_many_files_go_to_their_own_meshes(tmp_path):
    fish = [bone("Tail", -1), bone("Fin", 0), bone("Eye", 0)]
    files = {
        "Hero.mesh": mesh_file(),
        "Fish.mesh": mesh_file(fish),
        "Swim.clip": clip_file(dict.fromkeys(["Tail", "Fin", "Eye"], TRACKS["Hips"])),
        "Run.clip": clip_file(),
        "looks/Fish.xml": material_file(),
    }
    person, swimmer = load_files(put(tmp_path, files), Report())
    assert (names(person), names(swimmer)) == (["Run"], ["Swim"])
    assert (person.materials[0].diffuse[0], swimmer.materials[0].diffuse[0]) == (1, 0.8)


def test_files_without_a_mesh_are_for_the_given_rig(tmp_path):
    original = hero("Run", shear=0.1)
    export(original, tmp_path)
    paths = [tmp_path / "Models/Hero/Run.clip", *put(tmp_path, {"a.xml": ANIMATOR, "b.xml": material_file()})]
    (character,) = load_files(paths, Report(), original.skeleton, ["Idle"])
    assert character.skeleton is original.skeleton and not character.meshes and character.materials[0].name == "Skin"
    np.testing.assert_allclose(character.clips[0].keys.matrices(), original.clips[0].keys.matrices(), atol=1e-6)
    assert [state.motion.clip for state in character.graph.layers[0].states] == ["Run", "Idle"]


def test_locomotion_and_the_graph_come_only_with_all_the_clips(tmp_path):
    original = with_locomotion(sample_character(), Report())
    export(original, tmp_path, max_frames=100)
    mesh = tmp_path / "Models/Sample/Sample.mesh"
    (whole,), (part,) = load_files([mesh], Report()), load_files([mesh, mesh.with_name("Run.clip")], Report())
    assert (whole.locomotion, whole.graph) == (original.locomotion, original.graph)
    assert max(clip.frames for clip in whole.clips) == max(clip.frames for clip in original.clips) > 100
    assert max(len(layer) for layer in Engine(tmp_path, "Sample").texture()) == 100
    assert (part.locomotion, part.graph, names(part)) == (None, None, ["Run"])


def test_a_scene_gives_the_model_its_animator(tmp_path):
    scene = put_game(tmp_path)
    (character,) = load_files([tmp_path / "Resources/Models/Hero/Hero.mesh", scene], Report())
    assert [(state.name, state.motion.clip) for state in character.graph.layers[0].states] == [
        ("Rest", "Idle"),
        ("Go", "Run"),
    ]


def test_a_model_folder_needs_only_mesh_clips_descriptor_and_animator_and_may_be_moved(tmp_path):
    files = {
        "Hero.mesh": mesh_file(),
        "Run.clip": clip_file(),
        "Idle.clip": clip_file(),
        "Hero.model.xml": descriptor_file("Hero/Run", "Hero/Idle"),
        "Hero.animator.xml": ANIMATOR,
    }
    put(tmp_path / "moved", files)
    character = load_character(str(tmp_path / "moved"))
    assert (character.name, names(character), character.graph.layers[0].states[0].motion.clip) == (
        "Hero",
        ["Run", "Idle"],
        "Idle",
    )
    (tmp_path / "moved/Run.clip").unlink()
    with pytest.raises(AnimatorError, match=r"Hero\.model\.xml lists 'Hero/Run'"):
        load_character(tmp_path / "moved")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Run.clip": clip_file()}, "holds no skeleton"),
        ({"a.fbx": b"x"}, "not an engine file"),
        ({"a.xml": "<html/>"}, "the root is none of"),
        ({"a.xml": descriptor_file()}, "Hero/Hero.mesh, which wasn't found"),
    ],
)
def test_files_that_make_no_model_are_refused(tmp_path, files, cause):
    with pytest.raises(AnimatorError, match=cause):
        load_files(put(tmp_path, files), Report())
