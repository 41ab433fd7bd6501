import random
from dataclasses import replace

import pytest

from blender_animator.model.errors import Report
from blender_animator.model.graph import ANY_STATE, Blending, Comparison, Condition, Graph, ParameterKind, Target
from blender_animator.offline.graph.classic import to_classic
from blender_animator.offline.graph.problems import problems_of
from blender_animator.runtime import Animator, ClassicAnimator
from tests.support.graphs import SIZES, character, graph, layer, link, random_graph, random_value, state, story, tree

A, B, C = state("A"), state("B"), state("C")


def translate(drawn):
    report = Report()
    return to_classic(drawn, SIZES, report), " ".join(report.warnings), " ".join(report.notes)


def without_triggers(drawn):
    return replace(drawn, parameters=drawn.parameters[:4])


def test_a_plain_graph_passes_unchanged_and_in_silence():
    states = [replace(A, speed=1.1), replace(B, speed=1.1)]
    drawn = without_triggers(graph(states, [link("A", "B", "go", duration=0.3), link("B", "A", at=1)]))
    assert translate(drawn) == (drawn, "", "")


def test_any_state_becomes_each_states_first_transition():
    classic, _, notes = translate(graph([A, B, C], [link("A", "B", "hit"), link(ANY_STATE, "C", "go")]))
    assert [t.source + t.target for t in classic.layers[0].transitions] == ["AC", "AB", "BC"]
    assert "Any State" in notes


def test_any_state_neither_hides_nor_overwrites():
    drawn = graph([A, B], [link("A", "B", at=1), link(ANY_STATE, "B", "go"), link("B", "A", at=1)])
    classic, _, notes = translate(drawn)
    names = {state.id: state.name for state in classic.layers[0].states}
    assert [
        (names[t.source], names[t.target], t.exit_time, len(t.conditions)) for t in classic.layers[0].transitions
    ] == [
        ("A", "B 2", 0, 1),
        ("A", "B", 1, 1),
        ("A", "A", 1, 1),  # never fires, but keeps the one before it from being last
        ("B", "A", 1, 0),
        ("B 2", "A", 1, 0),
    ]
    assert "'B 2'" in notes and "AlwaysTrue" in notes


@pytest.mark.parametrize("seed", range(30))
def test_translating_any_state_keeps_the_meaning(seed):
    base, rng = random_graph(seed, trees=False).layers[0], random.Random(seed)
    # Exit times rise with priority and every transition takes time, so that no ties are left to order.
    transitions = [
        link(source, t.target, (rng.choice(["go", "mode"]), "equals", 1), at=0.1 * n or None, duration=0.2, id=t.id)
        for n, t in enumerate(base.transitions)
        for source in [ANY_STATE if n < 3 else rng.choice(base.states).id]
    ]
    drawn = graph([replace(s, speed_parameter="") for s in base.states], transitions)
    classic = translate(drawn)[0]
    assert all(t.source != ANY_STATE for t in classic.layers[0].transitions)
    animators = Animator(character(drawn)), Animator(character(classic))
    for _ in range(15):
        name = rng.choice(["go", "mode"])
        value, told = random_value(rng, name), []
        for animator in animators:
            animator.set(name, value)
            told.append([(round(h.time, 6), h.name.split()[0]) for h in animator.step(0.37)])
        assert told[0] == told[1]


def test_nothing_is_dropped_silently():
    states = [state("A", speed_parameter="y"), replace(B, name="A")]
    transitions = [link("A", "B", ("hit", "less", 0), duration=1, interruptible=True), link("B", "A", "gone")]
    drawn = graph(states, transitions, root_motion=True, blending=Blending.LOCAL, target=Target.CLASSIC)
    assert "matrices" in translate(replace(drawn, target=Target.FULL))[2]
    classic, warnings, _ = translate(replace(drawn, layers=(replace(drawn.layers[0], entry=""),)))
    for words in (
        "speed parameter",
        "interrupt",
        "root motion",
        "matrices",
        "'hit'",
        "leaves it out",
        "'A 2'",
        "entry",
    ):
        assert words in warnings
    assert ParameterKind.TRIGGER not in {parameter.kind for parameter in classic.parameters}
    assert classic.layers[0].transitions[0].conditions == (Condition("hit", Comparison.EQUALS, 1),)


def test_departures_are_warnings_for_a_classic_target_and_else_a_note():
    drawn = without_triggers(graph([state("A", speed=10)]))
    assert "one frame an update" in translate(replace(drawn, target=Target.CLASSIC))[1]
    assert "one frame an update" in translate(drawn)[2]


@pytest.mark.parametrize(
    ("drawn", "why"),
    [
        (graph([state("A", tree("x", ("one", 0, 0)))]), "blend tree"),
        (graph([A], above=[layer([B], name="Arms")]), "'Arms'"),
        (graph([A, state("B", "")]), "'B' has no exported action"),
        (Graph(()), "no states"),
    ],
)
def test_what_cant_be_translated_says_why(drawn, why):
    classic, warnings, _ = translate(drawn)
    assert classic is None
    assert "No Animator XML" in warnings and why in warnings


@pytest.mark.parametrize("source", [ANY_STATE, "A"])
@pytest.mark.parametrize("onward", [link("A", "B", at=1), link("A", "B", ("mode", "equals", 0), at=1)])
def test_neither_translation_nor_fixes_freeze_a_game_that_sets_nothing(source, onward):
    drawn = without_triggers(graph([A, B, C], [link(source, "C", "go"), onward], target=Target.CLASSIC))
    while fixes := [problem.fix for problem in problems_of(drawn, SIZES) if problem.fix]:
        drawn = fixes[0].apply(drawn)
    assert story(ClassicAnimator(character(drawn)), 2, 1) == "0 A, 1 B"


@pytest.mark.parametrize("seed", range(20))
def test_no_two_translated_transitions_share_an_id_and_none_that_we_add_is_overwritten(seed):
    drawn = random_graph(seed, trees=False)
    transitions = {(t.source, t.target, t.id if t.source == ANY_STATE else ""): t for t in drawn.layers[0].transitions}
    drawn = replace(drawn, layers=(replace(drawn.layers[0], transitions=tuple(transitions.values())),))
    made = translate(drawn)[0].layers[0].transitions
    assert len({t.id for t in made}) == len({(t.source, t.target) for t in made}) == len(made)
