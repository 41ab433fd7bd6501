"""The engine drops an event unless it is spelt with `class` or `struct` as its script is declared."""

import pytest

from blender_animator.formats.classic.animator_xml import animator_element, read_animators, spell_events
from blender_animator.formats.classic.cpp_events import declared_structs
from blender_animator.formats.classic.xml import encode_xml
from blender_animator.formats.export.game import game_folders
from blender_animator.formats.folder.layout import Game
from blender_animator.model.errors import Report
from blender_animator.runtime import Animator, ClassicAnimator
from tests.support.engine_files import export, hero, put_game
from tests.support.graphs import character, graph, state, story


def with_events(*functions):
    drawn = graph([state("A", events=[(0.5, function) for function in functions])])
    return type(drawn)(drawn.layers)


def spelt(element):
    return [event.get("function") for event in element.walk() if event.named("Event")]


def test_a_struct_stays_one_through_the_xml_and_for_all_its_methods(tmp_path):
    element = animator_element(with_events("struct Sounds::A", "Sounds::B", "class Player::A"), ["one"])
    assert spelt(element) == ["struct Sounds::A", "struct Sounds::B", "class Player::A"]
    (tmp_path / "a.xml").write_bytes(encode_xml(element))
    read = read_animators(tmp_path / "a.xml")[0].graph(["one"], Report())
    assert spelt(animator_element(read, ["one"])) == spelt(element)
    for player in (Animator, ClassicAnimator):
        assert story(player(character(read)), 0.6, 0.6).split(" ")[3::2] == ["Sounds::A,", "Sounds::B,", "Player::A"]


def test_structs_are_found_in_the_games_source(tmp_path):
    (tmp_path / "Scripts.h").write_text("""
        struct Sounds : public MonoBehaviour {};  struct Player;  class Player : MonoBehaviour {};
        namespace fx { struct GAME_API Sparks final
            : MonoBehaviour {}; }
        // struct Old : MonoBehaviour {};
        struct AI final : MonoBehaviour {};  struct Outer::Inner x;
    """)
    structs = declared_structs(tmp_path)
    assert structs == {"Sounds", "Sparks", "AI"}
    element = animator_element(with_events("fx::Sparks::A", "Player::A"), ["one"])
    spell_events(element, structs)
    assert spelt(element) == ["struct fx::Sparks::A", "class Player::A"]


@pytest.mark.parametrize("known_from", ["source", "scene"])
def test_export_to_game_learns_of_structs(tmp_path, known_from):
    scene = put_game(tmp_path)
    character = hero("Run", "Idle", graph=read_animators(scene)[0].graph(["Run", "Idle"], Report()))
    (tmp_path / "Player.h").write_text("struct Player : MonoBehaviour {};")
    if known_from == "scene":
        scene.write_bytes(scene.read_bytes().replace(b"class Player::", b"struct Player::"))
    resources, descriptors = game_folders(tmp_path)
    export(character, resources, game=Game(descriptors, scene, "Player", tmp_path if known_from == "source" else None))
    for file in (scene, resources / "Models/Hero/Hero.animator.xml"):
        assert set(spelt(read_animators(file)[0].element)) == {"struct Player::Step"}
