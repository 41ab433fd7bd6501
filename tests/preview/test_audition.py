"""States and transitions shown by themselves, what transitions wait for, and keys. The test stands in for the timer."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import (
    ANY_STATE,
    BlendChild,
    Blending,
    BlendTree,
    ClipMotion,
    Comparison,
    Condition,
    Layer,
    State,
    SubMachine,
    Transition,
)
from blender_animator.nodes.compile import compile_graph
from blender_animator.preview import playback as previews
from blender_animator.preview.audition import Cue
from blender_animator.preview.keyboard import Binding, Keyboard
from blender_animator.runtime import Animator
from blender_animator.runtime.evaluate import skin_of
from tests.support.previewed import GRAPH as PLAIN
from tests.support.previewed import add_post

BOTH = BlendTree(("pace",), (BlendChild(ClipMotion("Sway"), (0, 0)), BlendChild(ClipMotion("Bow"), (1, 0))))
FAST = Condition("pace", Comparison.GREATER, 2)
GRAPH = replace(
    PLAIN,
    blending=Blending.LOCAL,
    layers=(
        Layer(
            "base",
            "Base",
            (*PLAIN.layers[0].states, State("mix", "Mix", BOTH, machine="m")),
            (
                Transition("t", "a", "b", (Condition("go"), FAST), exit_time=0.75, duration=0.4, offset=0.2),
                Transition("hurt", ANY_STATE, "m", (Condition("hit"),), False, duration=0.5),
                Transition("back", "mix", "a", exit_time=0.1),
                Transition("dead", "a", "b", (), False),
            ),
            "a",
            machines=(SubMachine("m", "Hurt", "mix"),),
        ),
        Layer("upper", "Upper", (State("u", "Over", ClipMotion("Bow")),), entry="u", weight=0),
    ),
)


@pytest.fixture
def rig(blender):
    yield add_post(graph=GRAPH)
    previews.stop_all()


def lean(rig):
    """The angle of the post's top, as it is drawn."""
    crowd = previews.playback_of(rig).crowd()
    return angle(skin_of(crowd.clips, crowd.samples, np.array([0]))[0])


def angle(skin):
    x, _, z, _ = skin[-1] @ (0, 0, 1, 0)
    return float(np.arctan2(x, z))


def test_a_scrubbed_state_takes_its_pose_and_the_graph_waits(blender, rig):
    for progress, wanted in ((0, 0), (0.5, 0.05), (1, 0.1)):
        previews.audition(rig, Cue("base", "a"), progress, Report())
        assert lean(rig) == pytest.approx(wanted, abs=1e-3)
    playback = previews.playback_of(rig)
    assert not playback.playing
    previews.audition(rig, Cue("base", "b"), None, Report())
    playback.step(7.3)
    assert playback.playing and lean(rig) == pytest.approx(np.pi / 2, abs=1e-3)
    assert (playback.animator.time, playback.animator.state(0), playback.history) == (0, "Sway", [])
    blender.ops.blender_animator.preview()
    assert lean(rig) == pytest.approx(0, abs=1e-3)


def test_a_scrubbed_transition_shows_what_the_runtime_plays(rig):
    for seconds in (-0.5, 0, 0.1, 0.3, 0.9):
        previews.audition(rig, Cue("base", transition="t"), seconds, Report())
        animator = Animator(previews.playback_of(rig).character)
        animator.set("Go")
        animator.set("Pace", 3)
        animator.step(0.75 + seconds)
        assert lean(rig) == pytest.approx(angle(animator.skin_matrices(0)), abs=1e-6)


def test_a_transition_loops_and_follows_edits(rig):
    previews.audition(rig, Cue("base", transition="t"), None, Report())
    playback, states = previews.playback_of(rig), ""
    for _ in range(50):
        playback.step(0.1)
        states += playback.audition.status().state.replace(states[-1:] or "-", "")
    assert states == "ababa"
    previews.audition(rig, Cue("base", transition="t"), 0.2, Report())
    transitions = rig.blender_animator.graph.nodes["Sway"].transitions
    transitions[0].duration = 0.8
    previews.follow_edits()
    assert playback.audition.status().share == pytest.approx(0.25)
    transitions[0].mute = True
    previews.follow_edits()
    assert playback.audition is None and not playback.problem
    with pytest.raises(AnimatorError, match="muted"):
        previews.audition(rig, Cue("base", transition="t"), 0, Report())


