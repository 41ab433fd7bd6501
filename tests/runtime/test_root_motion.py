from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from blender_animator.model.root_options import RootOptions
from blender_animator.runtime import Animator
from tests.support.graphs import character, graph, link, state, tree, waving_clip

CLIPS = [
    waving_clip("walk", 1, velocity=(0, -1)),
    waving_clip("run", 0.5, velocity=(0, -3)),
    waving_clip("curve", 1, velocity=(0, -1), turn=0.8),
]


def moved(states, transitions=(), seconds=2.0, steps=1, **values):
    animator = Animator(character(graph(states, transitions, root_motion=True), CLIPS))
    for name, value in values.items():
        animator.set(name, value)
    for _ in range(steps):
        animator.step(seconds / steps)
    return [*animator.positions[0, :2], animator.headings[0]]


@pytest.mark.parametrize("steps", [1, 7, 120])
class TestAtAnyStepSize:
    def test_a_curve_goes_on_round_its_circle(self, steps):
        way = -1j * (np.exp(0.8j * 5.5) - 1) / 0.8j
        expected = [way.real, way.imag, 0.8 * 5.5]
        assert moved([state("A", "curve")], seconds=5.5, steps=steps) == pytest.approx(expected, abs=1e-5)

    def test_a_held_clip_stops(self, steps):
        assert moved([state("A", "run", loop=False)], steps=steps) == pytest.approx([0, -1.5, 0])

    def test_a_blend_changes_speed_evenly(self, steps):
        states, transitions = [state("A", "walk"), state("B", "run")], [link("A", "B", at=0.5, duration=1)]
        assert moved(states, transitions, steps=steps) == pytest.approx([0, -(0.5 + 2 + 1.5), 0])

    def test_an_interruption_fades_from_the_speed_as_it_stood(self, steps):
        states = [state("A", "walk"), state("B", "run"), state("C", "")]
        transitions = [link("A", "B", at=0, duration=1, interruptible=True), link("B", "C", at=1, duration=1)]
        assert moved(states, transitions, steps=steps) == pytest.approx([0, -(0.75 + 1), 0])

    def test_a_tree_covers_the_mean_stride_in_the_mean_time(self, steps):
        states = [state("A", tree("x", ("walk", 0, 0), ("run", 1, 0)))]
        assert moved(states, seconds=1.5, steps=steps, x=0.5) == pytest.approx([0, -2.5, 0])


def test_bones_go_where_they_would_without_root_motion():
    animators = [Animator(character(graph([state("A", "curve")], root_motion=on), CLIPS)) for on in (True, False)]
    for animator in animators:
        animator.positions, animator.headings = (1, 2, 3), 2
        animator.step(0.9)
    assert animators[0].bone_transform("hand") == pytest.approx(animators[1].bone_transform("hand"), abs=1e-5)
    assert animators[1].positions.tolist() == [[1, 2, 3]]


def test_the_game_may_turn_and_move_an_instance_between_steps():
    animator = Animator(character(graph([state("A", "walk")], root_motion=True), CLIPS))
    animator.step(0.51)
    animator.positions[0], animator.headings[0] = (5, 5, 1), np.pi / 2
    animator.step(2)
    assert animator.positions[0] == pytest.approx([7, 5, 1])


def climbing(**options):
    clip = waving_clip("climb", 1, velocity=(0, -1), turn=0.8)
    clip.keys.translation[:, 0, 2] = np.linspace(0, 0.5, clip.frames)
    return replace(clip, root=RootOptions(**options))


@pytest.mark.parametrize(("travel", "height", "turning"), list(product([False, True], repeat=3)))
def test_each_part_is_extracted_or_left_in_the_pose(travel, height, turning):
    clip = climbing(travel=travel, height=height, turning=turning)
    on, off = (Animator(character(graph([state("A", "climb")], root_motion=it), [clip])) for it in (True, False))
    on.step(0.9), off.step(0.9)
    expected = clip.keys.translation[27, 0] * (travel, travel, height)
    assert [*on.positions[0], on.headings[0]] == pytest.approx([*expected, 0.72 * turning], abs=1e-5)
    assert on.bone_transform("hand") == pytest.approx(off.bone_transform("hand"), abs=1e-5)


@pytest.mark.parametrize("steps", [1, 7, 120])
def test_height_adds_up_over_laps_and_fades(steps):
    drawn = graph([state("A", "climb"), state("B", "walk")], [link("A", "B", at=2.5, duration=1)], root_motion=True)
    animator = Animator(character(drawn, [climbing(height=True), *CLIPS]))
    for _ in range(steps):
        animator.step(5 / steps)
    assert animator.positions[0, 2] == pytest.approx(0.5 * 3)
