import pytest


@pytest.fixture(scope="module")
def seen(window):
    return window("preview_scenario:play_and_look", size=(800, 560)).result


def test_a_parameter_changes_what_the_viewport_shows(seen):
    assert (seen["upright"], seen["bowed"]) == ([True, False], [False, True])


@pytest.mark.parametrize("projection", ["PERSP", "ORTHO"])
def test_the_scene_hides_the_crowd_and_the_crowd_hides_the_scene(seen, projection):
    assert seen[projection] == [False, True]


def test_each_quarter_of_a_quad_view_shows_it(seen):
    assert seen["quad"] == [True] * 4


def test_a_click_chooses_the_watched_instance(seen):
    assert seen["picked"] == pytest.approx([-1.6, 0, 0])


def test_two_characters_and_every_overlay_are_drawn(window):
    seen = window("preview_scenario:show_overlays", size=(900, 640)).result
    assert seen["previews"] == 2
    assert min(seen["changes"].values()) > 0.001, seen


def test_undo_deleting_loading_and_disabling_are_safe_while_it_plays(window):
    seen = window("preview_scenario:survive", size=(640, 480)).result
    assert seen == {"undo": True, "load": 0, "disable": 0, "freed": True}


def test_the_shaders_match_numpy_in_the_window_too(window):
    seen = window("preview_scenario:read_the_shaders_back", size=(320, 240)).result
    assert max(seen["errors"].values()) < 1e-4, seen


def test_kachujin_plays_just_as_blender_poses_her(window, shared):
    folder = shared / "data/engine/Jihoon-Jung/Resources/Models/Kachujin"
    seen = window("preview_scenario:play_import", size=(800, 700), folder=str(folder)).result
    assert seen["overlap"] > 0.95 and seen["mirrored"] < 0.8 and 1.5 < seen["height"] < 2.3, seen
