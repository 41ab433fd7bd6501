"""Sub-state machines, nested blend trees, and the smaller rules that came with them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats.native.graph import decode_graph, encode_graph
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import ANY_STATE, EXIT, BlendTree, Target, entry_of
from blender_animator.offline.graph.classic import to_classic
from blender_animator.offline.graph.problems import problems_of
from blender_animator.runtime import Animator, ClassicAnimator
from tests.support.graphs import (
    SIZES,
    character,
    child,
    graph,
    layer,
    link,
    machine,
    random_graph,
    random_nested_graph,
    state,
    story,
    waving_clip,
)


def combat(*more):
    states = [state("Idle"), state("Dead"), state("Slash", machine="Combat"), state("Stab", machine="Combat")]
    transitions = [
        link("Idle", "Combat", "hit"),
        link(entry_of("Combat"), "Stab", ("mode", "equals", 1)),
        link("Slash", EXIT, at=1),
        link("Stab", EXIT, at=0.5),
        link("Combat", "Dead", "go"),
    ]
    return graph(states, [*transitions, *more], machines=[machine("Combat", "Slash")])


@pytest.mark.parametrize(
    ("sets", "told"),
    [
        ([], "0 Idle, 0.5 Slash, 1.5 Idle"),
        ([(0, "mode", 1)], "0 Idle, 0.5 Stab, 1 Idle"),
        ([(0, "go", 1)], "0 Idle, 0.5 Slash, 1.5 Dead"),
    ],
)
def test_entry_and_exit_choose_the_way(sets, told):
    assert story(Animator(character(combat())), 2, 0.5, [(0.5, "hit", 1), *sets]) == told
    assert problems_of(combat(), SIZES) == []
    classic = ClassicAnimator(character(combat()))
    heard = story(classic, 3, 0.25, [(0.5, "hit", 1), (0.75, "hit", 0), *sets])
    assert [words.split()[1] for words in heard.split(", ")] == told.replace(",", "").split()[1::2]


def test_the_classic_engine_gets_the_machines_and_is_told_what_it_loses():
    report, drawn = Report(), combat(link(ANY_STATE, "Dead", ("x", "less", -1), interrupts=True))
    first = state("Idle", events=[(0.5, "S::Step", 2)], mirror=True)
    base = replace(drawn.layers[0], states=(first, *drawn.layers[0].states[1:]))
    (flat,) = to_classic(replace(drawn, layers=(base,), target=Target.CLASSIC), SIZES, report).layers
    assert {("Idle", "Stab"), ("Idle", "Slash"), ("Stab", "Idle")} <= {(t.source, t.target) for t in flat.transitions}
    said = " ".join(report.warnings)
    assert all(words in said for words in ("can't mirror", "without their numbers", "can't interrupt a cross-fade"))
    assert "never fire" not in said


def test_any_state_leaves_a_machine_alone_once_inside():
    drawn = combat(link(ANY_STATE, "Combat", ("x", "greater", 0)))
    assert story(Animator(character(drawn)), 0.4, 0.1, [(0, "x", 1), (0.2, "mode", 1)]) == "0 Idle, 0 Slash"


def test_a_branch_that_no_exit_reaches_and_an_empty_machine_are_problems():
    drawn = graph(
        [state("A", machine="M"), state("B")],
        [link("M", "B"), link("A", "Empty", "go")],
        machines=[machine("M"), machine("Empty")],
    )
    said = " ".join(problem.message for problem in problems_of(drawn, SIZES))
    for words in ("'M' has no entry state", "nothing in 'M' leads to its Exit", "fire: 'Empty' has no states"):
        assert words in said


@pytest.mark.parametrize(("interrupts", "told"), [(True, "0 A, 0 B, 0.25 Hit"), (False, "0 A, 0 B, 1 Hit")])
def test_any_state_interrupts_a_cross_fade(interrupts, told):
    transitions = [link("A", "B", at=0, duration=1), link(ANY_STATE, "Hit", "hit", duration=0.2, interrupts=interrupts)]
    animator = Animator(character(graph([state("A"), state("B"), state("Hit")], transitions)))
    assert story(animator, 1.5, 0.25, [(0.25, "hit", 1)]) == told


def test_a_layers_weight_follows_its_parameter():
    def hand(weight, **settings):
        above = layer([state("Wave", "two")], name="Arms", weight=weight, **settings)
        animator = Animator(character(graph([state("A")], above=[above])), 3)
        animator.set("x", [-1, 0.5, 7])
        return animator.bone_transform("hand")

    assert np.allclose(hand(0.8, weight_parameter="x"), [hand(weight)[0] for weight in (0, 0.4, 0.8)])


def test_an_event_carries_its_values_and_still_unpacks_into_five():
    animator, seen = Animator(character(graph([state("A", events=[(0.5, "S::Step", 2.5, "left")])]))), []
    animator.on("S::Step")(seen.append)
    animator.on("S::Step", whole_event=True)(lambda event: seen.append((event.number, event.text)))
    entered, fired = animator.step(0.6)
    assert seen == [0, (2.5, "left")]
    assert tuple(fired) == (0.5, "event", "S::Step", 0, "Base")
    assert (entered.number, entered.text, fired.number, fired.text) == (0, "", 2.5, "left")


def test_nested_2d_trees_multiply_their_weights():
    corner = BlendTree(("x", "y"), (child("one", 0, 0), child("two", 1, 0), child("half", 0, 1)))
    drawn = graph([state("A", BlendTree(("mode",), (child("odd", 0), child(corner, 4, speed=2))))])
    animator = Animator(character(drawn))
    for name, value in (("mode", 3), ("x", 0.5), ("y", 0.25)):
        animator.set(name, value)
    animator.step(0.1)
    (shown,) = animator.stepper.samples().layers
    assert dict(zip(shown.clips[0], shown.weights[0], strict=True)) == {3: 0.25, 0: 0.1875, 2: 0.375, 1: 0.1875}
    assert animator.progress(0) == pytest.approx(0.1 / (0.25 * 0.7 + (0.1875 + 0.75 + 0.09375) / 2))


@pytest.mark.parametrize("mirror", [False, True])
def test_root_motion_follows_a_childs_offset_and_mirror(mirror):
    clip = waving_clip("one", 1, velocity=(1, -2))
    clip.keys.translation[:, 0] *= np.linspace(0, 1, clip.frames)[:, None]  # it speeds up
    tree = BlendTree(("x",), (child("one", 0, offset=0.5, mirror=mirror),))
    animator = Animator(character(graph([state("A", tree)], root_motion=True), [clip]))
    animator.step(0.7)
    assert animator.positions[0] == pytest.approx(np.array([-1 if mirror else 1, -2, 0]) * (0.75 + 0.04), abs=1e-5)


def test_what_nests_too_far_is_refused_and_listed():
    deep = wide = "one"
    for _ in range(9):
        deep = BlendTree(("x",), (child(deep, 0),))
    for _ in range(6):
        wide = BlendTree(("x",), (child(wide, 0), child(wide, 1)))
    circle = graph([state("A", machine="M")], machines=[machine("M", inside="M")])
    for drawn, words in (
        (graph([state("A", deep)]), "8 deep"),
        (graph([state("A", wide)]), "64 clips"),
        (circle, "16"),
    ):
        assert words in problems_of(drawn, SIZES)[0].message
        with pytest.raises(AnimatorError, match=words):
            character(drawn)
        with pytest.raises(AnimatorError, match=f"file: .*{words}"):
            decode_graph(encode_graph(drawn), "file")


@pytest.mark.parametrize("seed", range(5))
def test_the_graph_file_holds_it_all_under_the_lowest_version_that_can(seed):
    for drawn, version in ((random_graph(seed, 2), 1), (random_nested_graph(seed, 2), 2)):
        assert decode_graph(encode_graph(drawn), "file") == drawn
        assert json.loads(encode_graph(drawn))["version"] == version