@pytest.mark.parametrize(("transition", "target"), [("hurt", "mix"), ("dead", "b")])
def test_transitions_from_any_state_into_machines_and_unfinished_ones_show(rig, transition, target):
    previews.audition(rig, Cue("base", transition=transition), 0.1, Report())
    assert previews.playback_of(rig).audition.status()[::2] == (target, transition)


def test_a_blend_tree_is_tried_without_an_edit_and_an_idle_layer_shows(rig):
    before = compile_graph(rig.blender_animator.graph)
    for pace in (0, 0.5, 1):
        previews.audition(rig, Cue("base", "mix", values={"pace": pace}), 0, Report())
        assert lean(rig) == pytest.approx(pace * np.pi / 2, abs=1e-3)
    assert previews.playback_of(rig).animator.get("Pace", 0) == 0.5
    assert compile_graph(rig.blender_animator.graph) == before
    previews.audition(rig, Cue("upper", "u"), 0, Report())
    assert lean(rig) == pytest.approx(np.pi / 2, abs=1e-3)


def test_each_transition_says_what_holds_it_back_and_the_states_are_listed(rig):
    from blender_animator.editor.live import live_of
    from blender_animator.editor.words import reasons

    playback, tree = previews.start(rig, Report()), rig.blender_animator.graph

    def said():
        live = live_of(tree, tree)
        return [
            reasons(it, live.exits, live.values, live.progress) for it in live.exits.waits(live.status, live.values)
        ]

    playback.step(0.25)
    assert said() == ["Hit", "Go, Pace > 2 (now 0.5), exit time 0.75 (now 0.25)", "never"]
    playback.set_parameter("Go")
    playback.step(30)  # with many events
    assert said()[1] == "Pace > 2 (now 0.5)"
    playback.set_parameter("Hit")
    playback.step(0.3)
    assert said() == ["the cross-fade's end"]
    playback.step(0.3)
    visits = [(it.name, round(it.time, 3)) for it in live_of(tree, tree).visits]
    assert visits == [("Sway", 30.75), ("Mix", 30.25), ("Sway", 0)]


def test_keys_hold_add_up_toggle_and_fire(rig):
    playback, keyboard = previews.start(rig, Report()), Keyboard()
    rows = (("W", "pace", "HOLD", 2), ("E", "pace", "HOLD", 3), ("G", "go", "TOGGLE", 1), ("K", "kind", "SET", 2))
    bindings = {row[0]: [Binding(*row)] for row in (*rows, ("H", "hit", "HOLD", 1), ("X", "deleted", "SET", 1))}

    def after(*keys):
        for key in keys:
            keyboard.release(playback, key[1:]) if key[0] == "-" else keyboard.press(playback, bindings[key])
        return [playback.animator.get(name, 0) for name in ("Pace", "Go", "Kind", "Hit")]

    assert after("W", "W", "E", "G", "-G", "X") == [5, True, 0, False]
    assert after("-W", "K", "-K", "G") == [3, False, 2, False]
    assert after("-E", "H", "-H") == [0.5, False, 2, True]


def test_as_classic_engine_sets_only_what_the_user_did(blender):
    """That engine ignores a state's last transition until some parameter is set."""
    rig = add_post()
    settings = rig.blender_animator_preview
    settings.classic, settings.count = True, 40
    playback = previews.start(rig, Report())
    rig.blender_animator.graph.nodes["Sway"].speed = 2
    rig.blender_animator.graph.parameters["Pace"].default = 1
    previews.follow_edits()
    previews.audition(rig, Cue("base", "b"), 0.5, Report())
    playback.resume()
    playback.step(1)
    assert not playback.animator.stepper.has_set.any()
    settings.vary_parameters = 0.3
    previews.follow_edits()
    has_set = playback.animator.stepper.has_set
    assert not has_set[0] and 5 < has_set.sum() < 35 and (playback.animator.get("Pace")[~has_set] == 1).all()
    playback.set_parameter("Pace", 1)
    assert has_set.all()
    playback.reset()
    assert not playback.animator.stepper.has_set[0]
    previews.stop_all()
