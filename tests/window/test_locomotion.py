import pytest


def test_the_keys_drive_the_character_as_the_view_sees_it(window):
    seen = window("locomotion_scenario:drive", size=(900, 600)).result
    assert seen["forward"] == pytest.approx([-1, 0, 0], abs=1e-3)
    assert seen["view_gap"] < 2 < seen["travel"]
    assert min(seen["drawn"]) > 1e-4, "both trajectories show"
    assert seen["turned"] == pytest.approx(0.36, abs=0.02)
    assert seen["after"] == [False, False, False]


def test_undo_deleting_loading_and_disabling_are_safe_while_driving(window):
    seen = window("locomotion_scenario:survive", size=(640, 480)).result
    assert seen == {"undo": True, "delete": [False, 0], "load": [False, 0], "disable": [False, 0]}


def test_a_marker_is_dragged_along_its_curve_and_every_section_draws(window):
    seen = window("locomotion_scenario:move_marker", size=(900, 700)).result
    first, last = seen["range"]
    assert seen["shown"] > 0.05
    assert first < seen["found"] < last
    assert seen["moved"] == seen["cancelled"] == [False, seen["posed"]]
    assert seen["posed"] == pytest.approx((first + last) / 2, abs=1)
    assert seen["put_back"]
    assert seen["sections"][0] == seen["sections"][1]
