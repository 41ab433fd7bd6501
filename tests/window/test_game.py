from tests.support.engine_files import ANIMATOR, SCENE, SMALL_ANIMATOR, put_game


def test_a_user_chooses_an_animator_from_a_scene_and_exports_it_to_another_object(window, tmp_path):
    scene, mesh = put_game(tmp_path), tmp_path / "Resources/Models/Hero/Hero.mesh"
    result = window("game_scenario:to_and_from_the_game", mesh=str(mesh), scene=str(scene)).result
    assert result["asked_first"] and result["graph"] == "Player"
    assert any("'Twin' in level.xml lacks the script Player" in text for text in result["messages"])
    assert scene.read_bytes() == SCENE.replace(SMALL_ANIMATOR, ANIMATOR).encode()
