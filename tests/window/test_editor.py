import pytest

from blender_animator.formats import load_character
from blender_animator.model.graph import Comparison, Event


def test_a_graph_is_built_from_nothing_undone_saved_reopened_and_exported(window):
    run = window("editor_scenario:from_nothing", size=(1180, 760))
    graph = load_character(run.folder / "Models" / "Hero").graph
    (layer,), (speed,) = graph.layers, graph.parameters
    names = {state.id: state.name for state in layer.states}
    transitions = {(names[it.source], names[it.target]): it for it in layer.transitions}
    assert list(transitions) == [("Idle", "Walk"), ("Walk", "Idle"), ("Walk", "Jump"), ("Jump", "Idle")]
    assert names[layer.entry] == "Idle"
    start, leap = transitions["Idle", "Walk"], transitions["Walk", "Jump"]
    assert [(it.parameter, it.comparison, it.value) for it in start.conditions] == [(speed.id, Comparison.GREATER, 0.5)]
    assert not start.has_exit_time
    assert (leap.exit_time, leap.duration, leap.offset) == pytest.approx((0.5, 0.2, 0.25), abs=0.011)
    assert layer.states[2].motion.events == (Event(0.75, "Player::Land"),)


def test_a_dragged_transition_and_a_parameter_change_the_viewport(window):
    seen = window("editor_scenario:preview", size=(1500, 760)).result
    assert seen["changed"] > 0.002
    assert seen["events"] == ["Player::Step"]
    assert seen["recorded"] == "Recording"


def test_arrows_are_drawn_and_picked_at_any_zoom_and_scale_and_in_frames(window):
    assert window("editor_scenario:zoom_scale_and_frames", size=(1180, 760)).result == 4


def test_a_problem_leads_to_its_arrow_in_another_layer_and_is_fixed(window):
    assert window("editor_scenario:problems_and_layers", size=(1180, 900)).result == [True, False]


def test_a_graph_in_use_survives_disabling_the_add_on(window):
    assert window("editor_scenario:disable_and_enable", size=(800, 600)).result


def test_states_are_grouped_entered_wired_and_ungrouped_by_keys(window):
    drawn = window("machines_scenario:group_and_enter", size=(1400, 950)).result
    assert drawn == [["Moving", "Jump"], ["Strafe", "Exit"], ["Entry of Moving", "Strafe"]]
