from itertools import combinations

import numpy as np
import pytest

from tests.support.trees import add_rig

_WORDS = ("1H_Melee", "2H_Ranged", "Walking", "Running", "Jump", "Sit", "Death", "DualwieldMeleeAttack", "걷기")
MANY = [*(f"{word}_{letter}" for word in _WORDS for letter in "ABCDEFGH"), "Unarmed_Idle", "Idle", "Cheer", "42"]


@pytest.mark.parametrize("clips", [["Walk", "Idle", "Run"], MANY], ids=["few", "76"])
def test_one_click_gives_each_action_a_state_with_room_around_it(blender, clips):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.lookup import corner_of, states_of

    rig, _ = add_rig(blender, clips)
    assert blender.ops.blender_animator.graph_from_actions() == {"FINISHED"}
    tree = rig.blender_animator.graph
    (layer,) = compile_graph(tree).layers
    assert sorted((it.name, it.motion.clip) for it in layer.states) == sorted((clip, clip) for clip in clips)
    assert next(it.name for it in layer.states if it.id == layer.entry) == "Idle"
    boxes = np.array([(*corner_of(state), state.width) for state in states_of(tree)])
    for a, b in combinations(boxes, 2):
        assert abs(a[1] - b[1]) >= 100 or max(a[0] - b[0] - b[2], b[0] - a[0] - a[2]) >= 39
    if clips is MANY:
        assert 0.7 < np.ptp(boxes[:, 0]) / np.ptp(boxes[:, 1]) < 2
        frames = {state.label: state.parent.label for state in states_of(tree)}
        assert [frames[name] for name in ("Jump_A", "1H_Melee_B", "걷기_C", "Cheer")] == ["Jump", "1H", "걷기", "Other"]


def test_a_second_click_adds_only_what_is_new(blender, built):
    before = built.graph().layers[0]
    built.actions["Idle"].copy().name = "Wave"
    for _ in range(2):
        blender.ops.blender_animator.graph_from_actions()
    after = built.graph().layers[0]
    assert (after.states[:-1], after.transitions, after.entry) == (before.states, before.transitions, before.entry)
    assert after.states[-1].motion.clip == "Wave"
    assert after.states[-1].position[0] > max(state.position[0] for state in before.states) + 150
