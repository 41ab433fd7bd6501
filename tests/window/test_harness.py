import pytest


def test_input_reaches_a_window_that_runs_the_installed_zip(window):
    seen = window("harness_scenario:use_mouse_and_keys").result
    assert {"Crate 7", "Suzanne"} <= set(seen["objects"])
    assert seen["changed"] > 0.05
    assert seen["module"] == "bl_ext.user_default.blender_animator"


def test_a_traceback_outside_the_scenario_fails_it(window):
    with pytest.raises(pytest.fail.Exception, match="ZeroDivisionError"):
        window("harness_scenario:raise_in_a_draw_handler", size=(640, 480))
