from dataclasses import replace
from xml.etree import ElementTree

import pytest

from blender_animator.formats import AnimatorError, Report
from blender_animator.formats.classic.animator_xml import read_animators
from blender_animator.formats.classic.cpp_events import registered_functions
from blender_animator.formats.export.game import game_folders
from blender_animator.formats.export.writing import Game, Parts, existing_clip_order
from tests.support.engine_files import ANIMATOR, SCENE, SMALL_ANIMATOR, contents, export, hero, put, put_game


@pytest.fixture
def scene(tmp_path):
    return put_game(tmp_path)


def to_game(scene, character, name="", source=None, **options):
    resources, descriptors = game_folders(scene.parents[2])
    report = export(character, resources, game=Game(descriptors, scene, name, source), **options)
    return " ".join(report.warnings)


def player(scene, *clips):
    return hero(*clips or ("Run", "Idle"), graph=read_animators(scene)[0].graph(["Run", "Idle"], Report()))


def test_the_games_own_descriptor_is_updated_and_an_imported_animator_comes_back_unchanged(tmp_path, scene):
    warnings = to_game(scene, player(scene, "Run", "Idle", "Jump"), "Player")
    assert scene.read_bytes() == SCENE.encode() and "animIndex" not in warnings and "lacks" not in warnings
    (descriptor,) = (tmp_path / "Resource/Model").iterdir()
    assert [entry.text for entry in ElementTree.parse(descriptor).iter("Animation")] == [
        "Hero/Run",
        "Hero/Idle",
        "Hero/Jump",
    ]
    assert (tmp_path / "Resources/Textures/Hero/Hero.xml").is_file()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_objects_animator_changes_and_the_encoding_stays(scene, encoding, newline):
    character = player(scene)
    scene.write_bytes(SCENE.replace("\n", newline).encode(encoding))
    warnings = to_game(scene, character, "Twin")
    assert scene.read_bytes() == SCENE.replace(SMALL_ANIMATOR, ANIMATOR).replace("\n", newline).encode(encoding)
    assert "'Twin' in level.xml lacks the script Player, so the engine drops the events 'Player::Step'" in warnings


@pytest.mark.parametrize("old", ["", "<Animator/>", "<Animator a='>' ></Animator >"])
def test_an_object_with_no_animator_or_an_empty_one_gets_it(scene, old):
    character = player(scene)
    scene.write_bytes(SCENE.replace(f"\n        {SMALL_ANIMATOR}", old and f"\n        {old}").encode())
    to_game(scene, character, "Twin")
    assert scene.read_bytes() == SCENE.replace(SMALL_ANIMATOR, ANIMATOR).encode()


@pytest.mark.parametrize("source", [SCENE, "<Scene/>", "<Prefab></Prefab>"])
@pytest.mark.parametrize(("clips", "render_pass"), [(["Swim"], "9"), ([], "8")])
def test_a_complete_object_is_added_once(tmp_path, scene, source, clips, render_pass):
    scene.write_bytes(source.encode())
    for _ in range(2):
        to_game(scene, hero(*clips, name="Fish & <Chips>"))
    *others, added = ElementTree.parse(scene).getroot()
    assert len(others) == source.count("<GameObject") and added.get("name") == "Fish & <Chips>"
    assert [child.tag for child in added] == ["Transform", "MeshRenderer", *["Animator"] * len(clips)]
    assert (added[0].get("scaleY"), added[1][0].get("pass")) == ("0.01", render_pass)
    descriptor = ElementTree.parse(tmp_path / "Resource/Model/Fish & _Chips_Model.xml")
    assert descriptor.findtext("Name") == added[1].get("model")
    assert (tmp_path / f"Resources/Models/{descriptor.findtext('Path')}.mesh").is_file()
    assert source != SCENE or scene.read_bytes().startswith(SCENE.removesuffix("</Scene>\n").encode())


@pytest.mark.parametrize(("name", "cause"), [("", "several objects.*'Player', 'Twin'"), ("Lamp", "has no model")])
def test_an_unclear_object_refuses_the_whole_export(tmp_path, scene, name, cause):
    before = contents(tmp_path)
    with pytest.raises(AnimatorError, match=cause):
        to_game(scene, player(scene), name)
    assert contents(tmp_path) == before


def test_the_games_descriptor_holds_the_order_and_other_objects_are_named_when_it_changes(tmp_path, scene):
    export(hero("Idle", "Run"), tmp_path / "Resources")
    assert existing_clip_order(tmp_path / "Resources", "Hero", game=Game(tmp_path / "Resource/Model")) == [
        "Run",
        "Idle",
    ]
    warnings = to_game(scene, player(scene, "Idle", "Run"), "Player")
    assert "'Run' from 0 to 1" in warnings and "'Twin' in level.xml still use the old animIndex" in warnings


def test_partial_exports_and_an_untranslatable_graph(tmp_path, scene):
    character = player(scene)
    layered = replace(character.graph, layers=character.graph.layers * 2)
    assert "level.xml was left as it is" in to_game(scene, replace(character, graph=layered), "Twin")
    to_game(scene, hero("Jump"), "Twin", parts=Parts.CLIPS)
    assert (
        scene.read_bytes() == SCENE.encode()
        and "Hero/Jump" in (tmp_path / "Resource/Model/PlayerModel.xml").read_text()
    )
    to_game(scene, character, "Twin", parts=Parts.ANIMATOR)
    assert scene.read_bytes() == SCENE.replace(SMALL_ANIMATOR, ANIMATOR).encode()


def test_the_games_folders_are_found_from_either_of_them(tmp_path):
    put(tmp_path, {"resources/Models/a": b"1", "Project/Resource/Model/a": b"1"})
    expected = tmp_path / "resources", tmp_path / "Project/Resource/Model"
    assert game_folders(tmp_path) == game_folders(tmp_path / "resources") == expected
    with pytest.raises(AnimatorError, match="doesn't exist"):
        game_folders(tmp_path / "typo")


def test_registered_functions_are_found_in_code_alone(tmp_path, scene):
    macro = "REGISTER_MONOBEHAVIOR_METHOD"
    put(
        tmp_path / "code",
        {
            "Macro.h": f"#define {macro}(Class, Method) \\\r\n  Other({macro}(A, B))\r\n",
            "deep/Boss.CPP": f'// 보스 {macro}(Old, Gone)\nputs("//"); {macro} (\n Boss ,\n Roar );'.encode("cp949"),
            "Wide.cpp": f'/* {macro}(No, No) */ {macro}(game::Door, Open) "{macro}(In, Text)"'.encode("utf-16"),
            "notes.txt": f"{macro}(Not, Code)",
        },
    )
    assert registered_functions(tmp_path / "code") == ["Boss::Roar", "game::Door::Open"]
    assert "'Player::Step' aren't registered" in to_game(scene, player(scene), "Player", tmp_path / "code")


@pytest.mark.parametrize(("name", "warned"), [("Kachujin", True), ("tower", True), ("SMGModel", True), ("Eli", False)])
def test_a_descriptor_that_the_game_rewrites_is_named(scene, name, warned):
    assert ("rewrites its descriptor" in to_game(scene, hero("Run", name=name))) == warned
