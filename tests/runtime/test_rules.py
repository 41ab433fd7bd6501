"""Each rule with its result worked out by hand, at several step sizes."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.graph import ANY_STATE, Blending, Parameter, ParameterKind
from blender_animator.runtime import Animator
from tests.support.graphs import character, graph, layer, link, state, story, tree

A, B, C = state("A"), state("B"), state("C")


@pytest.fixture(params=[1 / 60, 0.1, 0.5])
def run(request):
    def run(states, transitions=(), seconds=2.0, sets=(), **settings):
        return story(Animator(character(graph(states, transitions, **settings))), seconds, request.param, sets)

    return run


def test_time_left_over_carries_into_the_next_state(run):
    states = [state("A", "odd"), state("B", "half", speed=2)]
    assert run(states, [link("A", "B", at=1), link("B", "A", at=1)]) == "0 A, 0.7 B, 0.95 A, 1.65 B, 1.9 A"


def test_exit_time_counts_loops_and_the_offset(run):
    assert run([A, B, C], [link("A", "B", at=0.25, offset=0.5), link("B", "C", at=2)]) == "0 A, 0.25 B, 1.75 C"


def test_exit_time_stays_satisfied_after_the_wrap(run):
    assert run([A, B], [link("A", "B", "go", at=0.9)], sets=[(1.5, "go", True)]) == "0 A, 1.5 B"


def test_a_held_state_never_passes_one(run):
    assert run([state("A", loop=False), B], [link("A", "B", at=1.5)]) == "0 A"


def test_without_condition_or_exit_time_nothing_fires(run):
    assert run([A, B], [link("A", "B")]) == "0 A"


def test_all_conditions_are_needed(run):
    transition = link("A", "B", ("x", "greater", 0.5), ("mode", "not_equal", 0), ("y", "less", 1))
    sets = [(0, "x", 0.6), (0.5, "mode", 2), (1, "y", 0.5)]
    assert run([A, B], [transition], sets=sets) == "0 A, 1 B"


def test_floats_are_equal_within_a_ten_thousandth(run):
    assert run([A, B], [link("A", "B", ("x", "equals", 1))], sets=[(0, "x", 1.0002), (1, "x", 1.00005)]) == "0 A, 1 B"


def test_any_state_goes_first_and_not_into_the_current_state(run):
    transitions = [link("A", "B", "go"), link(ANY_STATE, "C", "go")]
    assert run([A, B, C], transitions, sets=[(0.5, "go", True)]) == "0 A, 0.5 C"


def test_any_state_may_restart_the_current_state(run):
    assert run([A], [link(ANY_STATE, "A", "hit", to_self=True)], sets=[(0.5, "hit", True)]) == "0 A, 0.5 A"


def test_a_trigger_waits_and_is_used_once(run):
    transitions = [link("A", "B", at=0.75), link("B", "C", "hit"), link("C", "A", "hit")]
    assert run([A, B, C], transitions, sets=[(0, "hit", True)]) == "0 A, 0.75 B, 0.75 C"


def test_a_cycle_of_cuts_ends_within_the_instant(run):
    transitions = [link("A", "B", at=0), link("B", "C", at=0), link("C", "A", at=0)]
    assert run([A, B, C], transitions, seconds=0) == "0 A, 0 B, 0 C"


def test_an_instant_reaches_across_the_end_of_a_step():
    animator = Animator(character(graph([A, B], [link("A", "B", at=1), link(ANY_STATE, "B", "hit", to_self=True)])))
    assert story(animator, 1.5, 0.25, [(1, "hit", True)]) == "0 A, 1 B, 1.25 B"


@pytest.mark.parametrize(("interruptible", "expected"), [(False, "0 A, 0 B, 0.8 C"), (True, "0 A, 0 B, 0.5 C")])
def test_a_blend_finishes_unless_it_allows_interruption(run, interruptible, expected):
    transitions = [link("A", "B", "go", duration=0.8, interruptible=interruptible), link("B", "C", "hit")]
    assert run([A, B, C], transitions, sets=[(0, "go", True), (0.5, "go", False), (0.5, "hit", True)]) == expected


def test_at_a_wrap_one_fires_before_zero(run):
    assert run([state("A", events=[(0, "zero"), (1, "one")])]) == "0 A, 0 zero, 1 one, 1 zero, 2 one, 2 zero"


def test_a_held_end_fires_once(run):
    assert run([state("A", "half", [(0, "zero"), (1, "one")], loop=False)]) == "0 A, 0 zero, 0.5 one"


def test_one_step_may_span_several_loops():
    animator = Animator(character(graph([state("A", "half", [(0.5, "step")])])))
    assert story(animator, 2, 2) == "0 A, 0.25 step, 0.75 step, 1.25 step, 1.75 step"


def test_both_sides_of_a_blend_fire_and_the_old_comes_first(run):
    states = [
        state("A", events=[(0.5, "a1"), (0.75, "a2"), (0.9, "late")]),
        state("B", events=[(0.1, "skipped"), (0.25, "b1"), (0.5, "b2")]),
    ]
    transitions = [link("A", "B", at=0.5, duration=0.25, offset=0.25)]
    assert run(states, transitions, seconds=1) == "0 A, 0.5 a1, 0.5 B, 0.5 b1, 0.75 a2, 0.75 b2"


def test_only_the_heaviest_clip_of_a_tree_fires(run):
    motion = tree("x", ("one", 0, 0, (0.25, "walk")), ("one", 1, 0, (0.25, "run")))
    assert run([state("A", motion)], sets=[(0, "x", 0.4), (1, "x", 0.6)]) == "0 A, 0.25 walk, 1.25 run"


def test_a_speed_parameter_scales_and_stops(run):
    sets = [(0, "y", 0.5), (0.5, "y", -3), (1, "y", 1)]
    assert run([state("A", speed=2, speed_parameter="y"), B], [link("A", "B", at=1)], sets=sets) == "0 A, 1.25 B"


def test_a_stopped_state_fires_its_entry_event_once(run):
    assert run([state("A", events=[(0, "zero")], speed=0)]) == "0 A, 0 zero"


def test_the_layer_that_is_ready_first_gets_the_trigger(run):
    above = layer([state("U"), state("V")], [link("U", "V", "hit", at=0.1)], name="Arms")
    assert run([A, B], [link("A", "B", "hit", at=0.2)], sets=[(0, "hit", True)], above=[above]) == "0 A, 0 U, 0.1 V"


def test_weight_moves_linearly_and_both_motions_keep_playing():
    animator = Animator(character(graph([A, state("B", "two")], [link("A", "B", at=0.5, duration=0.4, offset=0.25)])))
    animator.step(0.6)
    samples = animator.stepper.samples().layers[0]
    assert samples.clips.tolist() == [[0, 2]]
    assert samples.seconds[0] == pytest.approx([0.6, 0.6])
    assert samples.weights[0] == pytest.approx([0.75, 0.25])
    assert animator.stepper.status(0, 0) == ("B", pytest.approx(0.3), "A>B", pytest.approx(0.25))


@pytest.mark.parametrize("blending", list(Blending))
def test_interruptions_never_make_the_pose_jump(blending):
    states = [A, state("B", "two"), state("C", tree("x", ("odd", -1, 0), ("half", 1, 0)))]
    transitions = [link(a, b, "hit", duration=1, interruptible=True) for a, b in ("AB", "BC", "CA")]
    animator = Animator(character(graph(states, transitions, blending=blending)), 2)
    collapsed = False
    for _ in range(20):
        animator.step(0.1)
        before = animator.skin_matrices()
        animator.set("hit", instances=1)
        assert len(animator.step(0)) == 1
        assert np.abs(animator.skin_matrices() - before).max() < (1e-5 if blending is Blending.MATRIX else 5e-3)
        collapsed |= animator.stepper.samples().layers[0].explicit is not None
    assert collapsed
    animator.step(1)
    assert animator.stepper.samples().layers[0].explicit is None


def test_a_long_run_of_steps_doesnt_drift():
    animator = Animator(character(graph([state("A", events=[(1, "lap")])])))
    for step in range(1, 6001):
        fired = [happening for happening in animator.step(0.1) if happening.kind == "event"]
        assert len(fired) == (step % 10 == 0)
    assert animator.time == pytest.approx(600, abs=1e-12)
    assert animator.progress(0) == pytest.approx(600, abs=1e-12)


def test_a_cycle_that_takes_almost_no_time_doesnt_hang():
    animator = Animator(character(graph([A], [link("A", "A", at=1e-8)])))
    assert 1000 <= len(animator.step(0.01)) < 2000


def test_more_conditions_than_one_word_holds():
    states = [state(f"S{n}") for n in range(70)]
    transitions = [link(ANY_STATE, f"S{n}", ("mode", "equals", n), "last") for n in range(70)]
    drawn = graph(states, transitions)
    drawn = replace(drawn, parameters=(*drawn.parameters, Parameter("last", "last", ParameterKind.TRIGGER)))
    animator = Animator(character(drawn), 70)
    animator.set("mode", np.arange(70))
    animator.set("last")
    animator.step(0.1)
    assert animator.state().tolist() == [s.name for s in states]
    assert animator.get("last").tolist() == [True] + [False] * 69
