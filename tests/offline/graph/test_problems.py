from dataclasses import replace

import pytest

from blender_animator.model.graph import Blending, Graph, MatchingMotion, ParameterKind, Target
from blender_animator.offline.graph.problem import Severity
from blender_animator.offline.graph.problems import problems_of
from tests.support.graphs import PARAMETERS, SIZES, SKELETON, graph, layer, link, random_graph, state, tree

A, B, C = state("A"), state("B"), state("C")
UP = layer([state("U", "")], name="Up")
MODE, STILL = ("mode", "equals", 1), ("mode", "equals", 0)


def found(drawn, notes=False):
    problems = problems_of(drawn, SIZES, SKELETON.names)
    return [problem for problem in problems if (problem.severity is Severity.NOTE) == notes]


def pair(*when, a=A, b=B, **settings):
    return graph([a, b], [link("A", "B", *when, **settings)])


def classic(drawn):
    plain = tuple(p for p in drawn.parameters if p.kind is not ParameterKind.TRIGGER)
    states = tuple(replace(s, speed=1.1) if s.speed == 1 else s for s in drawn.layers[0].states)  # for a real clock
    layers = (replace(drawn.layers[0], states=states), *drawn.layers[1:])
    return replace(drawn, layers=layers, target=Target.CLASSIC, parameters=plain)


# The graph, words of the message, its place (transition, else state, else layer), and whether a fix clears the list.
CASES = [
    (Graph(()), "no states", "", False),
    (graph([]), "no states", "Base", False),
    (Graph((replace(layer([A]), entry="gone"),)), "no entry", "A", True),
    (graph([state("A", "")]), "no action", "A", False),
    (graph([state("A", "gone")]), "plays 'gone'", "A", False),
    (graph([A, B]), "unreachable", "B", False),
    (graph([A, replace(B, name="A")]), "Two states", "B", False),
    (replace(graph([A]), parameters=(PARAMETERS[0], replace(PARAMETERS[1], name="go"))), "2 parameters", "", False),
    (graph([state("A", speed_parameter="gone")]), "speed parameter", "A", True),
    (graph([state("A", tree(["gone"], ("one", 0, 0)))]), "parameter of the blend tree", "A", False),
    (graph([state("A", tree("x"))]), "no actions", "A", False),
    (graph([state("A", tree("x", ("one", 0, 0), ("two", 0, 1)))]), "same position", "A", False),
    (graph([state("A", events=[(0.5, "")])]), "no function", "A", False),
    (graph([state("A", events=[(1.5, "S::M")])]), "outside the clip", "A", False),
    (pair(), "neither", "A>B", True),
    (pair("gone"), "parameter is missing", "A>B", True),
    (graph([A], [link("A", "gone", at=1)]), "states is missing", "A>gone", True),
    (pair(("mode", "greater", 1), ("mode", "less", 2)), "no value of 'mode'", "A>B", False),
    (pair(("x", "equals", 1), ("x", "not_equal", 1)), "no value of 'x'", "A>B", False),
    (pair(("go", "equals", 1), ("go", "equals", 0)), "no value of 'go'", "A>B", False),
    (pair(at=2, a=state("A", loop=False)), "doesn't loop", "A>B", True),
    (pair(at=1, a=state("A", speed=0)), "speed 0", "A>B", True),
    (graph([A, B, C], [link("A", "B", "go"), link("A", "C", "go", MODE)]), "always starts first", "A>C", True),
    (graph([A, B, C], [link("A", "B", "go"), link("*", "C", "go")]), "always starts first", "A>B", False),
    (graph([A], above=[UP], blending=Blending.MATRIX), "needs local", "Up", True),
    (graph([state("A", MatchingMotion())]), "needs local", "A", True),
    (graph([A], above=[replace(UP, mask=("hand", "tail"))]), "tail", "Up", True),
    (graph([A], above=[replace(UP, mask=())]), "moves nothing", "Up", False),
    (classic(graph([A], above=[UP])), "no layers", "Up", False),
    (classic(graph([state("A", tree("x", ("one", 0, 0)))])), "blend tree", "A", False),
    (classic(graph([A], root_motion=True)), "root motion", "", True),
    (classic(graph([A], blending=Blending.LOCAL)), "blends matrices", "", True),
    (replace(classic(pair("hit")), parameters=PARAMETERS[:5]), "no triggers", "", True),
    (classic(graph([state("A", speed_parameter="y")])), "speed parameters", "A", True),
    (classic(pair("go", duration=1, interruptible=True)), "can't interrupt", "A>B", True),
    (classic(graph([A, B, C], [link("A", "B", at=1), link("A", "C", "go")])), "hide", "A>B", True),
    (classic(graph([A, B, C], [link("A", "B", MODE, at=1), link("A", "C", "go")])), "hide", "A>B", True),
    (classic(graph([A, B, C], [link("A", "B", MODE, at=1), link("A", "C", "go", at=0.5)])), "hold it up", "A>C", True),
    (classic(graph([A, B], [link("A", "B", "go"), link("A", "B", MODE, id="2")])), "overwrites", "A>B", True),
    (classic(graph([A, B, C], [link("A", "B", "go"), link("A", "C", STILL)])), "until the game sets", "A>C", True),
    (classic(pair("go", offset=1)), "bind pose", "A>B", True),
    (replace(classic(graph([A])), layers=graph([A]).layers), "about 77%. At speed 1.1", "A", True),
    (classic(graph([state("A", speed=2)])), "about 63%. At speed 2.2", "A", True),
    (classic(pair(at=2)), "doesn't count loops", "A>B", True),
    (classic(graph([state("A", speed=10)])), "speed 2, not 10", "A", True),
    (classic(graph([state("A", speed=0.8)])), "83% of its speed", "A", False),
    (classic(pair("go", duration=0.3, b=state("B", speed=2.2))), "at speed 1 until", "A>B", True),
    (classic(pair("go", duration=0.8, b=state("B", "half", loop=False))), "starts over", "A>B", True),
    (classic(pair("go", duration=0.3, b=state("B", events=[(0.1, "S::M")]))), "misses S::M", "A>B", True),
    (classic(graph([state("A", events=[(0.5005, "S::M")])])), "never fires", "A", True),
    (classic(graph([state("A", events=[(1, "S::M")])])), "repeats", "A", True),
    (classic(graph([state("A", events=[(0.5, "Step")])])), "Script::Method", "A", False),
]


