"""Editing and copying for a whole selection."""

from dataclasses import replace


def test_a_setting_changes_all_selected_states(built, editor):
    idle = built.states["Idle"]
    editor.select(idle, built.states["Jump"])
    idle.speed_of_all, idle.mirror_of_all, idle.speed_choice_of_all = 2, True, "pace"
    found = [(it.speed, it.mirror, it.speed_parameter) for it in built.graph().layers[0].states]
    assert (found[0], found[3], found[4]) == ((2, True, "pace"), (2, True, "pace"), (1, False, ""))


def test_a_states_settings_and_transitions_are_copied_once(built, editor):
    editor.select(built.states["Move"], built.states["Jump"], built.states["Stop"])
    for _ in range(2):
        editor.ops.blender_animator.copy_to_selected(part="ALL")
    layer = built.graph().layers[0]
    assert (layer.states[3].speed, layer.states[3].speed_parameter, layer.states[3].loop) == (1.1, "pace", True)
    added = {(it.source, it.target): it for it in layer.transitions[7:]}
    assert (len(layer.transitions), set(added)) == (10, {("jump", "stop"), ("jump", "strafe"), ("stop", "strafe")})
    assert replace(added["jump", "strafe"], id="aim", source="move") == layer.transitions[3]


def test_transitions_are_edited_and_copied_together(built, editor):
    def shown():
        return {it.id: it for it in built.graph().layers[0].transitions}

    ops, before = editor.ops.blender_animator, shown()
    editor.select(built.states["Move"], built.states["Jump"])
    ops.select_transitions()
    built.states["Move"].transitions[0].duration_of_all = 0.5
    assert [key for key, it in shown().items() if it.duration == 0.5] == ["brake", "aim", "land"]
    ops.copy_to_selected(part="CONDITIONS")
    assert shown()["land"] == replace(before["land"], duration=0.5, conditions=before["brake"].conditions)
    ops.copy_to_selected(part="SETTINGS")
    assert shown()["land"] == replace(shown()["brake"], id="land", source="jump", target="idle")
    assert shown()["go"] == before["go"]
