"""Each departure of the classic engine, at 60 updates a second on clips of 30 frames a second."""

import numpy as np
import pytest

from blender_animator.model.clip_table import skin_matrices
from blender_animator.runtime import AnimatorError, ClassicAnimator
from tests.support.graphs import CLIPS, SKELETON, character, graph, link, state, story, tree

A, B, C = state("A"), state("B"), state("C")


def classic(states, transitions=(), fps=60):
    return ClassicAnimator(character(graph(states, transitions)), fps=fps)


def frame_after(animator, seconds, side="current"):
    animator.step(seconds)
    return animator.classic_records()[side]["frame"][0]


def test_a_condition_hides_unconditional_transitions_once_a_parameter_is_set():
    transitions = [link("A", "B", at=0.5), link("A", "C", "go")]
    assert story(classic([A, B, C], transitions), 3, 1) == "0 A, 0.5 B"
    assert story(classic([A, B, C], transitions), 3, 1, [(0, "go", False)]) == "0 A"


def test_the_last_transition_is_missed_until_a_parameter_is_set():
    animator = classic([A, B, C], [link("A", "B", "go"), link("A", "C", ("mode", "equals", 0))])
    assert story(animator, 3, 1, [(2, "go", False)]) == "0 A, 2 C"


def test_the_pose_is_the_shaders_and_offset_1_shows_the_bind_pose():
    animator = classic([A, B], [link("A", "B", "go", offset=1)])
    animator.step(1 / 60)  # half way to frame 1, but the next frame is still 0
    first, second, third = skin_matrices(SKELETON, CLIPS[0].keys[:3])
    assert animator.skin_matrices(0) == pytest.approx(first, abs=1e-6)
    animator.step(2 / 60)
    assert animator.skin_matrices(0) == pytest.approx((second + third) / 2, abs=1e-6)
    animator.set("go")
    animator.step(1 / 60)
    assert animator.skin_matrices(0) == pytest.approx(np.tile(np.eye(4), (5, 1, 1)), abs=1e-6)


def test_no_exit_time_hides_an_exit_time():
    animator = classic([A, B, C], [link("A", "B", "go", at=0.5), link("A", "C", ("mode", "equals", 1))])
    assert story(animator, 3, 1, [(0, "go", True), (2, "mode", 1)]) == "0 A, 2 C"


def test_a_second_transition_overwrites_the_first():
    animator = classic([A, B], [link("A", "B", "go"), link("A", "B", ("mode", "equals", 1), id="second")])
    assert story(animator, 3, 1, [(0, "go", True), (2, "mode", 1)]) == "0 A, 2 B"


@pytest.mark.parametrize(("speed", "fps", "frame"), [(1, 60, 12), (10, 60, 24), (0.8, 60, 8), (1, 20, 8), (0, 60, 0)])
def test_one_frame_an_update_at_most_and_the_remainder_is_dropped(speed, fps, frame):
    assert frame_after(classic([state("A", speed=speed)], fps=fps), 0.4) == frame


def test_a_blend_stalls_while_its_condition_is_false():
    animator = classic([A, B], [link("A", "B", "go", duration=1)])
    assert story(animator, 2, 0.25, [(0, "go", True), (0.25, "go", False)]) == "0 A, 0 B"
    record = animator.classic_records()[0]
    assert (record["blend_time"], record["blend_ratio"], record["next"]["clip"]) == (pytest.approx(0.25), 0, -1)
    animator.set("go")
    animator.step(0.8)
    assert animator.stepper.status(0, 0)[::2] == ("B", "")


def test_a_target_ignores_its_speed_wraps_and_fires_nothing_while_blending():
    target = state("B", "half", [(0.5, "missed")], speed=2, loop=False)
    animator = classic([A, target], [link("A", "B", at=0, duration=1)])
    assert story(animator, 0.9, 0.9) == "0 A, 0 B"
    assert frame_after(animator, 0, "next") == 54 // 3 - 16  # three updates a frame


def test_events_just_after_a_frame_never_fire_and_the_last_frame_repeats():
    told = story(classic([state("A", events=[(0.5, "safe"), (0.5005, "lost"), (1, "end")], loop=False)]), 2, 1)
    assert (told.count("safe"), told.count("lost")) == (1, 0)
    assert told.count("end") > 20


def test_a_loop_holds_its_last_frame_for_a_step():
    animator = classic([A])
    assert [frame_after(animator, seconds) for seconds in (1, 1 / 30, 1 / 30)] == [30, 0, 1]


@pytest.mark.parametrize("dt", [0.005, 1 / 60, 1])
def test_the_games_frames_dont_depend_on_the_steps(dt):
    animator = classic([state("A", events=[(0.5, "half")]), B], [link("A", "B", at=0.8, duration=0.1)])
    assert story(animator, 1, dt) == "0 A, 0.5167 half, 0.8 B"


def test_any_state_leaves_the_way_back_open():
    states = [state("Attack", loop=False), A, state("Dead")]
    animator = classic(states, [link("Attack", "A", at=1), link("*", "Dead", "go", id="die", duration=1)])
    assert story(animator, 2.5, 0.5, [(2, "go", True)]) == "0 Attack, 1 A, 2 Dead"
    assert animator.stepper.status(0, 0)[2] == "die"


def test_an_edit_keeps_the_place_and_an_impossible_one_is_refused():
    animator = classic([A, B], [link("A", "B", "go")])
    story(animator, 0.5, 0.5, [(0, "go", True)])
    progress = animator.progress(0)
    animator.reload(character(graph([C, B])))
    with pytest.raises(AnimatorError, match="blend tree, as in 'T'"):
        animator.reload(character(graph([state("T", tree("x", ("one", 0, 0)))])))
    assert (animator.state(0), animator.progress(0)) == ("B", pytest.approx(progress, abs=1 / 30))