@pytest.mark.parametrize(("drawn", "words", "place", "fixed"), CASES, ids=[case[1] for case in CASES])
def test_a_problem_is_named_placed_and_fixed(drawn, words, place, fixed):
    (problem,) = [problem for problem in found(drawn) if words in problem.message]
    assert (problem.transition or problem.state or problem.layer) == place
    assert bool(problem.fix) == fixed
    if fixed:
        assert found(problem.fix.apply(drawn)) == []


@pytest.mark.parametrize(
    "drawn",
    [
        pair(("x", "greater", 1), ("x", "less", 1.00001)),
        pair(at=3),
        graph([A], above=[UP]),
        graph([A, B, C], [link("A", "C", "go", MODE), link("A", "B", "go")]),
        graph([A, B, C], [link("*", "B", "go"), link("*", "C", "go")]),
        classic(graph([A, B, C], [link("A", "B", at=1), link("*", "C", "go"), link("B", "C", MODE)])),
    ],
)
def test_a_sound_graph_has_no_problems(drawn):
    assert found(drawn) == []


def test_what_most_classic_graphs_meet_is_a_note():
    drawn = pair("go", duration=0.3, a=state("A", events=[(0.5, "Feet::Step")]))
    stall, slow, hold, script = (note.message for note in found(classic(drawn), notes=True))
    assert "stalls" in stall and "slows" in slow and "last frame" in hold and "(Feet)" in script
    assert not found(drawn, notes=True)


@pytest.mark.parametrize("seed", range(25))
def test_applying_fixes_comes_to_an_end(seed):
    drawn = random_graph(seed, trees=False, target=Target.CLASSIC)
    for _ in range(100):
        if not (fixes := [problem.fix for problem in found(drawn) if problem.fix]):
            break
        drawn = fixes[0].apply(drawn)
        ids = [item.id for item in (*drawn.layers[0].states, *drawn.layers[0].transitions)]
        assert len(set(ids)) == len(ids)
    assert not fixes
