from itertools import combinations

import numpy as np
import pytest

from blender_animator.sample.gait import RUN, WALK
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


def test_a_first_graph_of_many_actions_is_small_and_grows_from_the_unused(blender, editor):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.from_actions import unused_actions
    from blender_animator.nodes.problems import tree_problems

    blender.data.objects.remove(blender.data.objects["Hero"])
    rig, _ = add_rig(blender, [name for name in MANY if name != "Idle"])
    blender.ops.blender_animator.open_editor()
    tree = rig.blender_animator.graph
    assert ([it.name for it in compile_graph(tree).layers[0].states], tree_problems(tree, rig)) == (["Idle"], [])
    assert tree.blending == "LOCAL"
    editor.show(tree)
    before = len(unused_actions(tree, rig))
    for name in MANY[:6]:
        blender.ops.blender_animator.add_unused_action(action=name)
    assert len({it.position for it in compile_graph(tree).layers[0].states}) == 7
    assert len(unused_actions(tree, rig)) == before - 6


def test_only_what_loops_loops(blender):
    from blender_animator.nodes.looping import loops
    from blender_animator.scene.versions import fcurves_of

    rig, actions = add_rig(blender, ["Walk", "Swim", "Jump_Idle", "Attack", "Kneel", "Roll", "FlyLoop", "걷기"])
    for name in ("Kneel", "FlyLoop"):
        fcurves_of(actions[name], rig)[0].keyframe_points[2].co.y += 0.5
    actions["Roll"].use_cyclic = True
    assert [name for name, action in actions.items() if not loops(action, rig)] == ["Attack", "Kneel"]


def test_thresholds_come_from_the_speeds_of_clips_on_the_spot(blender, editor):
    blender.ops.blender_animator.add_sample()
    rig = blender.context.object
    editor.show(rig.blender_animator.graph)
    blender.ops.blender_animator.add_state(motion="BLEND_1D")
    blender.ops.blender_animator.add_blend_child()
    state = editor.space.edit_tree.nodes.active
    with pytest.raises(RuntimeError, match="A row has no action"):
        blender.ops.blender_animator.fit_thresholds()
    for row, name in zip(state.children, ("Idle", "Walk", "Run"), strict=True):
        row.action = next(it.action for it in rig.blender_animator.clips if it.action.name.startswith(name))
    state.children[2].speed = 2
    blender.ops.blender_animator.fit_thresholds()
    assert [row.position[0] for row in state.children] == pytest.approx([0, WALK, 2 * RUN], rel=0.03)
    state.motion = "BLEND_2D"
    blender.ops.blender_animator.fit_thresholds()
    assert state.children[1].position[:] == pytest.approx((0, WALK), abs=0.04)


def test_an_export_can_leave_out_what_the_graph_does_not_play(blender, tmp_path):
    from blender_animator.formats import load_character
    from blender_animator.model.errors import Report
    from blender_animator.pipeline.export.job import export_character

    rig, _ = add_rig(blender, [*MANY[:12], "Idle"])
    blender.ops.blender_animator.open_editor()
    for only, count, words in ((False, 13, "plays 1 of the 13 clips"), (True, 1, "keeps 1 of the 13 clips")):
        rig.blender_animator.only_used_clips, report = only, Report()
        export_character(rig, tmp_path, "Hero", report)
        assert len(load_character(tmp_path / "Models" / "Hero").clips) == count
        assert len(list(tmp_path.rglob("*.clip"))) == count
        assert words in " ".join(report.notes)
    assert len(rig.blender_animator.clips) == 13
