import pytest

from tests.support.deformation import TOLERANCE


def test_exporting_cancelling_and_confirming_in_a_window(window):
    assert "Exported 'Hero'" in window("export_scenario:export_cancel_and_confirm", size=(1280, 1100)).output


def test_every_kind_of_scene_in_the_windowed_blender(window):
    errors = window("export_scenario:read_every_kind", size=(640, 480)).result
    assert len(errors) > 60 and {name: error for name, error in errors.items() if error > TOLERANCE} == {}


def test_a_second_window_cannot_spoil_an_export_and_no_thread_outlives_it(window):
    assert window("export_scenario:meddle_from_a_second_window", size=(640, 480)).result == "<Scene/>"


def test_no_operator_gives_a_traceback_when_invoked_with_nothing_set_up(window):
    assert "confirm_export" in window("export_scenario:invoke_every_operator", size=(640, 480)).result


def test_a_material_is_baked_in_the_windowed_blender(window):
    error, *rest = window("export_scenario:bake_a_material", size=(640, 480)).result
    assert error < 0.02 and rest == [[], "EDIT_MESH", "Cube"]


def test_a_control_rigs_strips_in_centimetres_in_the_windowed_blender(window):
    seen = window("scenes_scenario:export_a_production_scene", size=(1280, 1100)).result
    assert seen["clips"] == ["Take", "Start"] and seen["messages"][0][0] == "CHECKMARK"
    assert any("The files match Blender" in text for _, text in seen["messages"])
    assert seen["kept"] == pytest.approx(100 * seen["height"], rel=1e-4)
    assert seen["crowd"] > 500  # drawn in metres, it would be a few pixels
