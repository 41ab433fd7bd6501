from xml.etree import ElementTree

import pytest

from blender_animator.formats import load_character
from tests.support.command import blender_animator
from tests.support.engine_files import ANIMATOR, SCENE, SMALL_ANIMATOR, Engine, contents, put, put_game


@pytest.fixture
def scene(tmp_path):
    return put_game(tmp_path)


@pytest.fixture
def rig(blender, tmp_path, scene):
    blender.ops.blender_animator.import_files(filepath=str(tmp_path / "Resources/Models/Hero/Hero.mesh"))
    return blender.data.objects["Hero"]


def states_of(tree):
    from blender_animator.nodes.compile import compile_graph

    return [(state.name, state.motion.clip, state.position) for state in compile_graph(tree).layers[0].states]


def test_an_animator_comes_from_a_scene_and_goes_back_unchanged_with_one_click(blender, tmp_path, scene, rig):
    assert not blender.ops.blender_animator.export_to_game.poll()
    assert blender.ops.blender_animator.import_animator(filepath=str(scene), object_name="Player") == {"FINISHED"}
    assert states_of(rig.blender_animator.graph) == [("Rest", "Idle", (345, 266)), ("Go", "Run", (600, -40))]
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "hero.blend"))
    assert blender.ops.blender_animator.export_to_game() == {"FINISHED"}
    assert scene.read_bytes() == SCENE.encode()
    assert [name for name, _ in Engine(tmp_path / "Resources").clips] == ["Run", "Idle"]
    blender.data.objects["Hero"].blender_animator_game.object_name = "Twin"
    blender.ops.blender_animator.export_to_game()
    assert scene.read_bytes() == SCENE.replace(SMALL_ANIMATOR, ANIMATOR).encode()


@pytest.mark.parametrize("ending", ["graph.json", "animator.xml"])
def test_an_exported_graph_imports_again_and_the_old_one_is_kept(blender, tmp_path, scene, rig, ending):
    blender.ops.blender_animator.import_animator(filepath=str(scene), object_name="Player")
    blender.ops.blender_animator.export_to_game()
    old, folder = rig.blender_animator.graph, tmp_path / "Resources/Models/Hero"
    first = load_character(folder).graph
    blender.ops.blender_animator.import_animator(filepath=str(folder / f"Hero.{ending}"))
    blender.ops.blender_animator.export_to_game()
    assert rig.blender_animator.graph != old and old.users and load_character(folder).graph == first


@pytest.mark.parametrize(("name", "cause"), [("", "'Player', 'Twin'"), ("Lamp", "none on an object called 'Lamp'")])
def test_a_refused_import_changes_nothing(blender, scene, rig, name, cause):
    with pytest.raises(RuntimeError, match=cause):
        blender.ops.blender_animator.import_animator(filepath=str(scene), object_name=name)
    assert not blender.data.node_groups and not blender.context.scene.blender_animator_game.folder


def test_with_no_armature_the_states_keep_their_clips_names(blender, scene):
    blender.ops.blender_animator.import_animator(filepath=str(scene), object_name="Player")
    assert [clip for _, clip, _ in states_of(blender.data.node_groups["Player"])] == ["Idle", "Run"]


def test_relative_folders_and_a_descriptor_folder_of_ones_own(blender, tmp_path, scene, rig):
    settings = blender.context.scene.blender_animator_game
    settings.folder, settings.descriptors = "//..", "//../Data"
    with pytest.raises(RuntimeError, match=r"relative to the \.blend"):
        blender.ops.blender_animator.export_to_game()
    (tmp_path / "art").mkdir()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "art/hero.blend"), relative_remap=False)
    blender.ops.blender_animator.export_to_game()
    assert ElementTree.parse(tmp_path / "Data/HeroModel.xml").findtext("Path") == "Hero/Hero"
    assert scene.read_bytes() == SCENE.encode()


def test_settings_from_a_newer_release_are_refused(blender, tmp_path, scene, rig):
    settings, before = blender.context.scene.blender_animator_game, contents(tmp_path)
    settings.folder, settings.version = str(tmp_path), 2
    with pytest.raises(RuntimeError, match="newer Blender Animator"):
        blender.ops.blender_animator.export_to_game()
    with pytest.raises(RuntimeError, match="newer Blender Animator"):
        blender.ops.blender_animator.import_animator(filepath=str(scene), object_name="Player")
    assert contents(tmp_path) == before


def test_a_games_folder_in_another_letter_case_is_checked_and_protected(blender, tmp_path, rig):
    from blender_animator.pipeline.export.log import last_messages

    (tmp_path / "Resources/Models").rename(tmp_path / "Resources/models")
    blender.context.scene.blender_animator_game.folder, rig.blender_animator.check = str(tmp_path), True
    rig.data.bones["Hand"].name = "Paw"
    blender.ops.blender_animator.export_to_game()
    said = " ".join(text for _, text in last_messages(rig))
    assert "lacks bones that the game may attach things to: Hand" in said and "The files match Blender" in said


def test_the_command_line_adds_a_model_to_a_game(addon, tmp_path, scene):
    source = tmp_path / "Resources/Models/Hero/Hero.mesh"
    blender_animator(
        "export", source, "--out", tmp_path / "Resources", "--name", "Rival", "--scene", scene, "--object", "Boss"
    )
    added = ElementTree.parse(scene).getroot()[-1]
    assert (added.get("name"), added.find("MeshRenderer").get("model"), len(added.find("Animator"))) == (
        "Boss",
        "Rival",
        3,
    )
    assert ElementTree.parse(tmp_path / "Resource/Model/RivalModel.xml").findtext("Name") == "Rival"


def test_the_real_games_player_survives_the_way_through_blender(blender, shared, tmp_path):
    game = shared / "data/engine/Jihoon-Jung"
    put(tmp_path, {name: data for name, data in contents(game).items() if "Kachujin" in name or "Scene" in name})
    path = tmp_path / "Resource/Scene/test_scene.xml"
    before = path.read_text()
    blender.ops.blender_animator.import_files(filepath=str(tmp_path / "Resources/Models/Kachujin/Kachujin.mesh"))
    blender.ops.blender_animator.import_animator(filepath=str(path), object_name="Kachujin_OBJ")
    blender.ops.blender_animator.export_to_game()
    first, rest = before.split("</Animator>", 1)
    assert path.read_text() == first.replace('"0.30000001"', '"0.3"') + "</Animator>" + rest
    descriptor = "Resource/Model/KachujinModel.xml"
    assert (tmp_path / descriptor).read_text().split() == (game / descriptor).read_text().split()


@pytest.mark.parametrize("exported_before", [False, True])
def test_writing_only_the_animator_leaves_the_mesh_clips_and_materials(blender, tmp_path, scene, rig, exported_before):
    blender.ops.blender_animator.import_animator(filepath=str(scene), object_name="Player")
    if exported_before:
        blender.ops.blender_animator.export_to_game()
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.rglob("*.*")}
    rig.children[0].data.vertices[0].co.x += 1
    rig.blender_animator.parts, rig.blender_animator_game.object_name = "ANIMATOR", "Twin"
    blender.ops.blender_animator.export_to_game()
    changed = {path.name for path, old in before.items() if (path.read_bytes(), path.stat().st_mtime_ns) != old}
    assert {"level.xml"} <= changed <= {"level.xml", "Hero.character", "Hero.export.json"}
